//! Patching offsets, indices and hashes after an edit.
//!
//! An offset can be a VBR, so patching one can move what another points to. The stream is therefore
//! written again with the positions of the last pass, until none changes. That takes two passes
//! for LLVM's own layout.

mod edited;
mod module;
mod note;

use std::collections::{BTreeSet, HashSet};

pub(crate) use edited::Outline;
#[cfg(feature = "text")]
pub(crate) use edited::{digest, digests};
use module::{ModulePatcher, Positions};
pub use note::{Note, Patched};

use crate::bitstream::{Cursor, Entry, Writer};
use crate::error::invalid;
use crate::{BlockKind, Error, MAGIC, Reader};

const MOST_PASSES: usize = 16;

/// What patching an edited module takes.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub(crate) strings: &'a [u8],
    pub(crate) drops_summary: bool,
}

/// Patches the modules of `stream` that are not among those of the `original`, if there is one.
pub(crate) fn after_edit(
    original: Option<&Outline<'_>>,
    stream: Vec<u8>,
    notes: &mut BTreeSet<Note>,
) -> Result<Vec<u8>, Error> {
    let old = original.map_or(&[][..], |outline| &outline.modules);
    let new = Outline::of(&stream)?.modules;
    let flags = edited::flags(old, &new);
    if !flags.contains(&true) && edited::are_alike(old, &new) {
        return Ok(stream);
    }
    let summarized: HashSet<_> = old.iter().map(|module| module.summarized).collect();
    let jobs = new.iter().zip(flags).map(|(module, is_edited)| {
        let drops_summary = original.is_some() && !summarized.contains(&module.summarized);
        is_edited.then_some(Job { strings: module.strings, drops_summary })
    });
    patch(&stream, &jobs.collect::<Vec<_>>(), notes)
}

/// Patches each module that has a job, and drops the symtab blob.
pub(crate) fn patch(
    stream: &[u8],
    jobs: &[Option<Job<'_>>],
    notes: &mut BTreeSet<Note>,
) -> Result<Vec<u8>, Error> {
    let mut positions = vec![Positions::default(); jobs.len()];
    for _ in 0..MOST_PASSES {
        let (patched, found) = pass(stream, jobs, &positions, notes)?;
        if found == positions {
            return Ok(patched);
        }
        positions = found;
    }
    Err(Cursor::new(stream)?.error(invalid("the offsets do not settle; give them fixed widths")))
}

fn pass(
    stream: &[u8],
    jobs: &[Option<Job<'_>>],
    expected: &[Positions],
    notes: &mut BTreeSet<Note>,
) -> Result<(Vec<u8>, Vec<Positions>), Error> {
    let mut reader = Reader::of_stream(stream)?;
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
            patcher =
                job.map(|(job, expected)| ModulePatcher::new(origin, job, expected, stream.len()));
        }
        identification = (block == Some(BlockKind::Identification)).then_some(start);
        let is_kept = block != Some(BlockKind::SymbolCache);
        match &mut patcher {
            Some(patcher) => patcher.write(&item, &mut writer)?,
            None if is_kept => writer.copy(&item.entry)?,
            None => notes.extend([Note::DroppedSymbolTable]),
        }
        rest_of_block(&mut reader, |item| match &mut patcher {
            Some(patcher) => patcher.write(item, &mut writer),
            None if is_kept => writer.copy(&item.entry),
            None => Ok(()),
        })?;
        if block == Some(BlockKind::Module) {
            found.push(patcher.map(|patcher| patcher.finish(notes)).unwrap_or_default());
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
