//! Calls, their operand bundles, and `callbr`.

use super::Lowering;
use super::intrinsics::no_equivalent;
use crate::downgrade::globals::check_convention;
use crate::downgrade::lacks;
use crate::error::Result;
use crate::release::{Feature, Sort};
use crate::typing::wrong_operands;
use crate::{
    BlockId, Body, Call, CallKind, Constant, InlineAsm, InstructionId, Op, Rewrite, TypeId, Value,
};

/// The bundles of `llvm.assume` are named for attributes. These have meant the same since they came.
const ASSUMPTIONS: &[(u8, &str)] = &[(13, "align"), (13, "nonnull"), (17, "separate_storage")];

impl Lowering<'_, '_, '_> {
    pub(super) fn bundle(&mut self, id: InstructionId, tag: u32) -> Result<Rewrite> {
        let (body, module, release) = (&self.code.body, &self.code.module, self.verdicts.release);
        let mut later = (id.index()..body.instruction_count()).map(InstructionId::at);
        let call = later.find(|&id| !matches!(body[id].op, Op::Bundle(_) | Op::Debug(_)));
        let callee = call.and_then(|call| module.intrinsic(*body.operands(call).first()?));
        let tag = module.bundle_tags[tag as usize].to_string();
        let is_known = |&(since, name): &(u8, &str)| release.reaches(since) && name == tag;
        if callee == Some("assume") && !ASSUMPTIONS.iter().any(is_known) {
            return Ok(self.drop_hint("operand bundle of llvm.assume"));
        }
        if tag == "clang.arc.attachedcall" && body.operands(id).is_empty() {
            return Ok(self.drop_hint("attached call with no function"));
        }
        lacks!(!release.knows(Sort::Bundle, &tag, ""), "{}", Sort::Bundle.label(&tag))?;
        let has_metadata = body.operands(id).iter().any(|it| matches!(it, Value::Metadata(_)));
        lacks!(
            has_metadata && self.lacks(Feature::BundleMetadata),
            "metadata in an operand bundle"
        )?;
        // Objective-C names an intrinsic here.
        for position in 0..self.code.body.operands(id).len() {
            if let Value::Global(old) = self.code.body.operands(id)[position]
                && let Some(&name) = self.shared.base_names.get(&old)
            {
                let function = self.declaration(name, self.code.module[old].value_type, None)?;
                self.code.body.operands_mut(id)[position] =
                    function.ok_or_else(no_equivalent)?.into();
            }
        }
        self.function.bundles.push(id);
        Ok(Rewrite::Remove)
    }

    pub(super) fn lower_call(&mut self, id: InstructionId, call: Call) -> Result<Rewrite> {
        let step = self.lower_bare_call(id, call);
        for bundle in std::mem::take(&mut self.function.bundles) {
            match (&step, self.code.body[bundle].op) {
                (Ok(Rewrite::Keep), _) => self.code.body.append(self.code.block, bundle),
                (Ok(_), Op::Bundle(tag)) => {
                    let tag = &self.code.module.bundle_tags[tag as usize];
                    lacks!(
                        *tag != "funclet",
                        "way to keep the operand bundle \"{tag}\" of this intrinsic"
                    )?;
                }
                _ => {}
            }
        }
        step
    }

    /// Repeats the waiting bundles, for a call that stands in for theirs.
    pub(super) fn copy_bundles(&mut self) -> Result {
        for bundle in self.function.bundles.clone() {
            let (op, inputs) =
                (self.code.body[bundle].op, self.code.body.operands(bundle).to_vec());
            self.code.add(op, &inputs)?;
        }
        Ok(())
    }

    fn lower_bare_call(&mut self, id: InstructionId, mut call: Call) -> Result<Rewrite> {
        let callee = *self.code.body.operands(id).first().ok_or_else(wrong_operands)?;
        lacks!(call.kind == CallKind::MustTail && self.lacks(Feature::Funclets), "musttail")?;
        check_convention(
            self.code.module,
            self.verdicts.release,
            call.convention,
            call.function_type,
        )?;
        if call.kind == CallKind::Branch {
            self.branching_call(id, call, callee)?;
        }
        if let Value::Global(global) = callee
            && self.code.module[global].is_removed
            && self.code.module.intrinsic(callee).is_some()
        {
            return self.intrinsic(id, call, global);
        }
        if self.lacks(Feature::CallBarriers) {
            self.check_convergence(call, callee)?;
            self.code.body.operands_mut(id)[0] = self.callee(call, callee)?;
        }
        if call.kind == CallKind::NoTail && self.lacks(Feature::Funclets) {
            self.code.module.dropped.note("notail");
            call.kind = CallKind::Plain;
            self.code.body[id].op = Op::Call(call);
        }
        Ok(Rewrite::Keep)
    }

    /// Up to 14, the assembly of a `callbr` takes the address of each indirect target as an argument.
    fn branching_call(&mut self, id: InstructionId, call: Call, callee: Value) -> Result {
        lacks!(self.lacks(Feature::CallBr), "callbr")?;
        let has_results = self.code.body[id].ty != TypeId::VOID;
        lacks!(has_results && self.lacks(Feature::CallBrResults), "callbr with outputs")?;
        lacks!(
            self.function.indirect_results.contains(&id),
            "output of callbr on the way to an indirect target"
        )?;
        let Some(Constant::InlineAsm(asm)) = self.code.module.constants.get(callee) else {
            return Ok(());
        };
        let constraints: Vec<_> = asm.constraints.split(|&byte| byte == b',').collect();
        let count = constraints.iter().filter(|it| it.starts_with(b"!")).count();
        if count == 0 || !self.lacks(Feature::LabelConstraints) {
            return Ok(());
        }
        let any = constraints.iter().map(|&it| if it.starts_with(b"!") { b"X" } else { it });
        let mut asm = InlineAsm {
            constraints: Vec::from_iter(any).join(&b',')[..].into(),
            ..(**asm).clone()
        };
        let mut operands = self.code.body.operands(id).to_vec();
        let (module, function) = (&mut *self.code.module, self.code.function);
        let end = 1 + module.argument_count(call, operands.len() - 1);
        let (targets, pointer) =
            (operands.get(end + 1..).unwrap_or_default(), module.types.pointer());
        let address = |&target: &Value| {
            module.expression(pointer, Op::BlockAddress, &[function.into(), target])
        };
        let addresses: Vec<_> = targets.iter().map(address).collect();
        operands.splice(end..end, addresses);
        asm.function_type = self.code.function_type(
            self.code.body[id].ty,
            &operands[1..end + count.min(operands.len() - end)],
        );
        self.code.body[id].op = Op::Call(Call { function_type: asm.function_type, ..call });
        operands[0] = self.code.module.constants.add(pointer, Constant::InlineAsm(asm.into()));
        self.code.body.set_operands(id, &operands);
        Ok(())
    }
}

/// Each `callbr` whose result is used in a block that one of its indirect targets leads to, without
/// passing the `callbr` again.
pub(super) fn indirect_results(body: &Body) -> Vec<InstructionId> {
    let gives_result = |id: InstructionId| {
        matches!(body[id].op, Op::Call(Call { kind: CallKind::Branch, .. }))
            && body[id].ty != TypeId::VOID
    };
    let is_used_beyond = |block: BlockId, call: InstructionId| {
        let mut is_reached = vec![false; body.blocks().len()];
        let mut open: Vec<_> = body.successors(block).skip(1).collect();
        while let Some(next) = open.pop() {
            if next != block && !std::mem::replace(&mut is_reached[next.index()], true) {
                open.extend(body.successors(next));
            }
        }
        let (result, default) = (Value::Instruction(call), body.successors(block).next());
        let uses = |at: BlockId, user: InstructionId| match body[user].op {
            Op::Phi(_) => body.operands(user).chunks(2).any(|pair| match *pair {
                [value, Value::Block(from)] if value == result => {
                    is_reached[from.index()] || from == block && Some(at) != default
                }
                _ => false,
            }),
            _ => is_reached[at.index()] && body.operands(user).contains(&result),
        };
        body.blocks().any(|at| body.block(at).any(|user| uses(at, user)))
    };
    let calls = body
        .blocks()
        .filter_map(|block| Some((block, body.last(block).filter(|&id| gives_result(id))?)));
    calls.filter(|&(block, call)| is_used_beyond(block, call)).map(|(_, call)| call).collect()
}
