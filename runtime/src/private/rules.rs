//! What generated code calls for `require`, `align` and `pad`.

#![allow(missing_docs, reason = "none of this is public API")]

use crate::error::{Error, ErrorKind};
use crate::stream::{Reader, Stream, Writer};

#[inline(always)]
pub fn require(holds: bool, condition: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(ErrorKind::Unmet { condition }.into()) }
}

/// A reader or a writer.
pub trait Positioned {
    fn position_to_align(&self, units: u64) -> Result<u64, Error>;
}

impl<S: Stream> Positioned for Reader<'_, S> {
    #[inline(always)]
    fn position_to_align(&self, units: u64) -> Result<u64, Error> {
        self.position_to_align(units)
    }
}

impl<S: Stream> Positioned for Writer<'_, S> {
    #[inline(always)]
    fn position_to_align(&self, _: u64) -> Result<u64, Error> {
        Ok(self.position())
    }
}

#[inline(always)]
pub fn check_aligned(stream: &impl Positioned, units: u64) -> Result<(), Error> {
    if stream.position_to_align(units)?.is_multiple_of(units) {
        Ok(())
    } else {
        Err(ErrorKind::Misaligned { units }.into())
    }
}

/// The units from here to the next multiple of `units` past `origin`.
#[inline(always)]
pub fn gap(stream: &impl Positioned, units: u64, origin: u64) -> Result<u64, Error> {
    Ok((origin % units + units - stream.position_to_align(units)? % units) % units)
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
