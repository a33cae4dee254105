//! Writes the project's generated files, or checks that they are current.

mod intrinsics;
mod spirv;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};

#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
    /// Change nothing, and fail if a file is not current
    #[arg(long, global = true)]
    check: bool,
}

#[derive(Subcommand)]
enum Task {
    /// Writes formats/spirv/src/generated
    Spirv {
        /// The folder that holds spirv.core.grammar.json
        grammar: PathBuf,
    },
    /// Writes the table of the intrinsics that each release of LLVM has
    Intrinsics {
        /// The folder that holds llvm-5 to llvm-22
        releases: PathBuf,
    },
}

fn main() -> Result<()> {
    let Arguments { task, check } = Arguments::parse();
    let (folder, files) = match task {
        Task::Spirv { grammar } => ("formats/spirv/src/generated", spirv::files(&grammar)?),
        Task::Intrinsics { releases } => {
            let table = ("intrinsics.txt".into(), intrinsics::table(&releases)?);
            ("formats/module/src/release", [table].into())
        }
    };
    for (name, text) in files {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder).join(&name);
        if check {
            let current = fs::read_to_string(&path).with_context(|| name.clone())?;
            let is_current = current.lines().eq(text.lines());
            ensure!(is_current, "{name} is not current; run the task without --check");
        } else {
            fs::write(&path, text).with_context(|| name.clone())?;
        }
    }
    Ok(())
}
