//! Every module of the corpus, for LLVM 5 and later.

use std::collections::HashMap;

use opcodec_module::{Dropped, ErrorKind, LazyModule, Module, Target};
use opcodec_tests::corpus;

use crate::kit::{Bench, Llvm};

/// Files that LLVM's own tests made invalid, or whose debug information no release of LLVM reads, with
/// what a verifier can say. It must say the same of the file itself.
const FAULTY: &[(&str, &str)] = &[
    ("llvm-2007-2016/DICompileUnit-no-DWOId.bc", "DICompileUnit not listed"),
    ("llvm-2007-2016/DILocalVariable-explicit-tags.bc", "must have a compile unit"),
    ("llvm-2007-2016/DISubprogram-distinct-definitions.bc", "DICompileUnit not listed"),
    ("llvm-2007-2016/attributes-3.3.bc", "Wrong types for attribute"),
    ("llvm-2007-2016/calling-conventions.3.2.bc", "does not permit calls"),
    ("llvm-2007-2016/miscInstructions.3.2.bc", "EH pad cannot be in entry block"),
    ("llvm-2025/apple-clang-700-O3-g-1.bc", "invalid version"),
    ("llvm-2025/auto_upgrade_intrinsics.bc", "alignment must be a power of 2"),
    ("llvm-2025/branch-weight.bc", "Wrong number of operands"),
    ("llvm-2025/calling-conventions.3.2.bc", "does not permit calls"),
    ("llvm-2025/dityperefs-3.8.bc", "invalid version"),
    ("llvm-2025/drop-debug-info.bc", "invalid version"),
    ("llvm-2025/upgrade-incompatible-func-attr-11.0.bc", "Wrong types for attribute"),
    ("llvm-2025/upgrade-void-ret-attr-11.0.bc", "Wrong types for attribute"),
];

/// Each file of LLVM's IR, with its modules.
fn files() -> impl Iterator<Item = (String, Vec<u8>, Vec<Module>)> {
    let rows = corpus::bitcode_files()
        .into_iter()
        .filter(|(_, row)| row["format"].starts_with(char::is_numeric));
    rows.map(|(path, row)| {
        let file = corpus::read(&path);
        let modules = LazyModule::open_all(&file)
            .unwrap()
            .into_iter()
            .map(|it| it.finish().unwrap())
            .collect();
        (row["path"].clone(), file, modules)
    })
}

#[test]
fn only_the_listed_files_are_refused() {
    let lines = include_str!("refused-later.txt").lines().filter(|line| !line.starts_with('#'));
    let mut listed: HashMap<_, _> = lines.map(|line| line.split_once(": ").unwrap()).collect();
    for (path, _, modules) in files() {
        let mut last_refusal = None;
        for &target in &Target::RELEASES[1..] {
            match modules.iter().map(|it| it.write(target)).collect::<Result<Vec<_>, _>>() {
                Ok(_) if target == Target::Llvm22 => {}
                Ok(all) => {
                    let mut dropped = all.iter().flat_map(|it| it.dropped.iter());
                    let unproven = dropped.find(|(what, _)| {
                        Dropped::reason(what).is_none() && *what != "dependent library"
                    });
                    assert_eq!(unproven, None, "{path}");
                }
                Err(error) => {
                    assert!(
                        error.each().all(|it| it.kind() == ErrorKind::Unsupported),
                        "{path}: {error}"
                    );
                    last_refusal = Some(error.to_string());
                }
            }
        }
        match (last_refusal, listed.remove(&*path)) {
            (Some(found), Some(cause)) if found.contains(cause) => {}
            (found, cause) => assert_eq!(found.as_deref(), cause, "{path}"),
        }
    }
    assert_eq!(listed, HashMap::new());
}

#[test]
fn each_release_verifies_what_is_written_for_it() {
    let (bench, judges) = (Bench::new(), Llvm::judging_themselves());
    let (mut counts, mut failures) = (vec![0; judges.len()], String::new());
    for (path, file, modules) in files() {
        let fault = FAULTY.iter().find(|(faulty, _)| *faulty == path).map(|it| it.1);
        for (&llvm, count) in judges.iter().zip(&mut counts) {
            for written in modules.iter().filter_map(|module| module.write(llvm.target()).ok()) {
                let complaint = bench.complaint(llvm, &written.bytes);
                let is_own = |fault| {
                    complaint.contains(fault) && bench.complaint(llvm, &file).contains(fault)
                };
                if !complaint.is_empty() && !fault.is_some_and(is_own) {
                    failures += &format!("{path} for {llvm:?}: {complaint}");
                }
                *count += usize::from(complaint.is_empty());
            }
        }
    }
    assert!(failures.is_empty(), "{failures}");
    println!("verified: {:?}", Vec::from_iter(judges.iter().zip(&counts)));
    assert!(counts.iter().all(|&count| count > 300));
}

#[test]
fn the_large_modules_convert_for_14() {
    let bench = Bench::new();
    for path in corpus::large_bitcode() {
        bench.verified(Llvm::V14, &corpus::read(&path), &[]);
    }
}
