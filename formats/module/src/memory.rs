//! What a function may do to memory, in the forms that releases have had.

use crate::AttributeKind::{self, *};
use crate::release::{Feature, Release};

const READ: u8 = 1;
const WRITE: u8 = 2;
const BOTH: u8 = READ | WRITE;
/// The top byte of `memory` is 1 once `errno` has a place of its own.
const VERSION_SHIFT: u32 = 56;

/// Whether each sort of memory is read, and whether it is written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Effects {
    arguments: u8,
    inaccessible: u8,
    errno: u8,
    other: u8,
    target: [u8; 2],
}

impl Effects {
    pub(crate) const ANY: Self = Self::new(BOTH, BOTH, BOTH);

    const fn new(arguments: u8, inaccessible: u8, other: u8) -> Self {
        Self { arguments, inaccessible, errno: other, other, target: [other; 2] }
    }

    /// Those of the attribute `memory`.
    pub(crate) fn of_memory(stored: u64) -> Self {
        let [arguments, inaccessible, errno, other, first, second] =
            [0, 2, 4, 6, 8, 10].map(|shift| (stored >> shift) as u8 & BOTH);
        match stored >> VERSION_SHIFT {
            0 => Self::new(arguments, inaccessible, errno),
            _ => Self { arguments, inaccessible, errno, other, target: [first, second] },
        }
    }

    /// What one of the attributes from before LLVM 16 leaves a function.
    pub(crate) fn of_flag(kind: AttributeKind) -> Option<Self> {
        Some(match kind {
            ReadNone => Self::new(0, 0, 0),
            ReadOnly => Self::new(READ, READ, READ),
            WriteOnly => Self::new(WRITE, WRITE, WRITE),
            ArgMemOnly => Self::new(BOTH, 0, 0),
            InaccessibleMemOnly => Self::new(0, BOTH, 0),
            InaccessibleMemOrArgMemOnly => Self::new(BOTH, BOTH, 0),
            _ => return None,
        })
    }

    /// What both allow.
    pub(crate) fn within(self, other: Self) -> Self {
        Self::of_memory(self.memory(Release::NEWEST) & other.memory(Release::NEWEST))
    }

    /// The attribute `memory` of a release. A sort that it lacks counts with the one that holds it there.
    pub(crate) fn memory(self, release: Release) -> u64 {
        let Self { arguments, inaccessible, errno, other, target: [first, second] } = self;
        let hidden = inaccessible | first | second;
        let places = match () {
            () if release.has(Feature::TargetMemory) => {
                [arguments, inaccessible, errno, other, first, second]
            }
            () if release.has(Feature::ErrnoMemory) => [arguments, hidden, errno, other, 0, 0],
            () => [arguments, hidden, errno | other, 0, 0, 0],
        };
        let version = u64::from(release.has(Feature::ErrnoMemory)) << VERSION_SHIFT;
        version | places.iter().rfold(0, |later, &place| later << 2 | u64::from(place))
    }

    pub(crate) fn only_reads(self) -> bool {
        self.flags().any(|kind| matches!(kind, ReadNone | ReadOnly))
    }

    /// The attributes from before LLVM 16 that hold for it.
    pub(crate) fn flags(self) -> impl Iterator<Item = AttributeKind> {
        let hidden = self.inaccessible | self.target[0] | self.target[1];
        let other = self.errno | self.other;
        let access = match self.arguments | hidden | other {
            0 => Some(ReadNone),
            READ => Some(ReadOnly),
            WRITE => Some(WriteOnly),
            _ => None,
        };
        let place = match (self.arguments, hidden, other) {
            (0, 0, _) | (_, _, 1..) => None,
            (_, 0, _) => Some(ArgMemOnly),
            (0, _, _) => Some(InaccessibleMemOnly),
            _ => Some(InaccessibleMemOrArgMemOnly),
        };
        access.into_iter().chain(place)
    }
}
