//! Numbering the constants, patterns and native functions that steps mention.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::function::{Function, Node, sorts_of};
use super::order::Order;
use super::step::{Match, Step};
use crate::error::{Result, bail, ensure};
use crate::program::{Constant, NO_COUNTS, Parts, Pattern, Role};
use crate::sort::listed;
use crate::syntax::{Terms, quoted};

const MAX_ENTRIES: usize = 1 << 16;

/// For each step in order of emission, the table indices of its constants, pattern or native
/// function.
pub(super) type Mentions = Vec<Vec<usize>>;

pub(super) struct Tables<'f, 'a> {
    pub(super) constants: IndexSet<Constant, RandomState>,
    patterns: Vec<Pattern>,
    constraints: IndexSet<&'a str, RandomState>,
    rewrites: IndexSet<&'a str, RandomState>,
    rewriters: HashMap<&'a str, &'f Function<'a>>,
    terms: Terms,
}

impl<'f, 'a> Tables<'f, 'a> {
    pub(super) fn new(functions: &'f [Function<'a>]) -> Result<Self> {
        let mut rewriters = HashMap::default();
        for function in functions {
            ensure!(!function.is_matcher, "a matcher was given as a rewriter");
            let is_new = rewriters.insert(function.name, function).is_none();
            ensure!(is_new, "two rewriters are called {:?}", function.name);
        }
        let (constants, patterns, constraints, rewrites, terms) = Default::default();
        Ok(Self { constants, patterns, constraints, rewrites, rewriters, terms })
    }

    pub(super) fn collect(&mut self, order: &Order<'_, 'a>) -> Result<Mentions> {
        let mentions =
            |&(_, node)| self.mentions(node).map_err(|error| order.function.blame(node, error));
        order.nodes.iter().map(mentions).collect()
    }

    /// The tables, with no code yet and so no addresses.
    pub(super) fn into_parts(self) -> Parts {
        let [constraints, rewrites] = [self.constraints, self.rewrites]
            .map(|names| names.into_iter().map(String::from).collect());
        let constants = self.constants.into_iter().collect();
        Parts { constants, patterns: self.patterns, constraints, rewrites, ..Parts::default() }
    }

    fn mentions(&mut self, node: &Node<'a>) -> Result<Vec<usize>> {
        let index = match &node.step {
            Step::ApplyConstraint { name, .. } => {
                check_index(self.constraints.insert_full(name).0, "natives")
            }
            Step::ApplyRewrite { name, .. } => {
                check_index(self.rewrites.insert_full(name).0, "natives")
            }
            Step::CheckAttribute(text) | Step::CreateAttribute(text) => {
                self.attribute(text, Role::Attribute)
            }
            Step::CheckOperationName(name) => self.name(name),
            Step::CheckType(text) | Step::CreateType(text) => self.ty(text),
            Step::CheckTypes(types) | Step::CreateTypes(types) | Step::SwitchType(types) => {
                self.array(types, Role::Types)
            }
            Step::CreateOperation { name, keys, .. } => {
                let name = self.name(name);
                return [name].into_iter().chain(keys.iter().map(|key| self.key(key))).collect();
            }
            Step::GetAttribute(key) => self.key(key),
            Step::RecordMatch(found) => self.pattern(found, node),
            Step::SwitchAttribute(cases) => self.array(cases, Role::Attributes),
            Step::SwitchOperandCount(cases) | Step::SwitchResultCount(cases)
                if cases.is_empty() =>
            {
                self.constant(Constant::Attribute(NO_COUNTS.into()))
            }
            Step::SwitchOperandCount(cases) | Step::SwitchResultCount(cases) => self.attribute(
                &format!("dense<{cases:?}> : vector<{}xi32>", cases.len()),
                Role::Counts,
            ),
            Step::SwitchOperationName(names) => {
                return names.iter().map(|name| self.name(name)).collect();
            }
            Step::SwitchTypes(cases) => {
                let cases: Vec<_> =
                    cases.iter().map(|types| format!("[{}]", types.join(", "))).collect();
                self.array(&cases, Role::TypeLists)
            }
            _ => return Ok(Vec::new()),
        };
        Ok(vec![index?])
    }

    fn constant(&mut self, constant: Constant) -> Result<usize> {
        check_index(self.constants.insert_full(constant).0, "constants")
    }

    fn name(&mut self, name: &str) -> Result<usize> {
        ensure!(!name.is_empty(), "the name of an op cannot be empty");
        self.constant(Constant::OperationName(name.into()))
    }

    fn ty(&mut self, text: &str) -> Result<usize> {
        let ty = self.terms.parse_type(text)?;
        self.constant(Constant::Type(self.terms.text(ty.0).into()))
    }

    fn attribute(&mut self, text: &str, role: Role) -> Result<usize> {
        let attribute = self.terms.parse_attribute(text)?;
        ensure!(role.fits(&self.terms, attribute), "its constant is no {}", role.description());
        self.constant(Constant::Attribute(self.terms.text(attribute).into()))
    }

    fn key(&mut self, key: &str) -> Result<usize> {
        self.attribute(&quoted(key.as_bytes()).to_string(), Role::Key)
    }

    fn array(&mut self, elements: &[impl std::borrow::Borrow<str>], role: Role) -> Result<usize> {
        self.attribute(&format!("[{}]", elements.join(", ")), role)
    }

    fn pattern(&mut self, found: &Match<'_>, node: &Node<'_>) -> Result<usize> {
        let &Match { rewriter, benefit, root, ref generated_ops, matched_ops } = found;
        let Some(function) = self.rewriters.get(rewriter) else {
            bail!("there is no rewriter {rewriter:?}")
        };
        let given = sorts_of(&node.inputs[..node.inputs.len() - matched_ops]);
        let taken = sorts_of(&function.arguments);
        if given != taken {
            bail!("it gives {}, and {rewriter:?} takes {}", listed(&given), listed(&taken));
        }
        check_index(self.patterns.len(), "patterns")?;
        self.patterns.push(Pattern {
            benefit,
            rewriter_address: 0,
            rewriter: rewriter.into(),
            root: root.map(String::from),
            generated_ops: generated_ops.iter().map(|&name| name.into()).collect(),
        });
        Ok(self.patterns.len() - 1)
    }
}

fn check_index(index: usize, table: &str) -> Result<usize> {
    ensure!(index < MAX_ENTRIES, "there are more {table} than the 65,536 that 16 bits can index");
    Ok(index)
}
