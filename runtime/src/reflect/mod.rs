//! Looking at, making and changing instructions without naming their variants.
//!
//! An [`OperandVisitor`] takes a value apart. A `Draft` is its inverse: it asks
//! an `OperandSource` for the parts, and gives the typed value. Those two and `Reflect` need the
//! feature `reflect`.

#[cfg(feature = "arbitrary")]
mod arbitrary;
#[cfg(feature = "text")]
pub(crate) mod census;
#[cfg(feature = "serde")]
mod deserialize;
pub(crate) mod display;
#[cfg(feature = "reflect")]
pub(crate) mod draft;
#[cfg(any(feature = "text", feature = "verify"))]
pub(crate) mod flow;
pub(crate) mod output;
#[cfg(feature = "alloc")]
pub(crate) mod owned;
#[cfg(feature = "alloc")]
pub(crate) mod path;
pub(crate) mod reborrow;
#[cfg(feature = "alloc")]
pub(crate) mod recorder;
#[cfg(feature = "alloc")]
pub(crate) mod rewrite;
#[cfg(feature = "reflect")]
mod roles;
#[cfg(feature = "serde")]
mod serialize;
pub(crate) mod shown;
pub(crate) mod slot;
pub(crate) mod spelling;
mod standard;
pub(crate) mod value;

#[cfg(feature = "reflect")]
pub use draft::{Draft, OperandSource};
#[cfg(any(feature = "arbitrary", feature = "serde"))]
pub(crate) use owned::Owned;
pub(crate) use reborrow::Reborrow;
#[cfg(feature = "alloc")]
pub(crate) use recorder::{LabelUse, Recorder};
#[cfg(feature = "reflect")]
pub use roles::Reflect;
#[cfg(feature = "command")]
pub(crate) use roles::record_changed;
pub(crate) use slot::{Slot, integer_in};
pub(crate) use value::{OperandVisitor, Scalar, Value};
