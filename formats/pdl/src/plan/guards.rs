//! For each match, one cheap test that an op must pass to reach it.

use std::cmp::Reverse;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::facts::{Fact, Path, PathId, ROOT, State, Walk};
use crate::bytecode::Mem;
use crate::syntax::Attribute;

/// Each op gets all probes, since a choice among them would cost more than they do.
const MOST_PROBES: usize = 8;

/// Something to read of the root. A number stands for that operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Probe {
    /// The name of the op that defines the operand.
    Name(u32),
    /// The attribute under this key of the root, or of the op that defines the operand.
    Attribute(Option<u32>, Mem),
    /// Whether the two are the same.
    Same(u32, u32),
}

/// A [`Probe`], and what it must find.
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

/// An instruction whose effect can be seen from outside: it records a match or calls a native.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Site {
    /// Once control is at or past this address, it cannot come here.
    pub(crate) end: u32,
    /// The name that the root must have to get here.
    pub(crate) root: Option<Mem>,
    pub(crate) guard: Option<Guard>,
}

/// The sites with these ends and states, guarded by the probes that serve the most of them.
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

/// The best first. MLIR tests first what most patterns share, so the newest fact tells the most.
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
