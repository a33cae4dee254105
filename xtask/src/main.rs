//! `cargo xtask spirv GRAMMAR` writes the SPIR-V declarations from the Khronos grammar.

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
    let Task::Spirv { grammar, check } = Task::parse();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../formats/spirv/src/generated");
    for (name, text) in spirv::files(&grammar)? {
        let path = folder.join(&name);
        if check {
            let current = fs::read_to_string(&path).with_context(|| name.clone())?;
            ensure!(
                current.lines().eq(text.lines()),
                "{name} is not current; run `cargo xtask spirv`"
            );
        } else {
            fs::write(&path, text).with_context(|| name.clone())?;
        }
    }
    Ok(())
}
