//! What each instruction does. Any test of a null entity fails, and any load from one gives null.

use opcodec::{Flow, List, Place};

use super::entities::Slot;
use super::machine::Machine;
use super::rewriter::Rewriter;
use super::state::State;
use crate::bytecode::{
    Address, ConstraintId, ConstraintTail, Input, Keyed, Kind, Mem, OpHandler, Output, RewriteId,
    Store,
};
use crate::error::{Error, Result, bail, ensure};
use crate::host::{Host, NewOp};

type Next = Result<Flow<()>>;

const GO_ON: Next = Ok(Flow::Continue);

/// Written as a real branch, which the processor can predict. Selecting between the two addresses
/// is much slower.
#[inline(always)]
fn test(at: Place, holds: bool, yes: Address, no: Address) -> Next {
    if holds {
        return Ok(at.jump(yes));
    }
    std::hint::cold_path();
    Ok(at.jump(no))
}

#[inline(always)]
fn switch(at: Place, case: Option<usize>, default: Address, targets: List<'_, Address>) -> Next {
    Ok(at.jump(case.and_then(|case| targets.get(case)).unwrap_or(default)))
}

#[inline(always)]
fn first_equal<T: PartialEq>(cases: &[T], subject: Option<T>) -> Option<usize> {
    subject.and_then(|subject| cases.iter().position(|case| *case == subject))
}

#[inline(always)]
fn has_count(found: Option<usize>, count: u32, at_least: bool) -> bool {
    let count = count as usize;
    found.is_some_and(|found| if at_least { found >= count } else { found == count })
}

impl<'a, H: Host, const REWRITES: bool> OpHandler<'a> for Machine<'_, '_, H, REWRITES> {
    type Output = ();
    type Error = Error;

    fn apply_constraint(
        &mut self,
        at: Place,
        id: ConstraintId,
        args: List<'a, Input>,
        tail: Option<ConstraintTail<'a>>,
        yes: Address,
        no: Address,
    ) -> Next {
        let ConstraintTail { negated, results: outputs } = tail.unwrap_or_default();
        self.prepare_call(args)?;
        let State { program, linked, args, results, .. } = &mut *self.state;
        let name = &program.parts().constraints[usize::from(id.0)];
        let Some(constraint) = &mut linked.constraints[usize::from(id.0)] else {
            bail!("{name:?} is not linked")
        };
        let holds = constraint(self.host, args, results);
        let kept = holds.and_then(|holds| self.keep_results(outputs, holds).map(|()| holds));
        let holds = kept.map_err(|error| error.within(format_args!("{name:?}")))?;
        test(at, holds != negated, yes, no)
    }

    fn apply_rewrite(
        &mut self,
        _: Place,
        id: RewriteId,
        args: List<'a, Input>,
        outputs: List<'a, Output>,
    ) -> Next {
        self.prepare_call(args)?;
        let State { program, linked, args, results, changes, .. } = &mut *self.state;
        let name = &program.parts().rewrites[usize::from(id.0)];
        let Some(rewrite) = &mut linked.rewrites[usize::from(id.0)] else {
            bail!("{name:?} is not linked")
        };
        let done =
            rewrite(&mut Rewriter { host: self.host, root: self.root, changes }, args, results);
        done.and_then(|()| self.keep_results(outputs, true))
            .map_err(|error| error.within(format_args!("{name:?}")))?;
        GO_ON
    }

    #[inline(always)]
    fn are_equal(&mut self, at: Place, left: Mem, right: Mem, yes: Address, no: Address) -> Next {
        test(at, self.state.memory.are_same(left, right), yes, no)
    }

    #[inline]
    fn are_ranges_equal(
        &mut self,
        at: Place,
        _: Kind,
        left: Mem,
        right: Mem,
        yes: Address,
        no: Address,
    ) -> Next {
        let memory = &self.state.memory;
        let have_same_types = memory.types(left) == memory.types(right);
        test(at, have_same_types && memory.values(left) == memory.values(right), yes, no)
    }

    #[inline(always)]
    fn branch(&mut self, at: Place, to: Address) -> Next {
        Ok(at.jump(to))
    }

    #[inline(always)]
    fn check_operand_count(
        &mut self,
        at: Place,
        op: Mem,
        count: u32,
        at_least: bool,
        yes: Address,
        no: Address,
    ) -> Next {
        let found = self.op(op)?.map(|op| self.host.operand_count(op));
        test(at, has_count(found, count, at_least), yes, no)
    }

    #[inline(always)]
    fn check_operation_name(
        &mut self,
        at: Place,
        op: Mem,
        name: Mem,
        yes: Address,
        no: Address,
    ) -> Next {
        let name = self.state.linked.names[name.index()];
        test(at, self.op(op)?.is_some_and(|op| Some(self.host.name(op)) == name), yes, no)
    }

    #[inline(always)]
    fn check_result_count(
        &mut self,
        at: Place,
        op: Mem,
        count: u32,
        at_least: bool,
        yes: Address,
        no: Address,
    ) -> Next {
        let found = self.op(op)?.map(|op| self.host.result_count(op));
        test(at, has_count(found, count, at_least), yes, no)
    }

    #[inline]
    fn check_types(
        &mut self,
        at: Place,
        range: Mem,
        types: Mem,
        yes: Address,
        no: Address,
    ) -> Next {
        test(at, self.state.memory.types(range) == Some(&self.lists(types).types), yes, no)
    }

    #[inline(always)]
    fn continue_(&mut self, _: Place, level: u16) -> Next {
        Ok(Flow::Jump(self.state.loops[usize::from(level)].0))
    }

    fn create_operation(
        &mut self,
        _: Place,
        op: Mem,
        name: Mem,
        operands: List<'a, Input>,
        attributes: List<'a, Keyed>,
        types: Option<List<'a, Input>>,
    ) -> Next {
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
        let created = if types.is_some() {
            rewriter.create(&new)?
        } else {
            rewriter.check_alive(values)?;
            let types = &rewriter.host.infer_types(&new)?;
            rewriter.create(&NewOp { types, ..new })?
        };
        self.state.memory.set_op(op, Some(created));
        GO_ON
    }

    fn create_constant_type_range(
        &mut self,
        _: Place,
        range: Mem,
        store: Store,
        types: Mem,
    ) -> Next {
        let types = &self.state.linked.lists[types.index()].types;
        self.work.spend(types.len())?;
        self.state.memory.set_types(range, store, Some(types));
        GO_ON
    }

    fn create_dynamic_type_range(
        &mut self,
        _: Place,
        range: Mem,
        store: Store,
        parts: List<'a, Input>,
    ) -> Next {
        let types = self.splice_types(parts)?.then_some(&self.state.types[..]);
        self.state.memory.set_types(range, store, types);
        GO_ON
    }

    fn create_dynamic_value_range(
        &mut self,
        _: Place,
        range: Mem,
        store: Store,
        parts: List<'a, Input>,
    ) -> Next {
        let values = self.splice_values(parts)?.then(|| self.state.values.iter().copied());
        self.state.memory.set_values(range, store, values, None);
        GO_ON
    }

    fn erase_op(&mut self, _: Place, op: Mem) -> Next {
        let Some(op) = self.op(op)? else { bail!("the op is null") };
        Rewriter { host: self.host, root: self.root, changes: &mut self.state.changes }
            .erase(op)?;
        GO_ON
    }

    #[inline]
    fn extract_op(&mut self, _: Place, range: Mem, index: u32, op: Mem) -> Next {
        let memory = &mut self.state.memory;
        memory.set_op(op, memory.ops(range).and_then(|ops| ops.get(index as usize).copied()));
        GO_ON
    }

    #[inline]
    fn extract_type(&mut self, _: Place, range: Mem, index: u32, ty: Mem) -> Next {
        let memory = &mut self.state.memory;
        memory
            .set_type(ty, memory.types(range).and_then(|types| types.get(index as usize).copied()));
        GO_ON
    }

    #[inline]
    fn extract_value(&mut self, _: Place, range: Mem, index: u32, value: Mem) -> Next {
        let found = self.values(range).and_then(|values| values.get(index as usize).copied());
        self.state.memory.set_value(value, found);
        GO_ON
    }

    #[inline(always)]
    fn finalize(&mut self, _: Place) -> Next {
        Ok(Flow::Stop(()))
    }

    fn for_each(
        &mut self,
        at: Place,
        store: Store,
        to: Mem,
        kind: Kind,
        level: u16,
        done: Address,
    ) -> Next {
        let State { loops, memory, .. } = &mut *self.state;
        let index = loops.get(usize::from(level)).map_or(0, |&(_, index)| index);
        loops.truncate(level.into());
        let store = store.index();
        let element = match kind {
            Kind::Operation => memory.op_stores[store].get(index).copied().map(Slot::Op),
            Kind::Type => memory.type_stores[store].get(index).copied().map(Slot::Type),
            _ => memory.value_stores[store].values.get(index).copied().map(Slot::Value),
        };
        let Some(element) = element else { return Ok(at.jump(done)) };
        memory.slots[to.index()] = element;
        loops.push((at.start(), index + 1));
        self.work.spend(1)?;
        GO_ON
    }

    #[inline(always)]
    fn get_attribute(&mut self, _: Place, attribute: Mem, op: Mem, key: Mem) -> Next {
        let subject = self.op(op)?.zip(self.state.linked.names[key.index()]);
        let found = subject.and_then(|(op, key)| self.host.attribute(op, key));
        self.state.memory.set_attribute(attribute, found);
        GO_ON
    }

    #[inline]
    fn get_attribute_type(&mut self, _: Place, ty: Mem, attribute: Mem) -> Next {
        let attribute = self.state.memory.attribute(attribute);
        self.state.memory.set_type(ty, attribute.and_then(|it| self.host.attribute_type(it)));
        GO_ON
    }

    #[inline(always)]
    fn get_defining_op(&mut self, _: Place, op: Mem, value: Input) -> Next {
        let first = match value.kind {
            Kind::Value => self.state.memory.value(value.at),
            _ => self.values(value.at).and_then(|values| values.first().copied()),
        };
        let source = self.alive(first)?.and_then(|value| self.host.defining_op(value));
        self.state.memory.set_op(op, source);
        GO_ON
    }

    #[inline(always)]
    fn get_operand(&mut self, _: Place, index: u32, op: Mem, value: Mem) -> Next {
        let op = self.op(op)?.filter(|&op| (index as usize) < self.host.operand_count(op));
        self.state.memory.set_value(value, op.map(|op| self.host.operand(op, index as usize)));
        GO_ON
    }

    #[inline]
    fn get_operands(&mut self, _: Place, group: u32, op: Mem, store: Store, values: Mem) -> Next {
        self.take_group::<true>(group, op, store, values)?;
        GO_ON
    }

    #[inline(always)]
    fn get_result(&mut self, _: Place, index: u32, op: Mem, value: Mem) -> Next {
        let op = self.op(op)?.filter(|&op| (index as usize) < self.host.result_count(op));
        self.state.memory.set_value(value, op.map(|op| self.host.result(op, index as usize)));
        GO_ON
    }

    #[inline]
    fn get_results(&mut self, _: Place, group: u32, op: Mem, store: Store, values: Mem) -> Next {
        self.take_group::<false>(group, op, store, values)?;
        GO_ON
    }

    fn get_users(&mut self, _: Place, to: Mem, store: Store, value: Input) -> Next {
        let memory = &mut self.state.memory;
        let mut users = std::mem::take(&mut memory.op_stores[store.index()]);
        users.clear();
        let taken = memory.values(value.at).unwrap_or_default().iter().try_for_each(|&value| {
            let known = users.len();
            users.extend(self.host.users(value));
            self.work.spend(1 + users.len() - known)
        });
        memory.op_stores[store.index()] = users;
        memory.slots[to.index()] = Slot::Ops(store.0.into());
        taken.and(GO_ON)
    }

    #[inline(always)]
    fn get_value_type(&mut self, _: Place, ty: Mem, value: Mem) -> Next {
        let value = self.alive(self.state.memory.value(value))?;
        self.state.memory.set_type(ty, value.map(|value| self.host.value_type(value)));
        GO_ON
    }

    fn get_value_range_types(&mut self, _: Place, to: Mem, store: Store, values: Mem) -> Next {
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
        GO_ON
    }

    #[inline(always)]
    fn is_not_null(&mut self, at: Place, entity: Mem, yes: Address, no: Address) -> Next {
        test(at, !matches!(self.state.memory.slots[entity.index()], Slot::Null), yes, no)
    }

    /// MLIR uses the matched ops only to build a location. Hosts have no locations, so they are
    /// ignored.
    #[inline]
    fn record_match(
        &mut self,
        at: Place,
        pattern: u16,
        next: Address,
        _: List<'a, Mem>,
        args: List<'a, Input>,
    ) -> Next {
        self.record(pattern.into(), args)?;
        Ok(if at.end() >= self.state.end { Flow::Stop(()) } else { at.jump(next) })
    }

    fn replace_op(&mut self, _: Place, op: Mem, values: List<'a, Input>) -> Next {
        let Some(op) = self.op(op)? else { bail!("the op is null") };
        ensure!(self.splice_values(values)?, "a value is null");
        let State { values, changes, .. } = &mut *self.state;
        Rewriter { host: self.host, root: self.root, changes }.replace(op, values)?;
        GO_ON
    }

    #[inline(always)]
    fn switch_attribute(
        &mut self,
        at: Place,
        attribute: Mem,
        cases: Mem,
        default: Address,
        targets: List<'a, Address>,
    ) -> Next {
        let case =
            first_equal(&self.lists(cases).attributes, self.state.memory.attribute(attribute));
        switch(at, case, default, targets)
    }

    #[inline(always)]
    fn switch_operand_count(
        &mut self,
        at: Place,
        op: Mem,
        cases: Mem,
        default: Address,
        targets: List<'a, Address>,
    ) -> Next {
        let count = self.op(op)?.and_then(|op| self.host.operand_count(op).try_into().ok());
        switch(at, first_equal(&self.lists(cases).counts, count), default, targets)
    }

    #[inline(always)]
    fn switch_operation_name(
        &mut self,
        at: Place,
        op: Mem,
        _: List<'a, Mem>,
        default: Address,
        _: List<'a, Address>,
    ) -> Next {
        let case = self.op(op)?.map(|op| (at.start() as u32, self.host.name(op)));
        let target = case.and_then(|case| self.state.linked.name_cases.get(&case));
        Ok(target.map_or(at.jump(default), |&target| Flow::Jump(target.into())))
    }

    #[inline(always)]
    fn switch_result_count(
        &mut self,
        at: Place,
        op: Mem,
        cases: Mem,
        default: Address,
        targets: List<'a, Address>,
    ) -> Next {
        let count = self.op(op)?.and_then(|op| self.host.result_count(op).try_into().ok());
        switch(at, first_equal(&self.lists(cases).counts, count), default, targets)
    }

    #[inline(always)]
    fn switch_type(
        &mut self,
        at: Place,
        ty: Mem,
        cases: Mem,
        default: Address,
        targets: List<'a, Address>,
    ) -> Next {
        let case = first_equal(&self.lists(cases).types, self.state.memory.ty(ty));
        switch(at, case, default, targets)
    }

    #[inline]
    fn switch_types(
        &mut self,
        at: Place,
        range: Mem,
        cases: Mem,
        default: Address,
        targets: List<'a, Address>,
    ) -> Next {
        let (cases, types) = (&self.lists(cases).type_lists, self.state.memory.types(range));
        switch(at, cases.iter().position(|case| Some(&case[..]) == types), default, targets)
    }
}
