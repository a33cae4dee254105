//! Decoding from `std::io::Read`.

use alloc::vec::Vec;
use core::fmt;
use std::io::{self, Read};

use crate::error::{Error, ErrorKind};
use crate::format::Format;
use crate::instruction::Instruction;
use crate::set::InstructionSet;
use crate::stream::{Geometry, Reader, Stream};

const FIRST_ROOM: usize = 64 << 10;
const MOST_ROOM: usize = 64 << 20;

/// The instructions of the set `I` in a source that need not seek, such as a pipe or a socket.
///
/// It reads only when it lacks a whole instruction, so one that has arrived is never held back. It
/// keeps 64 KiB, or one instruction of up to 64 MiB. Instructions borrow from that buffer, so this is
/// no `Iterator`.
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

type StreamOfSet<I> = <<I as InstructionSet>::Frame as Format>::Stream;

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
        Self { input, context }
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
        while let Err(error) = I::Op::__decode_in(&mut self.input.reader(), &self.context).map(drop)
        {
            if !self.input.fill(error)? {
                return Ok(None);
            }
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
        loop {
            let mut reader = self.input.reader();
            let stop = loop {
                match &I::Op::decode_from(&mut reader, &mut self.context) {
                    Ok(op) => match f(op) {
                        Ok(()) => {}
                        Err(error) => break Err(error),
                    },
                    Err(error) => break Ok(*error),
                }
            };
            (self.input.start, self.input.position) =
                (self.input.end - reader.peek_bytes().len(), reader.position());
            if !self.input.fill(stop?)? {
                return Ok(());
            }
        }
    }
}

fn reader_of<S: Stream>(bytes: Option<&[u8]>, position: u64, is_strict: bool) -> Reader<'_, S> {
    let reader = Reader::starting_at(bytes.unwrap_or_default(), position);
    if is_strict { reader.strict() } else { reader }
}

impl<R: Read> Input<R> {
    fn reader<S: Stream>(&self) -> Reader<'_, S> {
        reader_of(self.room.get(self.start..self.end), self.position, self.is_strict)
    }

    /// Reads more if that can mend `error`, and says whether there is anything left to decode.
    fn fill(&mut self, error: Error) -> io::Result<bool> {
        if self.start < self.end && !error.is_incomplete() {
            return Err(error.into());
        }
        self.room.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        if self.end == MOST_ROOM {
            let reason = "it is longer than the limit of 64 MiB for a streamed instruction";
            return Err(error.with_kind(ErrorKind::Invalid { reason }).into());
        }
        if self.end == self.room.len() {
            self.room.resize((2 * self.end).max(FIRST_ROOM), 0);
        }
        loop {
            match self.source.read(self.room.get_mut(self.end..).unwrap_or_default()) {
                Ok(0) if self.end == 0 => return Ok(false),
                Ok(0) => return Err(error.into()),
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
