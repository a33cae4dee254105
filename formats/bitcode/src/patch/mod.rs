//! Making right what depends on positions, after an edit.
//!
//! An offset can be a VBR, so patching one can move what another points to. The stream is therefore
//! written again with the positions of the last pass, until none changes. That takes two passes
//! for LLVM's own layout.

mod edited;
mod module;

use module::{ModulePatcher, Positions};

use crate::bitstream::{Cursor, Entry, Writer};
use crate::error::invalid;
use crate::{BlockKind, Error, MAGIC, Reader};

const MOST_PASSES: usize = 16;

/// Patches the modules of `stream` that `original` does not have.
pub(crate) fn after_edit(original: &[u8], stream: Vec<u8>) -> Result<Vec<u8>, Error> {
    if stream == original || !has_modules(&stream) {
        return Ok(stream);
    }
    let (old, new) = (edited::modules(original)?, edited::modules(&stream)?);
    let flags = edited::flags(&old, &new);
    if !flags.contains(&true) && edited::are_alike(&old, &new) {
        return Ok(stream);
    }
    patch(&stream, &new, flags)
}

/// For each module its string table, and a number that changes with either.
#[cfg(feature = "text")]
pub(crate) fn tables_and_digests(stream: &[u8]) -> Result<(Vec<&[u8]>, Vec<u64>), Error> {
    let modules = if has_modules(stream) { edited::modules(stream)? } else { Vec::new() };
    Ok((modules.iter().map(|module| module.strings).collect(), edited::digests(&modules)))
}

/// Patches the modules of `stream` whose digests are not among `unedited`.
#[cfg(feature = "text")]
pub(crate) fn after_listing(unedited: &[u64], stream: Vec<u8>) -> Result<Vec<u8>, Error> {
    let modules = if has_modules(&stream) { edited::modules(&stream)? } else { Vec::new() };
    let digests = edited::digests(&modules);
    if digests == unedited || !has_modules(&stream) {
        return Ok(stream);
    }
    let unedited: std::collections::HashSet<_> = unedited.iter().collect();
    patch(&stream, &modules, digests.iter().map(|digest| !unedited.contains(digest)).collect())
}

fn has_modules(stream: &[u8]) -> bool {
    stream.starts_with(&MAGIC) && stream.len() > MAGIC.len()
}

/// Patches each module whose flag is set, and drops the symtab blob.
fn patch(
    stream: &[u8],
    modules: &[edited::Module<'_>],
    flags: Vec<bool>,
) -> Result<Vec<u8>, Error> {
    let jobs =
        modules.iter().zip(flags).map(|(module, is_edited)| is_edited.then_some(module.strings));
    let jobs: Vec<_> = jobs.collect();
    let mut positions = vec![Positions::default(); jobs.len()];
    for _ in 0..MOST_PASSES {
        let (patched, found) = pass(stream, &jobs, &positions)?;
        if found == positions {
            return Ok(patched);
        }
        positions = found;
    }
    Err(Cursor::new(stream)?.error(invalid("the offsets do not settle; give them fixed widths")))
}

/// `jobs` has the string table of each module that is to be patched.
fn pass(
    stream: &[u8],
    jobs: &[Option<&[u8]>],
    expected: &[Positions],
) -> Result<(Vec<u8>, Vec<Positions>), Error> {
    let mut reader = Reader::new(stream)?;
    let mut writer = Writer::with_capacity(MAGIC, stream.len());
    let mut found = Vec::new();
    let mut identification = None;
    while let Some(item) = reader.next()? {
        let (start, block) = (writer.bit_position(), item.context.block());
        let mut patcher = None;
        if block == Some(BlockKind::Module) {
            // Offsets count from one word before the identification block.
            let origin = identification.unwrap_or(start) / 32 - 1;
            let job = jobs.get(found.len()).copied().flatten().zip(expected.get(found.len()));
            patcher = job.map(|(strings, expected)| {
                ModulePatcher::new(origin, strings, expected, stream.len())
            });
        }
        identification = (block == Some(BlockKind::Identification)).then_some(start);
        let is_kept = block != Some(BlockKind::SymbolCache);
        match &mut patcher {
            Some(patcher) => patcher.write(&item, &mut writer)?,
            None if is_kept => writer.copy(&item.entry)?,
            None => {}
        }
        rest_of_block(&mut reader, |item| match &mut patcher {
            Some(patcher) => patcher.write(item, &mut writer),
            None if is_kept => writer.copy(&item.entry),
            None => Ok(()),
        })?;
        if block == Some(BlockKind::Module) {
            found.push(patcher.map(ModulePatcher::finish).unwrap_or_default());
        }
    }
    let mut patched = writer.finish()?;
    patched.extend(reader.cursor().rest());
    Ok((patched, found))
}

/// Hands over the items of a top-level block that has just been entered, its end included.
fn rest_of_block(
    reader: &mut Reader<'_>,
    mut take: impl FnMut(&crate::Item<'_>) -> Result<(), Error>,
) -> Result<(), Error> {
    while let Some(item) = reader.next()? {
        take(&item).map_err(|error| error.named_by(item.context))?;
        if matches!(item.entry, Entry::End(_)) && item.context.block().is_none() {
            break;
        }
    }
    Ok(())
}
