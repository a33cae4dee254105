//! Instructions as the variants of three sorts of enum.

use std::fmt::Write;

use anyhow::Result;

use super::grammar::{Instruction, Operand, Quantifier};
use super::kinds::{Kinds, naming, narrowed};
use super::names;
use super::rules::{self, Set, lists};

pub(super) fn declare_core(
    instructions: &[Instruction],
    kinds: Kinds,
    structs: &mut String,
    out: &mut String,
) -> Result<()> {
    out.push_str(
        "
/// An instruction. See the [crate's own page](crate) for examples.
#[derive(Clone, Copy, Instruction)]
#[op(format = LengthAndOpcode<Words32, 16>, context = Definitions, syntax = Assignment)]
#[op(no_builder, no_handler)]
// Otherwise the tag hides in a field of the widest variant, and takes longer to read.
#[repr(u16)]
#[non_exhaustive]
pub enum Op<'a> {
",
    );
    for instruction in instructions {
        let (opname, operands) = (&instruction.opname, &instruction.operands);
        let ident = opname.trim_start_matches("Op");
        let mut keys = naming(ident, opname, &instruction.facts);
        if lists(rules::TERMINATORS, opname) {
            keys.push_str(", terminator");
        }
        let is_typed = operands.first().is_some_and(|first| first.kind == "IdResultType");
        if let Some(effect) =
            rules::effect(opname).or(is_typed.then_some("cx.define(result_type, result)"))
        {
            write!(keys, ", then = {effect}")?;
        }
        // The set's own grammar takes the place of what follows its instruction's number.
        let last = operands.iter().position(|operand| operand.kind == "LiteralExtInstInteger");
        let fields =
            fields(opname, &operands[..last.map_or(operands.len(), |last| last + 1)], kinds)?;
        variant(instruction, ident, &keys, &narrowed(ident, fields, structs)?, out)?;
    }
    out.push_str(
        "    /// An opcode that the grammar lacks, or a known one whose operands cannot be told apart because
    /// one of them is unknown.
    #[op(unknown, fallback, name = \"OpUnknown\", then = cx.lose_track())]
    Unknown { opcode: u16, operands: List<'a, u32> },
}
",
    );
    Ok(())
}

pub(super) fn declare_spec_ops(
    instructions: &[Instruction],
    kinds: Kinds,
    out: &mut String,
) -> Result<()> {
    open_nested("What `OpSpecConstantOp` computes", "SpecOp", out)?;
    for instruction in instructions {
        let ident = instruction.opname.trim_start_matches("Op");
        if lists(rules::SPEC_CONSTANT_OPS, ident) {
            variant(
                instruction,
                ident,
                "",
                &fields(ident, &instruction.operands[2..], kinds)?,
                out,
            )?;
        }
    }
    close_nested("u32", out)
}

pub(super) fn declare_set(
    set: &Set,
    instructions: &[Instruction],
    kinds: Kinds,
    out: &mut String,
) -> Result<()> {
    // Every operand of such a set is an id, and its later versions can add more.
    let is_non_semantic = set.import.starts_with("NonSemantic.");
    open_nested(&format!("An instruction of `{}`", set.import), set.name, out)?;
    for instruction @ Instruction { opname, operands, facts, .. } in instructions {
        let mut fields = fields(opname, operands, kinds)?;
        if is_non_semantic && operands.iter().all(|each| each.quantifier != Some(Quantifier::Any)) {
            fields.push("extra: List<'a, Id>".to_owned());
        }
        let ident = names::variant(set.name, opname);
        variant(instruction, &ident, &naming(&ident, opname, facts), &fields, out)?;
    }
    close_nested(if is_non_semantic { "Id" } else { "u32" }, out)
}

pub(super) fn declare_ext_inst(out: &mut String) -> Result<()> {
    out.push_str(
        "
/// What `OpExtInst` calls: an instruction of the set that an earlier `OpExtInstImport` named.
#[derive(Clone, Copy, Instruction)]
#[op(format = ToEnd<Words32>, context = Import, select = cx.set()?, syntax = Assignment)]
#[non_exhaustive]
pub enum ExtInst<'a> {
",
    );
    for Set { import, module, name, .. } in rules::SETS {
        writeln!(out, "    /// From `{import}`.\n    #[op(name = {import:?})]")?;
        if lists(rules::WIDE_TYPES, name) {
            writeln!(out, "    {name}(#[op(nested, view)] View<'a, {module}::{name}<'a>>),")?;
        } else {
            writeln!(out, "    {name}(#[op(nested, context = ())] {module}::{name}<'a>),")?;
        }
    }
    writeln!(out, "    /// From a set that the grammars lack.\n    #[op(unknown)]")?;
    writeln!(out, "    Unknown {{ number: u32, operands: List<'a, u32> }},\n}}")?;
    Ok(())
}

fn open_nested(doc: &str, name: &str, out: &mut String) -> Result<()> {
    writeln!(out, "\n/// {doc}.\n#[derive(Clone, Copy, Instruction)]")?;
    writeln!(
        out,
        "#[op(format = ToEnd<Words32>, syntax = Assignment, no_visitor, no_builder, no_handler)]"
    )?;
    Ok(writeln!(out, "#[non_exhaustive]\npub enum {name}<'a> {{")?)
}

fn close_nested(operand: &str, out: &mut String) -> Result<()> {
    writeln!(out, "    /// A number that the grammar lacks.\n    #[op(unknown)]")?;
    Ok(writeln!(out, "    Unknown {{ number: u32, operands: List<'a, {operand}> }},\n}}")?)
}

fn fields(opname: &str, operands: &[Operand], kinds: Kinds) -> Result<Vec<String>> {
    let field = |(name, operand): (String, &Operand)| {
        let attribute = rules::field_attribute(opname, &name).or(match &*operand.kind {
            "IdResultType" => Some("type"),
            "IdResult" => Some("def"),
            "LiteralContextDependentNumber" => Some("context = cx.number_type(result_type)"),
            "LiteralExtInstInteger" => Some("nested, context = cx.imported(set)"),
            "LiteralSpecConstantOpInteger" => Some("nested, context = ()"),
            "PairLiteralIntegerIdRef" => Some("each = cx.type_of_integer(selector)"),
            kind => lists(rules::WIDE_TYPES, kind).then_some("view"),
        });
        let attribute = attribute.map(|keys| format!("#[op({keys})] ")).unwrap_or_default();
        Ok(format!("{attribute}{name}: {}", kinds.type_of(operand)?))
    };
    names::fields(operands).into_iter().zip(operands).map(field).collect()
}

fn variant(
    instruction: &Instruction,
    ident: &str,
    keys: &str,
    fields: &[String],
    out: &mut String,
) -> Result<()> {
    let Instruction { opname, opcode, facts, .. } = instruction;
    writeln!(out, "    /// `{opname}`, number {opcode}.{}", facts.sentences())?;
    writeln!(out, "    #[op(code = {opcode}{keys})]")?;
    let body =
        if fields.is_empty() { String::new() } else { format!(" {{ {} }}", fields.join(", ")) };
    Ok(writeln!(out, "    {ident}{body},")?)
}
