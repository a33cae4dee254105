//! Real files are read as LLVM reads them, and come back byte for byte.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use opcodec_bitcode::bitstream::Totals;
use opcodec_bitcode::records::Record;
use opcodec_bitcode::text::{assemble, disassemble};
use opcodec_bitcode::{BlockKind, MAGIC, Reader, Writer};
use opcodec_tests::{corpus, tools};

use crate::compiled;

fn figures(file: &[u8]) -> String {
    let Totals { records, operands, checksum, .. } = Totals::of(file).unwrap();
    format!("{records} {operands} {checksum:016x}")
}

/// The corpus, the large inputs, and what the compilers write.
pub(crate) fn every_file() -> impl Iterator<Item = PathBuf> {
    let listed = corpus::bitcode_files().into_iter().map(|(path, _)| path);
    listed.chain(corpus::large_bitcode()).chain(compiled::ALL.iter().cloned())
}

#[test]
fn figures_match_the_manifest() {
    let files = corpus::bitcode_files();
    assert_eq!(files.len(), 363);
    for (path, row) in files {
        let expected = format!("{} {} {}", row["records"], row["operands"], row["checksum"]);
        assert_eq!(figures(&corpus::read(&path)), expected, "{}", path.display());
    }
}

#[test]
fn figures_of_other_files_match_llvm() {
    for path in corpus::large_bitcode().iter().chain(&*compiled::ALL) {
        let report =
            tools::text(Command::new(corpus::path_from_env("OPCODEC_LLVM_WALK")).arg(path));
        assert_eq!(report.trim(), format!("{} {}", path.display(), figures(&corpus::read(path))));
    }
}

#[test]
fn dialects_match_the_manifest() {
    for (path, row) in corpus::bitcode_files() {
        let file = corpus::read(&path);
        let mut reader = Reader::new(&file).unwrap();
        if reader.cursor().magic() != MAGIC {
            continue;
        }
        while reader.next().unwrap().unwrap().context.block() != Some(BlockKind::Module) {}
        let expected = if row["format"] == "2.x" { "2.9" } else { &row["format"] };
        assert_eq!(reader.context().dialect().name(), expected, "{}", path.display());
    }
}

fn through_typed_records(file: &[u8]) -> Result<Vec<u8>, opcodec_bitcode::Error> {
    let mut reader = Reader::new(file)?;
    let mut writer = Writer::editing(&reader);
    while let Some(item) = reader.next()? {
        writer.copy(&item)?;
    }
    writer.finish_verbatim()
}

/// Runs `check` on every file, and fails with all that it finds wrong.
fn check_every_file(check: impl Fn(&[u8]) -> Result<bool, Box<dyn std::error::Error>>) {
    let complaint = |path: PathBuf| match check(&corpus::read(&path)) {
        Ok(true) => None,
        Ok(false) => Some(format!("{}: differs\n", path.display())),
        Err(error) => Some(format!("{}: {error}\n", path.display())),
    };
    let complaints: String = every_file().filter_map(complaint).collect();
    assert!(complaints.is_empty(), "{complaints}");
}

#[test]
fn every_file_comes_back_through_typed_records() {
    check_every_file(|file| Ok(through_typed_records(file)? == file));
}

#[test]
fn no_file_has_an_unknown_block_code_enumerant_flag_or_tail() {
    check_every_file(|file| {
        let mut reader = Reader::new(file)?.strict();
        let is_ir = reader.cursor().magic() == MAGIC;
        while let Some(item) = reader.next()? {
            if is_ir && item.record.is_some_and(|record| record.is_untyped()) {
                return Ok(false);
            }
        }
        Ok(true)
    });
}

#[test]
fn every_file_comes_back_through_text() {
    check_every_file(|file| Ok(assemble(disassemble(file)?.as_bytes())? == file));
}

#[test]
fn the_files_have_every_record_but_a_few_obsolete_ones() {
    let mut seen = BTreeSet::new();
    for path in every_file() {
        let file = corpus::read(&path);
        let mut reader = Reader::new(&file).unwrap();
        while let Some(item) = reader.next().unwrap() {
            seen.extend(item.record.and_then(|record| record.variant()).map(std::ptr::from_ref));
        }
    }
    let mut missing = Vec::new();
    for schema in Record::SCHEMAS {
        let unseen =
            schema.variants.iter().filter(|it| !it.unknown && !seen.contains(&&raw const **it));
        missing.extend(unseen.map(|variant| format!("{}::{}", schema.name, variant.name)));
    }
    // LLVM 22 writes none of these. The unit tests decode each from its operands.
    let obsolete = "ModuleRecord::DependentLibrary ModuleRecord::PurgeValues TypeRecord::Union \
        ConstantRecord::InlineAsm1 ConstantRecord::InlineAsm3 FunctionRecord::OldSelect \
        FunctionRecord::OldCompare FunctionRecord::Unwind FunctionRecord::Malloc \
        FunctionRecord::Free FunctionRecord::OldestStore FunctionRecord::GetResult \
        ValueNameRecord::SummaryOffset";
    assert_eq!(missing.join(" "), obsolete);
}
