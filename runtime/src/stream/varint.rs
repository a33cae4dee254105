//! Numbers of variable length. Unsigned LEB128 is VBR with chunks of 8 bits.

use super::{Reader, Stream, Writer, low_mask};
use crate::error::{Error, ErrorKind};

const OVERLONG: Error = Error::invalid("a variable-length number does not fit in 64 bits");

/// The bits of a chunk that hold the number. The one above them says that more chunks follow.
#[inline(always)]
fn payload_bits(chunk_bits: u32) -> Result<u32, Error> {
    if !(2..=64).contains(&chunk_bits) {
        let reason = "is no width for a VBR chunk, which has 2 to 64 bits";
        return Err(ErrorKind::InvalidValue { value: chunk_bits.into(), reason }.into());
    }
    Ok(chunk_bits - 1)
}

/// The shift drops the only bit of `i64::MIN`, which leaves the lone sign that stands for it.
#[inline(always)]
pub(crate) fn sign_in_low_bit(value: i64) -> u64 {
    value.unsigned_abs() << 1 | u64::from(value < 0)
}

impl<S: Stream> Reader<'_, S> {
    /// Reads chunks of `chunk_bits` bits, lowest first, whose top bit says that another follows.
    ///
    /// # Errors
    ///
    /// If the input ends, or the number or its chunks go past 64 bits.
    #[inline(always)]
    pub fn read_vbr(&mut self, chunk_bits: u32) -> Result<u64, Error> {
        let step = payload_bits(chunk_bits)?;
        let mut chunk = self.read(chunk_bits)?;
        let mut value = chunk & low_mask(step);
        let mut shift = step;
        while chunk >> step != 0 {
            chunk = self.read(chunk_bits)?;
            let payload = chunk & low_mask(step);
            if shift >= 64 || payload << shift >> shift != payload {
                return Err(OVERLONG);
            }
            value |= payload << shift;
            shift += step;
        }
        Ok(value)
    }

    /// Reads a VBR number that holds `magnitude << 1 | sign`. A lone sign is `i64::MIN`.
    ///
    /// # Errors
    ///
    /// As [`read_vbr`](Self::read_vbr).
    #[inline(always)]
    pub fn read_signed_vbr(&mut self, chunk_bits: u32) -> Result<i64, Error> {
        let raw = self.read_vbr(chunk_bits)?;
        let magnitude = (raw >> 1) as i64;
        Ok(match raw {
            1 => i64::MIN,
            _ if raw & 1 == 1 => -magnitude,
            _ => magnitude,
        })
    }

    /// Reads a signed LEB128 number.
    ///
    /// # Errors
    ///
    /// If the input ends, or the number goes past 64 bits or ten bytes.
    #[inline]
    pub fn read_sleb(&mut self) -> Result<i64, Error> {
        let mut value = 0;
        let mut shift = 0;
        while shift < 63 {
            let byte = self.read(8)?;
            value |= (byte & 0x7f) << shift;
            shift += 7;
            if byte < 0x80 {
                return Ok(super::sign_extend(value, shift));
            }
        }
        // The tenth byte holds bit 63 and six copies of it.
        match self.read(8)? {
            0 => Ok(value as i64),
            0x7f => Ok(value as i64 | i64::MIN),
            _ => Err(OVERLONG),
        }
    }
}

impl<S: Stream> Writer<'_, S> {
    /// Writes the shortest form that [`Reader::read_vbr`] reads as `value`.
    ///
    /// # Errors
    ///
    /// If `chunk_bits` is not from 2 to 64.
    #[inline(always)]
    pub fn write_vbr(&mut self, mut value: u64, chunk_bits: u32) -> Result<(), Error> {
        let step = payload_bits(chunk_bits)?;
        while value >> step != 0 {
            self.write(value & low_mask(step) | 1 << step, chunk_bits)?;
            value >>= step;
        }
        self.write(value, chunk_bits)
    }

    /// Writes the shortest form that [`Reader::read_signed_vbr`] reads as `value`.
    ///
    /// # Errors
    ///
    /// As [`write_vbr`](Self::write_vbr).
    #[inline(always)]
    pub fn write_signed_vbr(&mut self, value: i64, chunk_bits: u32) -> Result<(), Error> {
        self.write_vbr(sign_in_low_bit(value), chunk_bits)
    }

    /// Writes a VBR or LEB128 number with as many of the writer's spare units as it can take. It gets
    /// no more chunks than a number of `most_bits` could need.
    #[cold]
    pub(crate) fn write_stretched(
        &mut self,
        mut value: i128,
        chunk_bits: u32,
        most_bits: u32,
        is_signed: bool,
    ) -> Result<(), Error> {
        let step = payload_bits(chunk_bits)?;
        let mut chunks_left = most_bits.min(64).div_ceil(step);
        loop {
            chunks_left = chunks_left.saturating_sub(1);
            let payload = value as u64 & low_mask(step);
            if matches!(value >> (step - u32::from(is_signed)), 0 | -1) {
                if self.spare_units == 0 || chunks_left == 0 {
                    return self.write(payload, chunk_bits);
                }
                let chunk_units = chunk_bits.div_ceil(S::UNIT_BITS);
                self.spare_units = self.spare_units.saturating_sub(chunk_units as u16);
            }
            self.write(payload | 1 << step, chunk_bits)?;
            value >>= step;
        }
    }

    /// Writes a LEB128 number of `bits` bits in no fewer bytes than a `KeptWidth` has asked for.
    #[cold]
    pub(crate) fn write_kept(
        &mut self,
        mut value: i128,
        bits: u32,
        is_signed: bool,
    ) -> Result<(), Error> {
        let mut width = core::mem::take(&mut self.kept_width);
        if u32::from(width) > bits.div_ceil(7) {
            let reason = "bytes are more than this LEB128 number can have";
            return Err(ErrorKind::InvalidValue { value: width.into(), reason }.into());
        }
        while width > 1 || !matches!(value >> (7 - u32::from(is_signed)), 0 | -1) {
            self.write(value as u64 & 0x7f | 0x80, 8)?;
            (value, width) = (value >> 7, width.saturating_sub(1));
        }
        self.write(value as u64 & 0x7f, 8)
    }

    /// Writes the shortest signed LEB128 form of `value`.
    ///
    /// # Errors
    ///
    /// Never: every `i64` fits. The result matches the other writes.
    #[inline]
    pub fn write_sleb(&mut self, mut value: i64) -> Result<(), Error> {
        while !(-0x40..0x40).contains(&value) {
            self.write(value as u64 & 0x7f | 0x80, 8)?;
            value >>= 7;
        }
        self.write(value as u64 & 0x7f, 8)
    }
}
