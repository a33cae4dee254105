//! Writing units into a borrowed slice.

use core::fmt;
use core::marker::PhantomData;

use super::{
    Geometry, Reader, Stream, check_signed, check_unsigned, check_width, low_mask, padding,
};
use crate::error::{Error, ErrorKind};

/// The most bits that one 8-byte store holds at any bit offset.
const STORE_BITS: u32 = 56;

/// The least room that an instruction is encoded into.
pub(crate) const WINDOW_BYTES: usize = 64;

/// Writes units into a slice, and refuses a value that does not fit its width.
///
/// Past the end of the slice it only counts, so the same code measures and writes, and
/// [`finish`](Self::finish) reports the room that was needed. A [`Buffer`](crate::Buffer) lends
/// writers that never run out.
///
/// ```
/// use opcodec::{Bits, Writer};
///
/// let mut room = [0; 8];
/// let mut writer = Writer::<Bits>::new(&mut room);
/// writer.write(0, 8)?; // a length that is not known yet
/// writer.write_vbr(100, 6)?;
/// writer.align(8);
/// writer.patch(0, writer.position(), 8)?;
/// assert!(writer.write(8, 3).is_err());
/// assert_eq!(writer.finish()?, [24, 0xe4, 0]);
/// # Ok::<(), opcodec::Error>(())
/// ```
pub struct Writer<'b, S> {
    pub(super) room: &'b mut [u8],
    /// In bits for a bit stream, and in bytes for the others.
    pub(super) offset: u64,
    /// The offset of `room` itself, when that is a window on the output. It is a whole byte.
    pub(super) origin: u64,
    /// Set after an operand whose end is the instruction's end. Nothing may follow it.
    pub(crate) closed: bool,
    /// How many of the next instruction's forms to pass over.
    pub(crate) skipped_forms: u16,
    /// How many units of spare chunks its branch targets are to take, where their codecs allow that.
    pub(crate) spare_units: u16,
    /// The bytes that the next LEB128 number is to take at least.
    pub(crate) kept_width: u8,
    /// How many values the next lies inside.
    pub(crate) depth: u8,
    pub(super) stream: PhantomData<S>,
}

impl<'b, S: Stream> Writer<'b, S> {
    /// A writer at the start of `room`. It may change any byte of it.
    #[inline]
    pub fn new(room: &'b mut [u8]) -> Self {
        Self::resume(room, 0)
    }

    /// A writer that goes on at an [`end`](Self::end) in `room`.
    #[inline(always)]
    pub(super) fn resume(room: &'b mut [u8], offset: u64) -> Self {
        Self {
            room,
            offset,
            origin: 0,
            closed: false,
            skipped_forms: 0,
            spare_units: 0,
            kept_width: 0,
            depth: 0,
            stream: PhantomData,
        }
    }

    /// The same writer, after `origin` bytes that are elsewhere, or as many bits.
    #[inline(always)]
    pub(super) fn after(self, origin: u64) -> Self {
        Self { origin, ..self }
    }

    /// A writer at `position` that keeps nothing.
    #[cfg(feature = "alloc")]
    pub(crate) fn counting_from(position: u64) -> Self {
        Self::resume(&mut [], position * S::UNIT_BYTES as u64)
    }

    /// A writer at `position` that keeps in `room` what follows it.
    #[inline(always)]
    pub(crate) fn starting_at(room: &'b mut [u8], position: u64) -> Self {
        let offset = if S::PACKED { position % 8 } else { 0 };
        Self::resume(room, offset).after((position - offset) * S::UNIT_BYTES as u64)
    }

    /// The units written so far.
    #[inline(always)]
    pub fn position(&self) -> u64 {
        self.origin / S::UNIT_BYTES as u64 + self.offset / S::UNIT_BYTES as u64
    }

    /// Writes an unsigned number in `bits` bits, from 0 to 64.
    ///
    /// # Errors
    ///
    /// If it does not fit.
    #[inline(always)]
    pub fn write(&mut self, value: u64, bits: u32) -> Result<(), Error> {
        check_width(bits)?;
        self.write_units(check_unsigned(value, bits)?, S::occupied_bits(bits));
        Ok(())
    }

    /// Writes a two's complement number in `bits` bits, from 0 to 64. The sign fills its last unit.
    ///
    /// # Errors
    ///
    /// If it does not fit.
    #[inline(always)]
    pub fn write_signed(&mut self, value: i64, bits: u32) -> Result<(), Error> {
        check_width(bits)?;
        let occupied = S::occupied_bits(bits);
        self.write_units(check_signed(value, bits)? as u64 & low_mask(occupied), occupied);
        Ok(())
    }

    /// Writes `bytes` in the order of memory, then zeros to the end of the unit. A bit stream first
    /// pads to the next whole byte.
    #[inline]
    pub fn write_bytes(&mut self, bytes: &[u8]) {
        if S::PACKED || !bytes.len().is_multiple_of(S::UNIT_BYTES) {
            return self.write_byte_runs(&[bytes]);
        }
        if let Some(place) = self.place(self.offset, bytes.len()) {
            place.copy_from_slice(bytes);
        }
        self.offset += bytes.len() as u64;
    }

    /// Writes zeros up to the next position that is a multiple of `units`.
    #[inline]
    pub fn align(&mut self, units: u64) {
        self.write_zeros(padding(self.position(), units));
    }

    #[inline]
    pub(crate) fn write_zeros(&mut self, units: u64) {
        let mut bits = units.saturating_mul(S::UNIT_BITS.into());
        while bits > 0 && !self.has_overflowed() {
            let step = bits.min(64) as u32;
            self.write_units(0, step);
            bits -= u64::from(step);
        }
        self.offset = self.offset.saturating_add(if S::PACKED { bits } else { bits / 8 });
    }

    /// Replaces the number of `bits` bits that was written at `position`.
    ///
    /// # Errors
    ///
    /// If the value does not fit, or those units have not been written yet. A codec can patch only
    /// within its own instruction.
    #[inline(always)]
    pub fn patch(&mut self, position: u64, value: u64, bits: u32) -> Result<(), Error> {
        check_width(bits)?;
        let value = check_unsigned(value, bits)?;
        let bits = S::occupied_bits(bits);
        let local = position.wrapping_sub(self.origin / S::UNIT_BYTES as u64);
        if local.saturating_add((bits / S::UNIT_BITS).into()) > self.offset / S::UNIT_BYTES as u64 {
            let reason = "is not a position that can be patched: this writer has not written it";
            return Err(ErrorKind::InvalidValue { value: position, reason }.into());
        }
        if S::PACKED {
            self.splice_bits(local, value, bits);
        } else {
            self.store(local * S::UNIT_BYTES as u64, value, bits);
        }
        Ok(())
    }

    /// What was written. A bit stream's last byte is padded with zeros.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::BufferTooSmall`] if it did not all fit.
    #[inline]
    pub fn finish(self) -> Result<&'b [u8], Error> {
        let needed = self.byte_length();
        let written = usize::try_from(needed).ok().and_then(|length| self.room.get(..length));
        Ok(written.ok_or(ErrorKind::BufferTooSmall { needed })?)
    }

    /// The position within its room: in bits for a bit stream, and in bytes for the others.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __offset(&self) -> u64 {
        self.offset
    }

    /// Moves on to the `offset` of its [`window`](Self::window).
    #[inline(always)]
    pub(crate) fn pass_window(&mut self, offset: u64) {
        self.offset = self.offset - self.next_byte().1 + offset;
    }

    /// The position, counted as `offset` is.
    #[inline(always)]
    pub(crate) fn end(&self) -> u64 {
        self.origin + self.offset
    }

    #[inline(always)]
    pub(crate) fn go_to(&mut self, end: u64) {
        self.offset = end - self.origin;
    }

    /// The byte that the next unit starts in, and the bits of it that are written.
    #[inline(always)]
    fn next_byte(&self) -> (u64, u64) {
        if S::PACKED { (self.offset / 8, self.offset % 8) } else { (self.offset, 0) }
    }

    #[inline(always)]
    pub(crate) fn has_window(&self) -> bool {
        self.next_byte().0.saturating_add(WINDOW_BYTES as u64) <= self.room.len() as u64
    }

    /// A writer of the rest of the room, at the same position, if that has [`WINDOW_BYTES`].
    #[inline(always)]
    pub(crate) fn window(&mut self) -> Option<Writer<'_, S>> {
        let ((byte, offset), end) = (self.next_byte(), self.end());
        let (spare_units, depth) = (self.spare_units, self.depth);
        let Some(room) = usize::try_from(byte).ok().and_then(|byte| self.room.get_mut(byte..))
        else {
            core::hint::cold_path();
            return None;
        };
        if room.len() < WINDOW_BYTES {
            core::hint::cold_path();
            return None;
        }
        Some(Writer { origin: end - offset, spare_units, depth, ..Writer::resume(room, offset) })
    }

    /// A copy that writes to the same room.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __reborrow(&mut self) -> Writer<'_, S> {
        Writer { room: &mut *self.room, ..*self }
    }

    #[inline(always)]
    pub(crate) fn set_offset(&mut self, offset: u64) {
        self.offset = offset;
    }

    /// Lends `write` a window though the room has none left, and keeps as much as fits.
    #[inline(never)]
    pub(crate) fn through_scratch(
        &mut self,
        write: &dyn Fn(&mut Writer<'_, S>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let ((byte, offset), mut scratch) = (self.next_byte(), [0; WINDOW_BYTES]);
        let origin = self.end() - offset;
        let Self { closed, skipped_forms, spare_units, depth, .. } = *self;
        let rest = usize::try_from(byte).ok().and_then(|byte| self.room.get_mut(byte..));
        let rest = rest.unwrap_or_default();
        scratch[0] = rest.first().copied().unwrap_or(0);
        let mut lent = Writer {
            origin,
            closed,
            skipped_forms,
            spare_units,
            depth,
            ..Writer::resume(&mut scratch, offset)
        };
        write(&mut lent)?;
        let (end, closed, length) = (lent.end(), lent.closed, lent.byte_length() as usize);
        rest.iter_mut().zip(scratch).take(length).for_each(|(place, byte)| *place = byte);
        self.go_to(end);
        self.closed = closed;
        Ok(())
    }

    /// Drops everything from `position` on.
    #[cold]
    pub(crate) fn rewind(&mut self, position: u64) {
        self.go_to(position.saturating_mul(S::UNIT_BYTES as u64));
        if S::PACKED {
            self.splice_bits(self.offset, 0, padding(position, 8) as u32);
        }
    }

    #[inline]
    pub(crate) fn byte_length(&self) -> u64 {
        if S::PACKED { self.offset.div_ceil(8) } else { self.offset }
    }

    #[inline]
    pub(crate) fn has_overflowed(&self) -> bool {
        self.byte_length() > self.room.len() as u64
    }

    /// A reader of what was written from `start` on, unless it did not fit.
    #[inline(always)]
    pub(crate) fn read_back(&self, start: u64) -> Option<Reader<'_, S>> {
        let origin = self.origin / S::UNIT_BYTES as u64;
        let mut reader =
            Reader::resume_at(self.room, origin).split(self.position() - origin).ok()?;
        reader.skip(start - origin).ok()?;
        Some(reader)
    }

    /// [`write_bytes`](Self::write_bytes) of the runs joined.
    pub(crate) fn write_byte_runs(&mut self, runs: &[&[u8]]) {
        if S::PACKED {
            self.align(8);
        }
        let mut end = self.byte_length();
        let length: usize = runs.iter().map(|run| run.len()).sum();
        let zeros = [0; 8];
        let zeros = zeros.get(..padding(length as u64, S::UNIT_BYTES as u64) as usize);
        for run in runs.iter().copied().chain(zeros) {
            if let Some(place) = self.place(end, run.len()) {
                place.copy_from_slice(run);
            }
            end += run.len() as u64;
        }
        self.offset = if S::PACKED { end * 8 } else { end };
    }

    #[inline(always)]
    fn place(&mut self, byte_offset: u64, length: usize) -> Option<&mut [u8]> {
        let start = usize::try_from(byte_offset).ok()?;
        self.room.get_mut(start..start.checked_add(length)?)
    }

    #[inline(always)]
    fn write_units(&mut self, value: u64, bits: u32) {
        if !S::PACKED {
            self.store(self.offset, value, bits);
            self.offset += u64::from(bits / 8);
        } else if bits <= STORE_BITS {
            self.append_bits(value, bits);
        } else {
            self.append_bits(value & low_mask(32), 32);
            self.append_bits(value >> 32, bits - 32);
        }
    }

    #[inline(always)]
    fn store(&mut self, byte_offset: u64, value: u64, bits: u32) {
        let length = (bits / 8) as usize;
        let image = S::reorder(value, bits).to_le_bytes();
        if let (Some(place), Some(image)) = (self.place(byte_offset, length), image.get(..length)) {
            place.copy_from_slice(image);
        }
    }

    #[inline(always)]
    fn append_bits(&mut self, value: u64, bits: u32) {
        let used = (self.offset % 8) as u32;
        match self.place(self.offset / 8, 8).and_then(|place| place.first_chunk_mut::<8>()) {
            Some(word) => {
                *word = (u64::from(word[0]) & low_mask(used) | value << used).to_le_bytes()
            }
            // Reaching to the end of the byte zeroes its padding, as the store above does.
            None => self.splice_bits(self.offset, value, (used + bits).next_multiple_of(8) - used),
        }
        self.offset += u64::from(bits);
    }

    /// Replaces `bits` bits, and keeps their neighbours.
    fn splice_bits(&mut self, bit_offset: u64, value: u64, bits: u32) {
        let shift = bit_offset % 8;
        let mask = (u128::from(low_mask(bits)) << shift).to_le_bytes();
        let value = (u128::from(value) << shift).to_le_bytes();
        let start = usize::try_from(bit_offset / 8).unwrap_or(usize::MAX);
        let bytes = self.room.get_mut(start..).unwrap_or_default();
        for (byte, (mask, value)) in bytes.iter_mut().zip(mask.into_iter().zip(value)) {
            *byte = *byte & !mask | value;
        }
    }
}

impl<S: Stream> fmt::Debug for Writer<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").field("position", &self.position()).finish()
    }
}
