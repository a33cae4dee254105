//! Choosing guards. A guard is a cheap test on the root that must hold for a match to be reached.

use std::cmp::Reverse;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::facts::{Fact, Path, PathId, ROOT, State, Walk};
use crate::bytecode::Mem;
use crate::syntax::Attribute;

/// Every probe runs on every op, since choosing among them would cost more than running them all.
const MOST_PROBES: usize = 8;

/// A property of the root op that guards can test. Each `u32` is the index of an operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Probe {
    /// The name of the op that defines the operand.
    Name(u32),
    /// An attribute of the op that defines the operand, or of the root if there is no operand.
    Attribute(Option<u32>, Mem),
    /// Whether the two operands are the same value.
    Same(u32, u32),
}

/// A [`Probe`] with the result that it must give.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Guard {
    Name(u32, Mem),
    Attribute(Option<u32>, Mem, Attribute),
    Same(u32, u32),
}

impl Guard {
    fn probe(self) -> Probe {
        match self {
            Self::Name(operand, _) => Probe::Name(operand),
            Self::Attribute(operand, key, _) => Probe::Attribute(operand, key),
            Self::Same(left, right) => Probe::Same(left, right),
        }
    }
}

/// An instruction with a visible effect: it records a match or calls a native constraint.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Site {
    /// The site is unreachable from this address and from all later ones.
    pub(crate) end: u32,
    /// The name that the root must have to get here.
    pub(crate) root: Option<Mem>,
    pub(crate) guard: Option<Guard>,
}

/// Gives each site in `found` a guard, using only the probes that are best for the most sites.
pub(super) fn sites(walk: &Walk<'_>, found: &[(u32, State)]) -> Vec<Site> {
    let mut votes = IndexMap::<Probe, usize, RandomState>::default();
    for guard in found.iter().filter_map(|(_, state)| guards(walk, state).next()) {
        *votes.entry(guard.probe()).or_default() += 1;
    }
    votes.sort_by_cached_key(|_, &count| Reverse(count));
    votes.truncate(MOST_PROBES);
    let name = |fact| if let Fact::Named(ROOT, name) = fact { Some(name) } else { None };
    let site = |(end, state): &(u32, State)| Site {
        end: *end,
        root: walk.known(state).find_map(name),
        guard: guards(walk, state).find(|guard| votes.contains_key(&guard.probe())),
    };
    found.iter().map(site).collect()
}

/// The guards that hold in `state`, the most selective first. MLIR starts with the tests that most
/// patterns share, so the latest test rules out the most ops.
fn guards(walk: &Walk<'_>, state: &State) -> impl Iterator<Item = Guard> {
    let operand = |id: PathId| match walk.path(id) {
        Path::Operand(ROOT, index) => Some(index),
        _ => None,
    };
    let definer = move |id| if let Path::Definer(of) = walk.path(id) { operand(of) } else { None };
    walk.known(state).filter_map(move |fact| match fact {
        Fact::Named(op, name) => Some(Guard::Name(definer(op)?, name)),
        Fact::Equals(attribute, value) => match walk.path(attribute) {
            Path::Attribute(ROOT, key) => Some(Guard::Attribute(None, key, value)),
            Path::Attribute(op, key) => Some(Guard::Attribute(Some(definer(op)?), key, value)),
            _ => None,
        },
        Fact::Same(left, right) => {
            let (left, right) = (operand(left)?, operand(right)?);
            Some(Guard::Same(left.min(right), left.max(right)))
        }
        _ => None,
    })
}
