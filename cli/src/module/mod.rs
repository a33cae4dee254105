//! The subcommands that resolve whole modules of bitcode.

mod convert;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use opcodec::command::files;
use opcodec_bitcode::MAGIC;
use opcodec_bitcode::bitstream::Cursor;
use opcodec_module::{LazyModule, Module};

pub(crate) use convert::{add_flags, convert};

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

/// The columns that `llvm-nm` leaves for an address, which it takes from the architecture's name.
fn address_width(module: &Module) -> usize {
    let triple = module.triple.to_string();
    let architecture = triple.split('-').next().unwrap_or_default();
    let is_wide =
        architecture.contains("64") && !architecture.ends_with("_32") && architecture != "air64"
            || ["amdgcn", "s390x", "systemz", "sparcv9", "bpf", "bpfel", "bpfeb", "ve", "spirv"]
                .contains(&architecture);
    if is_wide { 16 } else { 8 }
}

pub(crate) fn symbols(path: &Path) -> Result<()> {
    let (mut width, mut missing) = (None, None);
    let modules = files::with_bytes(path, |bytes| {
        ensure!(Cursor::is_bitstream(bytes), crate::not_bitcode(path, bytes));
        each_module(bytes, |lazy| {
            width.get_or_insert(address_width(lazy.module()));
            let globals = lazy.module().symbols().into_iter().map(|it| (it.name, it.letter));
            let assembly = lazy.assembly_symbols().map_err(|error| missing = Some(error));
            let assembly =
                assembly.unwrap_or_default().iter().map(|it| (it.name.clone(), it.letter));
            Ok(Vec::from_iter(globals.chain(assembly)))
        })
    })?;
    let mut symbols = modules.concat();
    symbols.sort_by(|left, right| left.0.cmp(&right.0));
    files::print(|out| {
        for (name, letter) in symbols {
            let fill = if matches!(letter, 'U' | 'w') { " " } else { "-" };
            write!(out, "{} {letter} ", fill.repeat(width.unwrap_or_default()))?;
            // Control characters would reach the terminal, or pass for further symbols.
            match str::from_utf8(&name) {
                Ok(name) if !name.contains(char::is_control) => writeln!(out, "{name}")?,
                _ => writeln!(out, "{name}")?,
            }
        }
        Ok(())
    })?;
    missing.map_or(Ok(()), Err).with_context(|| path.display().to_string())
}
