//! Looking at any instruction or operand without matching on its variants.

use core::borrow::Borrow;
use core::fmt;

use super::display;
use crate::operand::{AnyTarget, Str};
use crate::schema::{Field, Kind, Schema, unknown_bits, variant_at};
use crate::set::{Body, BodyContext, BodySet};

/// An instruction or operand that can describe itself. Both derives implement it.
///
/// ```
/// use opcodec::{Operand, Value};
///
/// #[derive(Operand)]
/// enum Rounding { Nearest, Places(u8), #[op(unknown)] Other(u8) }
///
/// assert_eq!(Rounding::Places(2).display().to_string(), "Places(2)");
/// assert!(Rounding::Other(9).has_unknown());
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a field of an instruction or operand",
    note = "add `#[derive(Operand)]` to the type, or use an integer, float, `bool`, string, `Option`, `List`, `Vec` or array"
)]
pub trait Value: Sized {
    /// The type, as the [schema](crate::schema) gives it.
    const KIND: Kind;

    /// Shows the value to `visitor`, in the order of the stream.
    ///
    /// # Errors
    ///
    /// The visitor's first error.
    fn visit<V: OperandVisitor>(&self, visitor: &mut V) -> Result<(), V::Error>;

    /// The value as text.
    fn display(&self) -> impl fmt::Display {
        fmt::from_fn(|f| display::print(self, f))
    }

    /// Whether it holds a catch-all variant or unknown mask bits, at any depth short of a body.
    fn has_unknown(&self) -> bool {
        self.visit(&mut FindUnknown).is_err()
    }
}

/// A value with no parts. See [`OperandVisitor`] for an example.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Scalar<'a> {
    /// A `bool`.
    Bool(bool),
    /// An unsigned integer of up to 64 bits.
    Unsigned(u64),
    /// A signed integer of up to 64 bits.
    Signed(i64),
    /// A `u128`.
    Unsigned128(u128),
    /// An `i128`.
    Signed128(i128),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// A string.
    Text(Str<'a>),
    /// Bytes that are not text.
    Bytes(&'a [u8]),
}

/// Walks the parts of a [`Value`]. By default every method goes on into the parts and does no more.
///
/// ```
/// use opcodec::{Bytes, Instruction, List, OperandVisitor, Scalar, Value};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// struct Call<'a> { callee: u16, #[op(count = u8)] args: List<'a, u8> }
///
/// struct Sum(u64);
///
/// impl OperandVisitor for Sum {
///     type Error = ();
///
///     fn scalar(&mut self, scalar: Scalar<'_>) -> Result<(), ()> {
///         let Scalar::Unsigned(number) = scalar else { return Err(()) };
///         self.0 += number;
///         Ok(())
///     }
/// }
///
/// let mut sum = Sum(0);
/// Call { callee: 100, args: List::new(&[1, 2]) }.visit(&mut sum)?;
/// assert_eq!(sum.0, 103);
/// # Ok::<(), ()>(())
/// ```
#[allow(unused_variables, reason = "the names document the parameters")]
pub trait OperandVisitor: Sized {
    /// What stops the walk. Every method can return it.
    type Error;

    /// A number, string or the like.
    #[inline]
    fn scalar(&mut self, scalar: Scalar<'_>) -> Result<(), Self::Error> {
        Ok(())
    }

    /// A branch target. By default its number, if it has one, goes to [`scalar`](Self::scalar).
    #[inline]
    fn target(&mut self, target: AnyTarget) -> Result<(), Self::Error> {
        match target.number() {
            Some(number) if target.addressing.signed => self.scalar(Scalar::Signed(number as i64)),
            Some(number) => self.scalar(Scalar::Unsigned(number as u64)),
            None => Ok(()),
        }
    }

    /// The start of a derived value, which is the variant at `index` in `schema`.
    #[inline]
    fn enter(&mut self, schema: &'static Schema, index: usize) -> Result<(), Self::Error> {
        Ok(())
    }

    /// All the bits of the mask just entered. The parameters of those that are set follow as fields.
    #[inline]
    fn flags(&mut self, schema: &'static Schema, bits: u64) -> Result<(), Self::Error> {
        Ok(())
    }

    /// A field of the value last entered.
    #[inline]
    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Self::Error> {
        value.visit(self)
    }

    /// A field with `within`, whose targets are no branches but places in a body beside it.
    #[inline]
    fn side_table<T: Value>(
        &mut self,
        field: &'static Field,
        value: &T,
    ) -> Result<(), Self::Error> {
        self.field(field, value)
    }

    /// What a `Box` holds.
    #[inline]
    fn boxed<T: Value>(&mut self, value: &T) -> Result<(), Self::Error> {
        value.visit(self)
    }

    /// A body. By default its instructions are not decoded.
    #[inline]
    fn body<I: BodySet<C>, C: BodyContext>(
        &mut self,
        body: &Body<'_, I, C>,
    ) -> Result<(), Self::Error> {
        Ok(())
    }

    /// The end of the value last entered.
    #[inline]
    fn leave(&mut self, schema: &'static Schema) -> Result<(), Self::Error> {
        Ok(())
    }

    /// An `Option`.
    #[inline]
    fn optional<T: Value>(&mut self, value: Option<&T>) -> Result<(), Self::Error> {
        value.map_or(Ok(()), |value| value.visit(self))
    }

    /// A list or an array.
    #[inline]
    fn list<T: Value>(
        &mut self,
        mut elements: impl ExactSizeIterator<Item = impl Borrow<T>>,
    ) -> Result<(), Self::Error> {
        elements.try_for_each(|element| element.borrow().visit(self))
    }

    /// An operand with `#[op(own_display)]`. Its parts are skipped if this returns `true`.
    #[inline]
    fn own_text(&mut self, text: &dyn fmt::Display) -> Result<bool, Self::Error> {
        Ok(false)
    }
}

struct FindUnknown;

impl OperandVisitor for FindUnknown {
    type Error = ();

    fn enter(&mut self, schema: &'static Schema, index: usize) -> Result<(), ()> {
        if variant_at(schema, index).unknown { Err(()) } else { Ok(()) }
    }

    fn flags(&mut self, schema: &'static Schema, bits: u64) -> Result<(), ()> {
        if unknown_bits(schema, bits) == 0 { Ok(()) } else { Err(()) }
    }
}
