//! Debug nodes of 3.7 and later, where they have changed more than their layout.

use foldhash::{HashMap, HashSet};

use super::Allowance;
use super::draft::{Draft, Drafts};
use crate::error::Result;
use crate::metadata::code_of;
use crate::metadata::{SUBPROGRAM, Sort, TUPLE, link, word};
use crate::print::metadata::expression::{CONSTU, STACK_VALUE, without_old_deref};
use crate::print::metadata::layout::EXPRESSION;
use crate::{
    Attachment, GlobalId, IndexMap, Metadata, MetadataId, MetadataItem, Module, Op, Value,
};

const UNIT: u8 = code_of("CompileUnit");
const COMPOSITE: u8 = code_of("CompositeType");
const VARIABLE: u8 = code_of("GlobalVariable");
const VARIABLE_EXPRESSION: u8 = code_of("GlobalVariableExpression");
const IMPORT: u8 = code_of("ImportedEntity");
const BLOCKS: [u8; 2] = [code_of("LexicalBlock"), code_of("LexicalBlockFile")];

/// The fields that could name a type by its identifier, up to 3.8.
const TYPE_FIELDS: [&str; 7] =
    ["scope", "ty", "base_type", "extra_data", "entity", "containing_type", "vtable_holder"];

/// The flag that marked `main` before subprograms had flags of their own.
const OLD_MAIN: u64 = 1 << 21;

fn header(module: &Module, index: usize) -> u64 {
    let node = module.metadata.node(MetadataId::at(index));
    node.and_then(|node| node.packed().next()).map_or(0, |(_, header)| header)
}

pub(super) fn is_outdated(module: &Module) -> bool {
    let (drafts, mut seen) = (Drafts::new(&module.metadata), HashSet::default());
    module.metadata.codes().enumerate().any(|(index, code)| match code {
        SUBPROGRAM => header(module, index) & 4 == 0,
        VARIABLE | COMPOSITE => header(module, index) >> 1 == 0,
        IMPORT => has_no_file(&module.metadata, MetadataId::at(index)),
        UNIT => {
            let imports =
                drafts.get(MetadataId::at(index)).link("imports").filter(|&it| seen.insert(it));
            let mut imports = drafts.list(imports).into_iter().flatten();
            header(module, index) == 0 || imports.any(|it| is_local(&drafts, it))
        }
        _ => false,
    })
}

pub(super) fn raise(module: &mut Module, allowance: &mut Allowance<'_>) -> Result {
    let original = std::mem::take(&mut module.metadata);
    let mut raising = Raising {
        module,
        drafts: Drafts::new(&original),
        attached: Vec::new(),
        joined: HashMap::default(),
    };
    raising.type_references();
    raising.subprograms();
    raising.imports();
    raising.variables();
    raising.units();
    raising.local_imports(allowance)?;
    raising.declarations();
    let dbg = original.kinds.get_index_of(&crate::Name::from("dbg"));
    for id in raising.module.global_ids() {
        for index in 0..raising.module[id].attachments.len() {
            let Attachment { kind, node } = raising.module[id].attachments[index];
            if Some(kind.0 as usize) == dbg {
                raising.module[id].attachments[index].node = raising.with_expression(node);
            }
        }
    }
    let Raising { drafts, attached, .. } = raising;
    module.metadata = drafts.finish();
    let kind = module.metadata.kind("dbg");
    for (id, node) in attached {
        if module[id].function().is_some() {
            module[id].attachments.retain(|it| it.kind != kind);
        }
        module[id].attachments.push(Attachment { kind, node });
    }
    Ok(())
}

/// Up to 4, an imported entity has a line, but no file that the line could be in.
fn has_no_file(metadata: &Metadata, import: MetadataId) -> bool {
    metadata.node(import).is_some_and(|node| node.packed().len() < 7)
}

/// The scope of an imported entity or a block, which is its first link.
fn scope(drafts: &Drafts<'_>, id: MetadataId) -> Option<MetadataId> {
    drafts.original.node(id)?.packed().find(|it| it.0 != Sort::Number).and_then(|it| link(it.1))
}

fn is_local(drafts: &Drafts<'_>, import: MetadataId) -> bool {
    let code = scope(drafts, import).map_or(0, |scope| drafts.code(scope));
    code == SUBPROGRAM || BLOCKS.contains(&code)
}

fn expression(elements: &[u64]) -> Draft {
    const VERSION_3: u64 = 3 << 1;
    Draft::new(EXPRESSION, [VERSION_3].iter().chain(elements).map(|&word| (Sort::Number, word)))
}

struct Raising<'r> {
    module: &'r mut Module,
    drafts: Drafts<'r>,
    /// A node once named its global, which now has the node attached.
    attached: Vec<(GlobalId, MetadataId)>,
    /// Each old global variable that had an expression, with the node that now joins the two.
    joined: HashMap<MetadataId, MetadataId>,
}

impl Raising<'_> {
    fn value(&self, id: Option<MetadataId>) -> Option<Value> {
        let MetadataItem::Value(value) = self.drafts.original.get(id?) else { return None };
        Some(self.module.without_casts(value))
    }

    fn type_references(&mut self) {
        const FORWARD_DECLARATION: u64 = 1 << 2;
        let (drafts, mut types) = (&mut self.drafts, HashMap::default());
        let original = drafts.original;
        let text = |word| match original.get(link(word)?) {
            MetadataItem::String(text) => Some(text),
            _ => None,
        };
        for id in drafts.with_code(COMPOSITE) {
            let node = drafts.get(id);
            if let Some(name) = text(node.get("identifier")).filter(|_| node.get("header") < 2) {
                let found = (node.get("flags") & FORWARD_DECLARATION, id);
                types.entry(name).and_modify(|it| *it = found.min(*it)).or_insert(found);
            }
        }
        let resolved =
            |old| text(old).and_then(|it| types.get(it)).map_or(old, |it| word(Some(it.1)));
        let mut lists = HashMap::default();
        for id in (0..original.len()).map(MetadataId::at).filter(|_| !types.is_empty()) {
            let mut node = drafts.get(id);
            for (name, _, value) in &mut node.fields {
                if TYPE_FIELDS.contains(name) {
                    *value = resolved(*value);
                } else if *name == "types" && *value != 0 {
                    *value = *lists.entry(*value).or_insert_with(|| {
                        let old = drafts.list(link(*value)).into_iter();
                        word(Some(drafts.add(Draft::tuple(old.map(|it| link(resolved(word(it))))))))
                    });
                }
            }
            if original.is_node(id) {
                drafts.set(id, node);
            }
        }
    }

    fn subprograms(&mut self) {
        for id in self.drafts.with_code(SUBPROGRAM) {
            let mut node = self.drafts.get(id);
            let (header, flags) = (node.get("header"), node.get("flags"));
            if header & 4 != 0 {
                continue;
            }
            let [local, definition, optimized] = ["is_local", "is_definition", "is_optimized"]
                .map(|it| u64::from(node.remove(it) != 0));
            let own = node.remove("virtuality") & 3 | local << 2 | definition << 3 | optimized << 4;
            let own = own | u64::from(flags & OLD_MAIN != 0) << 8;
            node.insert_after("containing_type", ("subprogram_flags", Sort::Number, own));
            node.set("flags", flags & !OLD_MAIN);
            node.set("header", header | definition | 6);
            if let Some(Value::Global(function)) = self.value(link(node.remove("function")))
                && self.module[function].body().is_some()
            {
                self.attached.push((function, id));
            }
            if header & 2 == 0 {
                node.insert_after("flags", ("unit", Sort::Link, 0));
            }
            self.drafts.set(id, node);
        }
    }

    fn imports(&mut self) {
        let original = self.drafts.original;
        for id in self.drafts.with_code(IMPORT).filter(|&id| has_no_file(original, id)) {
            let mut node = self.drafts.get(id);
            node.set("line", 0);
            self.drafts.set(id, node);
        }
    }

    /// Up to 3.9, a global variable's node names its global, or has its value.
    fn variables(&mut self) {
        for id in self.drafts.with_code(VARIABLE) {
            let node = self.drafts.get(id);
            let Some(stated) = node.link("variable") else { continue };
            let expression = match self.value(Some(stated)) {
                Some(Value::Global(global)) => {
                    let both = self.with_expression(id);
                    self.attached.push((global, both));
                    continue;
                }
                Some(value) if let Some(number) = self.module.constants.as_integer(value) => {
                    self.drafts.add(expression(&[CONSTU, number, STACK_VALUE]))
                }
                None if self.drafts.code(stated) == EXPRESSION => stated,
                _ => continue,
            };
            let both = self.join(id, expression);
            self.joined.insert(id, both);
        }
    }

    fn join(&mut self, variable: MetadataId, expression: MetadataId) -> MetadataId {
        let links = [variable, expression].map(|it| (Sort::Link, word(Some(it))));
        self.drafts
            .add(Draft::new(VARIABLE_EXPRESSION, [(Sort::Number, 1)].into_iter().chain(links)))
    }

    /// What a unit or a global now refers to in place of a global variable's own node.
    fn with_expression(&mut self, id: MetadataId) -> MetadataId {
        match self.joined.get(&id) {
            Some(&both) => both,
            None if self.drafts.code(id) != VARIABLE => id,
            None => {
                let empty = self.drafts.add(expression(&[]));
                self.join(id, empty)
            }
        }
    }

    /// Units can share their lists, each of which is raised once.
    fn units(&mut self) {
        let mut seen = HashSet::default();
        for id in self.drafts.with_code(UNIT) {
            let mut unit = self.drafts.get(id);
            let [subprograms, globals] = ["subprograms", "globals"]
                .map(|name| unit.link(name).filter(|&list| seen.insert((name, list))));
            for subprogram in self.drafts.list(subprograms).into_iter().flatten() {
                if self.drafts.code(subprogram) == SUBPROGRAM {
                    self.drafts.set_link(subprogram, "unit", Some(id));
                }
            }
            if let Some(list) = globals.filter(|&list| self.drafts.code(list) == TUPLE) {
                let old = self.drafts.list(globals).into_iter();
                let new = Draft::tuple(old.map(|it| it.map(|it| self.with_expression(it))));
                self.drafts.set(list, new);
            }
            unit.set("distinct", 1);
            self.drafts.set(id, unit);
        }
    }

    /// Up to 16, the unit lists what a function imports. Now the function does.
    fn local_imports(&mut self, allowance: &mut Allowance<'_>) -> Result {
        let (mut owners, mut retained) = (HashMap::default(), IndexMap::<_, Vec<_>>::default());
        for unit in self.drafts.with_code(UNIT) {
            let imports = self.drafts.list(self.drafts.get(unit).link("imports"));
            allowance.spend(imports.len())?;
            let (local, others): (Vec<_>, _) =
                imports.into_iter().partition(|it| it.is_some_and(|it| is_local(&self.drafts, it)));
            if !local.is_empty() {
                let others = self.drafts.add(Draft::tuple(others));
                self.drafts.set_link(unit, "imports", Some(others));
            }
            for import in local.into_iter().flatten() {
                let owner = self.subprogram_around(import, &mut owners);
                owner.into_iter().for_each(|it| retained.entry(it).or_default().push(Some(import)));
            }
        }
        for (subprogram, imports) in retained {
            let old = self.drafts.list(self.drafts.get(subprogram).link("retained_nodes"));
            allowance.spend(old.len())?;
            let all = self.drafts.add(Draft::tuple(old.into_iter().chain(imports)));
            self.drafts.set_link(subprogram, "retained_nodes", Some(all));
        }
        Ok(())
    }

    /// `owners` has the answer for each block that was passed, which also ends a cycle of them.
    fn subprogram_around(
        &self,
        import: MetadataId,
        owners: &mut HashMap<MetadataId, Option<MetadataId>>,
    ) -> Option<MetadataId> {
        let (mut passed, mut around) = (Vec::new(), scope(&self.drafts, import));
        while let Some(block) = around.filter(|&it| BLOCKS.contains(&self.drafts.code(it))) {
            around = owners.insert(block, None).unwrap_or_else(|| scope(&self.drafts, block));
            passed.push(block);
        }
        let owner = around.filter(|&it| self.drafts.code(it) == SUBPROGRAM);
        owners.extend(passed.into_iter().map(|block| (block, owner)));
        owner
    }

    /// Up to 4, the declaration of an argument that is passed by its address had a `deref`.
    fn declarations(&mut self) {
        let Some(declare) = self.module.find("llvm.dbg.declare") else { return };
        let mut raised = HashMap::default();
        for function in self.module.definitions() {
            let Some(body) = self.module[function].body_mut() else { continue };
            for id in Vec::from_iter(body.instructions()) {
                if matches!(body[id].op, Op::Call(_))
                    && let [callee, Value::Argument(_), _, Value::Metadata(old)] =
                        body.operands_mut(id)
                    && *callee == declare.into()
                {
                    *old = *raised.entry(*old).or_insert_with(|| {
                        let node =
                            self.drafts.original.node(*old).filter(|it| it.code == EXPRESSION);
                        let elements = node.and_then(without_old_deref);
                        elements.map_or(*old, |elements| self.drafts.add(expression(&elements)))
                    });
                }
            }
        }
    }
}
