//! Making and changing instructions without naming their variants. It needs the feature `reflect`.
//!
//! An [`OperandVisitor`](crate::OperandVisitor) takes a value apart. A [`Draft`] is its inverse: it
//! asks an [`OperandSource`] for the parts, and gives the typed value.

#[cfg(feature = "arbitrary")]
mod arbitrary;
#[cfg(feature = "serde")]
mod deserialize;
mod draft;
mod roles;
#[cfg(feature = "serde")]
mod serialize;

pub use draft::{Draft, OperandSource};
pub use roles::Reflect;
#[cfg(feature = "text")]
pub(crate) use roles::record_changed;
