//! The same type with another lifetime, and how to make one from a recording of its parts.

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, string::String, vec::Vec};

use crate::operand::{Str, try_array};
use crate::set::Version;
use crate::stream::Stored;

/// Names a type at any lifetime, for [`List`](crate::List) and [`Owned`](crate::Owned).
///
/// Both derives implement it, for type arguments that borrow nothing.
///
/// ```
/// use opcodec::{Bytes, Instruction, List, Reborrow};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// struct Push<'a, T: Reborrow>(#[op(count = u8)] List<'a, T>);
///
/// assert_eq!(Push::encode_all(&[Push(List::new(&[7u16]))])?, [0, 1, 7, 0]);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be kept in a `List` or an `Owned`",
    note = "add `#[derive(Operand)]` to the type, or the bound `Reborrow` to a type parameter"
)]
pub trait Reborrow {
    /// This type, with `'x` for each of its lifetimes.
    type At<'x>: for<'y> Reborrow<At<'y> = Self::At<'y>> + 'x;

    #[doc(hidden)]
    fn __rebuild<'x>(stored: &mut Stored<'x>) -> Option<Self::At<'x>>;

    /// The bytes of an integer, or of a group of integers. It is 0 for any other type.
    #[doc(hidden)]
    const __PACKED_BYTES: u64 = 0;

    /// Reads such a value from little-endian bytes. A list of them then needs no call for each.
    #[doc(hidden)]
    #[inline(always)]
    fn __unpack<'x>(_: &mut &[u8]) -> Option<Self::At<'x>> {
        None
    }
}

macro_rules! scalars {
    ($($ty:ty => $at:ty: |$stored:ident| $rebuild:expr;)*) => {$(
        impl Reborrow for $ty {
            type At<'x> = $at;

            fn __rebuild<'x>($stored: &mut Stored<'x>) -> Option<$at> {
                Some($rebuild)
            }
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Reborrow for $ty {
            type At<'x> = Self;

            const __PACKED_BYTES: u64 = size_of::<Self>() as u64;

            fn __rebuild<'x>(stored: &mut Stored<'x>) -> Option<Self> {
                Some(stored.unsigned()? as Self)
            }

            #[inline(always)]
            fn __unpack<'x>(bytes: &mut &[u8]) -> Option<Self::At<'x>> {
                let (first, rest) = bytes.split_first_chunk()?;
                *bytes = rest;
                Some(Self::from_le_bytes(*first))
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64);

scalars! {
    () => (): |stored| stored.unsigned().map(drop)?;
    Version => Version: |stored| Version(u32::__rebuild(stored)?);
    bool => bool: |stored| stored.unsigned()? != 0;
    u128 => u128: |stored| stored.wide()?;
    i128 => i128: |stored| stored.wide()? as i128;
    f32 => f32: |stored| f32::from_bits(stored.unsigned()? as u32);
    f64 => f64: |stored| f64::from_bits(stored.unsigned()?);
    Str<'_> => Str<'x>: |stored| Str::new(stored.bytes()?);
    &str => &'x str: |stored| str::from_utf8(stored.bytes()?).ok()?;
    &[u8] => &'x [u8]: |stored| stored.bytes()?;
}

#[cfg(feature = "alloc")]
scalars!(String => String: |stored| <&str>::__rebuild(stored)?.into(););

#[cfg(feature = "alloc")]
impl<T: Reborrow> Reborrow for Box<T> {
    type At<'x> = Box<T::At<'x>>;

    fn __rebuild<'x>(stored: &mut Stored<'x>) -> Option<Self::At<'x>> {
        T::__rebuild(stored).map(Box::new)
    }
}

impl<T: Reborrow> Reborrow for Option<T> {
    type At<'x> = Option<T::At<'x>>;

    fn __rebuild<'x>(stored: &mut Stored<'x>) -> Option<Self::At<'x>> {
        if stored.unsigned()? == 0 { Some(None) } else { T::__rebuild(stored).map(Some) }
    }
}

impl<T: Reborrow, const N: usize> Reborrow for [T; N] {
    type At<'x> = [T::At<'x>; N];

    fn __rebuild<'x>(stored: &mut Stored<'x>) -> Option<Self::At<'x>> {
        stored.unsigned()?;
        try_array(|| T::__rebuild(stored).ok_or(())).ok()
    }
}

#[cfg(feature = "alloc")]
impl<T: Reborrow> Reborrow for Vec<T> {
    type At<'x> = Vec<T::At<'x>>;

    fn __rebuild<'x>(stored: &mut Stored<'x>) -> Option<Self::At<'x>> {
        (0..stored.unsigned()?).map(|_| T::__rebuild(stored)).collect()
    }
}
