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

/// The units of some fields. Their total is 0 unless all are plain.
#[derive(Clone, Copy)]
pub struct Sizes {
    each: &'static [u64],
    total: u64,
}

impl Sizes {
    /// The sizes of fields with these `__PLAIN_UNITS`.
    pub const fn new(each: &'static [u64]) -> Self {
        Self { each, total: plain_units(each) }
    }
}

/// One bounds check that stands for those of the fields from the one at `first` on.
#[inline(always)]
pub fn is_cut<S: Stream>(
    reader: &Reader<'_, S>,
    sizes: Sizes,
    first: u16,
    fault: &mut Fault,
) -> bool {
    let remaining = reader.remaining();
    if remaining < sizes.total {
        core::hint::cold_path();
        *fault = Fault::CutShort { first, units: sizes.each, remaining };
    }
    remaining < sizes.total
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
    let sizes = const { Sizes::new(&[T::__PLAIN_UNITS; N]) };
    if is_cut(reader, sizes, first, fault) {
        return None;
    }
    let mut run = reader.split_checked(sizes.total)?;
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
    // With all loads before all stores, the compiler can join them into wider ones.
    let mut image = [0; 32];
    let length = T::__PLAIN_UNITS * N as u64 * u64::from(S::UNIT_BITS / 8);
    let Some(image) = image.get_mut(..length as usize) else { return encode(writer) };
    encode(&mut Writer::new(image))?;
    writer.write_bytes(image);
    Ok(())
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
