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

use crate::bitstream::{Cursor, Writer};
use crate::error::invalid;
use crate::{BlockKind, Error, MAGIC, Reader};

const MOST_PASSES: usize = 16;

/// What patching an edited module takes.
#[derive(Clone, Copy, Default)]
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
    let mut positions = vec![None; jobs.len()];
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
    expected: &[Option<Positions>],
    notes: &mut BTreeSet<Note>,
) -> Result<(Vec<u8>, Vec<Option<Positions>>), Error> {
    let mut reader = Reader::of_stream(stream)?;
    let mut writer = Writer::with_capacity(MAGIC, stream.len());
    let mut found = Vec::new();
    let mut identification = None;
    // The open top-level block, and its patcher if it is an edited module.
    let (mut block, mut patcher) = (None, None);
    while let Some(item) = reader.next()? {
        if block.is_none() {
            let start = writer.bit_position();
            block = item.context.block();
            if block == Some(BlockKind::Module)
                && let Some(&Some(job)) = jobs.get(found.len())
                && let Some(expected) = expected.get(found.len())
            {
                // Offsets count from one word before the identification block.
                let origin = identification.unwrap_or(start) / 32 - 1;
                patcher = Some(ModulePatcher::new(origin, job, expected.as_ref(), stream.len()));
            }
            identification = (block == Some(BlockKind::Identification)).then_some(start);
        }
        let named = |error: Error| error.named_by(item.context);
        match &mut patcher {
            Some(patcher) => patcher.write(&item, &mut writer).map_err(named)?,
            None if block == Some(BlockKind::SymbolCache) => {
                notes.extend([Note::DroppedSymbolTable])
            }
            None => writer.copy(&item.entry).map_err(named)?,
        }
        if item.context.block().is_none() && block.take() == Some(BlockKind::Module) {
            found.push(patcher.take().map(|patcher| patcher.finish(notes)));
        }
    }
    let mut patched = writer.finish()?;
    patched.extend(reader.cursor().rest());
    Ok((patched, found))
}
