//! Mistakes that only the type checker can see. Generated constants panic with these messages.

use crate::operand::Integer;
use crate::schema::{Framing, Kind};

/// What ends an operand.
#[derive(Clone, Copy)]
pub enum Ending {
    /// Its own units do.
    Closed,
    /// It is absent if the instruction has ended.
    Optional,
    /// It takes all that remains, which can be nothing.
    Rest,
    /// It starts like a closed one, but has a part that needs the instruction's end.
    OpenInside,
}

impl Ending {
    /// The ending of a field in its type's own encoding.
    pub const fn of(kind: Kind) -> Self {
        match kind {
            Kind::Optional(element) => Self::of(*element).trailing(),
            Kind::List(_) | Kind::Bytes | Kind::Body(_) => Self::Rest,
            _ if kind.is_open_ended() => Self::OpenInside,
            _ => Self::Closed,
        }
    }

    /// The ending of a list with a length, whose elements are in their own encoding.
    pub const fn of_elements(kind: Kind) -> Self {
        match kind {
            Kind::List(element) if element.is_open_ended() => Self::OpenInside,
            _ => Self::Closed,
        }
    }

    /// The ending of this operand inside a trailing `Option`.
    pub const fn trailing(self) -> Self {
        if self.is_open() { Self::Rest } else { Self::Optional }
    }

    /// Whether the operand needs to know where its instruction ends.
    pub const fn is_open(self) -> bool {
        !matches!(self, Self::Closed)
    }

    /// Whether the reader can tell where this operand ends and `next` starts.
    pub const fn allows(self, next: Self) -> bool {
        matches!((self, next), (Self::Closed, _) | (Self::Optional, Self::Optional | Self::Rest))
    }

    /// Whether an instruction with this framing can end in this operand.
    pub const fn suits(self, framing: Framing) -> bool {
        !self.is_open() || !matches!(framing, Framing::Operands)
    }
}

/// Whether a nested instruction with this framing takes all that remains.
pub const fn runs_to_end(framing: Framing) -> bool {
    matches!(framing, Framing::Rest)
}

/// Whether a format leaves it to the operands to end an instruction.
pub const fn ends_with_operands(framing: Framing) -> bool {
    matches!(framing, Framing::Operands)
}

/// Whether a header states the instruction's length.
pub const fn states_length(framing: Framing) -> bool {
    matches!(framing, Framing::Stated)
}

/// Whether a nested set of this kind can change its context.
pub const fn has_then(kind: Kind) -> bool {
    kind.changes_context()
}

/// Whether instructions of this kind, or a list of them, can branch to a position.
pub const fn has_branch(kind: Kind) -> bool {
    kind.has_branch(false)
}

/// Whether `T` has every value from `first` to `last`.
pub const fn holds<T: Integer>(first: i128, last: i128) -> bool {
    let limit = 1 << (T::BITS - T::SIGNED as u32);
    last < limit && first >= if T::SIGNED { -limit } else { 0 }
}

/// Whether `number` needs no more than `bits`.
pub const fn fits(number: u64, bits: u32) -> bool {
    number.unbounded_shr(bits) == 0
}
