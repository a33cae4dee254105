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
        /// The files to check, or folders of them
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Count the instructions by name
    Stats {
        /// Print one JSON object for each format
        #[arg(long)]
        json: bool,
        /// The files to count together, or folders of them
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Print a listing
    Dis {
        /// The files to list, or folders of them
        #[arg(default_value = "-", value_name = "FILE")]
        files: Vec<PathBuf>,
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
        #[arg(default_value = "-")]
        file: PathBuf,
        /// The file to write. A failed run leaves it as it was
        #[arg(short, long, value_name = "OUT")]
        output: Option<PathBuf>,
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
    /// Print the reference of each opcode and operand, as Markdown
    Schema {
        /// The format to describe
        format: Option<String>,
        /// Print it as JSON
        #[arg(long)]
        json: bool,
        /// Print it as a lock file
        #[arg(long, conflicts_with = "json")]
        lock: bool,
        /// The file to write. A failed run leaves it as it was
        #[arg(short, long, value_name = "OUT", default_value = "-")]
        output: PathBuf,
    },
    /// Print a script that lets a shell complete this command
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Command lines for `--help`. `{format}` stands for a format's name, if there is a choice.
pub(super) const EXAMPLES: [(&str, &str); 12] = [
    ("check", "--deep build/"),
    ("check", "--strict a.bin b.bin"),
    ("stats", "--json a.bin"),
    ("dis", "a.bin -o a.txt"),
    ("dis", "--offsets a.bin | less"),
    ("asm", "a.txt -o a.bin"),
    ("cfg", "a.bin | dot -Tsvg > a.svg"),
    ("convert", "a.bin -o b.bin"),
    ("schema", "{format}-o reference.md"),
    ("schema", "{format}--json"),
    ("completions", "bash >> ~/.bash_completion"),
    ("completions", "zsh > \"$fpath[1]/_{command}\""),
];
