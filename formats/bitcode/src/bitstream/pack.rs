//! From a record's values to bits.

use opcodec::{Bits, Buffer, Error, ErrorKind, Writer};

use super::abbrev::{CHAR6, Ending, MALFORMED, Plan, Step};
use super::{ENTER_SUBBLOCK, UNABBREVIATED};
use crate::error::{invalid, invalid_value};

/// A record to be written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Values<'v> {
    pub(crate) code: u64,
    pub(crate) operands: &'v [u64],
    pub(crate) blob: Option<&'v [u8]>,
}

/// Takes an entry's bits. One kind writes them, one counts, and one compares.
pub(super) trait Sink: Sized {
    /// Takes up to 32 bits.
    fn put(&mut self, value: u64, width: u32) -> Result<(), Error>;

    /// Takes bytes, with padding to 32 bits on both sides.
    fn blob(&mut self, bytes: &[u8]) -> Result<(), Error>;

    fn align(&mut self) -> Result<(), Error> {
        self.blob(&[])
    }

    #[inline(always)]
    fn scalar(&mut self, step: &Step, value: u64) -> Result<(), Error> {
        put_chunks(self, step, value)
    }
}

/// Gives `sink` a block's header, up to its length.
pub(super) fn pack_header(
    sink: &mut impl Sink,
    id_width: u32,
    block: u32,
    width: u32,
) -> Result<(), Error> {
    sink.put(ENTER_SUBBLOCK, id_width)?;
    sink.scalar(&Step::vbr(8), block.into())?;
    sink.scalar(&Step::vbr(4), width.into())?;
    sink.align()
}

/// Gathers short fields in a register, so that few writes reach memory.
pub(super) struct Packer<'w, 'b> {
    writer: &'w mut Writer<'b, Bits>,
    pending: u64,
    width: u32,
}

impl<'w, 'b> Packer<'w, 'b> {
    #[inline(always)]
    pub(super) fn new(writer: &'w mut Writer<'b, Bits>) -> Self {
        Self { writer, pending: 0, width: 0 }
    }

    #[inline(always)]
    pub(super) fn flush(&mut self) -> Result<(), Error> {
        self.writer.write(std::mem::take(&mut self.pending), std::mem::take(&mut self.width))
    }
}

impl Sink for Packer<'_, '_> {
    #[inline(always)]
    fn put(&mut self, value: u64, width: u32) -> Result<(), Error> {
        if self.width + width > 56 {
            self.flush()?;
        }
        self.pending |= value << self.width;
        self.width += width;
        Ok(())
    }

    #[inline(always)]
    fn blob(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.flush()?;
        self.writer.align(32);
        self.writer.write_bytes(bytes);
        self.writer.align(32);
        Ok(())
    }
}

/// The position that writing would reach.
pub(super) struct Counter(pub(super) u64);

impl Sink for Counter {
    #[inline(always)]
    fn put(&mut self, _: u64, width: u32) -> Result<(), Error> {
        self.0 += u64::from(width);
        Ok(())
    }

    fn blob(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.0 = (self.0.next_multiple_of(32) + bytes.len() as u64 * 8).next_multiple_of(32);
        Ok(())
    }
}

/// Each character's six bits, or 64 if it has none.
const CHAR6_INDEX: [u8; 256] = {
    let (mut table, mut index) = ([64; 256], 0);
    while index < CHAR6.len() {
        table[CHAR6[index] as usize] = index as u8;
        index += 1;
    }
    table
};

#[inline(always)]
pub(super) fn put_chunks(sink: &mut impl Sink, step: &Step, value: u64) -> Result<(), Error> {
    let payload = step.payload;
    let mut rest = value ^ step.literal;
    if step.is_char6 {
        rest = usize::try_from(value)
            .ok()
            .and_then(|at| CHAR6_INDEX.get(at))
            .map_or(64, |&i| i.into());
    }
    while rest > payload {
        if step.more == 0 {
            return Err(misfit(step, value));
        }
        sink.put(rest & payload | step.more, step.width)?;
        rest >>= step.width - 1;
    }
    sink.put(rest, step.width)
}

#[cold]
#[inline]
fn misfit(step: &Step, value: u64) -> Error {
    match step {
        Step { is_char6: true, .. } => invalid_value(value, "is not a char6 character"),
        Step { width: 0, .. } => invalid_value(value, "is not the abbreviation's literal"),
        _ => ErrorKind::TooWide { value, bits: step.width }.into(),
    }
}

#[inline(always)]
fn array(sink: &mut impl Sink, element: &Step, values: &[u64]) -> Result<(), Error> {
    sink.scalar(&Step::VBR6, values.len() as u64)?;
    for &value in values {
        sink.scalar(element, value)?;
    }
    Ok(())
}

/// Gives `sink` what follows the abbreviation id. With no plan, the record is unabbreviated.
#[inline(always)]
pub(super) fn pack(
    sink: &mut impl Sink,
    plan: Option<&Plan>,
    record: Values<'_>,
) -> Result<(), Error> {
    let Some(plan) = plan else {
        if record.blob.is_some() {
            return Err(invalid("a blob needs an abbreviation that has one and fits the record"));
        }
        sink.scalar(&Step::VBR6, record.code)?;
        return array(sink, &Step::VBR6, record.operands);
    };
    let Some((code, steps)) = plan.scalars.split_first() else { return Err(invalid(MALFORMED)) };
    sink.scalar(code, record.code)?;
    let (expected, found) = (steps.len() as u64, record.operands.len() as u64);
    let wrong_length = || Error::from(ErrorKind::WrongLength { expected, found });
    let (scalars, rest) = record.operands.split_at_checked(steps.len()).ok_or_else(wrong_length)?;
    for (step, &value) in steps.iter().zip(scalars) {
        sink.scalar(step, value)?;
    }
    match (&plan.ending, record.blob) {
        (Ending::Nothing, None) if rest.is_empty() => Ok(()),
        (Ending::Array(element), None) => array(sink, element, rest),
        (Ending::Blob, Some(blob)) if rest.is_empty() => {
            sink.scalar(&Step::VBR6, blob.len() as u64)?;
            sink.blob(blob)
        }
        (Ending::Malformed, _) => Err(invalid(MALFORMED)),
        (Ending::Nothing, None) | (Ending::Blob, Some(_)) => Err(wrong_length()),
        _ => Err(invalid("the record and its abbreviation must both have a blob, or neither")),
    }
}

/// Each type of `plan` gets its own copy of [`Buffer::append`]. A copy with one caller is inlined,
/// which keeps its state in registers.
#[inline(always)]
pub(super) fn append<'p>(
    buffer: &mut Buffer<Bits>,
    [id, id_width]: [u32; 2],
    plan: impl Fn() -> Option<&'p Plan>,
    record: Values<'_>,
) -> Result<(), Error> {
    buffer.append(
        #[inline(always)]
        |writer| {
            let mut packer = Packer { writer, pending: id.into(), width: id_width };
            pack(&mut packer, plan(), record)?;
            packer.flush()
        },
    )
}

#[inline(never)]
pub(super) fn append_unabbreviated(
    buffer: &mut Buffer<Bits>,
    id_width: u32,
    code: u64,
    operands: &[u64],
) -> Option<()> {
    append(buffer, [UNABBREVIATED, id_width], || None, Values { code, operands, blob: None }).ok()
}

#[inline(never)]
pub(super) fn append_abbreviated(
    buffer: &mut Buffer<Bits>,
    id: [u32; 2],
    plan: &Plan,
    code: u64,
    operands: &[u64],
) -> Option<()> {
    append(buffer, id, || Some(plan), Values { code, operands, blob: None }).ok()
}
