//! Which modules of a stream differ from those of the original.

use std::collections::HashMap;

use crate::bitstream::{Cursor, Entry};
use crate::{BlockKind, Error, MAGIC};

/// A module's bytes, and the string table that it uses.
#[derive(Clone, Copy)]
pub(crate) struct Module<'a> {
    /// From the start of its identification block, if it has one.
    bytes: &'a [u8],
    /// If it has a summary, the bytes that the summary describes, which are those before it.
    pub(crate) summarized: Option<&'a [u8]>,
    pub(crate) strings: &'a [u8],
}

/// The modules of one stream, and the bytes between its last block and the next stream.
#[derive(Default)]
pub(crate) struct Outline<'a> {
    pub(crate) modules: Vec<Module<'a>>,
    pub(crate) trailing: &'a [u8],
}

impl<'a> Outline<'a> {
    pub(crate) fn of(stream: &'a [u8]) -> Result<Self, Error> {
        Self::showing(stream, |_| {})
    }

    /// Goes through every block, since its stated length can be wrong. `look` sees the start of each,
    /// and the records of attachments.
    pub(crate) fn showing(
        stream: &'a [u8],
        mut look: impl FnMut(&Entry<'_>),
    ) -> Result<Self, Error> {
        use BlockKind::{Attachments, FullSummary, Identification, StringTable, Summary};
        let (mut modules, mut with_strings) = (Vec::<Module>::new(), 0);
        if stream.len() <= MAGIC.len() {
            return Ok(Self::default());
        }
        let (mut cursor, is_ir) = (Cursor::of_stream(stream)?, stream.starts_with(&MAGIC));
        let (mut start, mut body, mut summarized) = (MAGIC.len(), 0, None);
        loop {
            cursor.skip_records_unless_in(&[StringTable.id(), Attachments.id()]);
            let depth = cursor.depth();
            let Some(entry) = cursor.next()? else { break };
            look(&entry);
            let end = || (entry.bits().end / 8) as usize;
            match entry {
                Entry::Enter(_) if depth == 0 => (body, summarized) = (end(), None),
                Entry::Enter(block)
                    if depth == 1 && [Summary.id(), FullSummary.id()].contains(&block.id) =>
                {
                    summarized = Some(&stream[body..entry.bits().start.div_ceil(8) as usize]);
                }
                Entry::End(block) if depth == 1 && block.id != Identification.id() => {
                    if is_ir && block.id == BlockKind::Module.id() {
                        modules.push(Module {
                            bytes: &stream[start..end()],
                            summarized,
                            strings: &[],
                        });
                    }
                    start = end();
                }
                Entry::Record(record) if depth == 1 && record.block_id() == StringTable.id() => {
                    if let Some(bytes) = record.string_table_range() {
                        let waiting = &mut modules[with_strings..];
                        waiting
                            .iter_mut()
                            .for_each(|module| module.strings = &stream[bytes.clone()]);
                        with_strings = modules.len();
                    }
                }
                _ => {}
            }
        }
        Ok(Self { modules, trailing: cursor.trailing() })
    }
}

/// Whether each of `new` is edited. A module whose string table has only grown is not.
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
pub(crate) fn digest(bytes: &[u8]) -> u64 {
    xxhash_rust::xxh64::xxh64(bytes, 0)
}

/// For each module, a number that changes with it and with its string table.
#[cfg(feature = "text")]
pub(crate) fn digests(modules: &[Module<'_>]) -> Vec<u64> {
    let sharing = modules.chunk_by(|left, right| std::ptr::eq(left.strings, right.strings));
    let of_group = sharing.flat_map(|group| {
        let strings = digest(group[0].strings);
        group.iter().map(move |module| digest(module.bytes) ^ strings)
    });
    of_group.collect()
}
