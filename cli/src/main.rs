//! The `opcodec` command.

#![forbid(unsafe_code)]

mod bitcode;
mod module;
mod pdl;
mod spirv;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Command, FromArgMatches, Subcommand};
use opcodec::command::Tool;

const TOOL: Tool = Tool(&[&spirv::Spirv, &pdl::Pdl, &bitcode::Bitcode]);

const ABOUT: &str = "Checks, lists, assembles and draws files of instructions. \
                     A file's first bytes tell its format.";

// The subcommands that only one format has.
#[derive(Subcommand)]
enum Special {
    /// List the symbols of LLVM bitcode, as llvm-nm does
    #[command(after_help = "Examples:\n  opcodec symbols a.bc")]
    Symbols {
        /// The file to list
        file: PathBuf,
    },
    /// Compile and run MLIR's rewrite patterns
    #[command(subcommand)]
    Pdl(pdl::Command),
}

fn main() -> ExitCode {
    let command = Special::augment_subcommands(Command::new("opcodec"));
    TOOL.run(command.version(env!("CARGO_PKG_VERSION")).about(ABOUT), |matches| {
        match Special::from_arg_matches(matches)? {
            Special::Symbols { file } => module::symbols(&file),
            Special::Pdl(command) => command.run(),
        }
    })
}
