//! What generated decoders call around an instruction's operands.

#![allow(missing_docs, reason = "none of this is public API")]

use crate::error::{Error, ErrorKind};
use crate::format::{Format, Framing, Header};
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

/// Where a decoder leaves its error. Returned beside the operands, it would slow the good path.
/// It stays empty if the header is at fault.
pub type Fault = Option<Error>;

/// Blames the operand at `index`.
#[inline(always)]
pub fn blame<T>(fault: &mut Fault, index: u16, error: Error) -> Option<T> {
    keep(fault, index, error);
    None
}

#[cold]
#[inline(never)]
fn keep(fault: &mut Fault, index: u16, error: Error) {
    *fault = Some(error.__in_operand(index));
}

#[cold]
#[inline(never)]
fn keep_left_over(fault: &mut Fault, units: u64) {
    *fault = Some(ErrorKind::LeftOver { units: units.max(1) }.into());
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

    #[inline]
    pub fn open(reader: &Reader<'a, F::Stream>) -> Option<Self> {
        let mut after = *reader;
        let header = F::read_header(&mut after).ok()?;
        let operands = match F::FRAMING {
            Framing::Stated => {
                after.split_checked(header.length.checked_sub(after.units_since(reader))?)?
            }
            _ => after,
        };
        Some(Self { opcode: header.opcode, operands, after })
    }

    /// Why [`open`](Self::open) failed.
    fn header_error(reader: &Reader<'a, F::Stream>) -> Error {
        let mut after = *reader;
        match F::read_header(&mut after) {
            Ok(Header { length, .. }) if length < after.units_since(reader) => {
                ErrorKind::BadLength { length }.into()
            }
            Ok(_) => ErrorKind::UnexpectedEnd.into(),
            Err(error) => error,
        }
    }

    /// The frame of an instruction that the context selects.
    #[inline(always)]
    pub fn without_header(reader: &Reader<'a, F::Stream>) -> Self {
        Self { opcode: 0, operands: *reader, after: *reader }
    }

    /// Checks that no operand is left, and moves `reader` past the instruction.
    #[inline]
    pub fn close(&self, reader: &mut Reader<'a, F::Stream>, fault: &mut Fault) -> bool {
        if F::FRAMING != Framing::Operands && !self.operands.is_empty() {
            keep_left_over(fault, self.operands.remaining());
            return false;
        }
        reader.catch_up(if F::FRAMING == Framing::Stated { &self.after } else { &self.operands });
        true
    }
}

/// The whole error of the instruction at `reader`, which is the variant at `index`.
#[cold]
pub fn locate<'a, I: Instruction<'a>>(
    reader: &Reader<'a, StreamOf<'a, I>>,
    index: u16,
    fault: &Fault,
) -> Error {
    let error = match *fault {
        Some(error) if I::Format::FRAMING == Framing::Stated => error.within_frame(),
        Some(error) => error,
        None => Frame::<I::Format>::header_error(reader),
    };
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

/// Whether the instruction at `reader` failed only because part of it is unknown.
#[cold]
pub fn falls_back<'a, I: Instruction<'a>>(
    reader: &Reader<'a, StreamOf<'a, I>>,
    cx: &I::Context,
    fault: &Fault,
) -> bool {
    // An open enum takes an unknown value, but cannot know the parameters that follow it.
    let strictly = || I::__decode(&mut reader.strict(), Access::Shared(cx));
    let is_unknown = |error: Error| error.kind().is_unknown();
    !reader.is_strict() && (fault.is_some_and(is_unknown) || strictly().is_err_and(is_unknown))
}

/// Whether the instruction at `reader` decodes as the catch-all.
#[cold]
pub fn reads_as_unknown<'a, I: Instruction<'a>>(
    mut reader: Reader<'a, StreamOf<'a, I>>,
    cx: &I::Context,
) -> bool {
    I::__decode(&mut reader, Access::Shared(cx)).is_ok_and(|decoded| decoded.variant().unknown)
}
