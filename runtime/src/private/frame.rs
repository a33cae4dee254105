//! What generated decoders and encoders call around an instruction's operands.

#![allow(missing_docs, reason = "none of this is public API")]

use super::numbering::not_unknown;
use crate::error::{Error, ErrorKind};
use crate::operand::composed::AFTER_END;
use crate::schema::Framing;
use crate::set::{Fault, Format, Header, Instruction, StreamOf};
use crate::stream::{Reader, Writer};

/// Blames the operand at `index`.
#[inline(always)]
pub fn blame<T>(fault: &mut Fault, index: u16, error: Error) -> Option<T> {
    if !matches!(fault, Fault::Unwanted) {
        keep(fault, index, error);
    }
    None
}

/// Runs a block that can leave early by `?`.
#[inline(always)]
pub fn attempt<T>(block: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    block()
}

/// Blames no operand.
#[inline(always)]
pub fn fail<T>(fault: &mut Fault, error: Error) -> Option<T> {
    *fault = Fault::Operand(error);
    None
}

#[cold]
#[inline(never)]
fn keep(fault: &mut Fault, index: u16, error: Error) {
    *fault = Fault::Operand(error.__in_operand(index));
}

/// A call that writes a result keeps every other value of that result in memory too.
#[cold]
#[inline(never)]
pub fn in_memory<T>(result: Result<T, Error>) -> Result<T, Error> {
    result
}

/// One instruction being decoded. The reader that it came from moves only once all is well.
pub struct OpenInstruction<'a, F: Format> {
    pub opcode: u64,
    pub operands: Reader<'a, F::Stream>,
    /// What follows an instruction of a stated length.
    after: Reader<'a, F::Stream>,
}

impl<'a, F: Format> OpenInstruction<'a, F> {
    /// The next instruction's opcode.
    #[inline(always)]
    pub fn peek(reader: &Reader<'a, F::Stream>) -> Result<u64, Error> {
        match F::read_header(&mut { *reader }) {
            Ok(header) => Ok(header.opcode),
            Err(error) => Err(reader.place(error, reader.position())),
        }
    }

    #[inline(always)]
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

    /// The frame of an instruction that its context or its pattern selects.
    #[inline(always)]
    pub fn without_header(reader: &Reader<'a, F::Stream>) -> Option<Self> {
        Some(Self { opcode: 0, operands: *reader, after: *reader })
    }

    /// Moves `reader` past an instruction of a stated length, whatever its operands are.
    #[inline(always)]
    pub fn pass(&self, reader: &mut Reader<'a, F::Stream>) {
        reader.catch_up(&self.after);
    }

    /// Checks that no operand is left, and moves `reader` past the instruction.
    #[inline(always)]
    pub fn close(&self, reader: &mut Reader<'a, F::Stream>, fault: &mut Fault) -> bool {
        let may_be_left = match F::FRAMING {
            Framing::Operands => true,
            Framing::Stated => false,
            Framing::Rest => self.operands.leaves_tail(),
        };
        if !self.operands.is_empty() && !may_be_left {
            *fault = Fault::LeftOver { units: self.operands.remaining() };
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
        Fault::Header | Fault::Unwanted => OpenInstruction::<I::Format>::header_error(reader),
        Fault::CutShort { first, units, remaining } => {
            let whole = units.iter().scan(remaining, |left, &units| {
                *left = left.checked_sub(units)?;
                Some(())
            });
            Error::from(ErrorKind::UnexpectedEnd).__in_operand(first + whole.count() as u16)
        }
        Fault::CutPattern => {
            return reader.place(ErrorKind::UnexpectedEnd.into(), reader.position());
        }
        Fault::LeftOver { units } => ErrorKind::LeftOver { units: units.max(1) }.into(),
        Fault::Operand(error) => error,
    };
    let is_framed = I::Format::FRAMING == Framing::Stated && !matches!(fault, Fault::Header);
    let error = if is_framed { error.within_frame() } else { error };
    let variant = I::SCHEMA.variants.get(usize::from(index)).filter(|variant| !variant.unknown);
    reader.place(error.in_instruction(variant), reader.position())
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
    reader.place(kind.into(), reader.position())
}

/// Whether the instruction at `reader` failed only because part of it is unknown.
#[cold]
pub fn falls_back<'a, I: Instruction<'a>>(
    reader: Reader<'a, StreamOf<'a, I>>,
    cx: &I::Context,
    fault: &Fault,
) -> bool {
    // An open enum takes an unknown value, but cannot know the parameters that follow it.
    let strictly = || I::__decode_in(&mut reader.strict(), cx);
    let is_unknown = |error: Error| error.kind().is_unknown();
    let met_unknown = matches!(*fault, Fault::Operand(error) if is_unknown(error));
    met_unknown || strictly().is_err_and(is_unknown)
}

/// Whether the instruction at `reader` decodes as the catch-all.
#[cold]
pub fn reads_as_unknown<'a, I: Instruction<'a>>(
    mut reader: Reader<'a, StreamOf<'a, I>>,
    cx: &I::Context,
) -> bool {
    I::__decode_in(&mut reader, cx).is_ok_and(|decoded| decoded.variant().unknown)
}

/// Encodes one instruction, and says whether it all fitted. `operands` writes those and gives the
/// offset of their end. It passes over the forms that a builder has found too short.
///
/// It writes through a window of a known least size, so the bounds checks of the first operands
/// vanish. `writer` must have room for that window, and moves only if all is well.
#[inline(always)]
pub fn write_framed<F: Format>(
    writer: &mut Writer<'_, F::Stream>,
    opcode: Option<u64>,
    operands: impl FnOnce(&mut Writer<'_, F::Stream>, usize) -> Result<u64, Error>,
) -> Result<bool, Error> {
    let (closed, skipped_forms) = (writer.closed, writer.skipped_forms.into());
    if closed {
        return Err(AFTER_END);
    }
    let mut window = writer.window().ok_or(ErrorKind::BufferTooSmall { needed: 0 })?;
    let start = window.position();
    if let Some(opcode) = opcode {
        F::write_header(&mut window, opcode)?;
    }
    let offset = operands(&mut window, skipped_forms)?;
    window.set_offset(offset);
    if let Some(opcode) = opcode {
        F::patch_header(&mut window, start, opcode)?;
    }
    let fits = !window.has_overflowed();
    writer.pass_window(offset);
    writer.closed = F::FRAMING == Framing::Rest;
    Ok(fits)
}

/// A `fallback` catch-all can hold a known opcode, but only with operands that its set cannot read.
#[inline(always)]
pub fn check_fallback<S: crate::Stream>(
    writer: &Writer<'_, S>,
    start: u64,
    opcode: u64,
    reads_as_unknown: impl FnOnce(Reader<'_, S>) -> bool,
) -> Result<(), Error> {
    if writer.read_back(start).is_none_or(reads_as_unknown) {
        Ok(())
    } else {
        Err(not_unknown(opcode))
    }
}
