//! One run of the matcher or of a rewriter, with the helpers that the handlers call.

use std::ops::Range;

use opcodec::List;

use super::entities::{Entities, Entity, Slot};
use super::link::Lists;
use super::rewriter::Rewriter;
use super::state::{Found, State};
use crate::bytecode::{
    ALL_GROUPS, ConstraintId, Input, Keyed, Kind, Mem, Output, RewriteId, Store,
};
use crate::error::{Budget, Result, bail, ensure};
use crate::host::{Host, NewOp};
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
    root: H::Op,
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
    fn refresh(&mut self, at: Mem) {
        if REWRITES {
            self.state.memory.refresh(self.host, at);
        }
    }

    pub(super) fn rewriter(&mut self) -> Rewriter<'_, H> {
        Rewriter { host: self.host, root: self.root, changes: &mut self.state.changes }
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

    pub(super) fn take_users(&mut self, to: Mem, store: Store, values: Mem) -> Result<()> {
        let memory = &mut self.state.memory;
        let mut users = std::mem::take(&mut memory.op_stores[store.index()]);
        users.clear();
        let taken = memory.values(values).unwrap_or_default().iter().try_for_each(|&value| {
            let known = users.len();
            users.extend(self.host.users(value));
            self.work.spend(1 + users.len() - known)
        });
        memory.op_stores[store.index()] = users;
        memory.slots[to.index()] = Slot::Ops(store.0.into());
        taken
    }

    pub(super) fn take_types(&mut self, to: Mem, store: Store, values: Mem) -> Result<()> {
        self.refresh(values);
        self.state.types.clear();
        let values = self.state.memory.values(values);
        self.work.spend(values.map_or(0, <[_]>::len))?;
        for &value in values.unwrap_or_default() {
            self.alive(Some(value))?;
            self.state.types.push(self.host.value_type(value));
        }
        let types = values.map(|_| &self.state.types[..]);
        self.state.memory.set_types(to, store, types);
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

    /// Writes the next element of the loop at `address`, and tells whether there was one.
    pub(super) fn step_loop(
        &mut self,
        address: u64,
        level: usize,
        kind: Kind,
        store: Store,
        to: Mem,
    ) -> Result<bool> {
        let State { loops, memory, .. } = &mut *self.state;
        let index = loops.get(level).map_or(0, |&(_, index)| index);
        loops.truncate(level);
        let store = store.index();
        let element = match kind {
            Kind::Operation => memory.op_stores[store].get(index).copied().map(Slot::Op),
            Kind::Type => memory.type_stores[store].get(index).copied().map(Slot::Type),
            _ => memory.value_stores[store].values.get(index).copied().map(Slot::Value),
        };
        let Some(element) = element else { return Ok(false) };
        memory.slots[to.index()] = element;
        loops.push((address, index + 1));
        self.work.spend(1).map(|()| true)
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

    pub(super) fn call_constraint(
        &mut self,
        id: ConstraintId,
        args: List<'_, Input>,
        outputs: List<'_, Output>,
    ) -> Result<bool> {
        self.prepare_call(args)?;
        let State { program, linked, args, results, .. } = &mut *self.state;
        let name = &program.parts().constraints[usize::from(id.0)];
        let Some(constraint) = &mut linked.constraints[usize::from(id.0)] else {
            bail!("{name:?} is not linked")
        };
        let holds = constraint(self.host, args, results);
        let kept = holds.and_then(|holds| self.keep_results(outputs, holds).map(|()| holds));
        kept.map_err(|error| error.within(format_args!("{name:?}")))
    }

    pub(super) fn call_rewrite(
        &mut self,
        id: RewriteId,
        args: List<'_, Input>,
        outputs: List<'_, Output>,
    ) -> Result<()> {
        self.prepare_call(args)?;
        let State { program, linked, args, results, changes, .. } = &mut *self.state;
        let name = &program.parts().rewrites[usize::from(id.0)];
        let Some(rewrite) = &mut linked.rewrites[usize::from(id.0)] else {
            bail!("{name:?} is not linked")
        };
        let done =
            rewrite(&mut Rewriter { host: self.host, root: self.root, changes }, args, results);
        done.and_then(|()| self.keep_results(outputs, true))
            .map_err(|error| error.within(format_args!("{name:?}")))
    }

    fn prepare_call(&mut self, args: List<'_, Input>) -> Result<()> {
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
    fn keep_results(&mut self, outputs: List<'_, Output>, are_given: bool) -> Result<()> {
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

    pub(super) fn create(
        &mut self,
        name: Mem,
        operands: List<'_, Input>,
        attributes: List<'_, Keyed>,
        types: Option<List<'_, Input>>,
    ) -> Result<H::Op> {
        ensure!(self.splice_values(operands)?, "an operand is null");
        ensure!(self.splice_types(types.unwrap_or_default())?, "a result type is null");
        let State { linked, memory, attributes: entries, values, types: given, changes, .. } =
            &mut *self.state;
        let entry =
            |Keyed { key, attribute }| linked.names[key.index()].zip(memory.attribute(attribute));
        entries.clear();
        entries.extend(attributes.iter().filter_map(entry));
        let name = linked.name(name)?;
        let new = NewOp { name, operands: values, attributes: entries, types: given };
        let mut rewriter = Rewriter { host: &mut *self.host, root: self.root, changes };
        if types.is_some() {
            return rewriter.create(&new);
        }
        rewriter.check_alive(values)?;
        let types = &rewriter.host.infer_types(&new)?;
        rewriter.create(&NewOp { types, ..new })
    }

    pub(super) fn replace(&mut self, op: Mem, values: List<'_, Input>) -> Result<()> {
        let Some(op) = self.op(op)? else { bail!("the op is null") };
        ensure!(self.splice_values(values)?, "a value is null");
        let State { values, changes, .. } = &mut *self.state;
        Rewriter { host: self.host, root: self.root, changes }.replace(op, values)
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
