//! What each instruction does. Any test of a null entity fails, and any load from one gives null.

use opcodec::{Flow, List, Place};

use super::entities::Slot;
use super::machine::Machine;
use crate::bytecode::{
    Address, ConstraintId, ConstraintTail, Input, Keyed, Kind, Mem, OpHandler, Output, RewriteId,
    Store,
};
use crate::error::{Error, Result, bail};
use crate::host::Host;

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
        constraint: ConstraintId,
        args: List<'a, Input>,
        tail: Option<ConstraintTail<'a>>,
        yes: Address,
        no: Address,
    ) -> Next {
        let ConstraintTail { negated, results } = tail.unwrap_or_default();
        test(at, self.call_constraint(constraint, args, results)? != negated, yes, no)
    }

    fn apply_rewrite(
        &mut self,
        _: Place,
        rewrite: RewriteId,
        args: List<'a, Input>,
        results: List<'a, Output>,
    ) -> Next {
        self.call_rewrite(rewrite, args, results)?;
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
        let created = self.create(name, operands, attributes, types)?;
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
        self.rewriter().erase(op)?;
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

    #[inline]
    fn for_each(
        &mut self,
        at: Place,
        store: Store,
        element: Mem,
        kind: Kind,
        level: u16,
        done: Address,
    ) -> Next {
        let has_element = self.step_loop(at.start(), level.into(), kind, store, element)?;
        if has_element { GO_ON } else { Ok(at.jump(done)) }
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

    #[inline]
    fn get_users(&mut self, _: Place, users: Mem, store: Store, value: Input) -> Next {
        self.take_users(users, store, value.at)?;
        GO_ON
    }

    #[inline(always)]
    fn get_value_type(&mut self, _: Place, ty: Mem, value: Mem) -> Next {
        let value = self.alive(self.state.memory.value(value))?;
        self.state.memory.set_type(ty, value.map(|value| self.host.value_type(value)));
        GO_ON
    }

    #[inline]
    fn get_value_range_types(&mut self, _: Place, types: Mem, store: Store, values: Mem) -> Next {
        self.take_types(types, store, values)?;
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
        self.replace(op, values)?;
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
