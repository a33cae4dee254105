//! One run of the matcher or of a rewriter, with the helpers that the handlers call.

use std::ops::Range;

use opcodec::List;

use super::entities::{Entities, Entity};
use super::link::Lists;
use super::state::{Found, State};
use crate::bytecode::{ALL_GROUPS, Input, Kind, Mem, Output, Store};
use crate::error::{Budget, Result, ensure};
use crate::host::Host;
use crate::sort::Sort;

/// The limit on loop iterations plus elements of ranges in one run. All other work is bounded by
/// the length of the code.
const MAX_WORK: u64 = 1 << 24;
const MAX_MATCHES: usize = 1 << 20;

/// `REWRITES` turns on the checks for erased ops and replaced values, which the matcher does not
/// need.
pub(super) struct Machine<'m, 'p, H: Host, const REWRITES: bool> {
    pub(super) state: &'m mut State<'p, H>,
    pub(super) host: &'m mut H,
    pub(super) root: H::Op,
    pub(super) work: Budget,
}

impl<'m, 'p, H: Host, const REWRITES: bool> Machine<'m, 'p, H, REWRITES> {
    #[inline]
    pub(super) fn new(state: &'m mut State<'p, H>, host: &'m mut H, root: H::Op) -> Self {
        let complaint =
            "one op takes more than the limit of 2^24 loop iterations and elements of ranges";
        Self { state, host, root, work: Budget::new(MAX_WORK, complaint) }
    }

    #[inline(always)]
    pub(super) fn op(&self, at: Mem) -> Result<Option<H::Op>> {
        let op = self.state.memory.op(at);
        ensure!(
            !REWRITES || op.is_none_or(|op| self.host.contains(op)),
            "the op has been erased already"
        );
        Ok(op)
    }

    #[inline(always)]
    pub(super) fn alive(&self, value: Option<H::Value>) -> Result<Option<H::Value>> {
        ensure!(
            !REWRITES || value.is_none_or(|it| self.host.contains_value(it)),
            "the value has been erased"
        );
        Ok(value)
    }

    #[inline(always)]
    pub(super) fn lists(&self, at: Mem) -> &Lists<H> {
        &self.state.linked.lists[at.index()]
    }

    /// A value or a range of them, as a range.
    #[inline(always)]
    pub(super) fn values(&mut self, at: Mem) -> Option<&[H::Value]> {
        self.refresh(at);
        self.state.memory.values(at)
    }

    #[inline(always)]
    pub(super) fn refresh(&mut self, at: Mem) {
        if REWRITES {
            self.state.memory.refresh(self.host, at);
        }
    }

    /// Takes a group of the operands or results of an op.
    pub(super) fn take_group<const OPERANDS: bool>(
        &mut self,
        group: u32,
        op: Mem,
        store: Store,
        to: Mem,
    ) -> Result<()> {
        let (op, host) = (self.op(op)?, &*self.host);
        let found = op.and_then(|op| {
            let count = if OPERANDS { host.operand_count(op) } else { host.result_count(op) };
            let segments =
                || if OPERANDS { host.operand_segments(op) } else { host.result_segments(op) };
            if group == ALL_GROUPS {
                return Some((op, 0..count));
            }
            Some((op, select(group as usize, count, segments())?))
        });
        let origin = found.as_ref().filter(|_| OPERANDS).map(|(op, indices)| (*op, indices.start));
        let value = |op, at| if OPERANDS { host.operand(op, at) } else { host.result(op, at) };
        let values = found.map(|(op, indices)| indices.map(move |index| value(op, index)));
        if store == Store::NONE {
            let only = values.filter(|values| values.len() == 1).and_then(|mut it| it.next());
            self.state.memory.set_value(to, only);
            return Ok(());
        }
        self.work.spend(values.as_ref().map_or(0, ExactSizeIterator::len))?;
        self.state.memory.set_values(to, store, values, origin);
        Ok(())
    }

    /// Concatenates values and ranges into `state.values`. Returns `false` if one is null.
    pub(super) fn splice_values(&mut self, parts: List<'_, Input>) -> Result<bool> {
        self.state.values.clear();
        for part in parts {
            self.refresh(part.at);
            let Some(values) = self.state.memory.values(part.at) else { return Ok(false) };
            self.work.spend(values.len())?;
            self.state.values.extend(values.iter().copied());
        }
        Ok(true)
    }

    /// Concatenates types and ranges into `state.types`. Returns `false` if one is null.
    pub(super) fn splice_types(&mut self, parts: List<'_, Input>) -> Result<bool> {
        self.state.types.clear();
        for part in parts {
            let Some(types) = self.state.memory.types(part.at) else { return Ok(false) };
            self.work.spend(types.len())?;
            self.state.types.extend(types.iter().copied());
        }
        Ok(true)
    }

    #[inline]
    pub(super) fn record(&mut self, pattern: usize, args: List<'_, Input>) -> Result<()> {
        let state = &mut *self.state;
        let benefit = state.program.parts().patterns[pattern].benefit;
        if !state.keeps_all && state.found > 0 {
            if benefit <= state.matches[0].benefit {
                return Ok(());
            }
            state.found = 0;
        }
        if state.found == state.matches.len() {
            ensure!(
                state.found < MAX_MATCHES,
                "one op has more than the limit of {MAX_MATCHES} matches"
            );
            state.matches.push(Found { pattern, benefit, args: Entities::new() });
        }
        let found = &mut state.matches[state.found];
        (found.pattern, found.benefit) = (pattern, benefit);
        state.found += 1;
        state.memory.save(args, &mut found.args, &mut self.work)
    }

    pub(super) fn prepare_call(&mut self, args: List<'_, Input>) -> Result<()> {
        if REWRITES {
            for arg in args {
                self.op(arg.at)?;
                self.refresh(arg.at);
                let values = self.state.memory.values(arg.at).unwrap_or_default();
                let are_alive = values.iter().all(|&value| self.host.contains_value(value));
                ensure!(are_alive, "an argument is a value that has been erased");
            }
        }
        self.state.results.clear();
        self.state.memory.save(args, &mut self.state.args, &mut self.work)
    }

    /// Copies a native function's results into `outputs`. A constraint that failed gives nulls.
    pub(super) fn keep_results(
        &mut self,
        outputs: List<'_, Output>,
        are_given: bool,
    ) -> Result<()> {
        let State { memory, results, .. } = &mut *self.state;
        let (given, wanted) = (results.iter().len(), outputs.len());
        ensure!(
            !are_given || given >= wanted,
            "it gives {given} of the {wanted} results that the pattern takes"
        );
        for (index, Output { kind, store, at }) in outputs.iter().enumerate() {
            match (results.get(index).filter(|_| are_given).unwrap_or(Entity::Null), store) {
                (Entity::Null, Some(store)) if kind == Kind::TypeRange => {
                    memory.set_types(at, store, None)
                }
                (Entity::Null, Some(store)) => {
                    memory.set_values(at, store, None::<std::iter::Empty<_>>, None)
                }
                (entity, _) => {
                    ensure!(
                        entity.kind().is_none_or(|given| given == kind),
                        "its result {index} is no {}",
                        Sort::from(kind)
                    );
                    memory.set(at, store.unwrap_or(Store::NONE), entity, None);
                }
            }
        }
        Ok(())
    }
}

/// The index range of a group among `count` operands or results. Without segments, MLIR takes the
/// group to run from its own index to the end.
fn select(group: usize, count: usize, segments: Option<&[u32]>) -> Option<Range<usize>> {
    let Some(sizes) = segments else { return (group <= count).then_some(group..count) };
    let end: u64 = sizes.get(..=group)?.iter().copied().map(u64::from).sum();
    let end = usize::try_from(end).ok().filter(|&end| end <= count)?;
    Some(end - sizes[group] as usize..end)
}
