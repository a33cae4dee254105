//! Newer instructions and intrinsics, said with those of the release. Pointers stay typed or opaque.

mod atomics;
mod barriers;
mod calls;
mod code;
mod debug;
mod floats;
mod gpus;
mod integers;
mod intrinsics;
mod masks;
mod processors;
mod vectors;

use foldhash::{HashMap, HashSet};

use super::pointees::Pointees;
use super::verdicts::Verdicts;
use super::{drop_flags, lacks};
use crate::error::Result;
use crate::release::{Feature, Sort, base_name};
use crate::{
    AllocaKind, AttributesId, BinaryOpcode, Body, Builder, CastOpcode, Dialect, GlobalId,
    InstructionId, MetadataId, Module, Name, Op, Rewrite, TypeId, Value,
};

/// A builder that stands before the instruction that is being lowered.
struct Lowering<'a, 'm, 'v> {
    code: &'a mut Builder<'m>,
    shared: &'a mut ModuleState,
    function: &'a mut FunctionState,
    verdicts: &'a mut Verdicts<'v>,
}

#[derive(Default)]
struct ModuleState {
    /// The module's globals, and those that were declared for it.
    names: HashMap<Name, GlobalId>,
    /// The release's declaration for an intrinsic's name, type and attributes, if it has one.
    intrinsics: HashMap<(&'static str, TypeId, Option<AttributesId>), Option<GlobalId>>,
    /// The name of each intrinsic that the module declared, without its types.
    base_names: HashMap<GlobalId, &'static str>,
    pointees: Pointees,
    /// The debug expressions that the release cannot say.
    lost_expressions: HashSet<MetadataId>,
    is_opencl: bool,
    /// For each of the module's own types, whether it holds a vector such as `<8 x i1>`.
    holds_masks: Vec<bool>,
}

#[derive(Default)]
struct FunctionState {
    /// The two results of each `cmpxchg` so far.
    exchanges: HashMap<Value, [Value; 2]>,
    slots: HashMap<TypeId, Value>,
    /// The operand bundles of the next call. They wait, since nothing may come between.
    bundles: Vec<InstructionId>,
    /// Each `callbr` whose result the release does not give where it is used.
    indirect_results: Vec<InstructionId>,
}

/// Gives the pointees that the release's intrinsics need.
pub(super) fn lower(
    module: &mut Module,
    lost_expressions: HashSet<MetadataId>,
    verdicts: &mut Verdicts<'_>,
) -> Result<Pointees> {
    let mut shared = ModuleState {
        lost_expressions,
        is_opencl: super::is_opencl(module),
        holds_masks: super::layout::holders_of_bit_packed(&module.types),
        ..ModuleState::default()
    };
    shared.remove_intrinsics(module, verdicts);
    for id in module.definitions() {
        let (code, shared) = (&mut module.build(id)?, &mut shared);
        let first_added = code.body.instruction_count();
        let function = &mut FunctionState::default();
        if verdicts.lacks(Feature::IndirectCallBrResults) {
            function.indirect_results = calls::indirect_results(&code.body);
        }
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
    Ok(shared.pointees)
}

impl ModuleState {
    /// An intrinsic is declared anew where it is needed, with the name and type that the release has.
    /// One that is older than the release, or in none, is left to its reader.
    fn remove_intrinsics(&mut self, module: &mut Module, verdicts: &Verdicts<'_>) {
        for id in module.global_ids() {
            let name = module.intrinsic(id.into()).filter(|_| module[id].is_declaration());
            let base = name.and_then(base_name);
            let is_newer = base.is_some() && module.dialect >= Dialect::V5;
            if is_newer || name.is_some() && verdicts.lacks(Feature::UnknownIntrinsics) {
                self.base_names.extend(base.map(|base| (id, base)));
                module.remove(id);
            } else {
                self.names.insert(module[id].name.clone(), id);
            }
        }
    }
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
    #[inline]
    fn lacks(&self, feature: Feature) -> bool {
        self.verdicts.lacks(feature)
    }

    fn record(&mut self, id: InstructionId, outcome: Result) -> Result {
        super::record_at(self.verdicts, self.code, id, outcome)
    }

    fn lower_or_refuse(&mut self, id: InstructionId) -> Result<Rewrite> {
        let instruction = self.code.body[id];
        match self.lower(id) {
            Ok(Rewrite::Keep) => Ok(Rewrite::Keep),
            Ok(step) if matches!(instruction.op, Op::Bundle(_)) => Ok(step),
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
        let replacement = match (op, self.code.body.operands(id)) {
            (Op::Call(call), _) => return self.lower_call(id, call),
            (Op::Bundle(tag), _) => return self.bundle(id, tag),
            (Op::Debug(kind), _) => return self.debug_record(id, kind),
            (Op::FNeg, &[value]) if self.lacks(Feature::FNeg) => {
                let zero = self.code.module.negative_zero(ty);
                self.code.body.set_operands(id, &[zero, value]);
                self.code.body[id].op = Op::Binary(BinaryOpcode::Sub);
                return Ok(Rewrite::Keep);
            }
            (Op::Freeze, &[value]) if self.lacks(Feature::Freeze) => self.frozen(value)?,
            // Its block cannot be reached, and old releases want at least one entry.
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
            (Op::Load(..) | Op::Store(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..), _)
            | (Op::Fence(..), _) => return self.access(id),
            (Op::ExtractValue, &[pair, Value::Index(index)])
                if let Some(results) = self.function.exchanges.get(&pair) =>
            {
                results[index as usize]
            }
            (Op::ExtractElement | Op::InsertElement, &[ref others @ .., index])
                if self.lacks(Feature::PointerVectors) =>
            {
                let last = others.len();
                self.code.body.operands_mut(id)[last] = self.resize(index, TypeId::I32, false)?;
                return Ok(Rewrite::Keep);
            }
            (Op::Gep { source, .. }, operands)
                if self.lacks(Feature::PointerVectors) && self.lanes(ty).is_some() =>
            {
                let (operands, flags) =
                    (operands.to_vec(), self.code.body[id].flags & crate::Flags::INBOUNDS);
                self.code.body[id].flags.remove(flags);
                self.each_lane(ty, &operands, |this, _, lane| {
                    let op = Op::Gep { source, in_range: false };
                    this.code.add_with(op, flags, lane).map(Value::Instruction)
                })?
            }
            (Op::Cast { opcode: CastOpcode::AddrSpaceCast, to }, &[pointer])
                if self.lacks(Feature::AddressSpaces) =>
            {
                super::check_space_cast(self.code.module, self.type_of(pointer), to)?;
                let integer = self.code.module.pointer_sized(to);
                let address = self.code.cast(CastOpcode::PtrToInt, pointer, integer)?;
                self.code.cast(CastOpcode::IntToPtr, address, to)?
            }
            _ => return self.check(op).map(|()| Rewrite::Keep),
        };
        Ok(Rewrite::Replace(replacement))
    }

    /// Refuses what cannot be said in another way.
    #[inline]
    fn check(&self, op: Op) -> Result {
        match op {
            Op::Alloca { kind, address_space, .. } => {
                lacks!(
                    kind != AllocaKind::Plain && self.lacks(Feature::Funclets),
                    "inalloca or swifterror"
                )?;
                lacks!(
                    address_space != 0 && self.lacks(Feature::AddressSpaces),
                    "stack outside address space 0"
                )?;
                let is_apart = || address_space != self.code.module.layout_address_space('A');
                lacks!(
                    self.lacks(Feature::AllocaAddressSpace) && is_apart(),
                    "alloca outside the stack's address space"
                )
            }
            Op::CatchSwitch { .. }
            | Op::CatchPad
            | Op::CleanupPad
            | Op::CatchReturn
            | Op::CleanupReturn => {
                lacks!(self.lacks(Feature::Funclets), "funclets for Windows exceptions")
            }
            _ => Ok(()),
        }
    }

    fn drop_hint(&mut self, what: &str) -> Rewrite {
        self.code.module.dropped.note(what);
        Rewrite::Remove
    }
}
