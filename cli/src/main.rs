//! The `opcodec` command.

#![forbid(unsafe_code)]

mod bitcode;
mod foreign;
mod module;
mod pdl;
mod spirv;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Error, anyhow};
use clap::{Command, FromArgMatches, Subcommand};
use opcodec::command::{FileFormat, Tool, files};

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
    let command = command.version(env!("CARGO_PKG_VERSION")).propagate_version(true).about(ABOUT);
    TOOL.run_with_advice(command, foreign::advice, |matches| {
        match Special::from_arg_matches(matches)? {
            Special::Symbols { file } => {
                module::symbols(&file).map_err(|error| not_bitcode(&file).unwrap_or(error))
            }
            Special::Pdl(command) => command.run(),
        }
    })
}

/// Says what a file is, if that is something known and not bitcode.
fn not_bitcode(path: &Path) -> Option<Error> {
    // Opening a pipe again would wait for ever.
    let file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    let mut start = Vec::new();
    file.take(1 << 16).read_to_end(&mut start).ok()?;
    if bitcode::Bitcode.has_magic(&start) {
        return None;
    }
    let own = own_format(&start).map(|what| format!("this is {what}, not LLVM bitcode"));
    let what = own.or_else(|| foreign::advice(path, &start))?;
    Some(anyhow!(what).context(files::input_name(path)))
}

/// What a file is, if another subcommand reads it.
fn own_format(start: &[u8]) -> Option<String> {
    if let Some(format) = TOOL.0.iter().find(|format| format.has_magic(start)) {
        return Some(format.title().to_owned());
    }
    let format = TOOL.0.iter().find(|format| format.is_listing(start))?;
    Some(format!("a listing of {} for `asm`", format.title()))
}
