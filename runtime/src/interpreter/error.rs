//! Why a run ended early.

use core::fmt;

use crate::error::{Error, ErrorKind};
use crate::schema::Variant;

/// Why a run ended before a handler stopped it, and where. See [`Interpreter`](crate::Interpreter).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RunError<E> {
    /// Only its position, instruction and operand count.
    pub(super) place: Error,
    pub(super) kind: RunErrorKind<E>,
}

/// The cause of a [`RunError`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum RunErrorKind<E> {
    /// A handler failed.
    Handler(E),
    /// An instruction does not decode, or control leaves the code.
    Code(ErrorKind),
    /// The fuel ran out before this instruction. With more, the run can go on.
    OutOfFuel,
}

impl<E> RunError<E> {
    /// The cause.
    pub const fn kind(&self) -> &RunErrorKind<E> {
        &self.kind
    }

    /// The cause, to keep.
    pub fn into_kind(self) -> RunErrorKind<E> {
        self.kind
    }

    /// Where the instruction starts, in units of its stream.
    pub fn position(&self) -> u64 {
        self.place.position().unwrap_or_default()
    }

    /// The instruction, if there is a known one at the position.
    pub const fn instruction(&self) -> Option<&'static Variant> {
        self.place.instruction()
    }
}

impl<E: fmt::Display> fmt::Display for RunError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.write_place("", f)?;
        match &self.kind {
            RunErrorKind::Handler(error) => error.fmt(f),
            RunErrorKind::Code(kind) => kind.fmt(f),
            RunErrorKind::OutOfFuel => f.write_str("the fuel has run out"),
        }
    }
}

impl<E: fmt::Debug + fmt::Display> core::error::Error for RunError<E> {}
