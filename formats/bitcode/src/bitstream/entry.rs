//! What a cursor finds.

use std::fmt;

use opcodec::{Bits, Reader};

use super::scopes::Scope;
use super::{Abbrev, Cursor, Values};
use crate::Error;

/// One thing in a bitstream. [`Cursor`] has an example.
#[derive(Debug, Clone, Copy)]
pub enum Entry<'r> {
    /// The start of a block.
    Enter(Block<'r>),
    /// The end of the innermost open block.
    End(Block<'r>),
    /// The definition of an abbreviation.
    Define(Definition<'r>),
    /// A record.
    Record(Record<'r>),
}

impl<'r> Entry<'r> {
    /// The bits that the entry takes, counted from the magic of its stream.
    pub fn bits(&self) -> std::ops::Range<u64> {
        self.cursor().entry_start..self.cursor().position
    }

    /// The cursor, which stands just after the entry.
    #[inline]
    pub(crate) fn cursor(&self) -> &'r Cursor<'r> {
        match self {
            Self::Enter(block) | Self::End(block) => block.cursor,
            Self::Define(definition) => definition.cursor,
            Self::Record(record) => record.cursor,
        }
    }

    /// A reader of the entry's bits.
    pub(super) fn reader(&self) -> Result<Reader<'r, Bits>, opcodec::Error> {
        let mut reader = Reader::new(self.cursor().stream()).split(self.bits().end)?;
        reader.skip(self.bits().start).map(|()| reader)
    }

    /// An error that is placed at this entry.
    #[cold]
    pub(crate) fn error(&self, cause: opcodec::Error) -> Error {
        let code = if let Self::Record(record) = self { Some(record.code()) } else { None };
        self.cursor().error_at(cause, self.bits().start).in_record(code)
    }
}

/// The header of a block, as part of an [`Entry`].
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Block<'r> {
    /// What sort of block it is.
    pub id: u32,
    /// The width of the abbreviation ids inside it.
    pub abbrev_width: u32,
    /// Its length in 32-bit words, as the header has it. That can be wrong.
    pub stated_words: u32,
    pub(super) cursor: &'r Cursor<'r>,
}

impl<'r> Block<'r> {
    pub(super) fn of(scope: &Scope, cursor: &'r Cursor<'r>) -> Self {
        Self { id: scope.id, abbrev_width: scope.width, stated_words: scope.stated_words, cursor }
    }

    /// At the block's end, its true length.
    pub(crate) fn words_so_far(&self) -> u64 {
        (self.cursor.position - self.cursor.scopes.ended.body) / 32
    }
}

/// The definition of an abbreviation, as part of an [`Entry`].
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Definition<'r> {
    /// The id that records use for it. In BLOCKINFO, those of the block that is being described.
    pub id: u32,
    /// The abbreviation.
    pub abbrev: &'r Abbrev,
    pub(super) cursor: &'r Cursor<'r>,
}

/// A code and its operands, in the cursor's buffer. [`Cursor`] has an example.
#[derive(Clone, Copy)]
pub struct Record<'r> {
    pub(super) abbrev_id: u32,
    /// Whether it is known to have the bits that a writer would give it.
    pub(crate) is_usual: bool,
    pub(super) cursor: &'r Cursor<'r>,
}

impl<'r> Record<'r> {
    /// What sort of record it is, within its block.
    #[inline]
    pub fn code(&self) -> u64 {
        self.cursor.record.words[0]
    }

    /// The values after the code: literals too, and each element of an array. A blob adds none.
    #[inline]
    pub fn operands(&self) -> &'r [u64] {
        &self.words()[1..]
    }

    /// The code and the operands.
    #[inline]
    pub(crate) fn words(&self) -> &'r [u64] {
        &self.cursor.record.words[..self.cursor.record.operands_end]
    }

    /// The blob, if its abbreviation has one.
    #[inline]
    pub fn blob(&self) -> Option<&'r [u8]> {
        let unpacked = &self.cursor.record;
        let (&length, bytes) =
            unpacked.words.get(unpacked.operands_end..unpacked.end)?.split_first()?;
        bytemuck::cast_slice(bytes).get(..length as usize)
    }

    pub(super) fn values(&self) -> Values<'r> {
        Values { code: self.code(), operands: self.operands(), blob: self.blob() }
    }

    /// The bytes of the stream that are the blob, if this has the form of a string table's record.
    pub(crate) fn string_table_range(&self) -> Option<std::ops::Range<usize>> {
        let length = self.blob().filter(|_| self.words() == [1])?.len();
        let start = (self.cursor.position / 8) as usize - length.next_multiple_of(4);
        Some(start..start + length)
    }

    /// The id of its abbreviation, or [`UNABBREVIATED`](super::UNABBREVIATED).
    #[inline]
    pub fn abbrev_id(&self) -> u32 {
        self.abbrev_id
    }

    /// The id of the block that holds it.
    #[inline]
    pub fn block_id(&self) -> u32 {
        self.cursor.scopes.current.id
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Record").field(&self.values()).field(&self.abbrev_id).finish()
    }
}
