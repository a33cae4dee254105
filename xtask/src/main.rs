//! Writes the project's generated files, or checks that they are current.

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
}

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let Task::Spirv { grammar, check } = Task::parse();
    for (name, text) in spirv::files(&grammar)? {
        let path = root.join("formats/spirv/src/generated").join(&name);
        if check {
            let current = fs::read_to_string(&path).with_context(|| name.clone())?;
            let is_current = current.lines().eq(text.lines());
            ensure!(is_current, "{name} is not current; run `cargo xtask spirv`");
        } else {
            fs::write(&path, text).with_context(|| name.clone())?;
        }
    }
    Ok(())
}
