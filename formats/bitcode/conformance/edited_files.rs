//! LLVM accepts edited files, and what it does not check is right too.

use std::path::{Path, PathBuf};
use std::process::Command;

use opcodec_bitcode::records::{ModuleRecord, Record};
use opcodec_bitcode::text::{assemble, disassemble};
use opcodec_bitcode::{MAGIC, Reader};
use opcodec_tests::{corpus, tools};

use crate::compiled::{self, llvm_dis};
use crate::corpus_files::every_file;
use crate::edits::{SOURCE_NAME, edited, shifted};
use crate::positions::{self, Counts};

pub(crate) fn save(name: &str, bytes: &[u8]) -> PathBuf {
    let path = compiled::folder().join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

pub(crate) fn verifies(path: &Path) -> bool {
    let mut opt = Command::new("opt-22");
    opt.args(["-passes=verify", "-disable-output"]).arg(path).output().unwrap().status.success()
}

#[test]
fn offsets_indexes_and_hashes_are_right_before_and_after_an_edit() {
    let mut total = Counts::default();
    for path in every_file() {
        let (file, name) = (corpus::read(&path), path.display());
        if Reader::new(&file).unwrap().cursor().magic() != MAGIC {
            continue;
        }
        let before = positions::check(&file);
        let after = positions::check(&shifted(&file).unwrap().finish().unwrap());
        assert_eq!(before, after, "{name}");
        let counts = after.unwrap();
        total.table_offsets += counts.table_offsets;
        total.function_offsets += counts.function_offsets;
        total.indexes += counts.indexes;
        total.hashes += counts.hashes;
    }
    println!("{total:?}");
    assert!(
        total.function_offsets > 20_000 && total.indexes >= 30 && total.hashes >= 20,
        "{total:?}"
    );
}

/// A listing without the lines that [`shifted`] changes.
fn unchanged_lines(listing: &str) -> Vec<&str> {
    let is_kept = |line: &&str| {
        !line.is_empty() && !line.starts_with(['^', ';']) && !line.starts_with("source_filename")
    };
    listing.lines().filter(is_kept).filter(|line| !line.contains("!DISubprogram(")).collect()
}

#[test]
fn llvm_reads_edited_files_as_it_read_the_originals() {
    let accepted =
        corpus::bitcode_files().into_iter().filter(|(_, row)| row["llvm_dis_22"] == "yes");
    let mut count = 0;
    for path in accepted.map(|(path, _)| path).chain(compiled::MODULES.iter().cloned()) {
        let (file, name) = (corpus::read(&path), path.display());
        let changed = save("shifted.bc", &shifted(&file).unwrap().finish().unwrap());
        let (before, after) = (llvm_dis(&path), llvm_dis(&changed));
        assert!(after.contains(SOURCE_NAME), "{name}");
        assert!(unchanged_lines(&before) == unchanged_lines(&after), "{name}");
        assert!(verifies(&changed) || !verifies(&path), "{name}");
        count += 1;
    }
    assert_eq!(count, 252 + compiled::MODULES.len());
}

#[test]
fn a_renamed_symbol_and_a_new_triple_reach_llvm() {
    let original = compiled::MODULES.iter().find(|path| path.ends_with("c-thin.bc")).unwrap();
    let file = corpus::read(original);
    let strings = Reader::new(&file).unwrap().string_table().unwrap();
    let writer = edited(&file, |item, writer| {
        let Some(Record::Module(mut record)) = item.record else { return Ok(false) };
        if let ModuleRecord::Triple { text } = &mut record {
            *text = "x86_64-unknown-linux-musl".into();
        } else if let Some(name) = record.name_mut().filter(|it| it.get(strings) == Some(b"walk")) {
            *name = writer.add_string(strings, b"stroll_along")?;
        }
        writer.replace(item, record).map(|()| true)
    });
    let renamed = writer.unwrap().finish().unwrap();
    assert_eq!(positions::check(&renamed).unwrap().hashes, 1);
    let path = save("renamed.bc", &renamed);
    assert!(verifies(&path) && llvm_dis(&path).contains("\"x86_64-unknown-linux-musl\""));
    // The linker's tools trust a symtab blob, so a stale one would show the old name here.
    let symbols = tools::text(Command::new("llvm-lto2-22").arg("dump-symtab").arg(&path));
    assert!(symbols.contains(" stroll_along\n") && !symbols.contains(" walk\n"), "{symbols}");
}

#[test]
fn an_edited_listing_reaches_llvm() {
    let original = compiled::MODULES.iter().find(|path| path.ends_with("c-thin.bc")).unwrap();
    let mut listing = disassemble(&corpus::read(original)).unwrap();
    for (old, new) in [
        ("name: \"walk\" at", "name: \"gr\u{f6}\u{df}e\" at"),
        ("= \"node\"\n", "= \"a much longer name for a node\"\n"),
        ("opcode: Xor", "opcode: Or"),
        ("  SourceFilename", "  InlineAsm \"nop\"\n  SourceFilename"),
    ] {
        assert!(listing.contains(old), "{old}");
        listing = listing.replace(old, new);
    }
    let file = assemble(listing.replace('\n', "\r\n").as_bytes()).unwrap();
    let (counts, path) = (positions::check(&file).unwrap(), save("from-listing.bc", &file));
    assert_eq!((counts.table_offsets, counts.indexes, counts.hashes), (1, 1, 1));
    let theirs = llvm_dis(&path);
    for new in [r#"@"gr\C3\B6\C3\9Fe"("#, "longer name for a node", "module asm \"nop\""] {
        assert!(theirs.contains(new), "{new}");
    }
    assert!(verifies(&path) && !theirs.contains(" = xor "));
}

#[test]
fn llvm_reads_a_module_that_is_written_in_the_dialect_of_3_0() {
    let file = assemble(&corpus::read(&compiled::source("dialect-3.0.txt"))).unwrap();
    assert!(disassemble(&file).unwrap().contains("dialect \"3.0\""));
    let path = save("dialect-3.0.bc", &file);
    let theirs = llvm_dis(&path);
    for line in [
        "define i32 @claim(ptr %0) personality ptr @personality",
        "%2 = load atomic i32, ptr %0 acquire, align 4",
        "%3 = atomicrmw add ptr %0, i32 7 release",
        "%4 = cmpxchg volatile ptr %0, i32 %2, i32 %3 monotonic",
        "fence syncscope(\"singlethread\") acquire",
        "switch i32 %5, label %8 [\n    i32 7, label %6",
        "%7 = invoke i32 @claim(ptr %0)\n          to label %8 unwind label %10",
        "%9 = phi i32 [ %2, %1 ], [ %7, %6 ]",
        "store atomic i32 %9, ptr %0 release, align 4",
        "%11 = landingpad { ptr, i32 }\n          cleanup\n  resume { ptr, i32 } %11",
    ] {
        assert!(theirs.contains(line), "{line}\n{theirs}");
    }
    assert!(verifies(&path));
}
