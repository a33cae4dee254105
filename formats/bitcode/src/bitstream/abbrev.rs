//! Abbreviations: as they are written, and as steps for packing and unpacking.

use opcodec::{Bits, Error, ErrorKind, Reader};

use super::DEFINE_ABBREV;
use super::pack::Sink;
use crate::error::invalid_value;

/// LLVM's limit for a field, a VBR chunk and an abbreviation id.
pub(super) const MAX_WIDTH: u64 = 32;

pub(super) const CHAR6: &[u8; 64] =
    b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

#[inline(always)]
pub(super) fn char6(index: u64) -> u64 {
    CHAR6[index as usize % CHAR6.len()].into()
}

/// How an [`Abbrev`] stores one operand. The [module](super) has an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum AbbrevOp {
    /// This value, in no bits.
    Literal(u64),
    /// This many bits, up to 32. With none, the value is 0.
    Fixed(u8),
    /// Chunks of this many bits, from 2 to 32. With none, the value is 0.
    Vbr(u8),
    /// A count, then all the remaining operands, each stored as the next and last entry says.
    Array,
    /// A letter, a digit, `.` or `_`, in six bits.
    Char6,
    /// A count, then that many bytes, aligned to 32 bits. It comes last.
    Blob,
}

impl AbbrevOp {
    fn read(reader: &mut Reader<'_, Bits>) -> Result<Self, Error> {
        if reader.read(1)? == 1 {
            return reader.read_vbr(8).map(Self::Literal);
        }
        Ok(match reader.read(3)? {
            1 => Self::Fixed(checked_width(reader.read_vbr(5)?)?),
            2 => Self::Vbr(checked_width(reader.read_vbr(5)?)?),
            3 => Self::Array,
            4 => Self::Char6,
            5 => Self::Blob,
            other => return Err(invalid_value(other, "is no encoding that an abbreviation has")),
        })
    }

    fn pack(self, sink: &mut impl Sink) -> Result<(), Error> {
        let (encoding, width) = match self {
            Self::Literal(value) => {
                sink.put(1, 1)?;
                return sink.scalar(&Step::vbr(8), value);
            }
            Self::Fixed(width) => (1, Some(width)),
            Self::Vbr(width) => (2, Some(width)),
            Self::Array => (3, None),
            Self::Char6 => (4, None),
            Self::Blob => (5, None),
        };
        sink.put(encoding << 1, 4)?;
        width
            .map_or(Ok(()), |width| sink.scalar(&Step::vbr(5), checked_width(width.into())?.into()))
    }
}

fn checked_width(width: u64) -> Result<u8, Error> {
    if width > MAX_WIDTH {
        return Err(invalid_value(width, "bits is wider than an abbreviation's limit of 32"));
    }
    Ok(width as u8)
}

/// One scalar. Literals, fixed fields and VBRs share a form, so that no branch tells them apart.
#[derive(Debug, Clone, Copy)]
pub(super) struct Step {
    /// Added to what is read.
    pub(super) literal: u64,
    /// The bits of a chunk that hold the value.
    pub(super) payload: u64,
    /// The bit that says that another chunk follows, if there is one.
    pub(super) more: u64,
    pub(super) width: u32,
    pub(super) is_char6: bool,
}

impl Step {
    pub(super) const VBR6: Self = Self::vbr(6);

    pub(super) const fn fixed(width: u32) -> Self {
        let payload = (1 << width) - 1;
        Self { literal: 0, payload, more: 0, width, is_char6: false }
    }

    pub(super) const fn vbr(width: u32) -> Self {
        Self { more: 1 << (width - 1), width, ..Self::fixed(width - 1) }
    }

    fn of(op: AbbrevOp) -> Option<Self> {
        Some(match op {
            AbbrevOp::Literal(literal) => Self { literal, ..Self::fixed(0) },
            AbbrevOp::Fixed(width @ ..=32) | AbbrevOp::Vbr(width @ 0) => Self::fixed(width.into()),
            AbbrevOp::Vbr(width @ 2..=32) => Self::vbr(width.into()),
            AbbrevOp::Char6 => Self { is_char6: true, ..Self::fixed(6) },
            _ => return None,
        })
    }
}

/// What follows an abbreviation's scalars.
#[derive(Debug, Clone, Copy, Default)]
pub(super) enum Ending {
    Nothing,
    Array(Step),
    Blob,
    /// As in LLVM, a malformed abbreviation is an error only when a record uses it.
    #[default]
    Malformed,
}

pub(super) const MALFORMED: &str = "its abbreviation is malformed: a code must come first, an array \
                                    or blob last, and a VBR needs two bits";

#[derive(Debug, Clone, Default)]
pub(super) struct Plan {
    /// The first is the record's code.
    pub(super) scalars: Vec<Step>,
    pub(super) ending: Ending,
    /// It has no blob, no char6 outside an array, and no array of elements that take no bits.
    pub(super) is_usual: bool,
    /// How many of the scalars take no bits.
    pub(super) weightless: u64,
}

/// A layout for records, exactly as it was written. Its first entry is for the record's code.
///
/// ```
/// use opcodec_bitcode::bitstream::AbbrevOp::{Array, Char6, Literal};
/// use opcodec_bitcode::bitstream::Abbrev;
///
/// let name = Abbrev::new([Literal(4), Array, Char6]);
/// assert_eq!(name.ops().len(), 3);
/// ```
#[derive(Debug, Clone, Default)]
pub struct Abbrev {
    ops: Vec<AbbrevOp>,
    pub(super) plan: Plan,
}

impl Abbrev {
    /// The abbreviation with these entries.
    pub fn new(ops: impl IntoIterator<Item = AbbrevOp>) -> Self {
        let mut abbrev = Self { ops: ops.into_iter().collect(), plan: Plan::default() };
        abbrev.make_plan();
        abbrev
    }

    /// Its entries.
    pub fn ops(&self) -> &[AbbrevOp] {
        &self.ops
    }

    /// Reads a definition into this one's memory.
    pub(super) fn read(&mut self, reader: &mut Reader<'_, Bits>) -> Result<(), Error> {
        let count = reader.read_vbr(5)?;
        if count > reader.remaining() / 4 {
            return Err(ErrorKind::CountTooLarge { count }.into());
        }
        self.ops.clear();
        for _ in 0..count {
            self.ops.push(AbbrevOp::read(reader)?);
        }
        self.make_plan();
        Ok(())
    }

    /// Gives `sink` the definition, from its abbreviation id of `id_width` bits on.
    pub(super) fn pack(&self, sink: &mut impl Sink, id_width: u32) -> Result<(), Error> {
        sink.put(DEFINE_ABBREV, id_width)?;
        sink.scalar(&Step::vbr(5), self.ops.len() as u64)?;
        self.ops.iter().try_for_each(|op| op.pack(sink))
    }

    fn make_plan(&mut self) {
        let plan = &mut self.plan;
        plan.scalars.clear();
        plan.scalars.extend(self.ops.iter().copied().map_while(Step::of));
        plan.weightless = plan.scalars.iter().filter(|step| step.width == 0).count() as u64;
        plan.ending = match self.ops[plan.scalars.len()..] {
            _ if plan.scalars.is_empty() => Ending::Malformed,
            [] => Ending::Nothing,
            [AbbrevOp::Blob] => Ending::Blob,
            [AbbrevOp::Array, element] => {
                Step::of(element).map_or(Ending::Malformed, Ending::Array)
            }
            _ => Ending::Malformed,
        };
        plan.is_usual =
            matches!(plan.ending, Ending::Nothing | Ending::Array(Step { width: 1.., .. }))
                && !plan.scalars.iter().any(|step| step.is_char6);
    }
}

impl PartialEq for Abbrev {
    fn eq(&self, other: &Self) -> bool {
        self.ops == other.ops
    }
}

impl Eq for Abbrev {}
