//! The corpus: 67 cases with MLIR's bytecode, matches and results.

use std::collections::BTreeSet;
use std::fs;

use opcodec_pdl::Program;
use opcodec_pdl::bytecode::{ConstraintTail, Op, Version};
use opcodec_tests::corpus;

use crate::compare::Case;

fn cases() -> Vec<Case> {
    let entries =
        fs::read_dir(corpus::path("pdl/corpus")).unwrap().map(|entry| entry.unwrap().path());
    let case = |folder: std::path::PathBuf| {
        let read = |name| String::from_utf8(corpus::read(&folder.join(name))).unwrap();
        Case {
            name: folder.display().to_string(),
            input: read("input.generic.mlir"),
            bytecode: read("bytecode.json"),
            matches: read("matches.json"),
            expected: read("expected.generic.mlir"),
            converges: true,
        }
    };
    let cases: Vec<_> = entries.filter(|path| path.is_dir()).map(case).collect();
    assert_eq!(cases.len(), 67);
    cases
}

#[test]
fn mlirs_bytecode_decodes_and_encodes_back_exactly() {
    let mut opcodes = BTreeSet::new();
    for case in cases() {
        case.check_round_trip();
        let program = case.theirs();
        let parts = program.parts();
        opcodes.extend(program.matcher().map(|(address, _)| parts.matcher[address as usize * 2]));
        opcodes
            .extend(program.rewriters().map(|(address, _)| parts.rewriters[address as usize * 2]));
    }
    assert_eq!(opcodes, (0..47).collect());
}

#[test]
fn mlirs_bytecode_gives_mlirs_matches_and_result() {
    for case in cases() {
        case.check_execution(&case.theirs());
    }
}

#[test]
fn our_bytecode_gives_mlirs_matches_and_result_after_a_trip_through_a_file() {
    for case in cases() {
        case.check_execution(&Program::from_bytes(&case.ours().to_bytes().unwrap()).unwrap());
    }
}

#[test]
fn our_canonical_listing_is_mlirs() {
    cases().iter().for_each(Case::check_generator);
}

#[test]
fn a_listing_assembles_to_the_same_bytes() {
    cases().iter().for_each(Case::check_assembler);
}

#[test]
fn our_output_is_the_same_each_time() {
    for case in cases() {
        let first = case.ours();
        assert!((0..4).all(|_| case.ours().parts() == first.parts()), "{}", case.name);
    }
}

#[test]
fn the_bytecode_of_llvm_15_gives_the_same_results_where_it_has_the_instructions() {
    let is_new = |op: Op<'_>| match op {
        Op::ApplyConstraint { tail, .. } => tail != Some(ConstraintTail::default()),
        _ => matches!(op, Op::CreateDynamicTypeRange { .. } | Op::CreateDynamicValueRange { .. }),
    };
    for case in cases() {
        let (theirs, old) = (case.theirs(), Program::compile_for(&case.input, Version::Llvm15));
        if theirs.matcher().chain(theirs.rewriters()).any(|(_, op)| is_new(op)) {
            assert!(
                old.unwrap_err().to_string().contains("LLVM 15 cannot express it"),
                "{}",
                case.name
            );
        } else {
            case.check_execution(&old.unwrap());
        }
    }
}
