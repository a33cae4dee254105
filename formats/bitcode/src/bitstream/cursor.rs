//! Reading a bitstream, one entry at a time.

use std::fmt;

use opcodec::{Bits, ErrorKind, IntCodec, Reader, Vbr};

use super::abbrev::Step;
use super::entry::{Block, Definition, Entry, Place, Record, Source};
use super::scopes::Scopes;
use super::unpack::{self, Extent, Unpacked};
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
    file: &'a [u8],
    place: Place<'a>,
    record: Unpacked,
    /// The stray bytes after the streams before this one.
    stray_before: usize,
    /// Whether more stray bytes after a stream's last block than LLVM ignores are an error.
    pub(crate) refuses_stray_bytes: bool,
}

/// An entry that is no record, without what it borrows.
enum Structure {
    Enter,
    End { id: u32, abbrev_width: u32, stated_words: u32, body: u64 },
    Define { id: u32 },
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
        let (origin, stream) = (first_bit + range.start as u64 * 8, &part[range]);
        let place = Place { stream, origin, start, position: 32, scopes: Scopes::default() };
        match stream.get(4..) {
            Some(rest) if starts_block(rest) => {}
            Some(rest) if rest.len() >= SMALLEST_BLOCK_BYTES => {
                return Err(place.error(invalid("no block follows the magic"), 32));
            }
            _ => return Err(place.error(ErrorKind::UnexpectedEnd.into(), 0)),
        }
        // The limit on operands that take no bits is for all the streams together.
        Ok(Self { file, record: Unpacked::new(part), ..Self::at(&place) })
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
        std::array::from_fn(|index| self.place.stream[index])
    }

    /// What stands around the stream, if anything does.
    pub fn wrapper(&self) -> Option<Wrapper> {
        let header = self.file.get(self.place.start..(self.place.origin / 8) as usize)?;
        (!header.is_empty()).then(|| Wrapper::around(header, self.wrapper_trailer()))
    }

    pub(crate) fn file(&self) -> &'a [u8] {
        self.file
    }

    fn stream_end(&self) -> usize {
        (self.place.origin / 8) as usize + self.place.stream.len()
    }

    fn wrapper_trailer(&self) -> &'a [u8] {
        joined::gap(self.file.get(self.stream_end()..).unwrap_or_default(), self.magic())
    }

    /// The byte of the file where the current stream starts, with any wrapper.
    pub fn stream_start(&self) -> usize {
        self.place.start
    }

    /// The current bitstream from its magic on, up to the end of its wrapper or else of the file.
    pub fn stream(&self) -> &'a [u8] {
        self.place.stream
    }

    /// The bytes not read yet. Once [`next`](Self::next) gives `None`, those after the last block.
    pub fn rest(&self) -> &'a [u8] {
        &self.place.stream[self.place.position.div_ceil(8) as usize..]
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
        self.place.scopes.depth()
    }

    /// The next entry, or `None` after the last block.
    ///
    /// # Errors
    ///
    /// If the stream is cut short, is malformed, or is past a limit. The cursor does not move then.
    #[inline(always)]
    #[allow(clippy::should_implement_trait, reason = "an `Iterator` cannot lend")]
    pub fn next(&mut self) -> Result<Option<Entry<'_>>, Error> {
        let Place { stream, position: start, .. } = self.place;
        let id = Reader::<Bits>::new(stream).peek_bits(start) & self.place.scopes.current.id_mask;
        if id < UNABBREVIATED.into() {
            return self.next_structure();
        }
        let abbrev_id = id as u32;
        let (Extent { operands_end, end }, is_usual) = match self.unpack_quickly(abbrev_id) {
            Some(end) => (Extent { operands_end: end, end }, true),
            None => (self.unpack(abbrev_id)?, false),
        };
        let (words, source) = (&self.record.words[..end], Source { place: &self.place, start });
        Ok(Some(Entry::Record(Record { words, operands_end, abbrev_id, is_usual, source })))
    }

    /// Leaves the innermost open block by its stated length. No [`Entry::End`] comes for it.
    ///
    /// # Errors
    ///
    /// If no block is open, or its length ends before this point or past the input.
    pub fn skip_block(&mut self) -> Result<(), Error> {
        let place = &mut self.place;
        let words = u64::from(place.scopes.current.stated_words);
        let end = place.scopes.current.body + words * 32;
        let cause = if place.scopes.depth() == 0 {
            invalid("no block is open")
        } else if end < place.position {
            ErrorKind::BadLength { length: words }.into()
        } else if end > place.stream.len() as u64 * 8 {
            ErrorKind::UnexpectedEnd.into()
        } else {
            place.position = end;
            place.scopes.leave();
            return Ok(());
        };
        Err(place.error(cause, place.position))
    }

    /// Moves past the usual records that come next, unless the id of the open block is `wanted`.
    ///
    /// Unlike [`skip_block`](Self::skip_block), it trusts no stated length.
    pub(crate) fn skip_records_unless_in(&mut self, wanted: &[u32]) {
        let id = self.place.scopes.current.id;
        if id != BLOCKINFO && !wanted.contains(&id) {
            while self.skip_record().is_some() {}
        }
    }

    #[inline(always)]
    fn skip_record(&mut self) -> Option<()> {
        let Place { stream, position, scopes, .. } = &mut self.place;
        let id = (quick::window_at(stream, *position)? & scopes.current.id_mask) as u32;
        let plan = match id {
            UNABBREVIATED => None,
            _ => Some(&scopes.find(id).filter(|abbrev| abbrev.plan.is_usual)?.plan),
        };
        let weightless = plan.map_or(0, |plan| plan.weightless);
        let weightless_left = self.record.weightless_left.checked_sub(weightless)?;
        let end = quick::end_of(stream, *position + u64::from(scopes.current.width), plan)?;
        *position = Some(end).filter(|end| end / 8 < stream.len() as u64)?;
        self.record.weightless_left = weightless_left;
        Some(())
    }

    /// Goes to an entry of the outermost open block.
    pub(crate) fn seek_in_outermost(&mut self, position: u64) {
        while self.depth() > 1 {
            self.place.scopes.leave();
        }
        self.place.position = position.min(self.place.stream.len() as u64 * 8);
    }

    /// A cursor for looking ahead, which goes on to the later streams if it `is_unbounded`. Unlike
    /// a clone, it copies no buffer.
    pub(crate) fn fork(&self, is_unbounded: bool) -> Self {
        Self { file: if is_unbounded { self.file } else { &[] }, ..Self::at(&self.place) }
    }

    /// A cursor that can read on from `place`, to the end of its stream.
    pub(super) fn at(place: &Place<'a>) -> Self {
        let place = Place { scopes: place.scopes.fork(), ..*place };
        let record = Unpacked::new(place.stream);
        Self { file: &[], record, place, stray_before: 0, refuses_stray_bytes: false }
    }

    /// An error that is placed where the cursor stands.
    pub(crate) fn error(&self, cause: opcodec::Error) -> Error {
        self.place.error(cause, self.place.position)
    }

    /// The number of words, if the record is a usual one.
    #[inline(always)]
    fn unpack_quickly(&mut self, abbrev_id: u32) -> Option<usize> {
        let (Place { stream, position, scopes, .. }, record) = (&mut self.place, &mut self.record);
        let start = *position + u64::from(scopes.current.width);
        let length;
        if scopes.current.id == BLOCKINFO {
            return None;
        } else if abbrev_id == UNABBREVIATED {
            (length, *position) = quick::unabbreviated(stream, start, &mut record.words)?;
        } else {
            let plan = &scopes.find(abbrev_id)?.plan;
            let weightless_left = record.weightless_left.checked_sub(plan.weightless)?;
            (length, *position) = quick::abbreviated(stream, start, &mut record.words, plan)?;
            record.weightless_left = weightless_left;
        }
        Some(length.get())
    }

    #[cold]
    #[inline(never)]
    fn unpack(&mut self, abbrev_id: u32) -> Result<Extent, Error> {
        let (place, record) = (&mut self.place, &mut self.record);
        let unpacked = place.reader(place.scopes.current.width).and_then(|mut reader| {
            let extent = record.read(&mut reader, place.scopes.plan(abbrev_id)?)?;
            if place.scopes.current.id == BLOCKINFO && record.words[0] == SET_BLOCK_ID {
                place.scopes.describe(&record.words[1..extent.operands_end])?;
            }
            place.position = reader.position();
            Ok(extent)
        });
        unpacked.map_err(|cause| self.error(cause).in_record(self.next_code(abbrev_id)))
    }

    fn next_code(&self, abbrev_id: u32) -> Option<u64> {
        let scopes = &self.place.scopes;
        let step =
            scopes.plan(abbrev_id).ok()?.map_or(Some(&Step::VBR6), |plan| plan.scalars.first())?;
        unpack::scalar(&mut self.place.reader(scopes.current.width).ok()?, step).ok()
    }

    #[inline(always)]
    fn next_structure(&mut self) -> Result<Option<Entry<'_>>, Error> {
        if self.depth() == 0 && !starts_block(self.rest()) && !self.next_stream()? {
            return Ok(None);
        }
        let start = self.place.position;
        let structure = self.read_structure()?;
        let (source, scopes) = (Source { place: &self.place, start }, &self.place.scopes);
        Ok(Some(match structure {
            Structure::Enter => {
                let scope = &scopes.current;
                let (id, stated_words, body) = (scope.id, scope.stated_words, scope.body);
                Entry::Enter(Block { id, abbrev_width: scope.width, stated_words, body, source })
            }
            Structure::End { id, abbrev_width, stated_words, body } => {
                Entry::End(Block { id, abbrev_width, stated_words, body, source })
            }
            Structure::Define { id } => {
                Entry::Define(Definition { id, abbrev: scopes.last_defined(), source })
            }
        }))
    }

    #[inline(never)]
    fn read_structure(&mut self) -> Result<Structure, Error> {
        read_structure(&mut self.place).map_err(|cause| self.error(cause))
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
        let is_wrapped = self.place.origin != self.place.start as u64 * 8;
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
        self.place = next.place;
        Ok(true)
    }
}

fn read_structure(place: &mut Place<'_>) -> Result<Structure, opcodec::Error> {
    let mut reader = place.reader(0)?;
    let scopes = &mut place.scopes;
    let structure = match reader.read(scopes.width())? {
        END_BLOCK => {
            reader.align(32)?;
            let scope = &scopes.current;
            let (id, stated_words, body) = (scope.id, scope.stated_words, scope.body);
            let end = Structure::End { id, abbrev_width: scope.width, stated_words, body };
            scopes.leave();
            end
        }
        ENTER_SUBBLOCK => {
            let id = Vbr::<8>::read(&mut reader)?;
            let width = scopes.can_enter(reader.read_vbr(4)?)?;
            reader.align(32)?;
            let stated_words = reader.read(32)? as u32;
            scopes.enter(id, width, reader.position(), stated_words);
            Structure::Enter
        }
        _ => Structure::Define { id: scopes.define(|abbrev| abbrev.read(&mut reader))? },
    };
    place.position = reader.position();
    Ok(structure)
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
            .field("position", &self.place.position)
            .field("path", &self.place.scopes.path())
            .finish()
    }
}
