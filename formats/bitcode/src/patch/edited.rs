//! Which modules of a stream differ from those of the original.

use std::collections::HashMap;

use crate::bitstream::{Cursor, Entry};
use crate::{BlockKind, Error};

/// A module's bytes, and the string table that it uses.
#[derive(Clone, Copy)]
pub(super) struct Module<'a> {
    /// From the start of its identification block, if it has one.
    bytes: &'a [u8],
    pub(super) strings: &'a [u8],
}

/// Reads every record, since a block's stated length can be wrong.
pub(super) fn modules(stream: &[u8]) -> Result<Vec<Module<'_>>, Error> {
    let (mut modules, mut with_strings) = (Vec::<Module>::new(), 0);
    if stream.is_empty() {
        return Ok(modules);
    }
    let (mut cursor, mut start) = (Cursor::new(stream)?, 4);
    loop {
        let depth = cursor.depth();
        let Some(entry) = cursor.next()? else { return Ok(modules) };
        match entry {
            Entry::End(block) if depth == 1 && block.id != BlockKind::Identification.id() => {
                let end = (entry.bits().end / 8) as usize;
                if block.id == BlockKind::Module.id() {
                    modules.push(Module { bytes: &stream[start..end], strings: &[] });
                }
                start = end;
            }
            Entry::Record(record)
                if depth == 1 && record.block_id() == BlockKind::StringTable.id() =>
            {
                if let Some(bytes) = record.string_table_range() {
                    let waiting = &mut modules[with_strings..];
                    waiting.iter_mut().for_each(|module| module.strings = &stream[bytes.clone()]);
                    with_strings = modules.len();
                }
            }
            _ => {}
        }
    }
}

/// Whether each of `new` is edited. Names that are added for another module do not count.
pub(super) fn flags(old: &[Module<'_>], new: &[Module<'_>]) -> Vec<bool> {
    let by_bytes: HashMap<_, _> = old.iter().map(|module| (module.bytes, module)).collect();
    // Many modules can share one long table, so each pair of tables is compared once.
    let mut extends = HashMap::new();
    let mut is_kept = |index: usize, module: &Module<'_>| {
        let in_place = old.get(index).filter(|before| before.bytes == module.bytes);
        in_place.or(by_bytes.get(module.bytes).copied()).is_some_and(|before| {
            let tables = (before.strings.as_ptr_range(), module.strings.as_ptr_range());
            *extends.entry(tables).or_insert_with(|| module.strings.starts_with(before.strings))
        })
    };
    new.iter().enumerate().map(|(index, module)| !is_kept(index, module)).collect()
}

/// Whether the two lists hold the same modules in the same order.
pub(super) fn are_alike(old: &[Module<'_>], new: &[Module<'_>]) -> bool {
    old.iter().map(|module| module.bytes).eq(new.iter().map(|module| module.bytes))
}

#[cfg(feature = "text")]
pub(super) fn digests(modules: &[Module<'_>]) -> Vec<u64> {
    let digest = |bytes| xxhash_rust::xxh64::xxh64(bytes, 0);
    let sharing = modules.chunk_by(|left, right| std::ptr::eq(left.strings, right.strings));
    let of_group = sharing.flat_map(|group| {
        let strings = digest(group[0].strings);
        group.iter().map(move |module| digest(module.bytes) ^ strings)
    });
    of_group.collect()
}
