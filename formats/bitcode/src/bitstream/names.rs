//! The names that BLOCKINFO gives to blocks and records.

use std::collections::BTreeMap;

use super::{BLOCKINFO, Entry, SET_BLOCK_ID};

const BLOCK_NAME: u64 = 2;
const RECORD_NAME: u64 = 3;

/// A name can stand on every line of a listing, so a longer one is ignored.
const MOST_BYTES: usize = 128;

/// The names that a stream gives to its own blocks and records, as Clang's `.pch` and `.dia` do.
///
/// A name can be any 1 to 128 bytes.
///
/// ```
/// use opcodec_bitcode::bitstream::{Cursor, Names};
///
/// let file = std::fs::read("../../examples/data/tally.dia")?;
/// let (mut cursor, mut names) = (Cursor::new(&file)?, Names::default());
/// while let Some(entry) = cursor.next()? {
///     names.note(&entry);
/// }
/// assert_eq!(names.block(9), Some(&b"Diag"[..]));
/// assert_eq!(names.record(9, 2), Some(&b"DiagInfo"[..]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Names {
    pub(crate) blocks: Table,
    records: BTreeMap<u32, Table>,
    /// The block that BLOCKINFO is describing.
    described: Option<u32>,
}

/// The first name of each number, and the first number of each name.
#[derive(Debug, Clone, Default)]
pub(crate) struct Table {
    names: BTreeMap<u64, Vec<u8>>,
    numbers: BTreeMap<Vec<u8>, u64>,
}

impl Names {
    /// Learns from the stream's next entry. A new BLOCKINFO block replaces the one before.
    #[inline]
    pub fn note(&mut self, entry: &Entry<'_>) {
        match entry {
            Entry::Enter(block) if block.id == BLOCKINFO => *self = Self::default(),
            Entry::Record(record) if record.block_id() == BLOCKINFO => {
                self.learn(record.code(), record.operands());
            }
            _ => {}
        }
    }

    /// The name of the block with this id.
    pub fn block(&self, id: u32) -> Option<&[u8]> {
        self.blocks.name(id.into())
    }

    /// The name of the record with this code, in the block with this id.
    pub fn record(&self, block: u32, code: u64) -> Option<&[u8]> {
        self.records(block)?.name(code)
    }

    pub(crate) fn records(&self, block: u32) -> Option<&Table> {
        self.records.get(&block)
    }

    /// Learns from a record of BLOCKINFO.
    pub(crate) fn learn(&mut self, code: u64, operands: &[u64]) {
        match (code, self.described, operands) {
            (SET_BLOCK_ID, _, [id, ..]) => self.described = u32::try_from(*id).ok(),
            (BLOCK_NAME, Some(id), name) => self.blocks.add(id.into(), name),
            (RECORD_NAME, Some(id), [code, name @ ..]) => {
                self.records.entry(id).or_default().add(*code, name);
            }
            _ => {}
        }
    }
}

impl Table {
    fn add(&mut self, number: u64, name: &[u64]) {
        if (1..=MOST_BYTES).contains(&name.len()) {
            let name = Vec::from_iter(name.iter().map(|&operand| operand as u8));
            self.numbers.entry(name.clone()).or_insert(number);
            self.names.entry(number).or_insert(name);
        }
    }

    fn name(&self, number: u64) -> Option<&[u8]> {
        self.names.get(&number).map(Vec::as_slice)
    }
}

#[cfg(feature = "text")]
impl Table {
    pub(crate) fn number(&self, name: &[u8]) -> Option<u64> {
        self.numbers.get(name).copied()
    }

    /// The name of `number`, unless it would be read back as another.
    pub(crate) fn own_name(&self, number: u64) -> Option<&[u8]> {
        self.name(number).filter(|name| self.number(name) == Some(number))
    }
}
