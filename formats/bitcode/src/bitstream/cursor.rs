//! Reading a bitstream, one entry at a time.

use std::fmt;

use opcodec::{Bits, ErrorKind, IntCodec, Reader, Vbr};

use super::abbrev::Step;
use super::entry::{Block, Definition, Entry, Record};
use super::quick::Window;
use super::scopes::Scopes;
use super::unpack::{self, Unpacked};
use super::wrapper::Wrapper;
use super::{BLOCKINFO, END_BLOCK, ENTER_SUBBLOCK, SET_BLOCK_ID, UNABBREVIATED, joined, quick};
use crate::Error;
use crate::error::{invalid, invalid_value};

/// A header word, a length word and a word that ends the block.
const SMALLEST_BLOCK_BYTES: usize = 12;

/// Reads a bitstream lazily. Each entry borrows the cursor's one buffer, until the next call.
///
/// As in LLVM, a block's stated length matters only when the block is skipped.
///
/// A file can hold several streams of one magic, each with or without a wrapper, and with padding
/// between them. The cursor reads them all in turn.
///
/// ```
/// use opcodec_bitcode::bitstream::{Choice, Cursor, Entry, Writer};
///
/// let mut writer = Writer::new(*b"DEMO");
/// for block in [8, 9] {
///     writer.enter(block, 3)?;
///     writer.write(1, &[block.into(), 500], None, Choice::Shortest)?;
///     writer.end()?;
/// }
/// let bytes = writer.finish()?;
///
/// let mut cursor = Cursor::new(&bytes)?;
/// while let Some(entry) = cursor.next()? {
///     match entry {
///         Entry::Enter(block) if block.id == 8 => cursor.skip_block()?,
///         Entry::Record(record) => assert_eq!(record.operands(), [9, 500]),
///         _ => {}
///     }
/// }
/// # Ok::<(), opcodec_bitcode::Error>(())
/// ```
#[derive(Clone)]
pub struct Cursor<'a> {
    /// Empty if the cursor stops at the end of its stream.
    pub(crate) file: &'a [u8],
    stream: &'a [u8],
    /// The bits of the file before the stream.
    origin: u64,
    /// The byte of the file where the stream's wrapper starts, or else the stream.
    start: usize,
    /// Where the last entry starts. It ends at `position`.
    pub(super) entry_start: u64,
    pub(super) position: u64,
    pub(super) scopes: Scopes,
    pub(super) record: Unpacked,
    /// The stray bytes after the streams before this one.
    stray_before: usize,
    /// Whether more stray bytes after a stream's last block than LLVM ignores are an error.
    pub(crate) refuses_stray_bytes: bool,
}

impl<'a> Cursor<'a> {
    /// A cursor after the magic of `file`, which can have a [`Wrapper`].
    ///
    /// # Errors
    ///
    /// If the wrapper points outside the file, or no block follows the magic.
    pub fn new(file: &'a [u8]) -> Result<Self, Error> {
        Self::starting_at(file, 0)
    }

    /// A cursor that reads only the first stream of `file`.
    pub(crate) fn of_stream(file: &'a [u8]) -> Result<Self, Error> {
        Ok(Self { file: &[], ..Self::new(file)? })
    }

    /// A cursor for the stream or wrapper that starts at this byte.
    pub(crate) fn starting_at(file: &'a [u8], start: usize) -> Result<Self, Error> {
        let (part, first_bit) = (&file[start..], start as u64 * 8);
        let range = Wrapper::locate(part).map_err(|it| Error::new(it, first_bit, Vec::new()))?;
        let cursor = Self {
            file,
            origin: first_bit + range.start as u64 * 8,
            stream: &part[range],
            start,
            entry_start: 0,
            position: 32,
            scopes: Scopes::default(),
            // The limit on operands that take no bits is for all the streams together.
            record: Unpacked::new(part),
            stray_before: 0,
            refuses_stray_bytes: false,
        };
        match cursor.stream.get(4..) {
            Some(rest) if starts_block(rest) => Ok(cursor),
            Some(rest) if rest.len() >= SMALLEST_BLOCK_BYTES => {
                Err(cursor.error(invalid("no block follows the magic")))
            }
            _ => Err(cursor.error_at(ErrorKind::UnexpectedEnd.into(), 0)),
        }
    }

    /// Whether a file that starts with these bytes is wrapped, or has a block after its first four.
    pub fn is_bitstream(start: &[u8]) -> bool {
        let header = start.get(4..).and_then(<[u8]>::first_chunk);
        start.starts_with(&super::wrapper::MAGIC.to_le_bytes())
            || start.starts_with(&crate::MAGIC)
            || header.is_some_and(|header: &[u8; 4]| starts_block(header))
    }

    /// The first four bytes of the stream.
    pub fn magic(&self) -> [u8; 4] {
        std::array::from_fn(|index| self.stream[index])
    }

    /// What stands around the stream, if anything does.
    pub fn wrapper(&self) -> Option<Wrapper> {
        let header = self.file.get(self.start..(self.origin / 8) as usize)?;
        Wrapper::from_parts(header.to_vec(), self.wrapper_trailer().to_vec())
    }

    fn stream_end(&self) -> usize {
        (self.origin / 8) as usize + self.stream.len()
    }

    fn wrapper_trailer(&self) -> &'a [u8] {
        joined::gap(self.file.get(self.stream_end()..).unwrap_or_default(), self.magic())
    }

    /// The byte of the file where the current stream starts, with any wrapper.
    pub fn stream_start(&self) -> usize {
        self.start
    }

    /// The current bitstream from its magic on, up to the end of its wrapper or else of the file.
    pub fn stream(&self) -> &'a [u8] {
        self.stream
    }

    /// The bytes not read yet. Once [`next`](Self::next) gives `None`, those after the last block.
    pub fn rest(&self) -> &'a [u8] {
        &self.stream[self.position.div_ceil(8) as usize..]
    }

    /// After a stream's last block, the bytes up to the next stream.
    pub(crate) fn trailing(&self) -> &'a [u8] {
        joined::gap(self.rest(), self.magic())
    }

    /// Once [`next`](Self::next) gives `None`, how many bytes of the file belong to no stream or
    /// wrapper header, and are not zeros that pad one.
    pub fn stray_bytes(&self) -> usize {
        let gaps = [self.trailing(), self.wrapper_trailer()];
        self.stray_before + gaps.map(joined::stray_bytes).iter().sum::<usize>()
    }

    /// The number of open blocks.
    pub fn depth(&self) -> usize {
        self.scopes.depth()
    }

    /// The next entry, or `None` after the last block.
    ///
    /// # Errors
    ///
    /// If the stream is cut short, is malformed, or is past a limit. The cursor does not move then.
    #[inline(always)]
    #[allow(clippy::should_implement_trait, reason = "an `Iterator` cannot lend")]
    pub fn next(&mut self) -> Result<Option<Entry<'_>>, Error> {
        match self.unpack_quickly() {
            Some(abbrev_id) => Ok(Some(Entry::Record(self.usual_record(abbrev_id)))),
            None => self.next_with_all_checks(),
        }
    }

    /// Leaves the innermost open block by its stated length. No [`Entry::End`] comes for it.
    ///
    /// # Errors
    ///
    /// If no block is open, or its length ends before this point or past the input.
    pub fn skip_block(&mut self) -> Result<(), Error> {
        let words = u64::from(self.scopes.current.stated_words);
        let end = self.scopes.current.body + words * 32;
        let cause = if self.scopes.depth() == 0 {
            invalid("no block is open")
        } else if end < self.position {
            ErrorKind::BadLength { length: words }.into()
        } else if end > self.stream.len() as u64 * 8 {
            ErrorKind::UnexpectedEnd.into()
        } else {
            self.position = end;
            self.scopes.leave();
            return Ok(());
        };
        Err(self.error(cause))
    }

    /// Moves past the usual records that come next, unless the id of the open block is `wanted`.
    ///
    /// Unlike [`skip_block`](Self::skip_block), it trusts no stated length.
    pub(crate) fn skip_records_unless_in(&mut self, wanted: &[u32]) {
        if !wanted.contains(&self.scopes.current.id) {
            while self.skip_record().is_some() {}
        }
    }

    #[inline(always)]
    fn skip_record(&mut self) -> Option<()> {
        let Self { stream, position, scopes, .. } = self;
        let mut window = Window::at(stream, *position)?;
        let id = window.take(scopes.current.quick_mask, scopes.current.width) as u32;
        let plan = match id {
            UNABBREVIATED => None,
            _ => Some(&scopes.find(id).filter(|abbrev| abbrev.plan.is_usual)?.plan),
        };
        let weightless = plan.map_or(0, |plan| plan.weightless);
        let weightless_left = self.record.weightless_left.checked_sub(weightless)?;
        *position = quick::end_of(window, plan).filter(|end| end / 8 < stream.len() as u64)?;
        self.record.weightless_left = weightless_left;
        Some(())
    }

    /// Goes to an entry of the outermost open block.
    pub(crate) fn seek_in_outermost(&mut self, position: u64) {
        while self.depth() > 1 {
            self.scopes.leave();
        }
        self.position = position.min(self.stream.len() as u64 * 8);
    }

    /// A cursor for looking ahead, which goes on to the later streams if it `is_unbounded`. Unlike
    /// a clone, it copies no buffer.
    pub(crate) fn fork(&self, is_unbounded: bool) -> Self {
        Self {
            file: if is_unbounded { self.file } else { &[] },
            scopes: self.scopes.fork(),
            record: Unpacked::new(self.stream),
            stray_before: 0,
            refuses_stray_bytes: false,
            ..*self
        }
    }

    /// An error that is placed where the cursor stands.
    pub(crate) fn error(&self, cause: opcodec::Error) -> Error {
        self.error_at(cause, self.position)
    }

    #[cold]
    pub(super) fn error_at(&self, cause: opcodec::Error, position: u64) -> Error {
        Error::new(cause, self.origin + position, self.scopes.path())
    }

    /// A reader that starts `ahead` bits from here.
    #[inline]
    fn reader(&self, ahead: u32) -> Result<Reader<'a, Bits>, opcodec::Error> {
        let mut reader = Reader::new(self.stream);
        reader.skip(self.position + u64::from(ahead)).map(|()| reader)
    }

    /// Moves past the next entry if it is a usual record, and gives the id of its abbreviation.
    #[inline(always)]
    pub(crate) fn unpack_quickly(&mut self) -> Option<u32> {
        let Self { stream, position: start, ref scopes, ref mut record, .. } = *self;
        let mut window = Window::at(stream, start)?;
        let abbrev_id = window.take(scopes.current.quick_mask, scopes.current.width) as u32;
        let words = &mut record.words;
        if abbrev_id == UNABBREVIATED {
            (record.end, self.position) = quick::unabbreviated(window, words)?;
        } else {
            let plan = &scopes.find(abbrev_id)?.plan;
            let weightless_left = record.weightless_left.checked_sub(plan.weightless)?;
            (record.end, self.position) = quick::abbreviated(window, words, plan)?;
            record.weightless_left = weightless_left;
        }
        record.operands_end = record.end;
        self.entry_start = start;
        Some(abbrev_id)
    }

    /// The record that [`unpack_quickly`](Self::unpack_quickly) has just passed.
    #[inline(always)]
    pub(crate) fn usual_record(&self, abbrev_id: u32) -> Record<'_> {
        Record { abbrev_id, is_usual: true, cursor: self }
    }

    #[inline(never)]
    pub(crate) fn next_with_all_checks(&mut self) -> Result<Option<Entry<'_>>, Error> {
        if self.depth() == 0 && !starts_block(self.rest()) && !self.next_stream()? {
            return Ok(None);
        }
        self.entry_start = self.position;
        let id = Reader::<Bits>::new(self.stream).peek_bits(self.position);
        let abbrev_id = (id & self.scopes.current.id_mask) as u32;
        if abbrev_id >= UNABBREVIATED {
            let unpacked = self.unpack(abbrev_id);
            unpacked.map_err(|cause| self.error(cause).in_record(self.next_code(abbrev_id)))?;
            return Ok(Some(Entry::Record(Record { abbrev_id, is_usual: false, cursor: self })));
        }
        let depth = self.depth();
        let defined = self.read_structure().map_err(|cause| self.error(cause))?;
        let (cursor, scopes) = (&*self, &self.scopes);
        Ok(Some(match defined {
            Some(id) => Entry::Define(Definition { id, abbrev: scopes.last_defined(), cursor }),
            None if scopes.depth() > depth => Entry::Enter(Block::of(&scopes.current, cursor)),
            None => Entry::End(Block::of(&scopes.ended, cursor)),
        }))
    }

    #[cold]
    fn unpack(&mut self, abbrev_id: u32) -> Result<(), opcodec::Error> {
        let mut reader = self.reader(self.scopes.current.width)?;
        self.record.read(&mut reader, self.scopes.plan(abbrev_id)?)?;
        if self.scopes.current.id == BLOCKINFO && self.record.words[0] == SET_BLOCK_ID {
            self.scopes.describe(&self.record.words[1..self.record.operands_end])?;
        }
        self.position = reader.position();
        Ok(())
    }

    fn next_code(&self, abbrev_id: u32) -> Option<u64> {
        let scopes = &self.scopes;
        let step =
            scopes.plan(abbrev_id).ok()?.map_or(Some(&Step::VBR6), |plan| plan.scalars.first())?;
        unpack::scalar(&mut self.reader(scopes.current.width).ok()?, step).ok()
    }

    /// Enters or ends a block, or else defines an abbreviation and gives its id.
    #[inline(always)]
    fn read_structure(&mut self) -> Result<Option<u32>, opcodec::Error> {
        let mut reader = self.reader(0)?;
        let mut defined = None;
        match reader.read(self.scopes.width())? {
            END_BLOCK => {
                reader.align(32)?;
                self.scopes.leave();
            }
            ENTER_SUBBLOCK => {
                let id = Vbr::<8>::read(&mut reader)?;
                let width = self.scopes.can_enter(reader.read_vbr(4)?)?;
                reader.align(32)?;
                let stated_words = reader.read(32)? as u32;
                self.scopes.enter(id, width, reader.position(), stated_words);
            }
            _ => defined = Some(self.scopes.define(|abbrev| abbrev.read(&mut reader))?),
        }
        self.position = reader.position();
        Ok(defined)
    }

    /// Moves from the end of a stream's last block to the next stream, if there is one.
    #[cold]
    #[inline(never)]
    fn next_stream(&mut self) -> Result<bool, Error> {
        if self.file.is_empty() {
            return Ok(false);
        }
        let (rest, trailing) = (self.rest(), self.trailing());
        let stray = joined::stray_bytes(trailing);
        if self.refuses_stray_bytes && stray > joined::IGNORED_BYTES {
            let reason = "bytes follow the last block, and are no bitstream";
            return Err(self.error(invalid_value(stray as u64, reason)));
        }
        let is_wrapped = self.origin != self.start as u64 * 8;
        let start = match is_wrapped {
            false => self.stream_end() - rest.len() + trailing.len(),
            true if trailing.len() == rest.len() => {
                self.stream_end() + self.wrapper_trailer().len()
            }
            true => return Err(self.error(invalid("a second stream follows in the same wrapper"))),
        };
        if start == self.file.len() {
            return Ok(false);
        }
        let next = Self::starting_at(self.file, start)?;
        if next.magic() != self.magic() {
            return Err(next.error(invalid("this stream has another magic than the one before it")));
        }
        self.stray_before = self.stray_bytes();
        (self.stream, self.origin, self.start) = (next.stream, next.origin, next.start);
        (self.position, self.scopes) = (next.position, next.scopes);
        Ok(true)
    }
}

/// Whether bytes at the top level are a block, whole or cut short, and not trailing data.
pub(super) fn starts_block(rest: &[u8]) -> bool {
    let Some(header) = rest.first_chunk().copied().map(u32::from_le_bytes) else { return false };
    // A one-chunk id, a one-chunk width that is not 0, and then zero padding.
    let looks_like_header = header >> 13 == 0 && header >> 10 != 0 && header & 1 << 9 == 0;
    u64::from(header & 3) == ENTER_SUBBLOCK
        && (rest.len() >= SMALLEST_BLOCK_BYTES || looks_like_header)
}

impl fmt::Debug for Cursor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cursor")
            .field("position", &self.position)
            .field("path", &self.scopes.path())
            .finish()
    }
}
