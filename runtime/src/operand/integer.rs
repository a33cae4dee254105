//! Integer types, and the ways to store them.

use super::Codec;
use crate::error::Error;
use crate::schema::Coding;
use crate::stream::{Reader, Stream, Writer, out_of_range, sign_in_low_bit};

/// A Rust integer of up to 64 bits, or a derived newtype of one.
///
/// Any [`IntCodec`] can store it, and it can be folded into an opcode.
///
/// ```
/// use opcodec::{Integer, Operand};
///
/// #[derive(Debug, PartialEq, Operand)]
/// struct Reg(u8);
///
/// assert_eq!(Reg::from_i128(7), Some(Reg(7)));
/// assert_eq!(Reg::from_i128(256), None);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an integer",
    note = "use an integer of up to 64 bits, or a newtype of one with `#[derive(Operand)]`"
)]
pub trait Integer: Sized {
    /// The type's width.
    const BITS: u32;
    /// Whether it has negative values.
    const SIGNED: bool;

    /// Whether it is a branch target, which a builder may write with spare chunks.
    #[doc(hidden)]
    const __IS_TARGET: bool = false;

    /// The value.
    fn to_i128(&self) -> i128;

    /// The same value, if the type has it.
    fn from_i128(value: i128) -> Option<Self>;
}

/// A way to store any [`Integer`]. Each is a [`Codec`], and also serves for counts, tags and opcodes.
///
/// The unsigned types `u8` to `u64` stand for [`Fixed`] of their width.
///
/// ```
/// use opcodec::{Bytes, IntCodec, Reader, Uleb};
///
/// let input = Reader::<Bytes>::new(&[0x80, 0x02]);
/// assert_eq!(Uleb::read::<u32, _>(&mut input.clone())?, 256);
/// assert!(Uleb::read::<u8, _>(&mut input.clone()).is_err());
/// # Ok::<(), opcodec::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a codec for integers",
    note = "use `u8`, `u16`, `u32`, `u64`, `Fixed<N>`, `Vbr<N>` or `Uleb`"
)]
pub trait IntCodec {
    /// The width of the largest unsigned value that it can store.
    const BITS: u32;

    #[doc(hidden)]
    const __CODING: Option<Coding> = None;

    /// Reads one integer.
    ///
    /// # Errors
    ///
    /// If the input ends, or the number does not fit in a `T`.
    fn read<T: Integer, S: Stream>(reader: &mut Reader<'_, S>) -> Result<T, Error>;

    /// Writes one integer.
    ///
    /// # Errors
    ///
    /// If it does not fit.
    fn write<T: Integer, S: Stream>(writer: &mut Writer<'_, S>, value: &T) -> Result<(), Error>;
}

#[diagnostic::do_not_recommend]
impl<N: IntCodec, T: Integer, S: Stream, C> Codec<'_, T, S, C> for N {
    #[inline(always)]
    fn decode(reader: &mut Reader<'_, S>, _: &C) -> Result<T, Error> {
        N::read(reader)
    }

    #[inline]
    fn encode(value: &T, writer: &mut Writer<'_, S>, _: &C) -> Result<(), Error> {
        N::write(writer, value)
    }
}

/// Converts between integer types, and refuses to lose anything.
#[inline]
pub(crate) fn convert<T: Integer>(value: i128) -> Result<T, Error> {
    match T::from_i128(value) {
        Some(converted) => Ok(converted),
        None => Err(out_of_range(value, T::BITS - u32::from(T::SIGNED && value >= 0))),
    }
}

/// `BITS` bits, from 1 to 64: two's complement if the field's type is signed.
///
/// ```
/// use opcodec::{Bits, Fixed, IntCodec, Reader};
///
/// let input = Reader::<Bits>::new(&[0b11111]);
/// assert_eq!(Fixed::<5>::read::<u8, _>(&mut input.clone())?, 31);
/// assert_eq!(Fixed::<5>::read::<i8, _>(&mut input.clone())?, -1);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub enum Fixed<const BITS: u32> {}

impl<const BITS: u32> IntCodec for Fixed<BITS> {
    const BITS: u32 = {
        assert!(BITS >= 1 && BITS <= 64, "the width of `Fixed` must be from 1 to 64");
        BITS
    };
    const __CODING: Option<Coding> = Some(Coding::Fixed { bits: BITS });

    #[inline]
    fn read<T: Integer, S: Stream>(reader: &mut Reader<'_, S>) -> Result<T, Error> {
        if T::SIGNED {
            convert(reader.read_signed(Self::BITS)?.into())
        } else {
            convert(reader.read(Self::BITS)?.into())
        }
    }

    #[inline]
    fn write<T: Integer, S: Stream>(writer: &mut Writer<'_, S>, value: &T) -> Result<(), Error> {
        if T::SIGNED {
            writer.write_signed(convert(value.to_i128())?, Self::BITS)
        } else {
            writer.write(convert(value.to_i128())?, Self::BITS)
        }
    }
}

/// An unsigned number in chunks of `CHUNK` bits, from 2 to 64. See [`Reader::read_vbr`].
///
/// ```
/// use opcodec::{Bits, IntCodec, Reader, Vbr};
///
/// assert_eq!(Vbr::<4>::read::<u32, _>(&mut Reader::<Bits>::new(&[0x3b]))?, 27);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub enum Vbr<const CHUNK: u32> {}

impl<const CHUNK: u32> Vbr<CHUNK> {
    const CHECKED_CHUNK: u32 = {
        assert!(CHUNK >= 2 && CHUNK <= 64, "the width of a VBR chunk must be from 2 to 64");
        CHUNK
    };
}

impl<const CHUNK: u32> IntCodec for Vbr<CHUNK> {
    const BITS: u32 = 64;
    const __CODING: Option<Coding> = Some(Coding::Vbr { chunk: CHUNK });

    #[inline]
    fn read<T: Integer, S: Stream>(reader: &mut Reader<'_, S>) -> Result<T, Error> {
        convert(reader.read_vbr(Self::CHECKED_CHUNK)?.into())
    }

    #[inline]
    fn write<T: Integer, S: Stream>(writer: &mut Writer<'_, S>, value: &T) -> Result<(), Error> {
        let value: u64 = convert(value.to_i128())?;
        if T::__IS_TARGET && writer.spare_units > 0 {
            return writer.write_stretched(i128::from(value), CHUNK, T::BITS, false);
        }
        if CHUNK == 8 && writer.kept_width > 0 {
            return writer.write_kept(value.into(), 64, false);
        }
        writer.write_vbr(value, Self::CHECKED_CHUNK)
    }
}

/// Unsigned LEB128. See [`IntCodec`] for an example.
pub type Uleb = Vbr<8>;

/// A [`Vbr`] number with its sign in the lowest bit. See [`Reader::read_signed_vbr`].
///
/// ```
/// use opcodec::{Bits, IntCodec, Reader, SignedVbr};
///
/// assert_eq!(SignedVbr::<6>::read::<i32, _>(&mut Reader::<Bits>::new(&[7]))?, -3);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub enum SignedVbr<const CHUNK: u32> {}

impl<const CHUNK: u32> IntCodec for SignedVbr<CHUNK> {
    const BITS: u32 = 63;
    const __CODING: Option<Coding> = Some(Coding::SignedVbr { chunk: CHUNK });

    #[inline]
    fn read<T: Integer, S: Stream>(reader: &mut Reader<'_, S>) -> Result<T, Error> {
        convert(reader.read_signed_vbr(Vbr::<CHUNK>::CHECKED_CHUNK)?.into())
    }

    #[inline]
    fn write<T: Integer, S: Stream>(writer: &mut Writer<'_, S>, value: &T) -> Result<(), Error> {
        let value = convert(value.to_i128())?;
        if T::__IS_TARGET && writer.spare_units > 0 {
            return writer.write_stretched(
                sign_in_low_bit(value).into(),
                CHUNK,
                T::BITS + 1,
                false,
            );
        }
        writer.write_signed_vbr(value, Vbr::<CHUNK>::CHECKED_CHUNK)
    }
}

/// Signed LEB128.
///
/// ```
/// use opcodec::{Bytes, IntCodec, Reader, Sleb};
///
/// assert_eq!(Sleb::read::<i32, _>(&mut Reader::<Bytes>::new(&[0xc0, 0xbb, 0x78]))?, -123_456);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub enum Sleb {}

impl IntCodec for Sleb {
    const BITS: u32 = 63;
    const __CODING: Option<Coding> = Some(Coding::Sleb);

    #[inline]
    fn read<T: Integer, S: Stream>(reader: &mut Reader<'_, S>) -> Result<T, Error> {
        convert(reader.read_sleb()?.into())
    }

    #[inline]
    fn write<T: Integer, S: Stream>(writer: &mut Writer<'_, S>, value: &T) -> Result<(), Error> {
        let value: i64 = convert(value.to_i128())?;
        if T::__IS_TARGET && writer.spare_units > 0 {
            return writer.write_stretched(value.into(), 8, T::BITS + 1, true);
        }
        if writer.kept_width > 0 {
            return writer.write_kept(value.into(), 64, true);
        }
        writer.write_sleb(value)
    }
}

/// An integer of as many bits as its context says, from 0 to 64.
///
/// ```
/// use opcodec::{Bytes, Instruction, Width};
///
/// #[derive(Debug, PartialEq, Instruction)]
/// #[op(format = Bytes)]
/// struct Address { bits: u8, #[op(with = Width, context = bits)] value: u64 }
///
/// assert_eq!(Address::decode(&[0, 24, 1, 0, 1])?, Address { bits: 24, value: 0x10001 });
/// assert!(Address::encode_all([Address { bits: 8, value: 256 }]).is_err());
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub enum Width {}

impl<T: Integer, S: Stream, C: Integer> Codec<'_, T, S, C> for Width {
    #[inline]
    fn decode(reader: &mut Reader<'_, S>, bits: &C) -> Result<T, Error> {
        let bits = convert(bits.to_i128())?;
        convert(if T::SIGNED {
            reader.read_signed(bits)?.into()
        } else {
            reader.read(bits)?.into()
        })
    }

    #[inline]
    fn encode(value: &T, writer: &mut Writer<'_, S>, bits: &C) -> Result<(), Error> {
        let (value, bits) = (value.to_i128(), convert(bits.to_i128())?);
        if T::SIGNED {
            writer.write_signed(convert(value)?, bits)
        } else {
            writer.write(convert(value)?, bits)
        }
    }
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Integer for $ty {
            const BITS: u32 = <$ty>::BITS;
            const SIGNED: bool = <$ty>::MIN != 0;

            #[inline]
            fn to_i128(&self) -> i128 {
                *self as i128
            }

            #[inline]
            fn from_i128(value: i128) -> Option<Self> {
                Self::try_from(value).ok()
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64);

macro_rules! fixed_width_names {
    ($($ty:ty)*) => {$(
        impl IntCodec for $ty {
            const BITS: u32 = <$ty>::BITS;
            const __CODING: Option<Coding> = Some(Coding::Fixed { bits: <$ty>::BITS });

            #[inline]
            fn read<T: Integer, S: Stream>(reader: &mut Reader<'_, S>) -> Result<T, Error> {
                Fixed::<{ <$ty>::BITS }>::read(reader)
            }

            #[inline]
            fn write<T: Integer, S: Stream>(writer: &mut Writer<'_, S>, value: &T) -> Result<(), Error> {
                Fixed::<{ <$ty>::BITS }>::write(writer, value)
            }
        }
    )*};
}

fixed_width_names!(u8 u16 u32 u64);
