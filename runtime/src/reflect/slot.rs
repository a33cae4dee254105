//! Operands that are one integer, alone or inside newtypes.

use core::convert::Infallible;

use super::{OperandVisitor, Scalar, Value};
use crate::schema::{Field, Kind, Role, Schema};

/// Where a number stands in an instruction. `Reflect` has an example.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Slot {
    /// The field that holds it, perhaps in an `Option` or a list.
    pub field: &'static Field,
    /// Its type, with any newtypes.
    pub kind: Kind,
    /// The role of the outermost field around it that has one.
    pub role: Option<Role>,
}

impl Slot {
    /// The name of its type, if that is derived.
    pub fn type_name(&self) -> Option<&'static str> {
        if let Kind::Derived(schema) = self.kind { Some(schema.name) } else { None }
    }
}

/// The number in a value whose kind [is an integer](Kind::is_integer).
#[inline]
pub(crate) fn integer_in(value: &impl Value) -> i128 {
    struct Last(i128);

    impl OperandVisitor for Last {
        type Error = Infallible;

        #[inline]
        fn scalar(&mut self, scalar: Scalar<'_>) -> Result<(), Infallible> {
            match scalar {
                Scalar::Unsigned(number) => self.0 = number.into(),
                Scalar::Signed(number) => self.0 = number.into(),
                _ => {}
            }
            Ok(())
        }
    }

    let mut last = Last(0);
    let Ok(()) = value.visit(&mut last);
    last.0
}

/// The number of an integer or a `bool`, or the index of an enum's variant.
#[inline]
pub fn default_number<T: Value>(value: &T) -> i128 {
    struct First;

    impl OperandVisitor for First {
        type Error = i128;

        #[inline]
        fn scalar(&mut self, scalar: Scalar<'_>) -> Result<(), i128> {
            Err((scalar == Scalar::Bool(true)).into())
        }

        #[inline]
        fn enter(&mut self, _: &'static Schema, index: usize) -> Result<(), i128> {
            Err(index as i128)
        }
    }

    if const { T::KIND.is_integer() } {
        integer_in(value)
    } else {
        value.visit(&mut First).err().unwrap_or(0)
    }
}
