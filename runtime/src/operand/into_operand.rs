//! What the generated methods of a builder take.

use crate::operand::{KeptWidth, Label, List, Str, Target, View};
use crate::reflect::Reborrow;

/// What a [`Builder`](crate::Builder)'s method takes for a field of type `T`.
///
/// That is a `T`, a [`Label`] for a branch target, a `&str` for a [`Str`], a `&T` for a [`View`],
/// or a borrowed slice, array or `Vec` for a [`List`]. Unlike `Into`, it leaves no doubt about the type
/// of a literal.
///
/// ```
/// use opcodec::{IntoOperand, List};
///
/// let list: List<u16> = (&[1, 2]).into_operand();
/// assert_eq!(list.len(), 2);
/// ```
#[diagnostic::on_unimplemented(message = "this operand must be a `{T}`, not a `{Self}`")]
pub trait IntoOperand<T> {
    /// The field's value.
    fn into_operand(self) -> T;
}

macro_rules! conversions {
    ($($(#[$attr:meta])* [$($generics:tt)*] $from:ty => $to:ty: $convert:expr;)*) => {$(
        $(#[$attr])*
        impl<$($generics)*> IntoOperand<$to> for $from {
            #[inline]
            fn into_operand(self) -> $to {
                $convert(self)
            }
        }
    )*};
}

conversions! {
    [T] T => T: core::convert::identity;
    [N, O, const SCALE: i32] Label => Target<N, O, SCALE>: Target::from;
    [T] T => KeptWidth<T>: KeptWidth::from;
    ['a] &'a str => Str<'a>: Str::from;
    ['a, const N: usize] &'a [u8; N] => &'a [u8]: <[u8; N]>::as_slice;
    ['a, T: Reborrow, C: Copy + 'static] &'a T => View<'a, T, C>: View::new;
    ['a, T: Reborrow, C: Copy + 'static] &'a [T] => List<'a, T, C>: List::new;
    ['a, T: Reborrow, C: Copy + 'static, const N: usize] &'a [T; N] => List<'a, T, C>: List::new;
    #[cfg(feature = "alloc")]
    ['a, T: Reborrow, C: Copy + 'static] &'a alloc::vec::Vec<T> => List<'a, T, C>: List::new;
}
