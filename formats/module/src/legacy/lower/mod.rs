//! Newer instructions and intrinsics, said with those of 3.0. Pointers stay typed or opaque.

mod atomics;
mod code;
mod floats;
mod integers;
mod intrinsics;
mod vectors;

use foldhash::HashMap;

use super::lacks;
use crate::error::{Result, unsupported};
use crate::{
    AllocaKind, BinaryOpcode, Body, Builder, Call, CallKind, CastOpcode, Constant, GlobalId,
    InstructionId, Module, Name, Op, Rewrite, TypeId, Value,
};

/// A builder that stands before the instruction that is being lowered.
struct Lowering<'a, 'm> {
    code: &'a mut Builder<'m>,
    /// The module's globals, and those that were declared for it.
    names: &'a mut HashMap<Name, GlobalId>,
    /// The two results of each `cmpxchg` so far.
    exchanges: &'a mut HashMap<Value, [Value; 2]>,
}

pub(super) fn lower(module: &mut Module) -> Result {
    let mut names = HashMap::default();
    for id in module.globals().map(|(id, _)| id).collect::<Vec<_>>() {
        // An intrinsic is declared anew where it is needed, with the name and type that 3.0 has.
        if module.intrinsic(id.into()).is_some() && module[id].is_declaration() {
            module.remove(id);
        } else {
            names.insert(module[id].name.clone(), id);
        }
    }
    for function in module.definitions() {
        let mut code = module.build(function)?;
        let (first_added, mut exchanges) = (code.body.instructions.len(), HashMap::default());
        code.rewrite(|code, id| {
            let step = Lowering { code, names: &mut names, exchanges: &mut exchanges }.lower(id)?;
            if step != Rewrite::Keep {
                let lost = code.body.attachments(id).count();
                code.module.dropped.add("metadata of a lowered instruction", lost);
                super::hints::drop_flags(&mut code.module.dropped, code.body[id].flags);
            }
            Ok(step)
        })?;
        if !exchanges.is_empty() {
            remove_unused_pairs(&mut code.body, first_added);
        }
    }
    Ok(())
}

/// Mostly the pair that a newer `cmpxchg` gives is only taken apart, and need not be built.
fn remove_unused_pairs(body: &mut Body, first_added: usize) {
    let mut is_used = vec![false; body.instructions.len()];
    let is_optional = |body: &Body, id: InstructionId| {
        id.index() >= first_added && matches!(body[id].op, Op::InsertValue | Op::Compare(_))
    };
    let mut needed: Vec<_> = body.instructions().filter(|&id| !is_optional(body, id)).collect();
    while let Some(id) = needed.pop() {
        if !std::mem::replace(&mut is_used[id.index()], true) {
            needed.extend(body.operands(id).iter().filter_map(|operand| match operand {
                Value::Instruction(id) => Some(*id),
                _ => None,
            }));
        }
    }
    for block in body.blocks() {
        for id in body.take_block(block).into_iter().filter(|id| is_used[id.index()]) {
            body.append(block, id);
        }
    }
}

impl Lowering<'_, '_> {
    fn lower(&mut self, id: InstructionId) -> Result<Rewrite> {
        let (op, ty) = (self.code.body[id].op, self.code.body[id].ty);
        let operands = self.code.body.operands(id).to_vec();
        let replacement = match (op, &*operands) {
            (Op::FNeg, &[value]) => {
                let zero = self.code.module.negative_zero(ty);
                self.binary(BinaryOpcode::Sub, zero, value)?
            }
            (Op::Freeze, &[value]) => self.frozen(value, ty),
            (Op::ExtractValue, &[pair, Value::Index(index)]) => match self.exchanges.get(&pair) {
                Some(results) => results[index as usize],
                None => return Ok(Rewrite::Keep),
            },
            (Op::ExtractElement | Op::InsertElement, &[ref others @ .., index]) => {
                let index = self.resize(index, TypeId::I32, false)?;
                self.code.body.operands_mut(id)[others.len()] = index;
                return Ok(Rewrite::Keep);
            }
            (Op::Gep { source, .. }, _) if self.lanes(ty).is_some() => {
                let flags = self.code.body[id].flags & crate::Flags::INBOUNDS;
                self.code.body[id].flags = self.code.body[id].flags.without(flags);
                self.each_lane(ty, &operands, |this, _, lane| {
                    let op = Op::Gep { source, in_range: false };
                    this.code.add_with(op, flags, lane).map(Value::Instruction)
                })?
            }
            (Op::Cast { opcode: CastOpcode::AddrSpaceCast, to }, &[pointer]) => {
                super::check_space_cast(self.code.module, self.type_of(pointer), to)?;
                let integer = self.code.module.pointer_sized(to);
                let address = self.code.cast(CastOpcode::PtrToInt, pointer, integer)?;
                self.code.cast(CastOpcode::IntToPtr, address, to)?
            }
            (Op::Load(..) | Op::Store(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..), _)
            | (Op::Fence(..), _) => return self.access(id, &operands),
            (Op::Call(call), &[callee, ref arguments @ ..]) => {
                return self.lower_call(id, call, callee, arguments);
            }
            (Op::Debug(_), _) => return Ok(self.drop_hint("debug record")),
            (Op::Bundle(tag), _) => return self.bundle(id, tag),
            (Op::Alloca { kind, address_space, .. }, _) => {
                lacks(kind != AllocaKind::Plain, "inalloca or swifterror")?;
                lacks(address_space != 0, "stack outside address space 0")?;
                return Ok(Rewrite::Keep);
            }
            (Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad, _)
            | (Op::CatchReturn | Op::CleanupReturn, _) => {
                return Err(unsupported!("LLVM 3.0 has no funclets for Windows exceptions"));
            }
            _ => return Ok(Rewrite::Keep),
        };
        Ok(Rewrite::Replace(replacement))
    }

    fn drop_hint(&mut self, what: &str) -> Rewrite {
        self.code.module.dropped.note(what);
        Rewrite::Remove
    }

    /// 3.0 has no poison, so only a constant that is wholly or partly undefined needs a value.
    fn frozen(&mut self, value: Value, ty: TypeId) -> Value {
        let module = &mut *self.code.module;
        let defined = |module: &mut Module, value| match module.constants.get(value) {
            Some(Constant::Undef | Constant::Poison) => module.null(module.constant_type(value)),
            _ => value,
        };
        let Some(Constant::Aggregate(members)) = module.constants.get(value).cloned() else {
            return defined(module, value);
        };
        let members = members.iter().map(|&member| defined(module, member)).collect();
        module.constants.add(ty, Constant::Aggregate(members))
    }

    /// The bundles of `llvm.assume` are named for attributes, and are hints as those are.
    fn bundle(&mut self, id: InstructionId, tag: u32) -> Result<Rewrite> {
        let (body, module) = (&self.code.body, &self.code.module);
        let mut later = (id.index()..body.instructions.len()).map(InstructionId::at);
        let call = later.find(|&id| !matches!(body[id].op, Op::Bundle(_)));
        let callee = call.and_then(|call| module.intrinsic(*body.operands(call).first()?));
        let tag = &module.bundle_tags[tag as usize];
        lacks(callee != Some("assume"), format_args!("operand bundle \"{tag}\""))?;
        Ok(self.drop_hint("operand bundle of llvm.assume"))
    }

    fn lower_call(
        &mut self,
        id: InstructionId,
        mut call: Call,
        callee: Value,
        arguments: &[Value],
    ) -> Result<Rewrite> {
        lacks(call.kind == CallKind::MustTail, "musttail")?;
        lacks(call.kind == CallKind::Branch, "callbr")?;
        super::globals::check_convention(call.convention)?;
        let module = &mut *self.code.module;
        if let (Some(name), Value::Global(global)) = (module.intrinsic(callee), callee)
            && module[global].is_removed
        {
            lacks(call.kind == CallKind::Invoke, "invoke of an intrinsic")?;
            let name = name.to_owned();
            return self.intrinsic(id, call, &name, arguments);
        }
        if call.kind == CallKind::NoTail {
            module.dropped.note("notail");
            call.kind = CallKind::Plain;
            self.code.body[id].op = Op::Call(call);
        }
        Ok(Rewrite::Keep)
    }
}
