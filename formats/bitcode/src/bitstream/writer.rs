//! Writing a bitstream.

use opcodec::{Bits, Buffer, ErrorKind, Reader};

use super::abbrev::{Ending, Step};
use super::entry::{Entry, Record};
use super::pack::{
    Counter, Packer, Values, append, append_abbreviated, append_unabbreviated, pack, pack_header,
};
use super::scopes::{Scope, Scopes};
use super::{Abbrev, BLOCKINFO, END_BLOCK, SET_BLOCK_ID, UNABBREVIATED};
use crate::Error;
use crate::error::invalid;

pub(super) type Attempt<T = ()> = Result<T, opcodec::Error>;

/// Which abbreviation a record is written with. [`Writer`] has an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Choice {
    /// The one with this id, or none for [`UNABBREVIATED`]. A record that does not fit is an error.
    Exactly(u32),
    /// The one with this id if the record fits, and else the shortest.
    Prefer(u32),
    /// The one that takes the fewest bits, which can be none.
    Shortest,
}

/// Writes a bitstream, and fills in the lengths of its blocks. A call that fails writes nothing.
///
/// ```
/// use opcodec_bitcode::bitstream::AbbrevOp::{Fixed, Literal};
/// use opcodec_bitcode::bitstream::{Abbrev, Choice, UNABBREVIATED, Writer};
///
/// let mut writer = Writer::new(*b"DEMO");
/// writer.enter(8, 3)?;
/// let nibble = writer.define(&Abbrev::new([Literal(1), Fixed(4)]))?;
/// assert_eq!(writer.write(1, &[15], None, Choice::Shortest)?, nibble);
/// assert_eq!(writer.write(1, &[16], None, Choice::Prefer(nibble))?, UNABBREVIATED);
/// assert!(writer.write(1, &[16], None, Choice::Exactly(nibble)).is_err());
/// writer.end()?;
/// assert_eq!(writer.finish()?.len(), 20);
/// # Ok::<(), opcodec_bitcode::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Writer {
    pub(super) buffer: Buffer<Bits>,
    pub(super) scopes: Scopes,
    /// Room to encode one typed record.
    pub(super) scratch: Vec<u64>,
}

impl Writer {
    /// A stream that starts with `magic`.
    pub fn new(magic: [u8; 4]) -> Self {
        Self::with_capacity(magic, 0)
    }

    /// As [`new`](Self::new), with room for `bytes` bytes.
    pub fn with_capacity(magic: [u8; 4], bytes: usize) -> Self {
        let mut buffer = Buffer::with_capacity(bytes);
        let magic = u32::from_le_bytes(magic).into();
        buffer.append(|writer| writer.write(magic, 32)).expect("four bytes fit in memory");
        Self { buffer, scopes: Scopes::default(), scratch: Vec::new() }
    }

    /// The bits written so far, the magic included.
    #[inline]
    pub fn bit_position(&self) -> u64 {
        self.buffer.position()
    }

    /// Opens a block, whose abbreviation ids take `abbrev_width` bits.
    ///
    /// # Errors
    ///
    /// If the width is not from 1 to 32, or [`MAX_DEPTH`](super::MAX_DEPTH) blocks are open.
    pub fn enter(&mut self, id: u32, abbrev_width: u32) -> Result<(), Error> {
        self.enter_as(id, abbrev_width, None).map_err(|cause| self.error(cause))
    }

    /// Closes the innermost open block.
    ///
    /// # Errors
    ///
    /// If none is open, or it has 2^32 words or more.
    pub fn end(&mut self) -> Result<(), Error> {
        self.end_as(None, None).map_err(|cause| self.error(cause))
    }

    /// Defines an abbreviation, and gives its id. In BLOCKINFO it is for the block last named.
    ///
    /// # Errors
    ///
    /// If no block is open or named, or a field is wider than 32 bits.
    pub fn define(&mut self, abbrev: &Abbrev) -> Result<u32, Error> {
        self.define_as(abbrev, None).map_err(|cause| self.error(cause))
    }

    /// Writes a record, and gives the id of the abbreviation that it took.
    ///
    /// # Errors
    ///
    /// If no block is open, or the record fits nothing that `choice` allows. A blob fits only an
    /// abbreviation that has one.
    #[inline]
    pub fn write(
        &mut self,
        code: u64,
        operands: &[u64],
        blob: Option<&[u8]>,
        choice: Choice,
    ) -> Result<u32, Error> {
        let record = Values { code, operands, blob };
        if let Choice::Exactly(id) | Choice::Prefer(id) = choice
            && self.append_quickly(id, record).is_some()
        {
            return Ok(id);
        }
        let id = match choice {
            Choice::Exactly(id) => id,
            Choice::Prefer(id) if self.end_with(id, record).is_some() => id,
            _ => self.shortest(record),
        };
        self.write_with(id, record).map(|()| id)
    }

    /// Writes an entry as it was read.
    ///
    /// Padded VBRs, the bits of alignment and a wrong block length stay too, unless earlier changes
    /// leave no place for them. A record falls back if its abbreviation is no longer there.
    ///
    /// # Errors
    ///
    /// As the method that writes that sort of entry.
    pub fn copy(&mut self, entry: &Entry<'_>) -> Result<(), Error> {
        let theirs = &entry.cursor().scopes;
        let done = match entry {
            Entry::Enter(block) => {
                let bits = self.reusable(entry, theirs.outer_width(), true);
                self.enter_as(block.id, block.abbrev_width, bits)
            }
            Entry::End(block) => {
                self.end_as(Some((block.words_so_far(), block.stated_words)), entry.reader().ok())
            }
            Entry::Define(definition) => self
                .define_as(definition.abbrev, self.reusable(entry, theirs.width(), false))
                .map(drop),
            Entry::Record(record) => return self.write_like(record.values(), record),
        };
        done.map_err(|cause| self.error(cause))
    }

    /// The stream.
    ///
    /// # Errors
    ///
    /// If a block is still open.
    pub fn finish(self) -> Result<Vec<u8>, Error> {
        if self.scopes.depth() > 0 {
            return Err(self.error(invalid("the block is not ended")));
        }
        Ok(self.buffer.into_bytes())
    }

    /// What is written so far.
    pub(crate) fn as_bytes(&self) -> &[u8] {
        self.buffer.as_bytes()
    }

    #[cold]
    pub(crate) fn error(&self, cause: opcodec::Error) -> Error {
        Error::new(cause, self.bit_position(), self.scopes.path())
    }

    /// Writes `record` in the manner of `original`: with its abbreviation, and if they are equal,
    /// with its very bits.
    pub(crate) fn write_like(
        &mut self,
        record: Values<'_>,
        original: &Record<'_>,
    ) -> Result<(), Error> {
        let id = original.abbrev_id;
        if original.is_usual && self.append_quickly(id, record).is_some() {
            return Ok(());
        }
        let Some(end) = self.end_with(id, record) else {
            return self.write_with(self.shortest(record), record);
        };
        let (entry, theirs) = (&Entry::Record(*original), &original.cursor.scopes);
        let is_padded = end - self.bit_position() != entry.bits().end - entry.bits().start;
        let keeps_bits = (is_padded || record.blob.is_some())
            && record == original.values()
            && self.scopes.find(id) == theirs.find(id);
        let bits = keeps_bits.then(|| self.reusable(entry, theirs.width(), record.blob.is_some()));
        match bits.flatten() {
            Some(bits) => self.write_as(record, bits),
            None => self.write_with(id, record),
        }
    }

    /// The entry's bits, if they can be copied here: its id, of `width` bits, must have this block's
    /// width, and any padding must come out the same.
    fn reusable<'r>(
        &self,
        entry: &Entry<'r>,
        width: u32,
        is_aligned: bool,
    ) -> Option<Reader<'r, Bits>> {
        let fits = width == self.scopes.width()
            && (!is_aligned || entry.bits().start % 32 == self.bit_position() % 32);
        entry.reader().ok().filter(|_| fits)
    }

    /// Copies `bits`, which must encode `record`. The other `_as` methods copy any `bits` likewise.
    pub(super) fn write_as(
        &mut self,
        record: Values<'_>,
        bits: Reader<'_, Bits>,
    ) -> Result<(), Error> {
        let done = self.note(record).and_then(|()| splice(&mut self.buffer, bits));
        done.map_err(|cause| self.error(cause))
    }

    pub(super) fn enter_as(
        &mut self,
        id: u32,
        width: u32,
        bits: Option<Reader<'_, Bits>>,
    ) -> Attempt {
        self.scopes.can_enter(width.into())?;
        let outer_width = self.scopes.width();
        match bits {
            Some(bits) => splice(&mut self.buffer, bits)?,
            None => self.buffer.append(|writer| {
                pack_header(&mut Packer::new(writer), outer_width, id, width)?;
                writer.write(0, 32)
            })?,
        }
        self.scopes.enter(id, width, self.bit_position(), 0);
        Ok(())
    }

    /// `lengths` are the original block's true and stated lengths. A wrong stated length is kept
    /// if the true one has not changed.
    pub(super) fn end_as(
        &mut self,
        lengths: Option<(u64, u32)>,
        bits: Option<Reader<'_, Bits>>,
    ) -> Attempt {
        self.require_block()?;
        let (start, body, width) =
            (self.bit_position(), self.scopes.current.body, self.scopes.width());
        let size = (start + u64::from(width)).next_multiple_of(32) - start;
        let words = (start + size - body) / 32;
        let stated = lengths.filter(|lengths| lengths.0 == words).map_or(words, |it| it.1.into());
        let bits = bits.filter(|bits| bits.remaining() == size);
        let padding = bits.map_or(Ok(0), |mut bits| bits.read(size as u32))? >> width << width;
        self.buffer.append(|writer| {
            writer.patch(body - 32, stated, 32)?;
            writer.write(END_BLOCK | padding, size as u32)
        })?;
        self.scopes.leave();
        Ok(())
    }

    pub(super) fn define_as(
        &mut self,
        abbrev: &Abbrev,
        bits: Option<Reader<'_, Bits>>,
    ) -> Attempt<u32> {
        self.require_block()?;
        let (width, buffer) = (self.scopes.width(), &mut self.buffer);
        self.scopes.define(|slot| {
            slot.clone_from(abbrev);
            match bits {
                Some(bits) => splice(buffer, bits),
                None => buffer.append(|writer| {
                    let mut packer = Packer::new(writer);
                    abbrev.pack(&mut packer, width)?;
                    packer.flush()
                }),
            }
        })
    }

    fn require_block(&self) -> Attempt {
        if self.scopes.depth() == 0 { Err(invalid("no block is open")) } else { Ok(()) }
    }

    /// Where the record would end, if it fits the abbreviation.
    fn end_with(&self, id: u32, record: Values<'_>) -> Option<u64> {
        if u64::from(id) > self.scopes.current.id_mask {
            return None;
        }
        let mut counter = Counter(self.bit_position() + u64::from(self.scopes.current.width));
        pack(&mut counter, self.scopes.plan(id).ok()?, record).ok().map(|()| counter.0)
    }

    fn shortest(&self, record: Values<'_>) -> u32 {
        let candidates = self.scopes.usable().filter(|(_, Abbrev { plan, .. })| {
            // Readers limit the number of array elements that take no bits.
            let has_empty_elements = matches!(plan.ending, Ending::Array(Step { width: 0, .. }))
                && record.operands.len() >= plan.scalars.len();
            plan.scalars.first().is_some_and(|code| code.width > 0 || code.literal == record.code)
                && !has_empty_elements
        });
        let ids = candidates.map(|(id, _)| id).chain([UNABBREVIATED]);
        let best = ids.filter_map(|id| Some((self.end_with(id, record)?, id))).min();
        best.map_or(UNABBREVIATED, |(_, id)| id)
    }

    /// Writes a record outside BLOCKINFO if it fits, and spends nothing on saying why it does not.
    #[inline(always)]
    fn append_quickly(&mut self, id: u32, record: Values<'_>) -> Option<()> {
        let Scope { width, quick_mask, .. } = self.scopes.current;
        if u64::from(id) > quick_mask || record.blob.is_some() {
            return None;
        }
        let (buffer, Values { code, operands, .. }) = (&mut self.buffer, record);
        match id {
            UNABBREVIATED => append_unabbreviated(buffer, width, code, operands),
            _ => {
                append_abbreviated(buffer, [id, width], &self.scopes.find(id)?.plan, code, operands)
            }
        }
    }

    #[inline(never)]
    fn write_with(&mut self, id: u32, record: Values<'_>) -> Result<(), Error> {
        self.append(id, record).map_err(|cause| self.error(cause).in_record(Some(record.code)))
    }

    #[inline(always)]
    fn append(&mut self, id: u32, record: Values<'_>) -> Attempt {
        let width = self.scopes.current.width;
        if u64::from(id) > self.scopes.current.id_mask {
            self.require_block()?;
            return Err(ErrorKind::TooWide { value: id.into(), bits: width }.into());
        }
        let plan = self.scopes.plan(id)?;
        if self.scopes.current.id == BLOCKINFO {
            pack(&mut Counter(0), plan, record)?;
            self.note(record)?;
        }
        let plan = self.scopes.plan(id)?;
        append(&mut self.buffer, [id, width], || plan, record)
    }

    /// Follows BLOCKINFO's record that names a block.
    fn note(&mut self, record: Values<'_>) -> Attempt {
        let names_block = self.scopes.current.id == BLOCKINFO && record.code == SET_BLOCK_ID;
        if names_block { self.scopes.describe(record.operands) } else { Ok(()) }
    }
}

pub(super) fn splice(buffer: &mut Buffer<Bits>, bits: Reader<'_, Bits>) -> Attempt {
    buffer.append(|writer| {
        let mut reader = bits;
        while !reader.is_empty() {
            let width = reader.remaining().min(56) as u32;
            writer.write(reader.read(width)?, width)?;
        }
        Ok(())
    })
}
