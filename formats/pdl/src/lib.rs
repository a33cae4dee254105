//! PDL.
#![forbid(unsafe_code)]
mod error;
mod graph;
mod host;
mod ir;
mod syntax;
pub use error::Error;
pub use host::{Host, NewOp};
pub use ir::{Ir, OpTraits, Operation, Value};
pub use syntax::{Attribute, Name, Type};
