//! Why a run ended early.

use core::fmt;

use crate::error::{Error, ErrorKind};
use crate::schema::Variant;
use crate::set::{Instruction, StreamOf};
use crate::stream::Reader;

/// Why a run ended before a handler stopped it, and where. See [`Interpreter`](crate::Interpreter).
#[derive(Clone, PartialEq, Eq)]
pub struct RunError<E> {
    /// Only its position, instruction and operand count.
    place: Error,
    /// With `None` the code is one body.
    body: Option<u32>,
    kind: RunErrorKind<E>,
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

    /// The index of the body that the instruction is in.
    pub fn body(&self) -> u32 {
        self.body.unwrap_or(0)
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

impl<E: fmt::Debug> fmt::Debug for RunError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("RunError");
        fields.field("kind", &self.kind).field("body", &self.body());
        fields.field("position", &self.position());
        fields.field("instruction", &self.instruction().map(|it| it.name)).finish()
    }
}

impl<E: fmt::Display> fmt::Display for RunError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.body.map_or(Ok(()), |body| write!(f, "in body {body}, "))?;
        self.place.write_place("", f)?;
        match &self.kind {
            RunErrorKind::Handler(error) => error.fmt(f),
            RunErrorKind::Code(kind) => kind.fmt(f),
            RunErrorKind::OutOfFuel => f.write_str("the fuel has run out"),
        }
    }
}

impl<E: fmt::Debug + fmt::Display> core::error::Error for RunError<E> {}

/// A [`RunErrorKind`], before anyone has looked at the instruction.
pub(super) enum Halt<E> {
    Undecoded,
    Strayed,
    /// A replacement cannot take the instruction's place.
    Misfit,
    ClockWentBack,
    Because(RunErrorKind<E>),
}

impl<E> Halt<E> {
    /// The error for the instruction at `position`. If that is in the code, `reader` stands there.
    #[cold]
    #[inline(never)]
    pub(super) fn at<'a, I: Instruction<'a>>(
        self,
        body: Option<u32>,
        position: u64,
        reader: Option<Reader<'a, StreamOf<'a, I>>>,
        cx: &I::Context,
    ) -> RunError<E> {
        let outside = Error::invalid("control runs off the end of the code");
        let reader = reader.filter(|reader| !reader.is_empty());
        let decoded = reader
            .map_or(Err(outside), |mut it| I::__decode_in(&mut it, cx).map(|op| op.variant()));
        let named = outside.in_instruction(decoded.map_or_else(|error| error.instruction(), Some));
        let invalid = |reason| (named, RunErrorKind::Code(ErrorKind::Invalid { reason }));
        let (place, kind) = match self {
            Self::Because(kind) => (named, kind),
            Self::Strayed => invalid("it jumps outside the code"),
            Self::Misfit => {
                invalid("its replacement must be of its set and its size, up to 12 bytes")
            }
            Self::ClockWentBack => {
                invalid("the clock has gone back; count it in a `u64` that is never reset")
            }
            Self::Undecoded => {
                let error = decoded.err().unwrap_or(outside);
                (error, RunErrorKind::Code(error.kind()))
            }
        };
        RunError { place: place.at::<StreamOf<'a, I>>(position), body, kind }
    }
}
