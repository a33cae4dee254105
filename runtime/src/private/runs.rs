//! Neighbouring fields of one type, handled by one call. That is less code to build, and for a plain
//! type it is one bounds check.

use super::frame::blame;
use crate::error::Error;
use crate::operand::{Operand, try_array};
use crate::reflect::{OperandVisitor, Reborrow, Value};
use crate::schema::{Variant, field_at};
use crate::set::Fault;
use crate::stream::{Reader, Stored, Stream, Writer};

/// The units of a group of fields with these units: 0 unless all are plain.
pub const fn plain_units(mut fields: &[u64]) -> u64 {
    let mut sum = 0;
    while let [units @ 1..=u64::MAX, rest @ ..] = fields {
        sum += *units;
        fields = rest;
    }
    if fields.is_empty() { sum } else { 0 }
}

/// Decodes the fields from the one at `first` on.
#[inline]
pub fn decode_run<'a, T: Operand<'a, S, C>, S: Stream, C, const N: usize>(
    reader: &mut Reader<'a, S>,
    cx: &C,
    fault: &mut Fault,
    first: u16,
) -> Option<[T; N]> {
    if const { T::__PLAIN_UNITS == 0 } {
        let mut indices = first..;
        let mut next = || {
            let index = indices.next()?;
            T::decode(reader, cx).map_or_else(|error| blame(fault, index, error), Some)
        };
        return try_array(|| next().ok_or(())).ok();
    }
    let Some(mut run) = reader.split_checked(T::__PLAIN_UNITS * N as u64) else {
        let units_each = u32::try_from(T::__PLAIN_UNITS).unwrap_or(u32::MAX);
        *fault = Fault::CutShort { first, units_each, remaining: reader.remaining() };
        return None;
    };
    try_array(|| T::decode(&mut run, cx).map_err(drop)).ok()
}

/// Encodes the fields from the one at `first` on.
#[inline]
pub fn encode_run<'a, T: Operand<'a, S, C>, S: Stream, C, const N: usize>(
    fields: [&T; N],
    writer: &mut Writer<'_, S>,
    cx: &C,
    first: u16,
) -> Result<(), Error> {
    let encode = |writer: &mut Writer<'_, S>| {
        for (index, field) in fields.iter().enumerate() {
            field.encode(writer, cx).map_err(|error| error.__in_operand(first + index as u16))?;
        }
        Ok(())
    };
    if const { T::__PLAIN_UNITS == 0 || S::UNIT_BITS == 1 } {
        return encode(writer);
    }
    writer.reserve(T::__PLAIN_UNITS * N as u64).map_or(Ok(()), |mut run| encode(&mut run))
}

/// Shows the fields from the one at `first` on.
#[inline]
pub fn visit_run<T: Value, V: OperandVisitor, const N: usize>(
    fields: [&T; N],
    visitor: &mut V,
    variant: &'static Variant,
    first: usize,
) -> Result<(), V::Error> {
    for (index, field) in fields.iter().enumerate() {
        visitor.field(field_at(variant, first + index), *field)?;
    }
    Ok(())
}

/// Rebuilds what [`visit_run`] showed.
pub fn rebuild_run<'x, T: Reborrow, const N: usize>(
    stored: &mut Stored<'x>,
) -> Option<[T::At<'x>; N]> {
    try_array(|| T::__rebuild(stored).ok_or(())).ok()
}
