//! MLIR's attributes and types. Each is reduced to one text and kept once, so two are equal by value
//! exactly when their handles are. That text is what MLIR prints, except where MLIR would read its
//! own output back as another value.

mod affine;
mod attribute;
mod dense;
mod dialect;
mod elements;
mod location;
mod number;
mod scan;
mod shaped;
mod terms;
mod types;

pub(crate) use self::dialect::is_upstream;
pub(crate) use self::scan::Parser;
pub use self::terms::{Attribute, Name, Type};
pub(crate) use self::terms::{Shape, Terms, quoted};
