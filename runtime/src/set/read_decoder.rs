//! Decoding from `std::io::Read`.

use alloc::vec::Vec;
use core::fmt;
use std::io::{self, Read};

use crate::error::{Error, ErrorKind};
use crate::schema::{Coding, Field, Kind, Schema, Tag, Variant, any_within};
use crate::set::{Instruction, InstructionSet, StreamOfSet};
use crate::stream::progress::Progress;
use crate::stream::{Geometry, Reader, Stream};

const FIRST_ROOM: usize = 64 << 10;
const MOST_ROOM: usize = 64 << 20;

/// The instructions of the set `I` in a source that need not seek, such as a pipe or a socket.
///
/// It reads only when it lacks a whole instruction, so one that has arrived is never held back. The
/// time is linear in an instruction's size, however the reads cut it. It keeps 64 KiB, or one instruction of up to 64 MiB. Instructions borrow from that buffer, so this is
/// no `Iterator`. Only a catch-all that is shorter than the fixed bits of other patterns waits, for
/// those bits or for the end of the source.
///
/// ```
/// use opcodec::{Bytes, Instruction, ReadDecoder};
///
/// #[derive(Debug, PartialEq, Instruction)]
/// #[op(format = Bytes)]
/// enum Op<'a> { Bell, Print(#[op(count = u8)] &'a str) }
///
/// let mut decoder = ReadDecoder::<Op, _>::new(&[1, 2, b'h', b'i', 1, 9][..], ());
/// assert_eq!(decoder.read()?, Some(Op::Print("hi")));
/// assert_eq!(decoder.read().unwrap_err().kind(), std::io::ErrorKind::UnexpectedEof);
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct ReadDecoder<I: InstructionSet, R> {
    input: Input<R>,
    context: I::Start,
    /// The next instruction, if it has been found incomplete.
    arriving: Option<Arriving>,
}

#[derive(Default)]
struct Arriving {
    progress: Progress,
    /// Why the last probe stopped.
    error: Option<Error>,
    /// Whether a probe need not build the vectors and strings that it passes.
    skips_values: bool,
}

struct Input<R> {
    source: R,
    room: Vec<u8>,
    /// The part of `room` that is read and not yet decoded.
    start: usize,
    end: usize,
    /// The position at `start`.
    position: u64,
    is_strict: bool,
}

impl<I: InstructionSet, R: Read> ReadDecoder<I, R> {
    /// A decoder of all that `source` gives. It does not compile for a stream of bits, nor for a
    /// format that runs to the end of its input.
    pub fn new(source: R, context: I::Start) -> Self {
        const {
            assert!(
                !StreamOfSet::<I>::PACKED,
                "the end of a stream of bits cannot be told from padding"
            );
            assert!(
                !I::SET.open_ended && !I::SET.selected,
                "these instructions do not say where they end"
            );
        };
        let input =
            Input { source, room: Vec::new(), start: 0, end: 0, position: 0, is_strict: false };
        Self { input, context, arriving: None }
    }

    /// The same decoder, but refusing unknown opcodes, enumerants and mask bits.
    #[must_use]
    pub fn strict(mut self) -> Self {
        self.input.is_strict = true;
        self
    }

    /// Where the next instruction starts, in units of the stream.
    pub fn position(&self) -> u64 {
        self.input.position
    }

    /// The context, as the instructions so far have left it.
    pub fn context(&self) -> &I::Start {
        &self.context
    }

    /// The next instruction, unless the source has ended before it.
    ///
    /// # Errors
    ///
    /// `UnexpectedEof` if the source ends inside an instruction, and `InvalidData` if the input is
    /// wrong; both hold an [`Error`]. Any other is the source's own. No error loses input, so after
    /// `WouldBlock`, or once a file has grown, call it again.
    pub fn read(&mut self) -> io::Result<Option<I::Op<'_>>> {
        // An instruction that outlived this loop would keep the buffer from being filled in it.
        let is_whole = self.arriving.is_none()
            && !lacks_lookahead::<I>(self.input.reader())
            && I::Op::__decode_in(&mut self.input.reader(), &self.context).is_ok();
        if !is_whole && !self.await_instruction()? {
            return Ok(None);
        }
        let Input { room, start, end, position, is_strict, .. } = &mut self.input;
        let mut reader = reader_of(room.get(*start..*end), *position, *is_strict);
        let op = I::Op::decode_from(&mut reader, &mut self.context)?;
        (*start, *position) = (*end - reader.peek_bytes().len(), reader.position());
        Ok(Some(op))
    }

    /// Lends each instruction to `f`. It decodes each once, where [`read`](Self::read) does so twice.
    ///
    /// # Errors
    ///
    /// The first error of `f`, or as [`read`](Self::read).
    pub fn try_each<E: From<io::Error>>(
        &mut self,
        mut f: impl FnMut(&I::Op<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        while self.await_instruction()? {
            let mut reader = self.input.reader();
            let stop = loop {
                match &I::Op::decode_from(&mut reader, &mut self.context) {
                    Ok(op) => match f(op) {
                        Ok(()) if lacks_lookahead::<I>(reader) => {
                            break Ok(ErrorKind::UnexpectedEnd.into());
                        }
                        Ok(()) => {}
                        Err(error) => break Err(error),
                    },
                    Err(error) => break Ok(*error),
                }
            };
            let has_moved = reader.position() != self.input.position;
            (self.input.start, self.input.position) =
                (self.input.end - reader.peek_bytes().len(), reader.position());
            let error = stop?;
            if !has_moved {
                return Err(io::Error::from(error).into());
            }
        }
        Ok(())
    }

    /// Reads until the next instruction is whole or wrong. It is `false` if the source ends before it.
    fn await_instruction(&mut self) -> io::Result<bool> {
        let Arriving { progress, error, skips_values } = self.arriving.get_or_insert_default();
        loop {
            let mut reader = self.input.reader().probing(*skips_values);
            let is_empty = reader.is_empty();
            if reader.position() + reader.remaining() >= progress.awaited {
                let was_known = error.is_some_and(|error| error.instruction().is_some());
                *error = progress.during(|| I::Op::__decode_in(&mut reader, &self.context).err());
                if let Some(variant) = error.and_then(|it| it.instruction()).filter(|_| !was_known)
                {
                    *skips_values = !any_within(I::SET, variant, &looks_at_sequences);
                }
            }
            let Some(error) = error.filter(|error| is_empty || error.is_incomplete()) else {
                if is_undecided::<I>(self.input.reader(), &self.context)
                    && self.input.read_more()?
                {
                    continue;
                }
                break;
            };
            if !self.input.fill(error)? {
                return Ok(false);
            }
        }
        self.arriving = None;
        Ok(true)
    }
}

#[inline(always)]
fn lacks_lookahead<I: InstructionSet>(reader: Reader<'_, StreamOfSet<I>>) -> bool {
    reader.remaining()
        < const { I::SET.lookahead_bits.div_ceil(StreamOfSet::<I>::UNIT_BITS) as u64 }
}

/// Whether the next instruction is a catch-all that more input could turn into another.
fn is_undecided<I: InstructionSet>(mut reader: Reader<'_, StreamOfSet<I>>, cx: &I::Start) -> bool {
    lacks_lookahead::<I>(reader)
        && I::Op::__decode_in(&mut reader, cx).is_ok_and(|op| op.variant().unknown)
}

/// Whether an expression or a user's codec can see a `Vec` or a string in a variant as it is decoded.
fn looks_at_sequences(owner: &Schema, variant: &Variant) -> bool {
    variant.fields.iter().any(|field: &Field| {
        let is_seen = field.is_read_back || matches!(owner.tag, Tag::Codec(_));
        let coded = match field.kind {
            Kind::List(element) if field.storage.length.is_some() => *element,
            kind => kind,
        };
        let is_custom = matches!(field.storage.coding, Coding::Custom(_));
        (is_seen && holds_sequence(field.kind)) || (is_custom && holds_sequence(coded))
    })
}

fn holds_sequence(kind: Kind) -> bool {
    match kind {
        Kind::Text | Kind::List(_) | Kind::Recursive(_) => true,
        Kind::Optional(element) | Kind::Array { element, .. } => holds_sequence(*element),
        Kind::Derived(schema) => {
            let mut fields = schema.variants.iter().flat_map(|variant| variant.fields);
            fields.any(|field| holds_sequence(field.kind))
        }
        _ => false,
    }
}

fn reader_of<S: Stream>(bytes: Option<&[u8]>, position: u64, is_strict: bool) -> Reader<'_, S> {
    let reader = Reader::resume_at(bytes.unwrap_or_default(), position);
    if is_strict { reader.strict() } else { reader }
}

impl<R: Read> Input<R> {
    fn reader<S: Stream>(&self) -> Reader<'_, S> {
        reader_of(self.room.get(self.start..self.end), self.position, self.is_strict)
    }

    /// Reads more of the instruction that `error` is about, and says whether there is one.
    fn fill(&mut self, error: Error) -> io::Result<bool> {
        if self.end - self.start == MOST_ROOM {
            let reason = "it is longer than the limit of 64 MiB for a streamed instruction";
            return Err(error.with_kind(ErrorKind::Invalid { reason }).into());
        }
        match self.read_more()? {
            false if self.end > 0 => Err(error.into()),
            has_more => Ok(has_more),
        }
    }

    /// Reads once, and says whether the source gave anything.
    fn read_more(&mut self) -> io::Result<bool> {
        if self.start > 0 {
            self.room.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        if self.end == self.room.len() {
            self.room.resize((2 * self.end).max(FIRST_ROOM), 0);
        }
        loop {
            match self.source.read(self.room.get_mut(self.end..).unwrap_or_default()) {
                Ok(0) => return Ok(false),
                Ok(count) => self.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(error),
            }
            return Ok(true);
        }
    }
}

impl<I: InstructionSet, R> fmt::Debug for ReadDecoder<I, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReadDecoder")
            .field("position", &self.input.position)
            .finish_non_exhaustive()
    }
}
