//! Whole modules against LLVM 22: the same text, valid upgrades, symbols, and programs that run.

mod corpus_files;
mod edits;
mod foreign;
mod ir_text;
mod linkage;
mod programs;
mod release;

use std::process::Command;

use opcodec_module::{LazyModule, Target};
use opcodec_tests::tools;

/// Each module of a file, written for LLVM 22.
fn converted(file: &[u8]) -> Result<Vec<Vec<u8>>, opcodec_module::Error> {
    let write = |module: LazyModule<'_>| Ok(module.finish()?.write(Target::Llvm22)?.bytes);
    LazyModule::open_all(file)?.into_iter().map(write).collect()
}

/// What a program prints when it has `file` as its standard input.
fn fed(program: &str, arguments: &[&str], file: &[u8]) -> Vec<u8> {
    let input = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&input, file).unwrap();
    tools::output(Command::new(program).args(arguments).stdin(input.reopen().unwrap()))
}
