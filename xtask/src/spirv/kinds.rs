//! Operand kinds as Rust types.

use std::fmt::Write;

use anyhow::{Result, bail, ensure};

use super::grammar::{Enumerant, Facts, Kind, Operand, Quantifier};
use super::names;
use super::rules::{WIDE_TYPES, WIDE_VARIANTS, lists};

/// The kinds that one grammar file can name: its own, then the core's.
#[derive(Clone, Copy)]
pub(super) struct Kinds<'a> {
    pub(super) own: &'a [Kind],
    pub(super) core: &'a [Kind],
}

impl Kinds<'_> {
    pub(super) fn type_of(self, operand: &Operand) -> Result<String> {
        let element = match &*operand.kind {
            "IdRef" | "IdResult" | "IdResultType" | "IdScope" | "IdMemorySemantics" => {
                "Id".to_owned()
            }
            "LiteralInteger" => "u32".to_owned(),
            "LiteralFloat" => "f32".to_owned(),
            "LiteralString" => "Str<'a>".to_owned(),
            "LiteralContextDependentNumber" => "Literal<'a>".to_owned(),
            "LiteralExtInstInteger" => "ExtInst<'a>".to_owned(),
            "LiteralSpecConstantOpInteger" => "SpecOp<'a>".to_owned(),
            "PairLiteralIntegerIdRef" => return Ok("List<'a, Case, NumberType>".to_owned()),
            name => match self.own.iter().chain(self.core).find(|kind| kind.kind == name) {
                Some(kind) if self.ends_instruction(kind) => format!("{name}<'a>"),
                Some(_) if lists(WIDE_TYPES, name) => format!("View<'a, {name}>"),
                Some(_) => name.to_owned(),
                None => bail!("no operand kind is named {name}"),
            },
        };
        Ok(match operand.quantifier {
            None => element,
            Some(Quantifier::Optional) => format!("Option<{element}>"),
            Some(Quantifier::Any) => format!("List<'a, {element}>"),
        })
    }

    /// A core enum with parameters always stands last, so its catch-all can keep unknown parameters.
    fn ends_instruction(self, kind: &Kind) -> bool {
        let is_core = self.core.iter().any(|core| std::ptr::eq(core, kind));
        is_core && kind.category == "ValueEnum" && has_parameters(kind)
    }

    pub(super) fn declare_own(self, out: &mut String) -> Result<()> {
        for kind in self.own {
            match &*kind.category {
                "ValueEnum" => self.declare_enum(kind, out)?,
                "BitEnum" => self.declare_mask(kind, out)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn declare_enum(self, kind: &Kind, out: &mut String) -> Result<()> {
        let name = &kind.kind;
        let mut parameters = kind.enumerants.iter().flat_map(|each| &each.parameters);
        let exact =
            if parameters.any(|each| each.kind == "LiteralFloat") { "" } else { ", Eq, Hash" };
        let (lifetime, other) = match self.ends_instruction(kind) {
            true => ("<'a>", "Other { value: u32, parameters: List<'a, u32> }"),
            false => ("", "Other(u32)"),
        };
        writeln!(out, "\n/// The operand kind `{name}`.")?;
        writeln!(
            out,
            "#[derive(Debug, Clone, Copy, PartialEq{exact}, Operand)]\n#[op(tag = u32)]"
        )?;
        writeln!(out, "#[non_exhaustive]\npub enum {name}{lifetime} {{")?;
        let mut structs = String::new();
        for enumerant in &kind.enumerants {
            let (value, ident) = (enumerant.value()?, names::variant(name, &enumerant.enumerant));
            let naming = naming(&ident, &enumerant.enumerant, &enumerant.facts);
            writeln!(out, "    /// Value {value}.{}", enumerant.facts.sentences())?;
            writeln!(
                out,
                "    #[op(code = {value}{naming})]\n    {ident}{},",
                self.parameters(&ident, enumerant, &mut structs)?
            )?;
        }
        writeln!(
            out,
            "    /// A value that the grammar lacks.\n    #[op(unknown)]\n    {other},\n}}"
        )?;
        Ok(out.write_str(&structs)?)
    }

    fn parameters(
        self,
        ident: &str,
        enumerant: &Enumerant,
        structs: &mut String,
    ) -> Result<String> {
        let types = enumerant.parameters.iter().map(|parameter| self.type_of(parameter));
        let types = types.collect::<Result<Vec<_>>>()?;
        let named = names::fields(&enumerant.parameters).into_iter().zip(&types);
        let fields = named.map(|(name, ty)| format!("{name}: {ty}")).collect();
        Ok(match &*types {
            [] => String::new(),
            [only] => format!("({only})"),
            _ => format!(" {{ {} }}", narrowed(ident, fields, structs)?.join(", ")),
        })
    }

    fn declare_mask(self, kind: &Kind, out: &mut String) -> Result<()> {
        let name = &kind.kind;
        writeln!(out, "\n/// The mask `{name}`. Its default has no flag set.")?;
        writeln!(out, "#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Operand)]")?;
        writeln!(out, "#[op(mask = u32)]\n#[non_exhaustive]\npub struct {name} {{")?;
        let flags = kind.enumerants.iter().map(|flag| Ok((flag.value()?, flag)));
        let mut flags = flags.collect::<Result<Vec<_>>>()?;
        // The others name no flag, or two together.
        flags.retain(|(value, _)| value.is_power_of_two());
        flags.sort_by_key(|(value, _)| *value);
        for (value, flag) in flags {
            let (ident, bit) = (names::field(&flag.enumerant), value.ilog2());
            writeln!(out, "    /// Mask {value:#x}.{}", flag.facts.sentences())?;
            writeln!(
                out,
                "    #[op(bit = {bit}{})]",
                naming(&ident, &flag.enumerant, &flag.facts)
            )?;
            writeln!(out, "    pub {ident}: {},", self.flag_type(flag)?)?;
        }
        // An unknown bit among flags with parameters could have some too, and shift the others.
        if !has_parameters(kind) {
            writeln!(
                out,
                "    /// Bits that the grammar lacks.\n    #[op(unknown)]\n    pub other: u32,"
            )?;
        }
        writeln!(out, "}}")?;
        Ok(())
    }

    fn flag_type(self, flag: &Enumerant) -> Result<String> {
        let Some((first, others)) = flag.parameters.split_first() else {
            return Ok("bool".to_owned());
        };
        ensure!(
            others.iter().all(|other| other.kind == first.kind),
            "{} has mixed parameters",
            flag.enumerant
        );
        let ty = self.type_of(first)?;
        Ok(match flag.parameters.len() {
            1 => format!("Option<{ty}>"),
            count => format!("Option<[{ty}; {count}]>"),
        })
    }
}

/// The fields of a variant. Those of a wide one go to a struct, which is added to `structs`.
pub(super) fn narrowed(
    ident: &str,
    mut fields: Vec<String>,
    structs: &mut String,
) -> Result<Vec<String>> {
    if !lists(WIDE_VARIANTS, ident) {
        return Ok(fields);
    }
    let is_result =
        |field: &&String| field.starts_with("#[op(type)]") || field.starts_with("#[op(def)]");
    let moved = fields.split_off(fields.iter().take_while(is_result).count());
    let lifetime = if moved.iter().any(|field| field.contains("'a")) { "<'a>" } else { "" };
    writeln!(structs, "\n/// The operands of `{ident}`.")?;
    writeln!(structs, "#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]")?;
    writeln!(structs, "pub struct {ident}Operands{lifetime} {{ pub {} }}", moved.join(", pub "))?;
    fields.push(format!("#[op(view)] operands: View<'a, {ident}Operands{lifetime}>"));
    Ok(fields)
}

fn has_parameters(kind: &Kind) -> bool {
    kind.enumerants.iter().any(|enumerant| !enumerant.parameters.is_empty())
}

/// The `name` and `alias` keys, each after a comma.
pub(super) fn naming(ident: &str, name: &str, facts: &Facts) -> String {
    let name = (ident != name).then(|| format!(", name = {name:?}"));
    name.into_iter()
        .chain(facts.aliases.iter().map(|alias| format!(", alias = {alias:?}")))
        .collect()
}
