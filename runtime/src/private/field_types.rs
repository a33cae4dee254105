//! What lets a mistake in a field's type be one error, and not one for each use of that type.

#![allow(missing_docs, reason = "none of this is public API")]

use core::marker::PhantomData;

use crate::reflect::Value;

/// Gives a type back as it is. If the constant `OK` does not compile, the result is the compiler's
/// own error type, of which it reports nothing more.
pub trait Checked<const OK: bool> {
    type Itself: ?Sized;
}

impl<T: ?Sized, const OK: bool> Checked<OK> for T {
    type Itself = T;
}

/// The same as [`Value`], but its error lists no other types.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an operand",
    label = "add `#[derive(Operand)]` to `{Self}`, or `#[derive(Instruction)]` if it is `nested`"
)]
pub trait FieldType {
    const OK: () = ();
}

#[diagnostic::do_not_recommend]
impl<T: Value> FieldType for T {}

/// A derived type whose fields have other types that may be derived. It implements [`Within`].
pub trait Holder {}

/// `Probe::<T>::IS_HOLDER` says whether `T` is a [`Holder`].
pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: Holder> Probe<T> {
    /// An inherent constant wins over that of [`NoHolder`], where its bound holds.
    pub const IS_HOLDER: bool = true;
}

pub trait NoHolder {
    const IS_HOLDER: bool = false;
}

impl<T: ?Sized> NoHolder for Probe<T> {}

/// The type holds types that nest at most `Levels` deep. `()` is 0, and `(N,)` is one more than `N`.
pub trait Within<Levels> {}

/// A `T` in a field.
pub struct Held<T: ?Sized, const IS_HOLDER: bool>(PhantomData<T>);

impl<T: ?Sized, N> Within<N> for Held<T, false> {}
impl<T: Within<N>, N> Within<(N,)> for Held<T, true> {}

type Add4<N> = ((((N,),),),);
type Add16<N> = Add4<Add4<Add4<Add4<N>>>>;
/// Each level takes two of the 128 steps that the compiler allows itself.
type MostLevels = Add16<Add16<Add16<()>>>;

/// Types that hold each other nest past any limit. A limit finds that before the compiler finds a cycle.
#[diagnostic::on_unimplemented(
    message = "`{Self}` holds itself, or holds a type that does",
    label = "give this field `#[op(recursive)]`, or put `{Self}` in a `Box`"
)]
pub trait Finite<const IS_HOLDER: bool> {
    const OK: () = ();
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized, const IS_HOLDER: bool> Finite<IS_HOLDER> for T where
    Held<T, IS_HOLDER>: Within<MostLevels>
{
}
