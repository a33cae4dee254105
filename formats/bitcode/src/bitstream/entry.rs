//! What a cursor finds.

use opcodec::{Bits, Reader};

use super::abbrev::Abbrev;
use super::scopes::Scopes;
use crate::Error;

/// One thing in a bitstream. [`Cursor`](super::Cursor) has an example.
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

/// The bits that an entry was read from.
#[derive(Clone, Copy)]
pub(super) struct Source<'r> {
    pub(super) place: &'r Place<'r>,
    pub(super) start: u64,
}

impl std::fmt::Debug for Source<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (self.start..self.place.position).fmt(f)
    }
}

/// Where a cursor stands.
#[derive(Clone)]
pub(super) struct Place<'a> {
    pub(super) stream: &'a [u8],
    /// The bits of the file before the stream.
    pub(super) origin: u64,
    /// The byte of the file where the stream's wrapper starts, or else the stream.
    pub(super) start: usize,
    pub(super) position: u64,
    pub(super) scopes: Scopes,
}

impl<'a> Place<'a> {
    /// A reader that starts `ahead` bits from here.
    #[inline]
    pub(super) fn reader(&self, ahead: u32) -> Result<Reader<'a, Bits>, opcodec::Error> {
        let mut reader = Reader::new(self.stream);
        reader.skip(self.position + u64::from(ahead)).map(|()| reader)
    }

    #[cold]
    pub(super) fn error(&self, cause: opcodec::Error, start: u64) -> Error {
        Error::new(cause, self.origin + start, self.scopes.path())
    }
}

impl<'r> Entry<'r> {
    /// The bits that the entry takes, counted from the magic of its stream.
    pub fn bits(&self) -> std::ops::Range<u64> {
        self.source().start..self.source().place.position
    }

    /// The stream that it is in, as [`Cursor::stream`](super::Cursor::stream) gives it.
    #[inline]
    pub(crate) fn stream(&self) -> &'r [u8] {
        self.source().place.stream
    }

    /// The byte of the file where its stream starts, with any wrapper.
    pub(crate) fn stream_start(&self) -> usize {
        self.source().place.start
    }

    pub(super) fn source(&self) -> Source<'r> {
        match self {
            Self::Enter(block) | Self::End(block) => block.source,
            Self::Define(definition) => definition.source,
            Self::Record(record) => record.source,
        }
    }

    /// A cursor for looking at what follows this entry.
    pub(crate) fn ahead(&self) -> super::Cursor<'r> {
        super::Cursor::at(self.source().place)
    }

    /// An error that is placed at this entry.
    #[cold]
    pub(crate) fn error(&self, cause: opcodec::Error) -> Error {
        let code = if let Self::Record(record) = self { Some(record.code()) } else { None };
        self.source().place.error(cause, self.source().start).in_record(code)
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
    /// The position after the length word.
    pub(super) body: u64,
    pub(super) source: Source<'r>,
}

impl Block<'_> {
    /// The words from the header to the end of this entry: at the block's end, its true length.
    pub(crate) fn words_so_far(&self) -> u64 {
        (self.source.place.position - self.body) / 32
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
    pub(super) source: Source<'r>,
}

/// A code and its operands, in the cursor's buffer. [`Cursor`](super::Cursor) has an example.
#[derive(Debug, Clone, Copy)]
pub struct Record<'r> {
    /// The code and the operands. After them, a blob's length and bytes.
    pub(super) words: &'r [u64],
    /// The index of a blob's length, or else the number of words.
    pub(super) operands_end: usize,
    pub(super) abbrev_id: u32,
    /// Whether it is known to have the bits that a writer would give it.
    pub(crate) is_usual: bool,
    pub(super) source: Source<'r>,
}

impl<'r> Record<'r> {
    /// What sort of record it is, within its block.
    #[inline]
    pub fn code(&self) -> u64 {
        self.words[0]
    }

    /// The values after the code: literals too, and each element of an array. A blob adds none.
    #[inline]
    pub fn operands(&self) -> &'r [u64] {
        &self.words[1..self.operands_end]
    }

    /// The blob, if its abbreviation has one.
    #[inline]
    pub fn blob(&self) -> Option<&'r [u8]> {
        let (&length, bytes) = self.words.get(self.operands_end..)?.split_first()?;
        bytemuck::cast_slice(bytes).get(..length as usize)
    }

    /// The bytes of the stream that are the blob, if this has the form of a string table's record.
    pub(crate) fn string_table_range(&self) -> Option<std::ops::Range<usize>> {
        let length = self.blob().filter(|_| self.words[..self.operands_end] == [1])?.len();
        let start = (self.source.place.position / 8) as usize - length.next_multiple_of(4);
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
        self.source.place.scopes.current.id
    }
}
