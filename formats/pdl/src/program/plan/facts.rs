//! Forward dataflow over a verified matcher. The matcher never changes the IR, so a test that has
//! passed stays true. Only a fixed number of slots and facts are tracked, to keep the work linear.

use std::collections::BTreeMap;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::bytecode::{Kind, Mem, Op};
use crate::program::constants::{Constants, Role};
use crate::program::effects;
use crate::syntax::Attribute;

const SLOTS: usize = 16;
const MOST_FACTS: usize = 64;

/// The number of a [`Path`].
pub(super) type PathId = u32;
pub(super) const ROOT: PathId = 0;

/// How an entity is reached from the root.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Path {
    Root,
    Operand(PathId, u32),
    Result(PathId, u32),
    Definer(PathId),
    Attribute(PathId, Mem),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Fact {
    Exists(PathId),
    /// The op has at least this many.
    Operands(PathId, u32),
    Results(PathId, u32),
    Named(PathId, Mem),
    Equals(PathId, Attribute),
    Same(PathId, PathId),
}

/// The facts that hold on every path to an instruction.
#[derive(Clone, Copy, Default)]
pub(super) struct State {
    slots: [Option<PathId>; SLOTS],
    /// The index of the latest fact. Each fact links to the one before it.
    newest: Option<usize>,
}

impl State {
    pub(super) fn path_in(&self, slot: Mem) -> Option<PathId> {
        *self.slots.get(slot.index())?
    }

    fn set(&mut self, slot: Mem, path: Option<PathId>) {
        self.slots.get_mut(slot.index()).into_iter().for_each(|held| *held = path);
    }
}

/// The analysis. Jumps go forward, so address order visits an instruction after its predecessors.
pub(super) struct Walk<'p> {
    constants: &'p Constants,
    paths: IndexSet<Path, RandomState>,
    /// Each fact with the index of its parent. States share their common facts, so this is a tree.
    facts: Vec<(Fact, Option<usize>)>,
    ahead: BTreeMap<u32, State>,
}

impl<'p> Walk<'p> {
    pub(super) fn new(constants: &'p Constants) -> Self {
        let mut start = State::default();
        start.set(Mem(0), Some(ROOT));
        let paths = [Path::Root].into_iter().collect();
        Self { constants, paths, facts: Vec::new(), ahead: [(0, start)].into() }
    }

    /// The state at `address`, or `None` if that is unreachable.
    pub(super) fn arrive(&mut self, address: u32) -> Option<State> {
        self.ahead.remove(&address)
    }

    /// Propagates `state` through `op`, which ends at `end`, to its successors.
    pub(super) fn leave(&mut self, op: &Op<'_>, end: u32, mut state: State) {
        let (before, taken) = (state, self.taken(op, &state));
        effects::written_slots(op).for_each(|slot| state.set(slot, None));
        taken.into_iter().for_each(|(slot, path)| state.set(slot, Some(path)));
        if let Op::ForEach { .. } = op {
            state.slots = Default::default();
        }
        for (edge, target) in effects::targets(op).into_iter().enumerate() {
            let mut state = state;
            let fact = self.shown(op, edge, &before);
            if let Some(fact) = fact.filter(|_| self.known(&state).count() < MOST_FACTS) {
                self.facts.push((fact, state.newest.replace(self.facts.len())));
            }
            self.flow(target, state);
        }
        if !opcodec::Instruction::variant(op).terminator {
            self.flow(end, state);
        }
    }

    /// The facts of a state, the newest first.
    pub(super) fn known(&self, state: &State) -> impl Iterator<Item = Fact> {
        std::iter::successors(state.newest, |&at| self.facts[at].1).map(|at| self.facts[at].0)
    }

    pub(super) fn path(&self, id: PathId) -> Path {
        self.paths[id as usize]
    }

    /// Whether the entity at the end of a path is known not to be null.
    pub(super) fn exists(&self, id: PathId, state: &State) -> bool {
        let path = self.path(id);
        self.known(state).any(|fact| match (fact, path) {
            (Fact::Exists(other), _) => other == id || self.path(other) == Path::Definer(id),
            (Fact::Operands(other, count), Path::Operand(op, index))
            | (Fact::Results(other, count), Path::Result(op, index)) => {
                other == op && index < count
            }
            _ => false,
        })
    }

    /// If `op` only loads an entity: the slot that it writes, and the path of that entity.
    pub(super) fn taken(&mut self, op: &Op<'_>, state: &State) -> Option<(Mem, PathId)> {
        let (slot, path) = match *op {
            Op::GetOperand { index, op, value } => {
                (value, Path::Operand(state.path_in(op)?, index))
            }
            Op::GetResult { index, op, value } => (value, Path::Result(state.path_in(op)?, index)),
            Op::GetDefiningOp { op, value } if value.kind == Kind::Value => {
                (op, Path::Definer(state.path_in(value.at)?))
            }
            Op::GetAttribute { attribute, op, key } => {
                (attribute, Path::Attribute(state.path_in(op)?, key))
            }
            _ => return None,
        };
        Some((slot, self.paths.insert_full(path).0 as PathId))
    }

    /// The fact that holds when `op` jumps to its target number `edge`. A switch's default is
    /// target 0.
    fn shown(&self, op: &Op<'_>, edge: usize, state: &State) -> Option<Fact> {
        let path = |slot| state.path_in(slot);
        let constant = |at| self.constants.in_role(at, Role::Attribute).ok();
        Some(match (*op, edge) {
            (Op::IsNotNull { entity, .. }, 0) => Fact::Exists(path(entity)?),
            (Op::CheckOperandCount { op, count, .. }, 0) => Fact::Operands(path(op)?, count),
            (Op::CheckResultCount { op, count, .. }, 0) => Fact::Results(path(op)?, count),
            (Op::CheckOperationName { op, name, .. }, 0) => Fact::Named(path(op)?, name),
            (Op::AreEqual { left, right, .. }, 0) => match path(right) {
                Some(right) => Fact::Same(path(left)?, right),
                None => Fact::Equals(path(left)?, constant(right)?),
            },
            (Op::SwitchOperationName { op, cases, .. }, 1..) => {
                Fact::Named(path(op)?, cases.get(edge - 1)?)
            }
            (Op::SwitchAttribute { attribute, cases, .. }, 1..) => {
                let cases = self.constants.terms.array(constant(cases)?)?;
                Fact::Equals(path(attribute)?, *cases.get(edge - 1)?)
            }
            _ => return None,
        })
    }

    fn flow(&mut self, target: u32, mut state: State) {
        let there = self.ahead.entry(target).or_insert(state);
        for (theirs, ours) in there.slots.iter_mut().zip(state.slots) {
            theirs.take_if(|theirs| Some(*theirs) != ours);
        }
        while there.newest != state.newest {
            let newer = std::cmp::max(&mut there.newest, &mut state.newest);
            *newer = newer.and_then(|at| self.facts[at].1);
        }
    }
}
