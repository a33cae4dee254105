//! An SSA IR with a file, a listing, two versions and two passes.
//!
//! `cargo run --example ssa -- asm examples/data/sum.ssa -o sum.bin`, and then `dis`, `check --deep`,
//! `cfg`, `convert --to-version 1` or `optimize sum.bin small.bin`

mod passes;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::process::ExitCode;

use opcodec::File;
use opcodec::command::clap::{Command, arg, value_parser};
use opcodec::command::{Tool, WholeFile, files};
use opcodec_examples::ssa::ir::{self, Module};

fn main() -> ExitCode {
    let paths =
        [arg!(<INPUT>), arg!(<OUTPUT>)].map(|path| path.value_parser(value_parser!(PathBuf)));
    let optimize =
        Command::new("optimize").about("Fold constants and remove dead code").args(paths);
    Tool(&[&WholeFile::<Module>::new("ssa")]).run(Command::new("ssa").subcommand(optimize), |all| {
        let path = |name| all.subcommand().and_then(|(_, own)| own.get_one::<PathBuf>(name));
        let (input, output) = path("INPUT").zip(path("OUTPUT")).expect("both are required");
        let optimized = files::with_bytes(input, |bytes| {
            Module::from_bytes(bytes)?.verify()?;
            Ok(passes::optimize(bytes)?)
        })?;
        files::write(output, &optimized)
    })
}
