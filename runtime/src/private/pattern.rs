//! What generated code calls to read and write bit patterns.

#![allow(missing_docs, reason = "none of this is public API")]

use crate::error::{Error, ErrorKind};
use crate::operand::{BitField, narrow};
use crate::schema::Schema;
use crate::set::Fault;
use crate::stream::{Geometry, Reader, Stream, Writer, low_mask, out_of_range, sign_extend};

/// The next `BYTES` bytes as a little-endian number, with zeros past the end.
#[inline(always)]
pub fn window<S: Stream, const BYTES: usize>(reader: &Reader<'_, S>) -> u64 {
    if S::PACKED {
        return last_window(*reader).0 & low_mask(8 * BYTES as u32);
    }
    let mut window = [0; 8];
    match (reader.peek_bytes().first_chunk::<BYTES>(), window.first_chunk_mut()) {
        (Some(bytes), Some(start)) => *start = *bytes,
        _ if BYTES == 1 => {}
        _ => return short_window(reader.peek_bytes()),
    }
    u64::from_le_bytes(window)
}

#[cold]
#[inline(never)]
fn short_window(bytes: &[u8]) -> u64 {
    bytes.iter().take(8).rfold(0, |window, &byte| window << 8 | u64::from(byte))
}

/// The window, and the bits of it that are in the input.
#[inline]
fn last_window<S: Stream>(mut reader: Reader<'_, S>) -> (u64, u32) {
    if S::PACKED {
        let bits = reader.remaining().min(64) as u32;
        return (reader.read(bits).unwrap_or(0), bits);
    }
    (short_window(reader.peek_bytes()), 8 * reader.peek_bytes().len().min(8) as u32)
}

/// The window of an instruction that starts with these words.
#[inline(always)]
pub fn window_of<const N: usize>(words: [u64; N], widths: [u32; N], big_endian: bool) -> u64 {
    let (mut window, mut used) = (0, 0);
    for (word, width) in words.into_iter().zip(widths) {
        let word = if big_endian { word.swap_bytes() >> (64 - width) } else { word };
        window |= word.unbounded_shl(used);
        used += width;
    }
    window
}

/// Why no pattern matches. Each of `patterns` is a mask, a value, and a first and last version.
#[cold]
#[inline(never)]
pub fn no_match<S: Stream>(
    mut reader: Reader<'_, S>,
    patterns: &[(u64, u64, u32, u32)],
    version: u32,
    shown_bits: u32,
) -> Error {
    let ((window, present), position) = (last_window(reader), reader.position());
    let could_match = |&(mask, value, since, until): &(u64, u64, u32, u32)| {
        (since..=until).contains(&version) && (window ^ value) & mask & low_mask(present) == 0
    };
    let kind = match reader.read(shown_bits.min(present - present % S::UNIT_BITS)) {
        Ok(opcode) if present >= S::UNIT_BITS && !patterns.iter().any(could_match) => {
            ErrorKind::UnknownOpcode { opcode }
        }
        _ => ErrorKind::UnexpectedEnd,
    };
    reader.place(kind.into(), position)
}

/// Whether none of `patterns` has all its fixed bits in the input. They are as for [`no_match`].
#[cold]
#[inline(never)]
pub fn matches_none<S: Stream>(
    reader: Reader<'_, S>,
    patterns: &[(u64, u64, u32, u32)],
    version: u32,
) -> bool {
    let (window, present) = last_window(reader);
    !patterns.iter().any(|&(mask, value, since, until)| {
        (since..=until).contains(&version)
            && mask & !low_mask(present) == 0
            && window & mask == value
    })
}

#[inline(always)]
pub fn read_words<S: Stream, const N: usize>(
    reader: &mut Reader<'_, S>,
    widths: [u32; N],
    fault: &mut Fault,
) -> Option<[u64; N]> {
    let Some(mut words) = reader.split_checked(units::<S>(&widths)) else {
        *fault = Fault::CutPattern;
        return None;
    };
    let mut read = [0; N];
    for (word, width) in read.iter_mut().zip(widths) {
        *word = words.read(width).ok()?;
    }
    Some(read)
}

#[inline(always)]
pub fn write_words<S: Stream, const N: usize>(
    writer: &mut Writer<'_, S>,
    words: [u64; N],
    widths: [u32; N],
) -> Result<(), Error> {
    for (word, width) in words.into_iter().zip(widths) {
        // The mask changes nothing, but spares the check that the word fits.
        writer.write(word & low_mask(width), width)?;
    }
    Ok(())
}

#[inline(always)]
fn units<S: Stream>(widths: &[u32]) -> u64 {
    (widths.iter().sum::<u32>() / S::UNIT_BITS).into()
}

#[inline(always)]
pub fn check_fixed(word: u64, mask: u64, value: u64) -> Result<(), Error> {
    if word & mask == value {
        return Ok(());
    }
    Err(ErrorKind::InvalidValue { value: word, reason: "lacks the fixed bits of its word" }.into())
}

/// A bias below zero takes the place of a sign bit.
#[inline(always)]
const fn has_sign_bit<T: BitField>(bias: i128) -> bool {
    T::HAS_SIGN && bias > 0
}

#[inline(always)]
pub fn add_bias<T: BitField>(bits: u64, width: u32, bias: i128) -> Result<T, Error> {
    let stored: i128 =
        if has_sign_bit::<T>(bias) { sign_extend(bits, width).into() } else { bits.into() };
    let value = narrow(stored + bias, 64, T::HAS_SIGN);
    T::from_bits(value.ok_or_else(|| out_of_range(stored + bias, T::MOST_BITS))?, 64)
}

#[inline(always)]
pub fn take_bias<T: BitField>(value: &T, width: u32, bias: i128) -> Result<u64, Error> {
    let (bits, signed) = (value.to_bits(64)?, has_sign_bit::<T>(bias));
    let value = if T::HAS_SIGN { (bits as i64).into() } else { i128::from(bits) };
    narrow(value - bias, width, signed).ok_or_else(|| outside_range(value, width, signed, bias))
}

#[cold]
#[inline]
fn outside_range(value: i128, width: u32, signed: bool, bias: i128) -> Error {
    let first = bias - (i128::from(signed) << (width - 1));
    let clamp = |number: i128| number.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
    let [value, first, last] = [value, first, first + i128::from(low_mask(width))].map(clamp);
    ErrorKind::OutsideRange { value, first, last }.into()
}

/// Refuses bits that the pattern leaves out.
#[inline(always)]
pub fn check_stored(bits: Result<u64, Error>, stored: u64) -> Result<u64, Error> {
    match bits? {
        bits if bits & !stored == 0 => Ok(bits),
        bits => Err(not_stored(bits, stored)),
    }
}

#[cold]
#[inline]
fn not_stored(bits: u64, stored: u64) -> Error {
    match stored.trailing_zeros() {
        implied if bits & low_mask(implied) != 0 => ErrorKind::NotMultiple { of: 1 << implied },
        _ => {
            ErrorKind::InvalidValue { value: bits, reason: "has bits that the pattern leaves out" }
        }
    }
    .into()
}

#[inline(always)]
pub fn same_as<T: BitField, U: BitField>(other: &U) -> Result<T, Error> {
    T::from_bits(other.to_bits(64)?, 64)
}

#[inline(always)]
pub fn check_same<T: BitField>(value: &T, bits: Result<u64, Error>) -> Result<(), Error> {
    if value.to_bits(64)? == bits? {
        return Ok(());
    }
    Err(ErrorKind::Invalid { reason: "no form of the instruction holds this value" }.into())
}

#[inline(always)]
pub fn check_shared(stored: u64, own: u64, mask: u64, reason: &'static str) -> Result<(), Error> {
    if (stored ^ own) & mask == 0 { Ok(()) } else { Err(Error::invalid(reason)) }
}

#[inline(always)]
pub fn check_differs<T: BitField>(value: &T, bits: u64) -> Result<(), Error> {
    if value.to_bits(64)? != bits {
        return Ok(());
    }
    Err(ErrorKind::Invalid { reason: "this value is reserved" }.into())
}

#[cold]
#[inline]
pub fn reads_as(schema: &'static Schema, index: u16) -> Error {
    let variant = schema.variants.get(usize::from(index));
    ErrorKind::ReadsAs { other: variant.map_or("", |variant| variant.name) }.into()
}

/// For an operand with fields after the pattern, in a place that stores only its bits.
#[cold]
#[inline]
pub fn has_no_rest() -> Error {
    Error::invalid("only a plain field of an instruction can have words after the pattern")
}

/// Gives `?` a place to stop at.
#[inline(always)]
pub fn try_form<T>(write: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    write()
}
