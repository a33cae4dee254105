//! Newer instructions and intrinsics, said with those of 3.0. Pointers stay typed or opaque.

mod atomics;
mod barriers;
mod code;
mod floats;
mod integers;
mod intrinsics;
mod masks;
mod processors;
mod vectors;

use foldhash::HashMap;

use super::hints::Sort;
use super::verdicts::Verdicts;
use super::{drop_flags, lacks};
use crate::error::{Result, unsupported};
use crate::{
    AllocaKind, BinaryOpcode, Body, Builder, Call, CallKind, CastOpcode, GlobalId, InstructionId,
    Module, Name, Op, Rewrite, TypeId, Value,
};

/// A builder that stands before the instruction that is being lowered.
struct Lowering<'a, 'm, 'v> {
    code: &'a mut Builder<'m>,
    shared: &'a mut ModuleState,
    function: &'a mut FunctionState,
    verdicts: &'a mut Verdicts<'v>,
}

struct ModuleState {
    /// The module's globals, and those that were declared for it.
    names: HashMap<Name, GlobalId>,
    is_opencl: bool,
    /// For each of the module's own types, whether it holds a vector such as `<8 x i1>`.
    holds_masks: Vec<bool>,
}

#[derive(Default)]
struct FunctionState {
    /// The two results of each `cmpxchg` so far.
    exchanges: HashMap<Value, [Value; 2]>,
    slots: HashMap<TypeId, Value>,
}

pub(super) fn lower(module: &mut Module, verdicts: &mut Verdicts<'_>) -> Result {
    let is_opencl = module.metadata.named.iter().any(|(name, _)| *name == "opencl.ocl.version");
    let holds_masks = super::layout::holders_of_bit_packed(&module.types);
    let shared = &mut ModuleState { names: HashMap::default(), is_opencl, holds_masks };
    for id in module.global_ids() {
        // An intrinsic is declared anew where it is needed, with the name and type that 3.0 has.
        if module.intrinsic(id.into()).is_some() && module[id].is_declaration() {
            module.remove(id);
        } else {
            shared.names.insert(module[id].name.clone(), id);
        }
    }
    for id in module.definitions() {
        let code = &mut module.build(id)?;
        let first_added = code.body.instruction_count();
        let function = &mut FunctionState::default();
        let mut needs_effect = Lowering { code, shared, function, verdicts }.may_loop_forever();
        code.rewrite(|code, id| {
            let mut lowering = Lowering { code, shared, function, verdicts };
            if std::mem::take(&mut needs_effect) {
                let outcome = lowering.side_effect().map(drop);
                lowering.record(id, outcome)?;
            }
            lowering.lower_or_refuse(id)
        })?;
        if !function.exchanges.is_empty() {
            remove_unused_pairs(&mut code.body, first_added);
        }
    }
    Ok(())
}

/// Mostly the pair that a newer `cmpxchg` gives is only taken apart, and need not be built.
fn remove_unused_pairs(body: &mut Body, first_added: usize) {
    let mut is_used = vec![false; body.instruction_count()];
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

impl Lowering<'_, '_, '_> {
    fn record(&mut self, id: InstructionId, outcome: Result) -> Result {
        super::record_at(self.verdicts, self.code, id, outcome)
    }

    fn lower_or_refuse(&mut self, id: InstructionId) -> Result<Rewrite> {
        let instruction = self.code.body[id];
        match self.lower(id) {
            Ok(Rewrite::Keep) => Ok(Rewrite::Keep),
            Ok(step) => {
                drop_flags(&mut self.code.module.dropped, self.code.body[id].flags);
                for attachment in self.code.body.attachments(id).collect::<Vec<_>>() {
                    let name = self.code.module.metadata.kind_name(attachment.kind).to_string();
                    let label = self.verdicts.may_drop(Sort::Metadata, &name, "");
                    let outcome = label.map(|label| self.code.module.dropped.note(&label));
                    self.record(id, outcome)?;
                }
                Ok(step)
            }
            // The instruction goes, so that the later stages find only other refusals.
            Err(error) => {
                self.record(id, Err(error))?;
                Ok(match instruction.ty {
                    _ if instruction.op.is_terminator() => Rewrite::Keep,
                    TypeId::VOID => Rewrite::Remove,
                    ty => Rewrite::Replace(self.code.module.undef(ty)),
                })
            }
        }
    }

    fn lower(&mut self, id: InstructionId) -> Result<Rewrite> {
        let (op, ty) = (self.code.body[id].op, self.code.body[id].ty);
        let operands = self.code.body.operands(id).to_vec();
        let replacement = match (op, &*operands) {
            (Op::FNeg, &[value]) => {
                let zero = self.code.module.negative_zero(ty);
                self.binary(BinaryOpcode::Sub, zero, value)?
            }
            (Op::Freeze, &[value]) => self.frozen(value)?,
            // Its block cannot be reached, and 3.0 wants at least one entry.
            (Op::Phi(_), []) => self.code.module.undef(ty),
            (Op::Cast { opcode: CastOpcode::BitCast, to }, &[value])
                if self.is_mask(to) || self.is_mask(self.type_of(value)) =>
            {
                self.cast_mask(value, to)?
            }
            (Op::Load(_, access), &[from]) if self.is_mask(ty) => {
                self.load_mask(ty, access, from)?
            }
            (Op::Store(access), &[to, value]) if self.is_mask(self.type_of(value)) => {
                self.store_mask(access, to, value)?
            }
            (Op::Load(..), _) if self.holds_mask(ty) => return Err(masks::nested()),
            (Op::Store(_), &[_, value]) if self.holds_mask(self.type_of(value)) => {
                return Err(masks::nested());
            }
            (Op::ExtractValue, &[pair, Value::Index(index)]) => {
                match self.function.exchanges.get(&pair) {
                    Some(results) => results[index as usize],
                    None => return Ok(Rewrite::Keep),
                }
            }
            (Op::ExtractElement | Op::InsertElement, &[ref others @ .., index]) => {
                let index = self.resize(index, TypeId::I32, false)?;
                self.code.body.operands_mut(id)[others.len()] = index;
                return Ok(Rewrite::Keep);
            }
            (Op::Gep { source, .. }, _) if self.lanes(ty).is_some() => {
                let flags = self.code.body[id].flags & crate::Flags::INBOUNDS;
                self.code.body[id].flags.remove(flags);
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
                lacks!(kind != AllocaKind::Plain, "inalloca or swifterror")?;
                lacks!(address_space != 0, "stack outside address space 0")?;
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

    /// The bundles of `llvm.assume` are named for attributes, and are hints as those are.
    fn bundle(&mut self, id: InstructionId, tag: u32) -> Result<Rewrite> {
        let (body, module) = (&self.code.body, &self.code.module);
        let mut later = (id.index()..body.instruction_count()).map(InstructionId::at);
        let call = later.find(|&id| !matches!(body[id].op, Op::Bundle(_)));
        let callee = call.and_then(|call| module.intrinsic(*body.operands(call).first()?));
        let tag = &module.bundle_tags[tag as usize];
        lacks!(callee != Some("assume"), "operand bundle \"{tag}\"")?;
        Ok(self.drop_hint("operand bundle of llvm.assume"))
    }

    fn lower_call(
        &mut self,
        id: InstructionId,
        mut call: Call,
        callee: Value,
        arguments: &[Value],
    ) -> Result<Rewrite> {
        lacks!(call.kind == CallKind::MustTail, "musttail")?;
        lacks!(call.kind == CallKind::Branch, "callbr")?;
        super::globals::check_convention(call.convention)?;
        let module = &mut *self.code.module;
        if let (Some(name), Value::Global(global)) = (module.intrinsic(callee), callee)
            && module[global].is_removed
        {
            lacks!(call.kind == CallKind::Invoke, "invoke of an intrinsic")?;
            let name = name.to_owned();
            return self.intrinsic(id, call, &name, arguments);
        }
        self.check_convergence(call, callee)?;
        self.code.body.operands_mut(id)[0] = self.callee(call, callee)?;
        if call.kind == CallKind::NoTail {
            self.code.module.dropped.note("notail");
            call.kind = CallKind::Plain;
            self.code.body[id].op = Op::Call(call);
        }
        Ok(Rewrite::Keep)
    }
}
