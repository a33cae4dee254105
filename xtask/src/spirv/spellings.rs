//! What the text of SPIRV-Tools needs, and the derived enums do not say.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::grammar::{Instruction, Kind};

pub(super) fn generators(registry: &Path, out: &mut String) -> Result<()> {
    let text = fs::read_to_string(registry).with_context(|| registry.display().to_string())?;
    let document = roxmltree::Document::parse(&text)?;
    let vendors = document.descendants().find(|node| node.attribute("type") == Some("vendor"));
    let tools = vendors.context("no vendors")?.children().filter(|node| node.has_tag_name("id"));
    out.push_str(
        "\n/// The registered tools, by number.\npub(crate) const GENERATORS: &[&str] = &[\n",
    );
    for (number, tool) in tools.enumerate() {
        ensure!(tool.attribute("value") == Some(&number.to_string()), "no tool has {number}");
        let name: Vec<_> =
            ["vendor", "tool"].iter().filter_map(|key| tool.attribute(*key)).collect();
        writeln!(out, "    {:?},", name.join(" "))?;
    }
    Ok(writeln!(out, "];")?)
}

pub(super) fn first_versions(instructions: &[Instruction], out: &mut String) -> Result<()> {
    out.push_str(
        "\n/// The opcodes that no capability or extension brings to an earlier version.\n",
    );
    out.push_str("pub(crate) const FIRST_VERSIONS: &[(u32, crate::Version)] = &[\n");
    for Instruction { opname, opcode, facts, .. } in instructions {
        if let Some(version) = facts.needed_version() {
            let version = version.replace('.', ", ");
            writeln!(out, "    ({opcode}, crate::Version::new({version})), // {opname}")?;
        }
    }
    Ok(writeln!(out, "];")?)
}

pub(super) fn type_declarations(instructions: &[Instruction], out: &mut String) -> Result<()> {
    out.push_str("\n/// Whether an opcode is one of the `OpType` instructions.\n");
    out.push_str("pub(crate) const fn is_of_type(opcode: u32) -> bool {\n");
    let types = instructions.iter().filter(|each| each.opname.starts_with("OpType"));
    let opcodes = Vec::from_iter(BTreeSet::from_iter(types.map(|each| each.opcode)));
    let runs = opcodes.chunk_by(|one, next| one + 1 == *next);
    let runs: Vec<_> = runs.map(|run| format!("{}..={}", run[0], run[run.len() - 1])).collect();
    Ok(writeln!(out, "    matches!(opcode, {})\n}}", runs.join(" | "))?)
}

/// `kinds` are the operand kinds of each module of the crate.
pub(super) fn mask_names(kinds: &[(String, Vec<Kind>)], out: &mut String) -> Result<()> {
    let mut rows = BTreeSet::new();
    let kinds = kinds.iter().flat_map(|(module, kinds)| kinds.iter().map(move |it| (module, it)));
    for (module, Kind { kind, enumerants, .. }) in kinds.filter(|(_, it)| it.category == "BitEnum")
    {
        let mask = format!("<crate::{module}::{kind} as opcodec::Value>::KIND");
        let mut has_zero = false;
        for each in enumerants {
            let value = each.value()?;
            has_zero |= value == 0;
            if !value.is_power_of_two() && each.enumerant != "None" {
                rows.insert((mask.clone(), each.enumerant.as_str(), value));
            }
        }
        rows.extend((!has_zero).then_some((mask, "!0", 0)));
    }
    out.push_str("\n/// A mask, a text other than `None` for no flag or several, and its value.\n");
    out.push_str("pub(crate) const MASK_NAMES: &[(opcodec::schema::Kind, &str, u32)] = &[\n");
    rows.iter()
        .try_for_each(|(mask, text, value)| writeln!(out, "    ({mask}, {text:?}, {value}),"))?;
    Ok(writeln!(out, "];")?)
}
