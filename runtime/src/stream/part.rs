//! Parts of a stream that stand by themselves: one of a stated size, one in another byte order, or
//! one inside another of its kind.

use core::marker::PhantomData;

use super::reader::{DEPTH_SHIFT, KEPT, STRICT};
use super::{ByteOrder, Bytes, Geometry, MOST_DEPTH, Reader, Stream, TOO_DEEP, Writer};
use crate::error::Error;

/// What a reader of a body takes over from the reader that found the body.
#[derive(Clone, Copy, Default)]
pub(crate) struct Surroundings {
    /// The byte of the file where the body starts.
    pub(crate) offset: u64,
    pub(crate) depth: u8,
    pub(crate) is_strict: bool,
}

impl<'a, S: Stream> Reader<'a, S> {
    /// The byte of the file that the unit at `position` is in.
    pub(crate) fn file_offset(&self, position: u64) -> u64 {
        if S::PACKED { position / 8 } else { self.bit_offset + position * S::UNIT_BYTES as u64 }
    }

    /// Places `error` at `position`. In a part of a file, that is told as an offset in the file.
    pub(crate) fn place(&self, error: Error, position: u64) -> Error {
        if S::PACKED || self.bit_offset == 0 {
            return error.at::<S>(position);
        }
        error.at::<Bytes>(self.file_offset(position))
    }

    #[cold]
    pub(crate) fn place_unplaced(self, error: Error, position: u64) -> Error {
        if error.position().is_some() { error } else { self.place(error, position) }
    }

    /// A reader of nothing, which places errors as this one does.
    #[cfg(feature = "verify")]
    pub(crate) fn emptied(&self) -> Reader<'static, S> {
        Reader { bit_offset: if S::PACKED { 0 } else { self.bit_offset }, ..Reader::new(&[]) }
    }

    /// The same units, with positions that start at 0.
    #[inline(always)]
    pub(crate) fn as_part(self) -> Self {
        const { assert!(!S::PACKED, "`size` and `Body` need a stream of whole bytes") };
        let bit_offset = self.file_offset(self.position());
        Self { bit_offset, end: self.remaining(), ..self.not_probing() }
    }

    /// A copy for a value that lies inside one of its own kind.
    #[inline]
    pub(crate) fn deeper(self) -> Result<Self, Error> {
        if self.mode >> DEPTH_SHIFT >= MOST_DEPTH.into() {
            return Err(TOO_DEEP.into());
        }
        Ok(Self { mode: self.mode + (1 << DEPTH_SHIFT), ..self })
    }

    /// What a body that starts here must remember.
    #[inline]
    pub(crate) fn surroundings(&self) -> Result<Surroundings, Error> {
        if self.mode & KEPT != 0 {
            return Err(Error::invalid("a `List` or a `View` cannot hold a `Body`; use a `Vec`"));
        }
        let depth = (self.deeper()?.mode >> DEPTH_SHIFT) as u8;
        let offset = self.as_part().bit_offset;
        Ok(Surroundings { offset, depth, is_strict: self.is_strict() })
    }

    #[inline]
    pub(crate) fn of_body(bytes: &'a [u8], around: Surroundings) -> Self {
        const { assert!(!S::PACKED, "a `Body` needs a set whose stream has whole bytes") };
        let mode =
            u32::from(around.depth) << DEPTH_SHIFT | if around.is_strict { STRICT } else { 0 };
        Self { bit_offset: around.offset, mode, ..Self::new(bytes) }
    }

    /// Lends `read` this reader in the byte order `O`.
    #[inline(always)]
    pub(crate) fn in_order<O: ByteOrder, T>(
        &mut self,
        read: impl FnOnce(&mut Reader<'a, S::InOrder<O>>) -> T,
    ) -> T {
        const { assert!(!S::PACKED, "a stream of bits has no byte order") };
        let Self { bytes, bit_offset, end, bit_origin, mode, .. } = *self;
        let mut ordered = Reader { bytes, bit_offset, end, bit_origin, mode, stream: PhantomData };
        let outcome = read(&mut ordered);
        self.bytes = ordered.bytes;
        outcome
    }
}

impl<S: Stream> Writer<'_, S> {
    /// Lends `write` this writer in the byte order `O`.
    #[inline(always)]
    pub(crate) fn in_order<O: ByteOrder, T>(
        &mut self,
        write: impl FnOnce(&mut Writer<'_, S::InOrder<O>>) -> T,
    ) -> T {
        let Self { origin, closed, spare_units, depth, .. } = *self;
        let fresh = Writer::resume(self.room, self.offset);
        let mut ordered = Writer { origin, closed, spare_units, depth, ..fresh };
        let outcome = write(&mut ordered);
        (self.offset, self.closed) = (ordered.offset, ordered.closed);
        outcome
    }

    /// Writes a `part`, whose positions start at 0, after what `prefix` writes for its units.
    ///
    /// The part is written once, and moved if its prefix turns out longer than that of an empty one.
    pub(crate) fn write_part(
        &mut self,
        prefix: impl Fn(&mut Writer<'_, S>, u64) -> Result<(), Error>,
        part: impl FnOnce(&mut Writer<'_, S>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (start, kept_width) = (self.offset as usize, core::mem::take(&mut self.kept_width));
        let mut scratch = [0; 32];
        let mut prefix_of = |units| {
            let mut writer = Writer { kept_width, ..Writer::new(&mut scratch) };
            prefix(&mut writer, units)?;
            self.kept_width = writer.kept_width;
            Ok::<_, Error>((writer.finish()?.len(), scratch))
        };
        let guessed = start.saturating_add(prefix_of(0)?.0);
        let room = self.room.get_mut(guessed..).unwrap_or_default();
        let (depth, spare_units) = (self.depth, self.spare_units);
        let mut inner = Writer { depth, spare_units, ..Writer::new(room) };
        part(&mut inner)?;
        let (length, units) = (inner.offset as usize, inner.position());
        let (width, image) = prefix_of(units)?;
        let place = start.saturating_add(width);
        if place != guessed && place.max(guessed).saturating_add(length) <= self.room.len() {
            self.room.copy_within(guessed..guessed + length, place);
        }
        self.write_bytes(image.get(..width).unwrap_or_default());
        self.offset += length as u64;
        Ok(())
    }
}
