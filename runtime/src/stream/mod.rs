//! Units of bits, bytes and words, and how numbers are laid out in them.

#[cfg(feature = "alloc")]
mod buffer;
mod part;
#[cfg(feature = "std")]
pub(crate) mod progress;
mod reader;
mod stored;
pub(crate) mod trail;
mod varint;
mod writer;

use core::marker::PhantomData;

#[cfg(feature = "alloc")]
pub use buffer::Buffer;
pub(crate) use part::Surroundings;
pub use reader::Reader;
#[cfg(feature = "std")]
pub(crate) use reader::on_copy;
pub(crate) use reader::{Bookmark, KNOWN_PHASES};
pub use stored::Stored;
pub(crate) use varint::sign_in_low_bit;
pub use writer::Writer;

use crate::error::{Error, ErrorKind};

/// How deep values and bodies can lie inside each other.
pub(crate) const MOST_DEPTH: u8 = 128;
pub(crate) const TOO_DEEP: ErrorKind = ErrorKind::TooDeep { limit: MOST_DEPTH as u32 };

mod sealed {
    pub trait Sealed {}
}

/// The unit of a stream and its byte order: [`Bits`], [`Bytes`], [`Words16`], [`Words32`] or
/// [`Words64`].
///
/// Positions, lengths and sizes count in this unit. A number takes the fewest whole units that hold
/// its width, and one that spans several follows the byte order as a whole.
///
/// ```
/// use opcodec::{BigEndian, Bytes, Reader, Words16};
///
/// let input = [0, 5, 0, 7];
/// assert_eq!(Reader::<Bytes>::new(&input).read(8)?, 0);
/// assert_eq!(Reader::<Words16<BigEndian>>::new(&input).read(8)?, 5);
/// assert_eq!(Reader::<Words16<BigEndian>>::new(&input).read(32)?, 0x5_0007);
/// # Ok::<(), opcodec::Error>(())
/// ```
pub trait Stream: sealed::Sealed + Copy + 'static {
    /// The width of one unit.
    const UNIT_BITS: u32;
    /// Whether a number's most significant byte comes first.
    const BIG_ENDIAN: bool;

    /// The stream of the same units in the byte order `O`.
    type InOrder<O: ByteOrder>: Stream;
}

/// [`LittleEndian`] or [`BigEndian`]: the parameter of a [`Stream`].
pub trait ByteOrder: sealed::Sealed + Copy + 'static {
    /// Whether a number's most significant byte comes first.
    const BIG_ENDIAN: bool;
}

/// The least significant byte comes first. This is every [`Stream`]'s default.
#[derive(Debug, Clone, Copy)]
pub enum LittleEndian {}

/// The most significant byte comes first. See [`Stream`] for an example.
#[derive(Debug, Clone, Copy)]
pub enum BigEndian {}

impl sealed::Sealed for LittleEndian {}
impl ByteOrder for LittleEndian {
    const BIG_ENDIAN: bool = false;
}

impl sealed::Sealed for BigEndian {}
impl ByteOrder for BigEndian {
    const BIG_ENDIAN: bool = true;
}

/// A stream of single bits, which fill each byte from its lowest bit up.
///
/// ```
/// let mut reader = opcodec::Reader::<opcodec::Bits>::new(&[0b1111_1_101]);
/// assert_eq!(reader.read(3)?, 5);
/// assert_eq!(reader.read_signed(5)?, -1);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub enum Bits {}

impl sealed::Sealed for Bits {}
impl Stream for Bits {
    const UNIT_BITS: u32 = 1;
    const BIG_ENDIAN: bool = false;
    type InOrder<O: ByteOrder> = Self;
}

macro_rules! byte_aligned_streams {
    ($($name:ident = $bits:literal;)*) => {$(
        #[doc = concat!("A [`Stream`] of ", $bits, "-bit units, which need not be aligned in memory.")]
        ///
        /// As a [`Format`](crate::Format), it is one unit of opcode and then the operands.
        #[derive(Debug, Clone, Copy)]
        pub struct $name<O = LittleEndian>(PhantomData<O>);

        impl<O: ByteOrder> sealed::Sealed for $name<O> {}
        impl<O: ByteOrder> Stream for $name<O> {
            const UNIT_BITS: u32 = $bits;
            const BIG_ENDIAN: bool = O::BIG_ENDIAN;
            type InOrder<P: ByteOrder> = $name<P>;
        }
    )*};
}

byte_aligned_streams! {
    Bytes = 8;
    Words16 = 16;
    Words32 = 32;
    Words64 = 64;
}

/// What readers and writers derive from a stream's unit.
pub(crate) trait Geometry: Stream {
    const PACKED: bool = Self::UNIT_BITS == 1;
    /// Bytes in a unit. Byte strings in a bit stream count as in a byte stream.
    const UNIT_BYTES: usize = Self::UNIT_BITS.div_ceil(8) as usize;
    /// Two streams that have the same one store a number in the same bytes. It is never 0.
    const LAYOUT: u8 = Self::UNIT_BITS as u8 | Self::BIG_ENDIAN as u8;

    /// The width of the whole units that hold a number of `bits` bits.
    #[inline(always)]
    fn occupied_bits(bits: u32) -> u32 {
        bits.next_multiple_of(Self::UNIT_BITS)
    }

    /// Converts between a number of `bits` bits and its little-endian image, either way.
    #[inline(always)]
    fn reorder(value: u64, bits: u32) -> u64 {
        if Self::BIG_ENDIAN { value.swap_bytes().unbounded_shr(64 - bits) } else { value }
    }
}

impl<S: Stream> Geometry for S {}

#[inline(always)]
pub(crate) const fn low_mask(bits: u32) -> u64 {
    !u64::MAX.unbounded_shl(bits)
}

#[inline(always)]
pub(crate) const fn sign_extend(value: u64, bits: u32) -> i64 {
    if bits == 0 { 0 } else { (value << (64 - bits)) as i64 >> (64 - bits) }
}

/// Widths can come from the input, so a bad one is an error and not a panic.
#[inline(always)]
fn check_width(bits: u32) -> Result<(), Error> {
    if bits > 64 {
        let reason = "bits is wider than the limit of 64";
        return Err(ErrorKind::InvalidValue { value: bits.into(), reason }.into());
    }
    Ok(())
}

#[inline(always)]
fn check_unsigned(value: u64, bits: u32) -> Result<u64, Error> {
    if value & !low_mask(bits) != 0 {
        return Err(ErrorKind::TooWide { value, bits }.into());
    }
    Ok(value)
}

#[inline(always)]
fn check_signed(value: i64, bits: u32) -> Result<i64, Error> {
    if sign_extend(value as u64, bits) != value {
        return Err(out_of_range(value.into(), bits));
    }
    Ok(value)
}

/// What a label is as an integer. No field holds it, and the error that says so names the cause.
pub(crate) const LABEL_AS_INTEGER: i128 = 1 << 100;
pub(crate) const UNPLACED_LABEL: Error = Error::invalid("only a builder can encode a label");

/// The error for a number, of any 64-bit type, that a field of `bits` bits cannot hold.
#[cold]
#[inline]
pub(crate) fn out_of_range(value: i128, bits: u32) -> Error {
    if value == LABEL_AS_INTEGER {
        UNPLACED_LABEL
    } else if value < 0 {
        ErrorKind::TooNegative { value: value as i64, bits }.into()
    } else {
        ErrorKind::TooWide { value: value as u64, bits }.into()
    }
}

/// The units from `position` to the next multiple of `alignment`.
#[inline]
fn padding(position: u64, alignment: u64) -> u64 {
    position.checked_next_multiple_of(alignment).map_or(0, |next| next - position)
}
