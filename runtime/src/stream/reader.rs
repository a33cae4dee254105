//! Reading units from a borrowed slice.

#![warn(clippy::arithmetic_side_effects)]

use core::fmt;
use core::marker::PhantomData;

use super::{
    Bits, Geometry, Stream, check_signed, check_unsigned, check_width, low_mask, padding,
    sign_extend,
};
use crate::error::{Error, ErrorKind};

/// The most bits that one 8-byte load holds at any bit offset.
const LOAD_BITS: u32 = 56;

pub(super) const STRICT: u32 = 1;
const PROBING: u32 = 2;
const SKIPS_VALUES: u32 = 4;
const LEAVES_TAIL: u32 = 8;
/// The units are kept for a later reader, which knows its position only modulo [`KNOWN_PHASES`].
pub(super) const KEPT: u32 = 16;
/// The depth of nesting takes the bits from this one up.
pub(super) const DEPTH_SHIFT: u32 = 8;

pub(crate) const KNOWN_PHASES: usize = 64;

/// A slice and a position in it. It is cheap to copy, which is how to look ahead.
///
/// Every read checks its bounds, and fails with [`ErrorKind::UnexpectedEnd`] past the end.
///
/// ```
/// use opcodec::{Bytes, Reader};
///
/// let mut reader = Reader::<Bytes>::new(&[2, 0x34, 0x12, 0xe5, 0x8e, 0x26]);
/// let length = reader.read(8)?;
/// let mut frame = reader.split(length)?;
/// assert_eq!(frame.read(16)?, 0x1234);
/// assert!(frame.is_empty());
/// assert_eq!(reader.position(), 3);
/// assert_eq!(reader.read_vbr(8)?, 624_485);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Reader<'a, S> {
    /// What remains. A bit stream instead keeps its bytes, and moves `bit_offset` within them.
    pub(super) bytes: &'a [u8],
    /// Any other stream has here the byte of its file at which its positions start.
    pub(super) bit_offset: u64,
    /// The position of the end, in units. In a bit stream it counts from `bytes`, like `bit_offset`.
    pub(super) end: u64,
    /// The position of a bit stream's `bytes`.
    pub(super) bit_origin: u32,
    /// The flags above. An enum's spare values would become the tag of every `Result` with a reader.
    pub(super) mode: u32,
    pub(super) stream: PhantomData<S>,
}

/// With the bytes that remain, enough of a reader to read them again. It has no stream type.
#[derive(Clone, Copy)]
pub(crate) struct Bookmark {
    /// The low bits of the position.
    phase: u8,
    /// In a bit stream, the bits of those bytes that lie before the position or past the end.
    spare_bits: u8,
}

impl Bookmark {
    pub(crate) const START: Self = Self { phase: 0, spare_bits: 0 };

    #[inline(always)]
    pub(crate) const fn new<S: Stream>(phase: u8, bits_past_end: u8) -> Self {
        Self {
            phase,
            spare_bits: if S::PACKED { bits_past_end.wrapping_add(phase % 8) } else { 0 },
        }
    }

    #[inline(always)]
    pub(crate) fn is_at_end(self, bytes: &[u8]) -> bool {
        (bytes.len() as u64).wrapping_mul(8) == u64::from(self.spare_bits)
    }

    /// The mark after `units` more of whole bytes or words.
    #[inline(always)]
    pub(crate) fn after(self, units: usize) -> Self {
        Self { phase: self.phase.wrapping_add(units as u8), ..self }
    }
}

impl<'a, S: Stream> Reader<'a, S> {
    /// A reader at the start of `bytes`. It carries unknown values through where the set can.
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        let end = Self::units_in(bytes.len());
        Self { bytes, bit_offset: 0, end, bit_origin: 0, mode: 0, stream: PhantomData }
    }

    /// The same reader, but refusing unknown opcodes, enumerants and mask bits.
    #[must_use]
    #[inline]
    pub fn strict(self) -> Self {
        Self { mode: self.mode | STRICT, ..self }
    }

    /// Whether unknown values must be refused.
    #[inline]
    pub fn is_strict(&self) -> bool {
        self.mode & STRICT != 0
    }

    /// The same reader, but an instruction in a [`ToEnd`](crate::ToEnd) format leaves the units
    /// after its last field unread. Otherwise, and for a strict reader, they are an error.
    ///
    /// ```
    /// use opcodec::{Bytes, Instruction, Reader, ToEnd};
    ///
    /// #[derive(Debug, PartialEq, Instruction)]
    /// #[op(format = ToEnd<Bytes>)]
    /// struct Hello(u8);
    ///
    /// let mut reader = Reader::new(&[0, 1, 8, 9]).leaving_tail();
    /// assert_eq!(Hello::decode_from(&mut reader, &mut ())?, Hello(1));
    /// assert_eq!(reader.peek_bytes(), [8, 9]);
    /// assert!(Hello::decode(&[0, 1, 8, 9]).is_err());
    /// # Ok::<(), opcodec::Error>(())
    /// ```
    #[must_use]
    #[inline]
    pub fn leaving_tail(self) -> Self {
        Self { mode: self.mode | LEAVES_TAIL, ..self }
    }

    #[inline]
    pub(crate) fn leaves_tail(&self) -> bool {
        self.mode & (LEAVES_TAIL | STRICT) == LEAVES_TAIL
    }

    /// The same reader, but going on from the current [`Progress`](super::progress::Progress).
    #[cfg(feature = "std")]
    pub(crate) fn probing(self, skips_values: bool) -> Self {
        Self { mode: self.mode | PROBING | if skips_values { SKIPS_VALUES } else { 0 }, ..self }
    }

    #[inline(always)]
    pub(crate) fn not_probing(self) -> Self {
        Self { mode: self.mode & !(PROBING | SKIPS_VALUES), ..self }
    }

    #[cfg(feature = "std")]
    #[inline(always)]
    pub(crate) fn is_probing(&self) -> bool {
        !S::PACKED && self.mode & PROBING != 0
    }

    /// Says that `units` from here are needed and missing, which spares a probe the attempts before.
    #[inline(always)]
    pub(crate) fn lacks(&self, units: u64, kind: ErrorKind) -> Error {
        #[cfg(feature = "std")]
        super::progress::await_units(*self, units);
        #[cfg(not(feature = "std"))]
        let _ = units;
        kind.into()
    }

    /// Whether a `Vec` or a string may be decoded as empty, since nothing will look at it.
    #[inline(always)]
    pub(crate) fn skips_values(&self) -> bool {
        !S::PACKED && self.mode & SKIPS_VALUES != 0
    }

    /// The units before this point, counted from the start of the whole input.
    #[inline]
    pub fn position(&self) -> u64 {
        if S::PACKED {
            self.bit_offset.wrapping_add(self.bit_origin.into())
        } else {
            self.end.wrapping_sub(self.remaining())
        }
    }

    /// The whole units that remain.
    #[inline]
    pub fn remaining(&self) -> u64 {
        if S::PACKED {
            self.end.wrapping_sub(self.bit_offset)
        } else {
            Self::units_in(self.bytes.len())
        }
    }

    /// Whether nothing remains, not even part of a unit.
    #[inline]
    pub fn is_empty(&self) -> bool {
        if S::PACKED { self.bit_offset == self.end } else { self.bytes.is_empty() }
    }

    /// Reads an unsigned number of `bits` bits, from 0 to 64.
    ///
    /// # Errors
    ///
    /// If the input ends, or the number's units have a bit set above its width.
    #[inline(always)]
    pub fn read(&mut self, bits: u32) -> Result<u64, Error> {
        check_unsigned(self.read_units(bits)?, bits)
    }

    /// Reads a two's complement number of `bits` bits, from 0 to 64.
    ///
    /// # Errors
    ///
    /// If the input ends, or the spare bits of the number's units do not copy its sign.
    #[inline(always)]
    pub fn read_signed(&mut self, bits: u32) -> Result<i64, Error> {
        let units = self.read_units(bits)?;
        check_signed(sign_extend(units, S::occupied_bits(bits)), bits)
    }

    /// Reads `count` bytes in the order of memory, then skips to the end of the unit. A bit stream
    /// first skips to the next whole byte.
    ///
    /// # Errors
    ///
    /// If the input ends.
    #[inline]
    pub fn read_bytes(&mut self, count: u64) -> Result<&'a [u8], Error> {
        let rest = self.peek_bytes();
        let bytes = usize::try_from(count).ok().and_then(|count| rest.get(..count));
        let Some(bytes) = bytes else {
            return Err(self.lacks(count.div_ceil(S::UNIT_BYTES as u64), ErrorKind::UnexpectedEnd));
        };
        if S::PACKED {
            self.align(8)?;
            self.skip(count.wrapping_mul(8))?;
        } else {
            self.skip(count.div_ceil(S::UNIT_BYTES as u64))?;
        }
        Ok(bytes)
    }

    /// All the bytes that [`read_bytes`](Self::read_bytes) could return.
    #[inline]
    pub fn peek_bytes(&self) -> &'a [u8] {
        if !S::PACKED {
            return self.bytes;
        }
        let whole_bytes = self.bit_offset.div_ceil(8) as usize..(self.end / 8) as usize;
        self.bytes.get(whole_bytes).unwrap_or_default()
    }

    /// Splits off the next `units` units as a reader of their own, with the same positions.
    ///
    /// # Errors
    ///
    /// If fewer remain.
    #[inline(always)]
    pub fn split(&mut self, units: u64) -> Result<Self, Error> {
        Ok(self.split_checked(units).ok_or(ErrorKind::UnexpectedEnd)?)
    }

    #[inline(always)]
    pub(crate) fn split_checked(&mut self, units: u64) -> Option<Self> {
        let end = self.end.wrapping_sub(self.remaining()).wrapping_add(units);
        let mut front = Self { end, ..*self };
        if !S::PACKED {
            let length = usize::try_from(units).ok()?.checked_mul(S::UNIT_BYTES)?;
            (front.bytes, self.bytes) = self.bytes.split_at_checked(length)?;
        } else if units <= self.remaining() {
            self.bit_offset = end;
        } else {
            return None;
        }
        Some(front)
    }

    /// Skips `units` units.
    ///
    /// # Errors
    ///
    /// If fewer remain.
    #[inline]
    pub fn skip(&mut self, units: u64) -> Result<(), Error> {
        Ok(self.split_checked(units).map(drop).ok_or(ErrorKind::UnexpectedEnd)?)
    }

    /// Skips to the next position that is a multiple of `units`.
    ///
    /// # Errors
    ///
    /// If the input ends first. Inside a [`List`](crate::List) or a [`View`](crate::View), `units` must
    /// also be a power of two up to 64.
    #[inline]
    pub fn align(&mut self, units: u64) -> Result<(), Error> {
        self.skip(padding(self.__position_to_align(units)?, units))
    }

    /// The position, unless a later reader of these units could not align to `units` as this one does.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __position_to_align(&self, units: u64) -> Result<u64, Error> {
        if !(KNOWN_PHASES as u64).is_multiple_of(units.max(1)) && self.mode & KEPT != 0 {
            let reason = "is no alignment for a `List` or a `View`, which keep powers of two up to \
                          64; use a `Vec` or the value itself";
            return Err(ErrorKind::InvalidValue { value: units, reason }.into());
        }
        Ok(self.position())
    }

    /// Runs `check` on units that will be read again from a [`Bookmark`].
    #[inline(always)]
    pub(crate) fn as_kept<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let mut kept = Self { mode: self.mode | KEPT, ..*self };
        let outcome = check(&mut kept);
        self.catch_up(&kept);
        outcome
    }

    /// A reader of the units between `earlier`, a copy of this reader, and here.
    #[inline(always)]
    pub(crate) fn since(&self, earlier: &Self) -> Self {
        let mut earlier = *earlier;
        earlier.split_checked(self.units_since(&earlier)).unwrap_or(earlier)
    }

    /// A copy for a cold call. A plain copy is passed by address, which keeps this reader out of registers.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __apart(&self) -> Self {
        self.with_cursor(self.bytes, self.position())
    }

    /// The same units, as if the first had this `position`. It is not for a stream of bits.
    #[inline(always)]
    pub(crate) fn moved_to(self, position: u64) -> Self {
        Self { end: position.wrapping_add(self.remaining()), ..self }
    }

    /// Drops what remains, and keeps the position.
    #[inline(always)]
    pub(crate) fn end_here(&mut self) {
        *self = self.since(self);
    }

    /// A copy that stands at `position`, unless that is behind this reader or past its end.
    #[inline(always)]
    pub(crate) fn at(mut self, position: u64) -> Option<Self> {
        self.split_checked(position.wrapping_sub(self.position()))?;
        Some(self)
    }

    /// The units between `earlier`, a copy of this reader, and here.
    #[inline(always)]
    pub(crate) fn units_since(&self, earlier: &Self) -> u64 {
        if S::PACKED {
            return self.bit_offset.wrapping_sub(earlier.bit_offset);
        }
        Self::units_in(earlier.bytes.len().wrapping_sub(self.bytes.len()))
    }

    /// The bytes that remain, which are all that moves in a stream of whole bytes.
    #[inline(always)]
    pub(crate) fn cursor(&self) -> &'a [u8] {
        self.bytes
    }

    /// A copy that stands at the [`cursor`](Self::cursor), or in a bit stream at the position, of an
    /// advanced copy.
    #[inline(always)]
    pub(crate) fn with_cursor(&self, bytes: &'a [u8], position: u64) -> Self {
        if S::PACKED {
            return Self { bit_offset: position.wrapping_sub(self.bit_origin.into()), ..*self };
        }
        Self { bytes, ..*self }
    }

    /// Moves to where `later`, an advanced copy of this reader, stands.
    #[inline(always)]
    pub(crate) fn catch_up(&mut self, later: &Self) {
        if S::PACKED {
            self.bit_offset = later.bit_offset;
        } else {
            self.bytes = later.bytes;
        }
    }

    #[inline(always)]
    pub(crate) fn bookmark(&self) -> (&'a [u8], Bookmark) {
        let mark = Bookmark::new::<S>(self.position() as u8, padding(self.end, 8) as u8);
        if !S::PACKED {
            return (self.bytes, mark);
        }
        let touched = (self.bit_offset / 8) as usize..self.end.div_ceil(8) as usize;
        (self.bytes.get(touched).unwrap_or_default(), mark)
    }

    #[inline(always)]
    pub(crate) fn resume(bytes: &'a [u8], Bookmark { phase, spare_bits }: Bookmark) -> Self {
        if !S::PACKED {
            return Self::resume_at(bytes, phase.into());
        }
        let mut reader = Self::resume_at(bytes, (phase & !7).into());
        reader.bit_offset = (phase % 8).into();
        reader.end = reader.end.wrapping_add(reader.bit_offset).wrapping_sub(spare_bits.into());
        reader
    }

    /// A reader whose start is aligned as `position` is, which in a bit stream is a whole byte.
    #[inline(always)]
    pub(crate) fn resume_at(bytes: &'a [u8], position: u64) -> Self {
        let reader = Self::new(bytes);
        if S::PACKED {
            return Self { bit_origin: (position as u16).into(), ..reader };
        }
        Self { end: reader.end.wrapping_add(position), ..reader }
    }

    #[inline]
    fn units_in(bytes: usize) -> u64 {
        let length = bytes as u64;
        match length.checked_div((S::UNIT_BITS / 8).into()) {
            Some(units) => units,
            None => length.wrapping_mul(8),
        }
    }

    /// Reads the whole units that hold `bits` bits.
    #[inline(always)]
    fn read_units(&mut self, bits: u32) -> Result<u64, Error> {
        check_width(bits)?;
        if S::PACKED {
            return self.read_packed(bits);
        }
        let bits = S::occupied_bits(bits);
        let Some((head, rest)) = self.bytes.split_at_checked((bits / 8) as usize) else {
            return Err(ErrorKind::UnexpectedEnd.into());
        };
        self.bytes = rest;
        Ok(S::reorder(load_short(head), bits))
    }

    #[inline(always)]
    fn read_packed(&mut self, bits: u32) -> Result<u64, Error> {
        let start = self.bit_offset;
        self.skip(bits.into())?;
        let mut value = self.bits_at(start);
        if bits > LOAD_BITS {
            let high = self.bits_at(start.wrapping_add(LOAD_BITS.into()));
            value = value & low_mask(LOAD_BITS) | high << LOAD_BITS;
        }
        Ok(value & low_mask(bits))
    }

    /// At least [`LOAD_BITS`] bits from `bit_offset` on, with zeros past the end.
    #[inline(always)]
    fn bits_at(&self, bit_offset: u64) -> u64 {
        let rest = self.bytes.get((bit_offset / 8) as usize..).unwrap_or_default();
        let word = match rest.first_chunk() {
            Some(chunk) => u64::from_le_bytes(*chunk),
            None => load_short(rest),
        };
        word >> (bit_offset % 8)
    }
}

impl Reader<'_, Bits> {
    /// The bits that start `ahead` bits past the position, lowest first. At least 56 are there.
    ///
    /// It cannot fail: bits past the end have no meaning. So a decoder can take many fields, and
    /// check for the end once, with [`skip`](Self::skip).
    ///
    /// ```
    /// let mut reader = opcodec::Reader::<opcodec::Bits>::new(&[0x21, 0x43]);
    /// assert_eq!([0, 4, 12].map(|ahead| reader.peek_bits(ahead) & 0xf), [1, 2, 4]);
    /// reader.skip(4)?;
    /// assert_eq!(reader.peek_bits(4) & 0xf, 3);
    /// reader.peek_bits(u64::MAX);
    /// # Ok::<(), opcodec::Error>(())
    /// ```
    #[inline(always)]
    pub fn peek_bits(&self, ahead: u64) -> u64 {
        let bit_offset = self.bit_offset.wrapping_add(ahead);
        let start = (bit_offset / 8) as usize;
        match self.bytes.get(start..start.wrapping_add(8)).and_then(<[u8]>::first_chunk) {
            Some(chunk) => u64::from_le_bytes(*chunk) >> (bit_offset % 8),
            None => last_bits(self.bytes, bit_offset),
        }
    }
}

/// Lends `read` a copy, so that a call that is not inlined leaves `reader` itself in registers.
#[inline(always)]
#[cfg(feature = "std")]
pub(crate) fn on_copy<'a, S: Stream, T>(
    reader: &mut Reader<'a, S>,
    read: impl FnOnce(&mut Reader<'a, S>) -> T,
) -> T {
    let mut copy = *reader;
    let result = read(&mut copy);
    reader.catch_up(&copy);
    result
}

#[cold]
#[inline(never)]
fn last_bits(bytes: &[u8], bit_offset: u64) -> u64 {
    Reader::<Bits>::new(bytes).bits_at(bit_offset)
}

/// Up to eight bytes as a little-endian number.
#[inline(always)]
fn load_short(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    if let Some(low) = word.get_mut(..bytes.len()) {
        low.copy_from_slice(bytes);
    }
    u64::from_le_bytes(word)
}

impl<S: Stream> fmt::Debug for Reader<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader")
            .field("position", &self.position())
            .field("remaining", &self.remaining())
            .finish()
    }
}
