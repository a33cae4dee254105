//! What generated code calls for `require`, `align` and `pad`.

#![allow(missing_docs, reason = "none of this is public API")]

use crate::error::{Error, ErrorKind};
use crate::stream::{Reader, Stream, Writer};

#[inline(always)]
pub fn require(holds: bool, condition: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(ErrorKind::Unmet { condition }.into()) }
}

#[inline(always)]
pub fn check_aligned(position: Result<u64, Error>, units: u64) -> Result<(), Error> {
    if position?.is_multiple_of(units) {
        Ok(())
    } else {
        Err(ErrorKind::Misaligned { units }.into())
    }
}

/// The units from `position` to the next multiple of `units` past `origin`.
#[inline(always)]
pub fn gap(position: u64, units: u64, origin: u64) -> u64 {
    (origin % units + units - position % units) % units
}

/// Padding can hold anything, unless the reader is strict.
#[inline(always)]
pub fn read_padding<S: Stream>(reader: &mut Reader<'_, S>, units: u64) -> Result<(), Error> {
    let padding = reader.split(units)?;
    if reader.is_strict() { check_zeros(padding) } else { Ok(()) }
}

#[inline(never)]
fn check_zeros<S: Stream>(mut padding: Reader<'_, S>) -> Result<(), Error> {
    while let Ok(unit) = padding.read(S::UNIT_BITS) {
        if unit != 0 {
            return Err(ErrorKind::UnknownBits { of: "padding", bits: unit }.into());
        }
    }
    Ok(())
}

#[inline(always)]
pub fn write_padding<S: Stream>(writer: &mut Writer<'_, S>, units: u64) -> Result<(), Error> {
    writer.write_zeros(units);
    Ok(())
}
