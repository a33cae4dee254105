//! The `opcodec` command.

#![forbid(unsafe_code)]

mod bitcode;
mod cut;
mod demangle;
mod foreign;
mod histogram;
mod members;
mod module;
mod pdl;
mod spirv;
mod symbols;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Error, anyhow};
use clap::{Command, FromArgMatches, Subcommand};
use opcodec::command::Tool;

const TOOL: Tool = Tool(&[&spirv::Spirv, &pdl::Pdl, &bitcode::Bitcode]);

const ABOUT: &str = "Checks, lists, assembles and draws files of instructions. \
                     A file's first bytes tell its format.";

// The subcommands that only one format has.
#[derive(Subcommand)]
enum Special {
    /// List the symbols of LLVM bitcode, as llvm-nm does
    Symbols(symbols::Command),
    #[command(flatten)]
    Cut(cut::Command),
    /// Compile and run MLIR's rewrite patterns
    #[command(subcommand)]
    Pdl(pdl::Command),
}

fn main() -> ExitCode {
    let command = Special::augment_subcommands(Command::new("opcodec"));
    let command = command.version(env!("CARGO_PKG_VERSION")).propagate_version(true).about(ABOUT);
    TOOL.run_with_advice(command, foreign::advice, |matches| {
        match Special::from_arg_matches(matches)? {
            Special::Symbols(command) => command.run(),
            Special::Cut(command) => command.run(matches.subcommand().map_or(matches, |it| it.1)),
            Special::Pdl(command) => command.run(),
        }
    })
}

/// Says what a file is that is not bitcode, if that is known.
fn not_bitcode(path: &Path, bytes: &[u8]) -> Error {
    let own = own_format(bytes).map(|what| format!("this is {what}, not LLVM bitcode"));
    let what = own.or_else(|| foreign::advice(path, bytes));
    anyhow!(what.unwrap_or_else(|| "it is not LLVM bitcode".to_owned()))
}

/// What a file is, if another subcommand reads it.
fn own_format(start: &[u8]) -> Option<String> {
    if let Some(format) = TOOL.0.iter().find(|format| format.has_magic(start)) {
        return Some(format.title().to_owned());
    }
    let format = TOOL.0.iter().find(|format| format.is_listing(start))?;
    Some(format!("a listing of {} for `asm`", format.title()))
}
