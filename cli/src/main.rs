//! The `opcodec` command.

#![forbid(unsafe_code)]

mod files;
mod format;
mod pdl;
mod spirv;
mod stats;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;

/// Checks, counts, lists and converts files of instructions. A file's first bytes tell its format.
#[derive(Parser)]
#[command(name = "opcodec", version)]
#[command(after_help = "A FILE or OUT of `-` is standard input or output.\n\
                        Exit status: 0 for success, 1 for bad input, 2 for bad usage.")]
enum Command {
    /// Decode every instruction and operand
    Check {
        /// Refuse unknown opcodes, enumerants and sets
        #[arg(long)]
        strict: bool,
        /// The files to check
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Count the instructions by name
    Stats {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
        /// The file to count
        file: PathBuf,
    },
    /// Print a listing
    Dis {
        /// The file to list
        file: PathBuf,
    },
    /// Decode to typed instructions, and encode them again
    Convert {
        /// The file to read
        file: PathBuf,
        /// The file to write. A failed run leaves it as it was
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
    },
    /// Compile and run MLIR's rewrite patterns
    #[command(subcommand)]
    Pdl(pdl::Command),
}

fn main() -> ExitCode {
    let succeeded = match Command::parse() {
        Command::Check { strict, files } => {
            files.iter().filter(|file| !report(check(file, strict))).count() == 0
        }
        Command::Stats { json, file } => report(stats(&file, json)),
        Command::Dis { file } => report(dis(&file)),
        Command::Convert { file, output } => report(convert(&file, &output)),
        Command::Pdl(command) => report(command.run()),
    };
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Prints the error, if there is one, and says whether all went well.
fn report(outcome: Result<()>) -> bool {
    let Err(error) = outcome else { return true };
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    if error.root_cause().downcast_ref().is_some_and(is_closed_pipe) {
        return true;
    }
    // If standard error is closed too, the exit status is all that is left to tell.
    let _ = writeln!(io::stderr(), "error: {error:#}");
    false
}

fn check(file: &Path, strict: bool) -> Result<()> {
    let summary = format::with_file(file, |format, bytes| format.check(bytes, strict))?;
    files::print(|out| Ok(writeln!(out, "{}: ok, {summary}", files::input_name(file))?))
}

fn stats(file: &Path, json: bool) -> Result<()> {
    let stats = format::with_file(file, |format, bytes| format.stats(bytes))?;
    files::print(|out| Ok(if json { stats.write_json(out) } else { stats.write_table(out) }?))
}

fn dis(file: &Path) -> Result<()> {
    format::with_file(file, |format, bytes| files::print(|out| format.list(bytes, out)))
}

fn convert(file: &Path, output: &Path) -> Result<()> {
    let bytes = format::with_file(file, |format, bytes| format.convert(bytes))?;
    files::write(output, &bytes).with_context(|| format!("cannot write {}", files::name(output)))
}
