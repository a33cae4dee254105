//! PDL's program files and listings, and MLIR's text.

use opcodec_pdl::bytecode::Version;
use opcodec_pdl::{Executor, Host, Ir, Limits, Natives, Program};

use crate::{accepted, required};

const PAYLOAD: &str = include_str!("../seeds/payload.mlir");

/// A program comes back from its file and its listing, and a run leaves no use dangling.
pub fn binary(file: &[u8]) {
    if let Some(program) = accepted(Program::from_bytes(file)) {
        assert_eq!(program.to_bytes().unwrap(), file);
        check(&program);
    }
}

/// The same, for a program that is assembled.
pub fn text(text: &[u8]) {
    if let Some(program) = accepted(Program::assemble(text)) {
        check(&program);
    }
}

/// What is printed reads back as itself, and what compiles is a sound program.
pub fn mlir(text: &[u8]) {
    let Ok(text) = str::from_utf8(text) else { return };
    let Some(ir) = accepted(Ir::parse(text).map_err(|error| error.quoting(text))) else { return };
    let printed = ir.to_string();
    assert_eq!(required(Ir::parse(&printed), &printed).to_string(), printed);
    for version in [Version::Llvm15, Version::Llvm22] {
        if let Some(program) = accepted(Program::compile_for(text, version)) {
            check(&program);
        }
    }
}

fn check(program: &Program) {
    let listing = program.to_string();
    let loaded = required(Program::from_bytes(&program.to_bytes().unwrap()), &listing);
    assert_eq!(loaded.parts(), program.parts());
    assert_eq!(required(Program::assemble(listing.as_bytes()), &listing).parts(), program.parts());
    assert!(program.graphs().iter().all(|graph| graph.dot().to_string().contains("digraph")));

    let mut ir = Ir::parse(PAYLOAD).unwrap();
    let Some(mut executor) = accepted(Executor::new(program, &mut ir, Natives::for_tests())) else {
        return;
    };
    let mut limits = Limits::default();
    limits.rewrites = Some(30);
    accepted(executor.report_matches(&mut ir));
    accepted(executor.rewrite_greedily(&mut ir, limits));
    for op in ir.walk() {
        let mut operands = (0..ir.operand_count(op)).map(|index| ir.operand(op, index));
        assert!(operands.all(|value| ir.contains_value(value)), "a use dangles in:\n{ir}");
    }
}
