//! Figures that sum up a stream's records.

use super::unpack::Unpacked;
use super::{BLOCKINFO, Cursor, Entry, Record};
use crate::Error;

/// Counts and a checksum of the records outside BLOCKINFO. They do not depend on abbreviations.
///
/// ```
/// use opcodec_bitcode::bitstream::{Choice, Totals, Writer};
///
/// let mut writer = Writer::new(*b"DEMO");
/// writer.enter(8, 3)?;
/// writer.write(1, &[2, 3], None, Choice::Shortest)?;
/// writer.end()?;
/// let totals = Totals::of(&writer.finish()?)?;
/// assert_eq!((totals.records, totals.operands), (1, 2));
/// # Ok::<(), opcodec_bitcode::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Totals {
    /// The number of records.
    pub records: u64,
    /// The number of their operands.
    pub operands: u64,
    /// FNV-1a over 64-bit words: each record's code, its operands, and the length of its blob.
    pub checksum: u64,
}

impl Default for Totals {
    fn default() -> Self {
        Self { records: 0, operands: 0, checksum: 0xcbf2_9ce4_8422_2325 }
    }
}

impl Totals {
    /// The figures of a whole file.
    ///
    /// # Errors
    ///
    /// As [`Cursor::next`].
    pub fn of(file: &[u8]) -> Result<Self, Error> {
        let (mut cursor, mut totals) = (Cursor::new(file)?, Self::default());
        while let Some(entry) = cursor.next()? {
            if let Entry::Record(record) = entry {
                totals.add(&record);
            }
        }
        Ok(totals)
    }

    /// Counts one more record.
    #[inline(always)]
    pub fn add(&mut self, record: &Record<'_>) {
        if record.block_id() == BLOCKINFO {
            return;
        }
        self.records += 1;
        let Unpacked { ref words, operands_end, end, .. } = record.cursor.record;
        self.operands += operands_end as u64 - 1;
        let mixed = &words[..end.min(operands_end + 1)];
        let mix = |sum: u64, word: &u64| (sum ^ word).wrapping_mul(0x100_0000_01b3);
        self.checksum = mixed.iter().fold(self.checksum, mix);
    }
}
