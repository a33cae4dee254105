//! x
#![forbid(unsafe_code)]
pub mod bitstream;
mod error;
pub use error::Error;
