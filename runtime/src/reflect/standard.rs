//! Rust's own types as values.

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, string::String, vec::Vec};

use super::{OperandVisitor, Scalar, Value};
use crate::operand::Str;
use crate::schema::Kind;
use crate::set::Version;

macro_rules! scalars {
    ($($ty:ty: $kind:expr, |$value:ident| $scalar:expr;)*) => {$(
        impl Value for $ty {
            const KIND: Kind = $kind;

            #[inline]
            fn visit<V: OperandVisitor>(&self, visitor: &mut V) -> Result<(), V::Error> {
                let $value = self;
                visitor.scalar($scalar)
            }
        }
    )*};
}

macro_rules! integers {
    ($sign:ident $wide:ty: $($ty:ty)*) => {
        scalars!($($ty: Kind::$sign { bits: <$ty>::BITS }, |value| Scalar::$sign(*value as $wide);)*);
    };
}

integers!(Unsigned u64: u8 u16 u32 u64 usize);
integers!(Signed i64: i8 i16 i32 i64);

scalars! {
    Version: u32::KIND, |version| Scalar::Unsigned(version.0.into());
    bool: Kind::Bool, |value| Scalar::Bool(*value);
    u128: Kind::Unsigned { bits: 128 }, |value| Scalar::Unsigned128(*value);
    i128: Kind::Signed { bits: 128 }, |value| Scalar::Signed128(*value);
    f32: Kind::Float { bits: 32 }, |value| Scalar::F32(*value);
    f64: Kind::Float { bits: 64 }, |value| Scalar::F64(*value);
    Str<'_>: Kind::Text, |text| Scalar::Text(*text);
    &str: Kind::Text, |text| Scalar::Text(Str::from(*text));
    &[u8]: Kind::Bytes, |bytes| Scalar::Bytes(bytes);
}

#[cfg(feature = "alloc")]
scalars!(String: Kind::Text, |text| Scalar::Text(text.as_str().into()););

/// The context of a body that needs none. It is an array of nothing.
impl Value for () {
    const KIND: Kind = <[bool; 0]>::KIND;

    fn visit<V: OperandVisitor>(&self, visitor: &mut V) -> Result<(), V::Error> {
        [false; 0].visit(visitor)
    }
}

#[cfg(feature = "alloc")]
impl<T: Value> Value for Box<T> {
    const KIND: Kind = Kind::recursive::<T>();

    fn visit<V: OperandVisitor>(&self, visitor: &mut V) -> Result<(), V::Error> {
        visitor.boxed::<T>(self)
    }
}

impl<T: Value> Value for Option<T> {
    const KIND: Kind = Kind::Optional(&T::KIND);

    #[inline]
    fn visit<V: OperandVisitor>(&self, visitor: &mut V) -> Result<(), V::Error> {
        visitor.optional(self.as_ref())
    }
}

impl<T: Value, const N: usize> Value for [T; N] {
    const KIND: Kind = Kind::Array { element: &T::KIND, length: N };

    #[inline]
    fn visit<V: OperandVisitor>(&self, visitor: &mut V) -> Result<(), V::Error> {
        visitor.list::<T>(self.iter())
    }
}

#[cfg(feature = "alloc")]
impl<T: Value> Value for Vec<T> {
    const KIND: Kind = Kind::List(&T::KIND);

    #[inline]
    fn visit<V: OperandVisitor>(&self, visitor: &mut V) -> Result<(), V::Error> {
        visitor.list::<T>(self.iter())
    }
}
