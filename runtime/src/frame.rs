//! What generated decoders call around an instruction's operands.

#![allow(missing_docs, reason = "none of this is public API")]

use crate::error::{Error, ErrorKind};
use crate::format::{Format, Framing};
use crate::instruction::{Instruction, StreamOf};
use crate::stream::Reader;

/// The context of a decoder, which applies `then` only if it may change it.
pub enum Access<'c, C> {
    Shared(&'c C),
    Unique(&'c mut C),
}

impl<C> Access<'_, C> {
    #[inline(always)]
    pub fn get(&self) -> &C {
        match self {
            Self::Shared(cx) => cx,
            Self::Unique(cx) => cx,
        }
    }

    #[inline(always)]
    pub fn get_mut(&mut self) -> Option<&mut C> {
        match self {
            Self::Shared(_) => None,
            Self::Unique(cx) => Some(cx),
        }
    }
}

/// One instruction being decoded. The reader that it came from moves only once all is well.
pub struct Frame<'a, F: Format> {
    pub opcode: u64,
    pub operands: Reader<'a, F::Stream>,
    /// What follows an instruction of a stated length.
    after: Reader<'a, F::Stream>,
}

impl<'a, F: Format> Frame<'a, F> {
    /// The next instruction's opcode.
    #[inline(always)]
    pub fn peek(reader: &Reader<'a, F::Stream>) -> Result<u64, Error> {
        match F::read_header(&mut { *reader }) {
            Ok(header) => Ok(header.opcode),
            Err(error) => Err(error.at::<F::Stream>(reader.position())),
        }
    }

    #[inline(always)]
    pub fn open(reader: &Reader<'a, F::Stream>) -> Result<Self, Error> {
        let mut after = *reader;
        let header = F::read_header(&mut after)?;
        if F::FRAMING != Framing::Stated {
            return Ok(Self::without_header(&after, header.opcode));
        }
        let header_length = reader.remaining() - after.remaining();
        let Some(length) = header.length.checked_sub(header_length) else {
            return Err(ErrorKind::BadLength { length: header.length }.into());
        };
        let operands = after.split(length)?;
        Ok(Self { opcode: header.opcode, operands, after })
    }

    /// The frame of an instruction that the context selects.
    #[inline(always)]
    pub fn without_header(reader: &Reader<'a, F::Stream>, opcode: u64) -> Self {
        Self { opcode, operands: *reader, after: *reader }
    }

    /// Checks that no operand is left, and moves `reader` past the instruction.
    #[inline(always)]
    pub fn close(self, reader: &mut Reader<'a, F::Stream>) -> Result<(), Error> {
        if F::FRAMING != Framing::Operands && !self.operands.is_empty() {
            return Err(ErrorKind::LeftOver { units: self.operands.remaining().max(1) }.into());
        }
        reader.catch_up(if F::FRAMING == Framing::Stated { &self.after } else { &self.operands });
        Ok(())
    }
}

/// Names the instruction at `reader`, which is the variant at `index`, in its error.
#[cold]
pub fn locate<'a, I: Instruction<'a>>(
    reader: &Reader<'a, StreamOf<'a, I>>,
    index: u16,
    mut error: Error,
) -> Error {
    if I::Format::FRAMING == Framing::Stated && Frame::<I::Format>::open(reader).is_ok() {
        error = error.within_frame();
    }
    let variant = I::SCHEMA.variants.get(usize::from(index)).filter(|variant| !variant.unknown);
    error.in_instruction(variant).at::<StreamOf<'a, I>>(reader.position())
}

/// The error for an opcode that no variant takes.
#[cold]
pub fn unknown_opcode<'a, I: Instruction<'a>>(
    reader: &Reader<'a, StreamOf<'a, I>>,
    opcode: u64,
) -> Error {
    let kind = if I::SCHEMA.selected {
        ErrorKind::UnknownValue { of: I::SCHEMA.name, value: opcode }
    } else {
        ErrorKind::UnknownOpcode { opcode }
    };
    Error::from(kind).at::<StreamOf<'a, I>>(reader.position())
}

/// Whether the instruction at `reader` failed with `error` only because part of it is unknown.
#[cold]
pub fn falls_back<'a, I: Instruction<'a>>(
    reader: &Reader<'a, StreamOf<'a, I>>,
    cx: &I::Context,
    error: &Error,
) -> bool {
    // An open enum takes an unknown value, but cannot know the parameters that follow it.
    let strictly = || I::__decode(&mut reader.strict(), Access::Shared(cx));
    !reader.is_strict()
        && (error.kind().is_unknown() || strictly().is_err_and(|error| error.kind().is_unknown()))
}

/// Whether the instruction at `reader` decodes as the catch-all.
#[cold]
pub fn reads_as_unknown<'a, I: Instruction<'a>>(
    mut reader: Reader<'a, StreamOf<'a, I>>,
    cx: &I::Context,
) -> bool {
    I::__decode(&mut reader, Access::Shared(cx)).is_ok_and(|decoded| decoded.variant().unknown)
}
