//! Values that take some bits of a pattern.

use super::{Integer, convert};
use crate::error::Error;
use crate::stream::{Reader, Stream, Writer, low_mask, out_of_range, sign_extend};

/// A type that a field of a bit pattern can have.
///
/// Every [`Integer`] is one, and so are `bool`, a derived enum of up to 64 variants with no fields,
/// and a derived operand with patterns. A signed integer is sign-extended. An `Option` of one
/// is absent when its bits are all zero.
///
/// Implement it when the mapping depends on the width. Here the top quarter of any width is for
/// constants:
///
/// ```
/// use opcodec::{BitField, Bytes, Error, ErrorKind, Instruction, Operand};
///
/// #[derive(Debug, PartialEq, Operand)]
/// enum Source { Local(u16), Constant(u16) }
///
/// impl BitField for Source {
///     const MOST_BITS: u32 = 16;
///
///     fn from_bits(bits: u64, width: u32) -> Result<Self, Error> {
///         Ok(match bits.checked_sub(3 << (width - 2)) {
///             Some(index) => Self::Constant(index as u16),
///             None => Self::Local(bits as u16),
///         })
///     }
///
///     fn to_bits(&self, width: u32) -> Result<u64, Error> {
///         let first_constant = 3 << (width - 2);
///         match *self {
///             Self::Constant(index) => (first_constant + u64::from(index)).to_bits(width),
///             Self::Local(index) if u64::from(index) < first_constant => Ok(index.into()),
///             Self::Local(_) => Err(ErrorKind::Invalid { reason: "too many locals" }.into()),
///         }
///     }
/// }
///
/// #[derive(Instruction)]
/// #[op(format = Bytes, bits = ["0:8, _0:8", "1:8, _0:16"])]
/// struct Push(Source);
///
/// let program = [Push(Source::Constant(1)), Push(Source::Constant(64))];
/// assert_eq!(Push::encode_all(&program)?, [0, 0xc1, 1, 0x40, 0xc0]);
/// # Ok::<(), Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a field of a bit pattern",
    note = "use an integer, a newtype of one, a `bool`, an enum with no fields, or an operand with `bits` of its own and no generics, `context` or `stream`",
    note = "or implement `BitField` for it"
)]
pub trait BitField: Sized {
    /// The widest field that it can be. A wider one does not compile.
    const MOST_BITS: u32 = 64;

    /// Whether its highest bit is a sign. Only a bias asks.
    const HAS_SIGN: bool = false;

    /// The value of a field of `width` bits. A bias, and a rule such as `rd=0`, use a width of 64.
    ///
    /// # Errors
    ///
    /// If the bits stand for no value.
    fn from_bits(bits: u64, width: u32) -> Result<Self, Error>;

    /// The bits of a field of `width` bits.
    ///
    /// # Errors
    ///
    /// If it does not fit. The encoder then tries the next form.
    fn to_bits(&self, width: u32) -> Result<u64, Error>;

    /// The value of these bits, and of what it keeps after the instruction's pattern.
    #[doc(hidden)]
    #[inline(always)]
    fn __read<S: Stream>(bits: u64, width: u32, _: &mut Reader<'_, S>) -> Result<Self, Error> {
        Self::from_bits(bits, width)
    }

    /// Its bits, where the rest will be written too.
    #[doc(hidden)]
    #[inline(always)]
    fn __first_bits(&self, width: u32) -> Result<u64, Error> {
        self.to_bits(width)
    }

    #[doc(hidden)]
    #[inline(always)]
    fn __write_rest<S: Stream>(&self, _: &mut Writer<'_, S>) -> Result<(), Error> {
        Ok(())
    }
}

#[diagnostic::do_not_recommend]
impl<T: Integer> BitField for T {
    const MOST_BITS: u32 = T::BITS;
    const HAS_SIGN: bool = T::SIGNED;

    #[inline(always)]
    fn from_bits(bits: u64, width: u32) -> Result<Self, Error> {
        convert(if T::SIGNED { sign_extend(bits, width).into() } else { bits.into() })
    }

    #[inline(always)]
    fn to_bits(&self, width: u32) -> Result<u64, Error> {
        let value = self.to_i128();
        narrow(value, width, T::SIGNED).ok_or_else(|| out_of_range(value, width))
    }
}

impl BitField for bool {
    const MOST_BITS: u32 = 1;

    #[inline(always)]
    fn from_bits(bits: u64, _: u32) -> Result<Self, Error> {
        Ok(bits != 0)
    }

    #[inline(always)]
    fn to_bits(&self, _: u32) -> Result<u64, Error> {
        Ok((*self).into())
    }
}

#[diagnostic::do_not_recommend]
impl<T: BitField> BitField for Option<T> {
    const MOST_BITS: u32 = T::MOST_BITS;
    const HAS_SIGN: bool = T::HAS_SIGN;

    #[inline(always)]
    fn from_bits(bits: u64, width: u32) -> Result<Self, Error> {
        (bits != 0).then(|| T::from_bits(bits, width)).transpose()
    }

    #[inline(always)]
    fn to_bits(&self, width: u32) -> Result<u64, Error> {
        match self.as_ref().map(|value| value.to_bits(width)) {
            Some(Ok(0)) => Err(Error::invalid("its bits are zero, so it would be read as absent")),
            bits => bits.unwrap_or(Ok(0)),
        }
    }
}

/// The `width` bits of `value`, if it has no more.
#[inline(always)]
pub(crate) fn narrow(value: i128, width: u32, signed: bool) -> Option<u64> {
    let bits = value as u64 & low_mask(width);
    let read_back: i128 = if signed { sign_extend(bits, width).into() } else { bits.into() };
    (read_back == value).then_some(bits)
}
