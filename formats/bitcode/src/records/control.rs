//! The operands of branches, `phi` and landing pads.

use opcodec::{Codec, Error, ErrorKind, List, Operand, Reader, Writer};

use super::codecs::SignLast;
use super::ids::Relative;
use super::{BlockId, Numbering, TypeId, TypedValue, ValueId};
use crate::bitstream::Words;
use crate::{Context, TypeShape};

/// What makes a branch conditional.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Words, context = Context)]
pub struct Condition {
    /// Where to go if the value is false.
    #[op(target)]
    pub otherwise: BlockId,
    #[op(with = Relative)]
    pub value: ValueId,
}

/// The cases of a `switch`.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(stream = Words, context = CaseLayout, select = u8::from(cx.has_ranges))]
pub enum Cases<'a> {
    /// A constant for each.
    Values(List<'a, Case>),
    /// Ranges of numbers for each, in 3.2 and 3.3.
    Ranges(#[op(count = u64, each = cx.is_wide)] List<'a, RangeCase<'a>, bool>),
}

/// What the start of a `switch` says about its [`Cases`].
#[derive(Debug, Clone, Copy)]
pub struct CaseLayout {
    has_ranges: bool,
    is_wide: bool,
}

impl CaseLayout {
    #[inline]
    pub(super) fn of(range_hash: Option<u16>, ty: TypeId, cx: &Context) -> Self {
        let is_wide = matches!(cx.types().shape(ty), TypeShape::Integer { width: 65.. });
        Self { has_ranges: range_hash.is_some(), is_wide }
    }
}

/// Where a `switch` goes for one constant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(text = "{value} to {target}")]
pub struct Case {
    pub value: ValueId,
    #[op(target)]
    pub target: BlockId,
}

/// Where a `switch` goes for some ranges. The context says if its type is wider than 64 bits.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(stream = Words, context = bool)]
pub struct RangeCase<'a> {
    #[op(count = u64, each = *cx)]
    pub ranges: List<'a, CaseRange<'a>, bool>,
    #[op(target)]
    pub target: BlockId,
}

/// One number, or those from `low` to `high`.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(stream = Words, context = bool)]
pub struct CaseRange<'a> {
    pub is_single: bool,
    pub low: CaseNumber<'a>,
    #[op(when = !is_single)]
    pub high: Option<CaseNumber<'a>>,
}

/// One end of a [`CaseRange`].
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(stream = Words, context = bool, select = u8::from(*cx))]
pub enum CaseNumber<'a> {
    /// Of up to 64 bits.
    Narrow(#[op(with = SignLast)] i64),
    /// Of more, in words with the lowest first.
    Wide(#[op(count = u64, with = SignLast)] List<'a, i64>),
}

/// The hash that starts a `switch` with ranges, under a mark that no type id reaches.
pub(super) enum RangeMark {}

pub(super) const RANGE_MARK: u64 = 0x4b5;

impl<C> Codec<'_, Option<u16>, Words, C> for RangeMark {
    #[inline]
    fn decode(reader: &mut Reader<'_, Words>, _: &C) -> Result<Option<u16>, Error> {
        let first = { *reader }.read(64)?;
        (first >> 16 == RANGE_MARK).then(|| reader.skip(1).map(|()| first as u16)).transpose()
    }

    fn encode(hash: &Option<u16>, writer: &mut Writer<'_, Words>, _: &C) -> Result<(), Error> {
        hash.map_or(Ok(()), |hash| writer.write(RANGE_MARK << 16 | u64::from(hash), 64))
    }
}

/// The value that a `phi` has when control comes from a block.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Words, context = Numbering, text = "{value} from {block}")]
pub struct Incoming {
    #[op(with = SignedRelative)]
    pub value: ValueId,
    pub block: BlockId,
}

/// As [`Relative`], but a forward reference is negative and does not wrap.
enum SignedRelative {}

impl Codec<'_, ValueId, Words, Numbering> for SignedRelative {
    #[inline(always)]
    fn decode(reader: &mut Reader<'_, Words>, cx: &Numbering) -> Result<ValueId, Error> {
        let stored = reader.read(64)?;
        if !cx.is_relative {
            return cx.absolute(stored).map(ValueId);
        }
        let unknown = ErrorKind::UnknownValue { of: "value for the operand", value: stored };
        let distance = i32::try_from(SignLast::value(stored)).map_err(|_| unknown)?;
        cx.absolute((distance as u32).into()).map(ValueId)
    }

    #[inline]
    fn encode(id: &ValueId, writer: &mut Writer<'_, Words>, cx: &Numbering) -> Result<(), Error> {
        let stored = cx.stored(id.0)?;
        if cx.is_relative {
            SignLast::encode(&(stored as i32).into(), writer, &())
        } else {
            stored.encode(writer, &())
        }
    }
}

/// All the whole pairs that remain. An odd operand is left for the flags.
pub(super) enum WholePairs {}

#[derive(Operand)]
#[op(stream = Words, context = Numbering)]
struct Pairs<'a>(#[op(rest, each = *cx)] List<'a, Incoming, Numbering>);

impl<'a> Codec<'a, List<'a, Incoming, Numbering>, Words, Context> for WholePairs {
    #[inline]
    fn decode(
        reader: &mut Reader<'a, Words>,
        cx: &Context,
    ) -> Result<List<'a, Incoming, Numbering>, Error> {
        Ok(Pairs::decode(&mut reader.split(reader.remaining() & !1)?, &cx.numbering())?.0)
    }

    fn encode(
        list: &List<'a, Incoming, Numbering>,
        writer: &mut Writer<'_, Words>,
        cx: &Context,
    ) -> Result<(), Error> {
        list.iter().try_for_each(|incoming| incoming.encode(writer, &cx.numbering()))
    }
}

/// A clause of a `landingpad`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Words, context = Numbering, tag = u64)]
pub enum Clause {
    Catch(TypedValue),
    Filter(TypedValue),
}
