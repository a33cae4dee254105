//! How one value maps to units.

mod bit_field;
pub(crate) mod composed;
mod encoded;
pub(crate) mod framed;
mod integer;
mod into_operand;
mod kept_width;
mod leb;
mod list;
mod register_list;
mod standard;
mod string;
#[cfg(feature = "alloc")]
mod table;
mod target;
mod view;

pub use bit_field::BitField;
pub(crate) use bit_field::narrow;
pub(crate) use integer::convert;
pub use integer::{Fixed, IntCodec, Integer, SignedVbr, Sleb, Uleb, Vbr, Width};
pub use into_operand::IntoOperand;
pub use kept_width::{KeepsWidth, KeptWidth};
pub use leb::{Leb, MinimalLeb, PaddedLeb};
pub use list::{List, ListIter};
pub use register_list::RegisterList;
pub(crate) use standard::try_array;
pub use string::Str;
#[cfg(feature = "alloc")]
pub use table::Table;
#[cfg(feature = "alloc")]
pub(crate) use target::Aim;
pub use target::{
    Abs, AnyTarget, FromEnd, FromLabel, FromStart, FromZero, Label, Origin, Place, Rel, Target,
};
pub use view::{View, Viewed};

use crate::error::Error;
use crate::reflect::Value;
use crate::stream::{Reader, Stream, Writer};

/// A type with an encoding of its own, on the stream `S` and in the context `C`.
///
/// Derive it. For a layout that attributes cannot state, write a [`Codec`] and name it in
/// `#[op(with = ...)]`, on the field or on the type.
///
/// | Type | Encoding |
/// |---|---|
/// | integers, floats | their full width |
/// | `bool` | one unit, 0 or 1 |
/// | [`Str`](crate::Str), `&str`, `String` | the bytes, then NUL |
/// | `Option<T>` | present unless the instruction has ended |
/// | [`List`](crate::List), `Vec<T>`, `&[u8]` | up to the end of the instruction |
/// | [`Body`](crate::Body) | instructions, up to the end of the instruction |
/// | `[T; N]` | the elements |
/// | `Box<T>` | the `T` |
///
/// ```
/// use opcodec::{Bytes, Operand, Reader};
///
/// #[derive(Debug, PartialEq, Operand)]
/// struct Point { x: i8, y: i8 }
///
/// let point = Point::decode(&mut Reader::<Bytes>::new(&[1, 0xff]), &())?;
/// assert_eq!(point, Point { x: 1, y: -1 });
/// # Ok::<(), opcodec::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an operand of the stream `{S}` in the context `{C}`",
    note = "add `#[derive(Operand)]` to the type, or give the field a codec with `#[op(with = ...)]`",
    note = "the field needs `context = ...` for an operand with a context of its own, `nested` for an instruction set, and `view` for a `View`"
)]
pub trait Operand<'a, S: Stream, C = ()>: Value {
    /// Reads one value.
    ///
    /// # Errors
    ///
    /// If the input ends, or holds no value of this type.
    fn decode(reader: &mut Reader<'a, S>, cx: &C) -> Result<Self, Error>;

    /// Writes this value.
    ///
    /// # Errors
    ///
    /// If [`decode`](Self::decode) could not give the value back.
    fn encode(&self, writer: &mut Writer<'_, S>, cx: &C) -> Result<(), Error>;

    /// The units of a plain type, which has one size and no invalid value. Any other has 0.
    #[doc(hidden)]
    const __PLAIN_UNITS: u64 = 0;
}

/// A way to store a `T`, chosen with `#[op(with = ...)]`.
///
/// Both functions must depend on their arguments alone, since either can run twice for one value. In a
/// [`List`] or a [`View`], the second run sees only the units of that field, at their position modulo 64.
///
/// ```
/// use opcodec::{Bytes, Codec, Error, ErrorKind, Instruction, Reader, Stream, Writer};
///
/// /// A power of two, stored as its exponent.
/// struct Log2;
///
/// impl<S: Stream, C> Codec<'_, u32, S, C> for Log2 {
///     fn decode(reader: &mut Reader<'_, S>, _: &C) -> Result<u32, Error> {
///         Ok(1 << reader.read(5)?)
///     }
///
///     fn encode(value: &u32, writer: &mut Writer<'_, S>, _: &C) -> Result<(), Error> {
///         if !value.is_power_of_two() {
///             let (value, reason) = (u64::from(*value), "is not a power of two");
///             return Err(ErrorKind::InvalidValue { value, reason }.into());
///         }
///         writer.write(value.ilog2().into(), 5)
///     }
/// }
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op { Align(#[op(with = Log2)] u32) }
///
/// assert_eq!(Op::encode_all(&[Op::Align(4096)])?, [0, 12]);
/// assert!(Op::encode_all(&[Op::Align(3)]).is_err());
/// # Ok::<(), Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a codec for `{T}` on the stream `{S}` in the context `{C}`",
    note = "implement `Codec` for it, or name another codec in `#[op(with = ...)]`",
    note = "`count`, `len` and `rest` need a list or string, whose elements are `Clone` and get their context from `each`",
    note = "a `List` or a `View` names its context last, as in `List<'a, T, u8>`, and that must be `Copy`",
    note = "`nested` needs an instruction set of the same stream, and `context = ...` if its context differs"
)]
pub trait Codec<'a, T, S: Stream, C = ()> {
    /// Reads one value.
    ///
    /// # Errors
    ///
    /// If the input ends, or holds no value in this encoding.
    fn decode(reader: &mut Reader<'a, S>, cx: &C) -> Result<T, Error>;

    /// Writes one value.
    ///
    /// # Errors
    ///
    /// If [`decode`](Self::decode) could not give the value back.
    fn encode(value: &T, writer: &mut Writer<'_, S>, cx: &C) -> Result<(), Error>;

    #[doc(hidden)]
    const __PLAIN_UNITS: u64 = 0;
}

/// The [`Codec`] of a field that names none: the type's own [`Operand`] encoding.
///
/// ```
/// use opcodec::{Bytes, Codec, Natural, Reader};
///
/// let value: u16 = Natural::decode(&mut Reader::<Bytes>::new(&[1, 1]), &())?;
/// assert_eq!(value, 257);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub enum Natural {}

impl<'a, T: Operand<'a, S, C>, S: Stream, C> Codec<'a, T, S, C> for Natural {
    const __PLAIN_UNITS: u64 = T::__PLAIN_UNITS;

    #[inline(always)]
    fn decode(reader: &mut Reader<'a, S>, cx: &C) -> Result<T, Error> {
        T::decode(reader, cx)
    }

    #[inline(always)]
    fn encode(value: &T, writer: &mut Writer<'_, S>, cx: &C) -> Result<(), Error> {
        value.encode(writer, cx)
    }
}
