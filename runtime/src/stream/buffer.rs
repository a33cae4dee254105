//! Output that grows, and takes each write whole or not at all.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use super::writer::WINDOW_BYTES;
use super::{Geometry, Reader, Stream, Writer};
use crate::error::{Error, ErrorKind};

/// Spare room is zeroed a step at a time, just ahead of the writer, while it is still in the cache.
const ROOM_STEP: usize = 4096;

const FIRST_CAPACITY: usize = 1024;

/// A stream being written into memory of its own.
///
/// ```
/// use opcodec::{Buffer, Words16};
///
/// let mut buffer = Buffer::<Words16>::new();
/// buffer.append(|writer| writer.write(0x0102, 16))?;
/// let failed = buffer.append(|writer| {
///     writer.write(1, 16)?;
///     writer.write(300, 8)
/// });
/// assert!(failed.is_err());
/// assert_eq!(buffer.into_bytes(), [2, 1]);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Clone)]
pub struct Buffer<S> {
    /// What is written, then spare room.
    bytes: Vec<u8>,
    /// In bits for a bit stream, and in bytes for the others.
    end: u64,
    /// What has been written out, in the measure of `end`.
    drained: u64,
    stream: PhantomData<S>,
}

impl<S: Stream> Buffer<S> {
    /// An empty buffer.
    pub const fn new() -> Self {
        Self { bytes: Vec::new(), end: 0, drained: 0, stream: PhantomData }
    }

    /// An empty buffer that takes `bytes` bytes before it has to move.
    pub fn with_capacity(bytes: usize) -> Self {
        Self { bytes: Vec::with_capacity(bytes), ..Self::new() }
    }

    /// An empty buffer whose first unit has this `position`. In a stream of bits, that is zero.
    pub(crate) fn starting_at(position: u64) -> Self {
        Self { drained: position * S::UNIT_BYTES as u64, ..Self::new() }
    }

    /// Makes it such a buffer, and keeps its memory.
    pub(crate) fn restart_at(&mut self, position: u64) {
        (self.end, self.drained) = (0, position * S::UNIT_BYTES as u64);
    }

    /// A reader of what was written from `position` on.
    pub(crate) fn since(&self, position: u64) -> Reader<'_, S> {
        let (start, length) =
            (self.drained / S::UNIT_BYTES as u64, self.end / S::UNIT_BYTES as u64);
        let written = Reader::resume_at(self.as_bytes(), start).split(length).ok();
        written.and_then(|written| written.at(position)).unwrap_or(Reader::new(&[]))
    }

    /// The units written so far.
    #[inline]
    pub fn position(&self) -> u64 {
        (self.drained + self.end) / S::UNIT_BYTES as u64
    }

    /// Appends what `write` writes. It runs a second time if the buffer had to grow.
    ///
    /// # Errors
    ///
    /// The error of `write`. Nothing is appended then, though a [`patch`](Writer::patch) of earlier
    /// output stays.
    #[inline]
    pub fn append(
        &mut self,
        write: impl Fn(&mut Writer<'_, S>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        loop {
            let mut writer = Writer::resume(&mut self.bytes, self.end).after(self.drained);
            if let Err(error) = write(&mut writer) {
                self.discard_unfinished();
                return Err(error);
            }
            if !writer.has_overflowed() {
                self.end = writer.__offset();
                return Ok(());
            }
            let needed = writer.byte_length();
            self.grow(needed)?;
        }
    }

    /// Appends what `write` writes, if it says that it has succeeded in the room that there is.
    #[inline(always)]
    pub(crate) fn try_append(&mut self, write: impl FnOnce(&mut Writer<'_, S>) -> bool) -> bool {
        let mut writer = Writer::resume(&mut self.bytes, self.end).after(self.drained);
        let appended = write(&mut writer);
        if appended {
            self.end = writer.__offset();
        }
        appended
    }

    /// Makes room for what `write` writes, and appends nothing.
    pub(crate) fn make_room_for(
        &mut self,
        write: impl Fn(&mut Writer<'_, S>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let end = self.end;
        self.discard_unfinished();
        self.append(write)?;
        let needed = self.byte_length() + WINDOW_BYTES;
        self.end = end;
        self.grow(needed.max(self.bytes.len()) as u64)
    }

    pub(crate) fn append_zeros(&mut self, units: u64) -> Result<(), Error> {
        self.append(|writer| {
            writer.write_zeros(units);
            Ok(())
        })
    }

    #[cfg(feature = "text")]
    pub(crate) fn append_units(&mut self, units: Reader<'_, S>) -> Result<(), Error> {
        self.append(|writer| units.units().try_for_each(|unit| writer.write(unit, S::UNIT_BITS)))
    }

    /// What is written. A bit stream's last byte is padded with zeros.
    pub fn as_bytes(&self) -> &[u8] {
        self.bytes.get(..self.byte_length()).unwrap_or_default()
    }

    /// A reader of what is written. It ends where the writing did, even inside a byte.
    pub fn reader(&self) -> Reader<'_, S> {
        let mut reader = Reader::new(self.as_bytes());
        reader.split(self.end / S::UNIT_BYTES as u64).unwrap_or(reader)
    }

    /// What is written, as [`as_bytes`](Self::as_bytes) gives it.
    pub fn into_bytes(mut self) -> Vec<u8> {
        self.bytes.truncate(self.byte_length());
        self.bytes
    }

    /// Moves the whole bytes to `output`.
    #[cfg(feature = "std")]
    pub(crate) fn drain_to(&mut self, output: &mut dyn std::io::Write) -> std::io::Result<()> {
        let per_byte = if S::PACKED { 8 } else { 1 };
        let whole = self.bytes.get(..(self.end / per_byte) as usize).unwrap_or_default();
        output.write_all(whole)?;
        let count = whole.len();
        let partial = count..self.byte_length();
        self.bytes.copy_within(partial, 0);
        self.end -= count as u64 * per_byte;
        self.drained += count as u64 * per_byte;
        Ok(())
    }

    /// A write that is given up can have left bits in the padding of the last byte.
    #[cold]
    fn discard_unfinished(&mut self) {
        let position = self.end / S::UNIT_BYTES as u64;
        Writer::<S>::new(&mut self.bytes).rewind(position);
    }

    fn byte_length(&self) -> usize {
        Writer::<S>::resume(&mut [], self.end).byte_length() as usize
    }

    #[cold]
    fn grow(&mut self, needed: u64) -> Result<(), Error> {
        self.discard_unfinished();
        let length = usize::try_from(needed).unwrap_or(usize::MAX);
        let reserved = self.bytes.try_reserve(length.max(FIRST_CAPACITY) - self.bytes.len());
        reserved.map_err(|_| ErrorKind::BufferTooSmall { needed })?;
        self.bytes.resize(self.bytes.capacity().min(length + ROOM_STEP), 0);
        Ok(())
    }
}

#[cfg(any(feature = "text", feature = "reference"))]
impl<S: Stream> Reader<'_, S> {
    /// Each unit that remains.
    pub(crate) fn units(mut self) -> impl Iterator<Item = u64> {
        core::iter::from_fn(move || self.read(S::UNIT_BITS).ok())
    }
}

impl<S: Stream> Default for Buffer<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Stream> fmt::Debug for Buffer<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer").field("position", &self.position()).finish()
    }
}
