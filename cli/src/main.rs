//! The `opcodec` command.

#![forbid(unsafe_code)]

mod bitcode;
mod pdl;
mod spirv;

use std::process::ExitCode;

use clap::{Command, FromArgMatches, Subcommand};
use opcodec::command::{Tool, exit_status};

const TOOL: Tool = Tool(&[&spirv::Spirv, &pdl::Pdl, &bitcode::Bitcode]);

const ABOUT: &str = "Checks, lists, assembles and draws files of instructions. \
                     A file's first bytes tell its format.";

// The subcommands that only one format has.
#[derive(Subcommand)]
enum Special {
    /// Compile and run MLIR's rewrite patterns
    #[command(subcommand)]
    Pdl(pdl::Command),
}

fn main() -> ExitCode {
    let command = Special::augment_subcommands(TOOL.add_to(Command::new("opcodec")));
    let matches = command.version(env!("CARGO_PKG_VERSION")).about(ABOUT).get_matches();
    match Special::from_arg_matches(&matches) {
        Ok(Special::Pdl(command)) => exit_status(command.run()),
        Err(_) => TOOL.run(&matches),
    }
}
