//! One pass over one edited module.

use std::collections::{BTreeMap, BTreeSet};

use sha1_smol::Sha1;

use super::{Job, Note};
use crate::bitstream::{self, Entry, Values, Writer};
use crate::error::{invalid, invalid_value};
use crate::records::{MetadataRecord, ModuleRecord, Record, ValueId, ValueNameRecord};
use crate::{BlockKind, Error, Item};

/// Names can overlap in the string table, so only this bounds the time that hashing them takes.
const NAME_BYTES_PER_FILE_BYTE: usize = 64;

/// Where one pass put the things that records can point forward to.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Positions {
    symbol_table: Option<u64>,
    functions: BTreeMap<ValueId, u64>,
    /// For each `IndexOffset`, the bits from it to its `Index`, if it still has one.
    indices: Vec<Option<u64>>,
}

#[derive(Default)]
pub(super) struct ModulePatcher<'p> {
    /// The word that offsets count from.
    origin: u64,
    /// The byte after the module's length word.
    body: usize,
    job: Job<'p>,
    /// Whether the open block is a summary that is being dropped.
    is_dropping: bool,
    notes: BTreeSet<Note>,
    /// What the last pass found. The first has none.
    expected: Option<&'p Positions>,
    found: Positions,
    names: Vec<&'p [u8]>,
    hash_budget: usize,
    /// The end of the open `IndexOffset`, and then the start of each record since.
    indexed: Vec<u64>,
}

impl<'p> ModulePatcher<'p> {
    pub(super) fn new(
        origin: u64,
        job: Job<'p>,
        expected: Option<&'p Positions>,
        file_bytes: usize,
    ) -> Self {
        let hash_budget = file_bytes.saturating_mul(NAME_BYTES_PER_FILE_BYTE);
        Self { origin, job, expected, hash_budget, ..Self::default() }
    }

    pub(super) fn finish(self, notes: &mut BTreeSet<Note>) -> Positions {
        notes.extend(self.notes);
        self.found
    }

    pub(super) fn write(&mut self, item: &Item<'_>, writer: &mut Writer) -> Result<(), Error> {
        if self.drops(item) {
            return Ok(());
        }
        match (&item.entry, &item.record) {
            (Entry::Record(raw), Some(record)) => self.record(raw, record, writer),
            (Entry::Enter(block), _) => {
                writer.enter(block.id, block.abbrev_width)?;
                self.note_block(item, writer.bit_position());
                Ok(())
            }
            (Entry::End(_), _) => {
                self.indexed.clear();
                writer.end()
            }
            (entry, _) => writer.copy(entry),
        }
    }

    /// Whether the item is part of a stale summary. A module with no values is a combined index,
    /// whose summary describes other files.
    fn drops(&mut self, item: &Item<'_>) -> bool {
        let cx = item.context;
        let is_summary =
            matches!(cx.path().nth(1), Some(BlockKind::Summary | BlockKind::FullSummary));
        let is_stale = is_summary && self.job.drops_summary && cx.next_value().0 > 0;
        if is_stale {
            self.notes.insert(Note::DroppedSummary);
        }
        // The summary's end comes with the module's context.
        std::mem::replace(&mut self.is_dropping, is_stale) || is_stale
    }

    /// An offset names the word before the block's length word.
    fn note_block(&mut self, item: &Item<'_>, body: u64) {
        let offset = body / 32 - 2 - self.origin;
        match (item.context.block(), item.context.path().count()) {
            (Some(BlockKind::Module), _) => self.body = (body / 8) as usize,
            (Some(BlockKind::ValueNames), 2) => self.found.symbol_table = Some(offset),
            (Some(BlockKind::Function), _) => {
                self.found.functions.extend(item.context.function().zip(Some(offset)));
            }
            _ => {}
        }
    }

    fn record(
        &mut self,
        raw: &bitstream::Record<'_>,
        record: &Record<'_>,
        writer: &mut Writer,
    ) -> Result<(), Error> {
        match record {
            Record::Module(ModuleRecord::SymbolTableOffset { .. }) => {
                self.point(raw, self.expected.and_then(|it| Some([it.symbol_table?])), writer)
            }
            Record::ValueName(ValueNameRecord::Function { value, .. }) => {
                let expected = self.expected.and_then(|it| it.functions.get(value));
                match (self.found.functions.get(value).or(expected), raw.operands()) {
                    (Some(&offset), _) => overwrite(raw, 1, &[offset], writer),
                    _ if self.expected.is_none() => writer.copy(&Entry::Record(*raw)),
                    // The body is gone. An entry that also holds the name becomes a plain one.
                    (None, [value, _, name @ ..]) if !name.is_empty() => {
                        let operands = &[&[*value], name].concat();
                        writer.write_like(Values { code: 1, operands, blob: None }, raw)
                    }
                    _ => Ok(()),
                }
            }
            Record::Metadata(MetadataRecord::IndexOffset { .. }) => {
                let distance =
                    self.expected.and_then(|it| *it.indices.get(self.found.indices.len())?);
                self.point(raw, distance.map(|bits| [bits & 0xffff_ffff, bits >> 32]), writer)?;
                self.found.indices.push(None);
                self.indexed = vec![writer.bit_position()];
                Ok(())
            }
            Record::Metadata(MetadataRecord::Index { .. }) => self.index(raw, writer),
            Record::Module(ModuleRecord::Hash { .. }) => {
                self.notes.insert(Note::RenewedHash);
                overwrite(raw, 0, &self.hash(writer)?, writer)
            }
            _ => {
                if let Record::Module(record) = record {
                    self.note_names(record, writer)?;
                }
                if !self.indexed.is_empty() {
                    self.indexed.push(writer.bit_position());
                }
                writer.copy(&Entry::Record(*raw))
            }
        }
    }

    /// Writes a record that points forward. It is dropped if its target is gone.
    fn point<const N: usize>(
        &self,
        raw: &bitstream::Record<'_>,
        target: Option<[u64; N]>,
        writer: &mut Writer,
    ) -> Result<(), Error> {
        match target {
            Some(operands) => overwrite(raw, 0, &operands, writer),
            None if self.expected.is_some() => Ok(()),
            None => writer.copy(&Entry::Record(*raw)),
        }
    }

    /// An index whose `IndexOffset` is gone is dropped too.
    fn index(&mut self, raw: &bitstream::Record<'_>, writer: &mut Writer) -> Result<(), Error> {
        let starts = std::mem::take(&mut self.indexed);
        let (Some(first), Some(distance)) = (starts.first(), self.found.indices.last_mut()) else {
            return Ok(());
        };
        *distance = Some(writer.bit_position() - first);
        let operands: Vec<u64> = starts.windows(2).map(|pair| pair[1] - pair[0]).collect();
        writer.write_like(Values { code: raw.code(), operands: &operands, blob: None }, raw)
    }

    fn note_names(&mut self, record: &ModuleRecord<'_>, writer: &Writer) -> Result<(), Error> {
        let reason = "is the offset of a name outside the string table";
        for name in record.name().into_iter().chain(record.partition()).filter(|it| it.size > 0) {
            let outside = || invalid_value(name.offset.into(), reason);
            self.names.push(name.get(self.job.strings).ok_or_else(|| writer.error(outside()))?);
        }
        Ok(())
    }

    fn hash(&mut self, writer: &Writer) -> Result<[u64; 5], Error> {
        let whole_words = (writer.bit_position() / 32 * 4) as usize;
        let mut sha1 = Sha1::new();
        for bytes in self.names.iter().copied().chain([&writer.as_bytes()[self.body..whole_words]])
        {
            let too_much =
                || writer.error(invalid("the hash covers more than 64 times the file's size"));
            self.hash_budget = self.hash_budget.checked_sub(bytes.len()).ok_or_else(too_much)?;
            sha1.update(bytes);
        }
        let digest = sha1.digest().bytes();
        Ok(std::array::from_fn(|index| u32::from_be_bytes(digest.as_chunks().0[index]).into()))
    }
}

/// Writes a record with `new` in place of the operands from `at` on.
fn overwrite(
    raw: &bitstream::Record<'_>,
    at: usize,
    new: &[u64],
    writer: &mut Writer,
) -> Result<(), Error> {
    let mut operands = raw.operands().to_vec();
    operands[at..at + new.len()].copy_from_slice(new);
    writer.write_like(Values { code: raw.code(), operands: &operands, blob: None }, raw)
}
