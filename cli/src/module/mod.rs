//! The subcommands that resolve whole modules of bitcode.

pub(crate) mod ir;
mod writing;

use anyhow::{Context, Result};
use opcodec_bitcode::MAGIC;
use opcodec_bitcode::bitstream::Cursor;
use opcodec_module::LazyModule;

pub(crate) use writing::{Writing, add_flags, convert};

/// Does `job` on each module of a file. If there are several, an error says which.
pub(crate) fn each_module<T>(
    bytes: &[u8],
    mut job: impl FnMut(LazyModule<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let modules = LazyModule::open_all(bytes)?;
    let is_alone = modules.len() == 1;
    let numbered = |(module, number)| match job(module) {
        outcome if is_alone => outcome,
        outcome => outcome.with_context(|| format!("module {number}")),
    };
    modules.into_iter().zip(1..).map(numbered).collect()
}

/// A bitstream of another kind has no module, and nothing more to check.
pub(crate) fn verify(bytes: &[u8]) -> Result<()> {
    if Cursor::new(bytes)?.magic() == MAGIC {
        each_module(bytes, |module| Ok(module.finish().map(drop)?))?;
    }
    Ok(())
}
