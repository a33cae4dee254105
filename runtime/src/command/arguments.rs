//! The subcommands that every format has.

use std::format;
use std::path::PathBuf;
use std::prelude::rust_2024::*;

#[derive(clap::Subcommand)]
pub(super) enum Job {
    /// Decode every instruction and operand
    Check {
        /// Refuse unknown opcodes, enumerants and sets
        #[arg(long)]
        strict: bool,
        /// Run the verifier too
        #[arg(long)]
        deep: bool,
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
        /// The file to write. A failed run leaves it as it was
        #[arg(short, long, value_name = "OUT", default_value = "-")]
        output: PathBuf,
        /// Show the position of each instruction
        #[arg(long)]
        offsets: bool,
    },
    /// Assemble a listing
    Asm {
        /// The listing
        file: PathBuf,
        /// The file to write. A failed run leaves it as it was
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
        /// The listing's format, if its text does not tell
        #[arg(long)]
        format: Option<String>,
    },
    /// Draw the control flow, as text for Graphviz
    Cfg {
        /// The file to draw
        file: PathBuf,
        /// The file to write. A failed run leaves it as it was
        #[arg(short, long, value_name = "OUT", default_value = "-")]
        output: PathBuf,
        /// Draw only the function with this name
        #[arg(long, value_name = "NAME")]
        function: Option<String>,
    },
    /// Decode to typed instructions, and encode them again
    Convert {
        /// The file to read
        file: PathBuf,
        /// The file to write. A failed run leaves it as it was
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
    },
}
