//! Why a generated decoder failed.

#![allow(missing_docs, reason = "none of this is public API")]

use crate::error::Error;

/// Where a decoder leaves its failure. Returned beside the operands, it would slow the good path.
/// The common ones are a few stores, since a call would make the good path save registers.
#[derive(Clone, Copy)]
pub enum Fault {
    /// Nothing has failed, or else the header has.
    Header,
    /// The caller will not look, so no call need be made.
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
