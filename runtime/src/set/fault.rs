//! Why a generated decoder failed.

#![allow(missing_docs, reason = "none of this is public API")]

use crate::error::Error;

/// Why a shape's reader gave `None`. It is an output parameter, which keeps the result small.
///
/// A common cause takes a few stores. Building an [`Error`] there would make the reader save registers.
#[derive(Clone, Copy)]
pub enum Fault {
    /// No operand has been blamed. So if reading failed, the header is wrong.
    Header,
    /// The caller ignores the cause, so the reader need not record it.
    Unwanted,
    /// The operands from `first` on take `units`, and only `remaining` units are there.
    CutShort {
        first: u16,
        units: &'static [u64],
        remaining: u64,
    },
    /// The input ends inside a pattern, so which one it is cannot be known.
    CutPattern,
    LeftOver {
        units: u64,
    },
    Operand(Error),
}
