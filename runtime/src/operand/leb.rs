//! LEB128 with a limit on its length, and a choice about spare bytes.

use super::{IntCodec, Integer, convert, narrow};
use crate::error::Error;
use crate::schema::Coding;
use crate::stream::{Bytes, Reader, Stream, Writer, out_of_range, sign_extend};

const TOO_LONG: Error = Error::invalid("a LEB128 number has more bytes than its width allows");
const PADDED: Error = Error::invalid("a LEB128 number has spare bytes");

/// LEB128 of a number of `BITS` bits, in at most `BITS / 7` bytes, rounded up. It is signed if the
/// field's type is.
///
/// | Codec | Reads spare bytes | Writes |
/// |---|---|---|
/// | `Leb` | yes | the fewest bytes |
/// | [`MinimalLeb`] | no | the fewest bytes |
/// | [`PaddedLeb`] | yes | all the bytes, which leaves room for a linker to patch it |
///
/// ```
/// use opcodec::{Bytes, Instruction, Leb, MinimalLeb, PaddedLeb};
///
/// #[derive(Debug, PartialEq, Instruction)]
/// #[op(format = Bytes)]
/// enum Op {
///     Const(#[op(with = Leb<32>)] i32),
///     Get(#[op(with = MinimalLeb<32>)] u32),
///     Call(#[op(with = PaddedLeb<32>)] u32),
/// }
///
/// assert_eq!(Op::decode(&[0, 0xfe, 0x7f])?, Op::Const(-2));
/// assert!(Op::decode(&[1, 0x83, 0]).is_err());
/// assert_eq!(Op::encode_all(&[Op::Call(3)])?, [2, 0x83, 0x80, 0x80, 0x80, 0]);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub enum Leb<const BITS: u32> {}

/// A [`Leb`] that refuses spare bytes, so that a value has one encoding.
#[derive(Debug, Clone, Copy)]
pub enum MinimalLeb<const BITS: u32> {}

/// A [`Leb`] that is written in as many bytes as its width allows.
#[derive(Debug, Clone, Copy)]
pub enum PaddedLeb<const BITS: u32> {}

macro_rules! codecs {
    ($($name:ident: minimal = $minimal:literal, padded = $padded:literal;)*) => {$(
        impl<const BITS: u32> IntCodec for $name<BITS> {
            const BITS: u32 = {
                assert!(BITS >= 1 && BITS <= 64, "the width of a LEB128 number must be from 1 to 64");
                BITS
            };
            const __CODING: Option<Coding> =
                Some(Coding::Leb { bits: BITS, minimal: $minimal, padded: $padded });

            #[inline(always)]
            fn read<T: Integer, S: Stream>(reader: &mut Reader<'_, S>) -> Result<T, Error> {
                // Naming the width checks it.
                let _ = <Self as IntCodec>::BITS;
                read::<T, S, BITS, $minimal>(reader)
            }

            #[inline]
            fn write<T: Integer, S: Stream>(writer: &mut Writer<'_, S>, value: &T) -> Result<(), Error> {
                write(writer, value, Self::BITS, $minimal, $padded)
            }
        }
    )*};
}

codecs! {
    Leb: minimal = false, padded = false;
    MinimalLeb: minimal = true, padded = false;
    PaddedLeb: minimal = false, padded = true;
}

#[inline(always)]
fn read<T: Integer, S: Stream, const BITS: u32, const MINIMAL: bool>(
    reader: &mut Reader<'_, S>,
) -> Result<T, Error> {
    let byte = reader.read(8)?;
    if byte < 0x80 && BITS >= 7 {
        return convert(extend::<T>(byte).into());
    }
    if S::UNIT_BITS != 8 {
        return read_rest(reader, byte, BITS, MINIMAL);
    }
    let (value, rest) = read_apart::<T, BITS, MINIMAL>(reader.cursor(), byte)?;
    *reader = reader.with_cursor(rest, 0);
    Ok(value)
}

/// [`read_rest`] as a call, which leaves what reads a number small enough to inline. It takes and gives
/// only the bytes, as a reader that is lent to a call cannot stay in registers.
#[inline(never)]
fn read_apart<T: Integer, const BITS: u32, const MINIMAL: bool>(
    bytes: &[u8],
    first: u64,
) -> Result<(T, &[u8]), Error> {
    let mut reader = Reader::<Bytes>::new(bytes);
    Ok((read_rest(&mut reader, first, BITS, MINIMAL)?, reader.cursor()))
}

#[inline(always)]
fn extend<T: Integer>(byte: u64) -> i64 {
    if T::SIGNED { sign_extend(byte, 7) } else { byte as i64 }
}

/// Reads on after the first `byte`.
#[inline(always)]
fn read_rest<T: Integer, S: Stream>(
    reader: &mut Reader<'_, S>,
    mut byte: u64,
    bits: u32,
    minimal: bool,
) -> Result<T, Error> {
    let (mut value, mut shift) = (0, 0);
    while byte >= 0x80 {
        let payload = byte & 0x7f;
        (value, shift) = (value | payload << shift, shift + 7);
        if shift >= bits {
            return Err(TOO_LONG);
        }
        byte = reader.read(8)?;
        if minimal && byte < 0x80 && extend::<T>(byte) == extend::<T>(payload) >> 7 {
            return Err(PADDED);
        }
    }
    let last = extend::<T>(byte);
    if !matches!(last >> (bits - shift - u32::from(T::SIGNED)).min(7), 0 | -1) {
        return Err(Error::invalid("a LEB128 number has bits past its width"));
    }
    value |= (last as u64) << shift;
    convert(if T::SIGNED { (value as i64).into() } else { value.into() })
}

#[inline(always)]
fn write<T: Integer, S: Stream>(
    writer: &mut Writer<'_, S>,
    value: &T,
    bits: u32,
    minimal: bool,
    padded: bool,
) -> Result<(), Error> {
    let mut value = value.to_i128();
    narrow(value, bits, T::SIGNED).ok_or_else(|| out_of_range(value, bits))?;
    if T::__IS_TARGET && !minimal && !padded && writer.spare_units > 0 {
        return writer.write_stretched(value, 8, bits, T::SIGNED);
    }
    if !minimal && writer.kept_width > 0 {
        return writer.write_kept(value, bits, T::SIGNED);
    }
    for _ in 1..bits.div_ceil(7) {
        if !padded && narrow(value, 7, T::SIGNED).is_some() {
            break;
        }
        writer.write(value as u64 & 0x7f | 0x80, 8)?;
        value >>= 7;
    }
    writer.write(value as u64 & 0x7f, 8)
}
