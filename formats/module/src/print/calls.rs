//! Calls, and the instructions that handle exceptions.

use foldhash::HashMap;

use super::attributes::take;
use super::keywords;
use super::printer::{Phrase, Printer};
use crate::{
    Body, Call, CallKind, CallingConvention, Flags, InstructionId, Op, Slot, Type, TypeId, Value,
};

/// What follows goes on a line of its own.
const CONTINUED: &str = "\n          ";

impl Printer<'_> {
    #[inline]
    pub(super) fn convention(&mut self, convention: CallingConvention) {
        if convention != CallingConvention::C {
            self.phrase(Phrase::Convention(convention.0), |this| {
                this.out.put_all(&[" ", &keywords::convention(convention.0)]);
            });
        }
    }

    /// The address space of code must be stated unless both it and the default are 0.
    #[inline]
    pub(super) fn code_address_space(&mut self, pointer: TypeId) {
        let space = self.module.types.address_space(pointer).unwrap_or(0);
        self.address_space(space != 0 || self.state.program_address_space != 0, space);
    }

    pub(super) fn call(&mut self, id: InstructionId, call: Call, flags: Flags, operands: &[Value]) {
        let Some(signature) = self.module.types.signature(call.function_type) else { return };
        let Some((&callee, rest)) = operands.split_first() else { return };
        let count = match call.kind {
            CallKind::Invoke => rest.len().saturating_sub(2),
            CallKind::Branch => signature.parameters.len().min(rest.len()),
            _ => rest.len(),
        };
        let (arguments, targets) = rest.split_at(count);
        let mut groups = self.lists.get(call.attributes);
        match call.kind {
            CallKind::Plain => self.out.put("call"),
            CallKind::Tail => self.out.put("tail call"),
            CallKind::MustTail => self.out.put("musttail call"),
            CallKind::NoTail => self.out.put("notail call"),
            CallKind::Invoke => self.out.put("invoke"),
            CallKind::Branch => self.out.put("callbr"),
        }
        self.flags(flags);
        self.convention(call.convention);
        self.attributes(take(&mut groups, Slot::RETURN));
        if call.kind != CallKind::Branch {
            self.code_address_space(self.type_of(callee));
        }
        self.out.put(" ");
        self.ty(if signature.variadic { call.function_type } else { signature.returns });
        self.out.put(" ");
        self.value(callee);
        self.out.put("(");
        self.list(arguments.iter().enumerate(), |this, (index, &argument)| {
            let is_metadata = signature.parameters.get(index) == Some(&TypeId::METADATA);
            this.ty(if is_metadata { TypeId::METADATA } else { this.type_of(argument) });
            this.attributes(take(&mut groups, Slot(index as u32 + 1)));
            this.out.put(" ");
            if is_metadata { this.as_metadata(argument) } else { this.value(argument) }
        });
        self.close_parameters(count, call.kind == CallKind::MustTail && self.is_in_variadic());
        self.call_attributes(call.attributes);
        self.bundles(id);
        self.targets(call.kind, targets);
    }

    fn is_in_variadic(&self) -> bool {
        let ty = self.current.map_or(TypeId::VOID, |id| self.module[id].value_type);
        self.module.types.signature(ty).is_some_and(|it| it.variadic)
    }

    #[inline]
    fn bundles(&mut self, call: InstructionId) {
        if let Some(bundles) = self.state.locals.bundles.get(&call).cloned() {
            self.out.put(" [ ");
            self.list(bundles, Self::bundle);
            self.out.put(" ]");
        }
    }

    pub(super) fn bundle(&mut self, id: InstructionId) {
        if self.goes_on() {
            self.out.quoted(self.bundle_tag(id));
            self.out.put("(");
            self.all_typed(self.body.operands(id));
            self.out.put(")");
        }
    }

    #[inline]
    fn targets(&mut self, kind: CallKind, targets: &[Value]) {
        let Some((&first, others)) = targets.split_first() else { return };
        self.out.put_all(&[CONTINUED, "to "]);
        self.typed(first);
        if kind == CallKind::Invoke { self.unwind(others) } else { self.bracketed(others) }
    }

    fn unwind(&mut self, target: &[Value]) {
        self.out.put(if target.is_empty() { " unwind to caller" } else { " unwind " });
        self.all_typed(target);
    }

    pub(super) fn landing_pad(&mut self, ty: TypeId, is_cleanup: bool, clauses: &[Value]) {
        self.ty(ty);
        if is_cleanup {
            self.out.put_all(&[CONTINUED, "cleanup"]);
        }
        for &clause in clauses {
            let is_filter = matches!(self.module.types[self.type_of(clause)], Type::Array { .. });
            self.out.put_all(&[CONTINUED, if is_filter { "filter " } else { "catch " }]);
            self.typed(clause);
        }
    }

    pub(super) fn pad(&mut self, op: Op, operands: &[Value]) {
        let Some((&parent, rest)) = operands.split_first() else { return };
        self.out.put("within ");
        self.value(parent);
        let Op::CatchSwitch { unwinds } = op else { return self.bracketed(rest) };
        let (handlers, target) = rest.split_at(rest.len().saturating_sub(unwinds.into()));
        self.bracketed(handlers);
        self.unwind(target);
    }

    pub(super) fn pad_return(&mut self, op: Op, operands: &[Value]) {
        let Some((&pad, target)) = operands.split_first() else { return };
        self.out.put("from ");
        self.value(pad);
        if op == Op::CleanupReturn {
            return self.unwind(target);
        }
        self.out.put(" to ");
        self.all_typed(target);
    }

    /// The comment on `gc.relocate`, with the two pointers that its indices stand for.
    pub(super) fn relocated(&mut self, arguments: &[Value]) {
        let &[Value::Instruction(token), base, derived] = arguments else { return };
        let Some(live) = self.live_pointers(token) else { return };
        let pointer = |index| live.get(self.module.constants.as_integer(index)? as usize).copied();
        if let (Some(base), Some(derived)) = (pointer(base), pointer(derived)) {
            self.out.put(" ; (");
            self.list([base, derived], Self::value);
            self.out.put(")");
        }
    }
}

impl<'p> Printer<'p> {
    fn bundle_tag(&self, id: InstructionId) -> &'p [u8] {
        let Op::Bundle(tag) = self.body[id].op else { return &[] };
        self.module.bundle_tags.get(tag as usize).map_or(&[], |name| name)
    }

    fn live_pointers(&mut self, token: InstructionId) -> Option<&'p [Value]> {
        let invokes = self.state.locals.invokes.get_or_insert_with(|| invokes(self.body));
        let statepoint = invokes.get(&token).copied().unwrap_or(token);
        let mut bundles = self.state.locals.bundles.get(&statepoint).into_iter().flatten();
        match bundles.find(|&&id| self.bundle_tag(id) == b"gc-live") {
            Some(&bundle) => Some(self.body.operands(bundle)),
            None => self.body.operands(statepoint).get(1..),
        }
    }
}

/// For each `landingpad`, an `invoke` that unwinds to it.
fn invokes(body: &Body) -> HashMap<InstructionId, InstructionId> {
    let pad_of = |block| body.block(block).find(|&id| matches!(body[id].op, Op::LandingPad { .. }));
    let unwinding = body.blocks().filter_map(|block| {
        let last = body.last(block).filter(|&last| matches!(body[last].op, Op::Call(_)))?;
        Some((body.successors(block).nth(1)?, last))
    });
    let by_block: HashMap<_, _> = unwinding.collect();
    by_block.into_iter().filter_map(|(block, invoke)| Some((pad_of(block)?, invoke))).collect()
}
