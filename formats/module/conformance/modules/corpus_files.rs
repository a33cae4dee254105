//! Every module of the corpus, and the large ones.

use std::path::PathBuf;
use std::process::Command;

use opcodec_module::{Dialect, LazyModule, Module};
use opcodec_tests::{corpus, tools};

use crate::release::Release;
use crate::{converted, fed};

/// The files that hold LLVM's IR, and whether LLVM 22 reads each.
fn modules() -> impl Iterator<Item = (PathBuf, Vec<u8>, bool)> {
    let is_ir = |format: &str| format.starts_with(|first: char| first.is_ascii_digit());
    let rows = corpus::bitcode_files().into_iter().filter(move |(_, row)| is_ir(&row["format"]));
    rows.map(|(path, row)| (path.clone(), corpus::read(&path), row["llvm_dis_22"] == "yes"))
}

/// The lines of `llvm-dis`, without the summary and what shows the order of uses.
fn text(file: &[u8]) -> Vec<String> {
    let text = fed("llvm-dis-22", &["-o", "-"], file);
    let is_kept = |line: &&str| {
        !line.is_empty() && !line.starts_with('^') && !line.trim_start().starts_with("uselistorder")
    };
    let sorted = |line: &str| match line.split_once("; preds = ") {
        Some((label, blocks)) => {
            let mut blocks: Vec<_> = blocks.split(", ").collect();
            blocks.sort_unstable();
            format!("{label}; preds = {}", blocks.join(", "))
        }
        None => line.to_owned(),
    };
    String::from_utf8_lossy(&text).lines().filter(is_kept).map(sorted).collect()
}

fn assert_same_text(path: &PathBuf, file: &[u8]) {
    let written = converted(file).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    for (index, ours) in written.iter().enumerate() {
        let index = index.to_string();
        let extract = || fed("llvm-modextract-22", &["-b", "-n", &index, "-o", "-"], file);
        let (theirs, ours) =
            (if written.len() == 1 { text(file) } else { text(&extract()) }, text(ours));
        let difference = theirs.iter().zip(&ours).find(|(theirs, ours)| theirs != ours);
        assert_eq!((difference, ours.len()), (None, theirs.len()), "{path:?}");
    }
}

#[test]
fn every_module_resolves_and_is_written_with_what_llvm_22_has() {
    let release = Release::of_headers();
    let mut count = 0;
    for (path, file, _) in modules() {
        let is_old = LazyModule::open_all(&file).unwrap()[0].module().dialect() < Dialect::V3_0;
        for written in converted(&file).unwrap_or_else(|error| panic!("{path:?}: {error}")) {
            let mut module =
                Module::read(&written).unwrap_or_else(|error| panic!("{path:?}: {error}"));
            module.check().unwrap();
            assert_eq!(release.foreign_records(&written), [""; 0], "{path:?}");
            if is_old {
                assert_eq!(release.foreign_names(&module), [""; 0], "{path:?}");
            }
        }
        count += 1;
    }
    assert_eq!(count, 342);
}

#[test]
fn what_llvm_22_reads_keeps_its_text() {
    let readable = modules().filter(|(_, _, is_read)| *is_read);
    assert_eq!(readable.map(|(path, file, _)| assert_same_text(&path, &file)).count(), 252);
}

#[test]
fn the_large_modules_keep_their_text() {
    corpus::large_bitcode().iter().for_each(|path| assert_same_text(path, &corpus::read(path)));
}

/// That is the 77 files with the old type table and 12 of DXIL. One more is invalid in any release:
/// it gives `llvm.masked.load` an alignment of 3.
#[test]
fn what_llvm_22_cannot_read_becomes_valid() {
    let mut count = 0;
    for (path, file, _) in modules().filter(|(_, _, is_read)| !is_read) {
        eprintln!("{path:?}");
        let written = converted(&file).unwrap().remove(0);
        if path.ends_with("llvm-2025/auto_upgrade_intrinsics.bc") {
            continue;
        }
        let text = fed("opt-22", &["-passes=verify", "-S"], &written);
        assert!(!String::from_utf8_lossy(&text).contains("; Unknown intrinsic"), "{path:?}");
        count += 1;
    }
    assert_eq!(count, 89);
}

#[test]
fn the_symbols_are_those_of_llvm_nm() {
    let mut count = 0;
    for (path, file, _) in modules().filter(|(_, _, is_read)| *is_read) {
        let modules = LazyModule::open_all(&file).unwrap();
        // llvm-nm assembles this, and stops at what is no assembly.
        let is_nonsense = |asm: &[u8]| asm.starts_with(b"beep boop") || asm.starts_with(b"some ");
        if modules.iter().any(|lazy| is_nonsense(&lazy.module().inline_asm)) {
            continue;
        }
        let symbols = modules.iter().flat_map(|lazy| lazy.module().symbols());
        let mut ours: Vec<_> = symbols
            .map(|it| format!("{} {}", it.letter, String::from_utf8_lossy(&it.name)))
            .collect();
        let listing = tools::text(Command::new("llvm-nm-22").arg(&path));
        let mut theirs: Vec<_> =
            listing.lines().map(|line| line.trim_start_matches([' ', '-'])).collect();
        ours.sort();
        theirs.sort();
        assert_eq!(ours, theirs, "{path:?}");
        count += 1;
    }
    assert_eq!(count, 237);
}
