//! From the ops of `pdl_interp` to functions.

use foldhash::HashMap;

use super::function::{Block, Function, Node, Var};
use super::{Match, Step, compile};
use crate::bytecode::{Kind, Version};
use crate::error::{Error, Result, bail, ensure};
use crate::host::Host;
use crate::ir::{self, Ir, Operation, Value};
use crate::program::Program;
use crate::sort::Sort;
use crate::syntax::{Attribute, Shape};

const FUNCTION: &str = "pdl_interp.func";
const NOT_LOWERED: &str = "this pattern is in `pdl`, and only `pdl_interp` is read; lower it with \
    `mlir-opt --allow-unregistered-dialect --mlir-print-op-generic --pass-pipeline=";
const FILE_LOCAL: &str = "the patterns mention a `distinct` or `dense_resource` attribute, which \
    means something only in its own file; keep them in a `module @patterns` beside the `module @ir`, \
    and run that file without compiling it";

impl Program {
    /// Compiles `pdl_interp` in MLIR's generic syntax to the bytecode of LLVM 22. `@matcher` and
    /// `@rewriters` stand in the outermost module, or in a `module @patterns` inside it.
    ///
    /// # Errors
    ///
    /// As [`Ir::parse`] and [`compile`], with the line and column. Also if the patterns mention a
    /// `distinct` or `dense_resource` attribute, for which there is [`Ir::compile_patterns`].
    pub fn compile(text: &str) -> Result<Self> {
        Self::compile_for(text, Version::default())
    }

    /// Like [`Program::compile`], for any version.
    ///
    /// # Errors
    ///
    /// Also if that version lacks an instruction that the patterns need.
    pub fn compile_for(text: &str, version: Version) -> Result<Self> {
        let ir = Ir::parse(text)?;
        let program = compile_module(&ir, ir.patterns().unwrap_or(ir.top), version)
            .map_err(|error| error.quoting(text))?;
        ensure!(!program.constants.terms.has_file_local, "{FILE_LOCAL}");
        Ok(program)
    }
}

impl Ir {
    /// Compiles `module @patterns`, if the outermost module has one.
    ///
    /// # Errors
    ///
    /// As [`compile`]. [`Error::quoting`] adds the line and column.
    pub fn compile_patterns(&self) -> Result<Option<Program>> {
        self.patterns().map(|module| compile_module(self, module, Version::default())).transpose()
    }
}

fn compile_module(ir: &Ir, module: Operation, version: Version) -> Result<Program> {
    let compiled = functions(ir, module)
        .and_then(|(matcher, rewriters)| compile(&matcher, &rewriters, version));
    compiled.map_err(|error| error.at(ir.offset_of(module)))
}

fn functions(ir: &Ir, module: Operation) -> Result<(Function<'_>, Vec<Function<'_>>)> {
    let children = |parent| ir.regions(parent).iter().flatten().flat_map(|&block| ir.ops_in(block));
    if let Some(pattern) = children(module).find(|&op| ir.op_name(op) == "pdl.pattern") {
        let pass = "convert-pdl-to-pdl-interp";
        let pass = if module == ir.top { pass.into() } else { format!("builtin.module({pass})") };
        bail!(at ir.offset_of(pattern), "{NOT_LOWERED}'builtin.module({pass})' FILE`");
    }
    let symbol = |name| {
        let missing = || Error::new(format_args!("the patterns have no `@{name}`"));
        ir.symbol(module, name).ok_or_else(missing)
    };
    let (matcher, rewriters) = (symbol("matcher")?, symbol("rewriters")?);
    let read = |op, is_matcher| {
        Reader::function(ir, op, is_matcher).map_err(|error| error.at(ir.offset_of(op)))
    };
    let rewriters = children(rewriters).map(|op| read(op, false)).collect::<Result<_>>()?;
    Ok((read(matcher, true)?, rewriters))
}

struct Reader<'a> {
    ir: &'a Ir,
    function: Function<'a>,
    vars: HashMap<Value, Var>,
    blocks: HashMap<ir::Block, Block>,
}

impl<'a> Reader<'a> {
    fn function(ir: &'a Ir, op: Operation, is_matcher: bool) -> Result<Function<'a>> {
        let Some(name) = ir.symbol_name(op).filter(|_| ir.op_name(op) == FUNCTION) else {
            bail!("expected a `{FUNCTION}` with a name");
        };
        let (vars, blocks) = Default::default();
        let mut reader = Self { ir, function: Function::new(name, is_matcher), vars, blocks };
        let region = only_region(ir, op)?;
        reader.blocks.insert(region[0], Block(0));
        reader.function.arguments = reader.vars(ir.arguments(region[0]))?;
        kinds(&reader.function.arguments)?;
        reader.region(region)?;
        Ok(reader.function)
    }

    fn region(&mut self, blocks: &[ir::Block]) -> Result<()> {
        for &block in blocks {
            for op in self.ir.ops_in(block) {
                let node = self.node(op).map_err(|error| error.at(self.ir.offset_of(op)))?;
                self.function.current = self.block(block);
                self.function.push(node);
            }
        }
        Ok(())
    }

    fn node(&mut self, op: Operation) -> Result<Node<'a>> {
        let ir = self.ir;
        let (inputs, mut outputs) = (self.vars(ir.operands(op))?, self.vars(ir.results(op))?);
        let mut successors: Vec<_> =
            ir.successors(op).iter().map(|&block| self.block(block)).collect();
        let step = Attributes { ir, op }.step(&outputs)?;
        if step == Step::ForEach {
            let body = only_region(ir, op)?;
            outputs.extend(self.vars(ir.arguments(body[0]))?);
            successors.push(self.block(body[0]));
            self.region(body)?;
        }
        Ok(Node { step, inputs, outputs, successors, byte_offset: Some(ir.offset_of(op)) })
    }

    fn block(&mut self, block: ir::Block) -> Block {
        *self.blocks.entry(block).or_insert_with(|| self.function.block())
    }

    fn vars(&mut self, values: impl Iterator<Item = Value>) -> Result<Vec<Var>> {
        let var = |value| {
            let ty = self.ir.type_text(self.ir.value_type(value));
            let Some(sort) = Sort::named(ty) else { bail!("{ty:?} is no type of PDL") };
            Ok(*self.vars.entry(value).or_insert_with(|| self.function.var(sort)))
        };
        values.map(var).collect()
    }
}

fn only_region(ir: &Ir, op: Operation) -> Result<&[ir::Block]> {
    match ir.regions(op) {
        [blocks] if !blocks.is_empty() => Ok(blocks),
        _ => bail!("this op needs one region, with a block"),
    }
}

fn kinds(vars: &[Var]) -> Result<Vec<Kind>> {
    let kinds: Option<_> = vars.iter().map(|var| var.sort.kind()).collect();
    kinds.ok_or_else(|| Error::new("a range of ops can only come from `get_users`"))
}

/// The attributes of one op.
struct Attributes<'a> {
    ir: &'a Ir,
    op: Operation,
}

impl<'a> Attributes<'a> {
    fn step(&self, outputs: &[Var]) -> Result<Step<'a>> {
        let name = self.ir.op_name(self.op);
        let single = outputs.iter().all(|var| var.sort == Sort::Value);
        let group = || self.has("index").then(|| self.number("index")).transpose();
        let at_least = self.has("compareAtLeast");
        Ok(match name.strip_prefix("pdl_interp.").unwrap_or_default() {
            "apply_constraint" => {
                let negated = self.has("isNegated") && self.text("isNegated")? == "true";
                let (name, results) = (self.string("name")?, kinds(outputs)?);
                Step::ApplyConstraint { name, negated, results }
            }
            "apply_rewrite" => {
                Step::ApplyRewrite { name: self.string("name")?, results: kinds(outputs)? }
            }
            "are_equal" => Step::AreEqual,
            "branch" => Step::Branch,
            "check_attribute" => Step::CheckAttribute(self.text("constantValue")?),
            "check_operand_count" => {
                Step::CheckOperandCount { count: self.number("count")?, at_least }
            }
            "check_operation_name" => Step::CheckOperationName(self.string("name")?),
            "check_result_count" => {
                Step::CheckResultCount { count: self.number("count")?, at_least }
            }
            "check_type" => Step::CheckType(self.text("type")?),
            "check_types" => Step::CheckTypes(self.texts("types")?),
            "continue" => Step::Continue,
            "create_attribute" => Step::CreateAttribute(self.text("value")?),
            "create_operation" => Step::CreateOperation {
                name: self.string("name")?,
                keys: self.strings("inputAttributeNames")?,
                infer: self.has("inferredResultTypes"),
            },
            "create_range" => Step::CreateRange(kinds(outputs)?.pop().unwrap_or(Kind::ValueRange)),
            "create_type" => Step::CreateType(self.text("value")?),
            "create_types" => Step::CreateTypes(self.texts("value")?),
            "erase" => Step::Erase,
            "extract" => Step::Extract(self.number("index")?),
            "finalize" => Step::Finalize,
            "foreach" => Step::ForEach,
            "get_attribute" => Step::GetAttribute(self.string("name")?),
            "get_attribute_type" => Step::GetAttributeType,
            "get_defining_op" => Step::GetDefiningOp,
            "get_operand" => Step::GetOperand(self.number("index")?),
            "get_operands" => Step::GetOperands { group: group()?, single },
            "get_result" => Step::GetResult(self.number("index")?),
            "get_results" => Step::GetResults { group: group()?, single },
            "get_users" => Step::GetUsers,
            "get_value_type" => Step::GetValueType,
            "is_not_null" => Step::IsNotNull,
            "record_match" => Step::RecordMatch(self.found()?),
            "replace" => Step::Replace,
            "switch_attribute" => Step::SwitchAttribute(self.texts("caseValues")?),
            "switch_operand_count" => Step::SwitchOperandCount(self.case_counts()?),
            "switch_operation_name" => Step::SwitchOperationName(self.strings("caseValues")?),
            "switch_result_count" => Step::SwitchResultCount(self.case_counts()?),
            "switch_type" => Step::SwitchType(self.texts("caseValues")?),
            "switch_types" => {
                Step::SwitchTypes(self.get("caseValues", "an array of arrays", |cases| {
                    self.ir.terms.array(cases)?.iter().map(|&case| self.elements(case)).collect()
                })?)
            }
            _ => bail!("{name:?} is no op of `pdl_interp`"),
        })
    }

    fn found(&self) -> Result<Match<'a>> {
        let terms = &self.ir.terms;
        let rewriter = self.get("rewriter", "a symbol", |symbol| match terms.shape(symbol) {
            Shape::Symbol(leaf) => str::from_utf8(leaf).ok(),
            _ => None,
        })?;
        let benefit = self.get("benefit", "an integer from 0 to 32767", |benefit| {
            i16::try_from(self.ir.integer(benefit)?).ok()?.try_into().ok()
        })?;
        let matched_ops =
            self.get("operandSegmentSizes", "two sizes that cover the operands", |sizes| {
                let (&[inputs, ops], _) = terms.counts(sizes)? else { return None };
                let operands = (inputs as usize).checked_add(ops as usize)?;
                (operands == self.ir.operand_count(self.op)).then_some(ops as usize)
            })?;
        let root = self.has("rootKind").then(|| self.string("rootKind")).transpose()?;
        let generated_ops =
            if self.has("generatedOps") { self.strings("generatedOps")? } else { Vec::new() };
        Ok(Match { rewriter, benefit, root, generated_ops, matched_ops })
    }

    fn case_counts(&self) -> Result<Vec<u32>> {
        let counts = |cases| self.ir.terms.counts(cases);
        let (values, length) = self.get("caseValues", "a vector of `i32`", counts)?;
        let successors = self.ir.successors(self.op).len();
        ensure!(
            length < successors as u64,
            "there are {length} cases, and only {successors} successors"
        );
        Ok(values.iter().copied().cycle().take(length as usize).collect())
    }

    fn has(&self, key: &str) -> bool {
        self.ir.named_attribute(self.op, key).is_some()
    }

    fn get<T>(
        &self,
        key: &str,
        what: &str,
        read: impl FnOnce(Attribute) -> Option<T>,
    ) -> Result<T> {
        let value = self.ir.named_attribute(self.op, key).and_then(read);
        value.ok_or_else(|| Error::new(format_args!("this op needs `{key}` to be {what}")))
    }

    fn text(&self, key: &str) -> Result<&'a str> {
        self.get(key, "given", |value| Some(self.ir.attribute_text(value)))
    }

    fn texts(&self, key: &str) -> Result<Vec<&'a str>> {
        self.get(key, "an array", |array| self.elements(array))
    }

    fn elements(&self, array: Attribute) -> Option<Vec<&'a str>> {
        let elements = self.ir.terms.array(array)?;
        Some(elements.iter().map(|&value| self.ir.attribute_text(value)).collect())
    }

    fn string(&self, key: &str) -> Result<&'a str> {
        self.get(key, "a string", |value| self.ir.terms.string(value))
    }

    fn strings(&self, key: &str) -> Result<Vec<&'a str>> {
        let terms = &self.ir.terms;
        self.get(key, "an array of strings", |array| {
            terms.array(array)?.iter().map(|&it| terms.string(it)).collect()
        })
    }

    fn number(&self, key: &str) -> Result<u32> {
        self.get(key, "an integer from 0 to 2^32 - 1", |value| {
            self.ir.integer(value)?.try_into().ok()
        })
    }
}
