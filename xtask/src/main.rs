//! Writes the project's generated files, or checks that they are current.

mod api;
mod spirv;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Writes formats/spirv/src/generated
    Spirv {
        /// The folder that holds spirv.core.grammar.json
        grammar: PathBuf,
        /// Change nothing, and fail if a file is not current
        #[arg(long)]
        check: bool,
    },
    /// Records the public API in api/, and refuses to take anything out of it
    Api {
        /// Change nothing, and fail if a file is not current
        #[arg(long)]
        check: bool,
    },
}

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let (task, folder, files, check) = match Task::parse() {
        Task::Spirv { grammar, check } => {
            ("spirv", "formats/spirv/src/generated", spirv::files(&grammar)?, check)
        }
        Task::Api { check } => ("api", api::FOLDER, api::files(&root)?, check),
    };
    for (name, text) in files {
        let path = root.join(folder).join(&name);
        if check {
            let current = fs::read_to_string(&path).with_context(|| name.clone())?;
            let is_current = current.lines().eq(text.lines());
            ensure!(is_current, "{name} is not current; run `cargo xtask {task}`");
        } else {
            fs::write(&path, text).with_context(|| name.clone())?;
        }
    }
    Ok(())
}
