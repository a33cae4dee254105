//! What must be hidden from old optimizers, which leave only volatile accesses alone.

use super::Lowering;
use crate::AttributeKind::{Builtin, Convergent, MustProgress, NoBuiltin, NoDuplicate, WillReturn};
use crate::downgrade::attributes::only_reads;
use crate::downgrade::lacks;
use crate::downgrade::metadata::string_at;
use crate::error::Result;
use crate::release::Feature;
use crate::{
    Access, Attribute, AttributeKind, AttributesId, BlockId, Call, Constant, Dialect, Op, Slot,
    TypeId, Value,
};

const VOLATILE: Access = Access { volatile: true, ..Access::PLAIN };

impl Lowering<'_, '_, '_> {
    /// The function's stack slot for values of this type, which is used for a moment at a time.
    pub(super) fn slot(&mut self, ty: TypeId) -> Result<Value> {
        if let Some(&slot) = self.function.slots.get(&ty) {
            return Ok(slot);
        }
        let is_elsewhere = self.code.module.layout_address_space('A') != 0;
        lacks!(
            is_elsewhere && self.lacks(Feature::AddressSpaces),
            "stack outside address space 0"
        )?;
        let slot = self.code.alloca(ty)?;
        self.function.slots.insert(ty, slot);
        Ok(slot)
    }

    /// The same value, of which no optimizer knows where it comes from.
    fn hidden(&mut self, value: Value) -> Result<Value> {
        let ty = self.type_of(value);
        let slot = self.slot(ty)?;
        self.code.add(Op::Store(VOLATILE), &[slot, value])?;
        self.code.add(Op::Load(ty, VOLATILE), &[slot])
    }

    /// An old release reasons from `nsw` and `undef` as later releases do from poison, even across calls that
    /// it inlines, and has no `freeze` to stop that.
    pub(super) fn frozen(&mut self, value: Value) -> Result<Value> {
        let ty = self.type_of(value);
        let module = &mut *self.code.module;
        match module.constants.get(value) {
            Some(Constant::Undef | Constant::Poison) => return Ok(module.null(ty)),
            Some(constant) if constant.operands().is_empty() => return Ok(value),
            _ => {}
        }
        // A load would trust the spare bits of the last byte to be zeros.
        let Some(width) = module.types.scalar_bits(ty).filter(|width| width % 8 != 0) else {
            return self.hidden(value);
        };
        let bytes = module.types.integer(width.next_multiple_of(8));
        let bytes = module.types.shaped_like(ty, bytes);
        let wide = self.code.resize(value, bytes, false)?;
        let wide = self.hidden(wide)?;
        self.code.resize(wide, ty, false)
    }

    pub(super) fn side_effect(&mut self) -> Result<Value> {
        if let Some(effect) = self.try_intrinsic("sideeffect", TypeId::VOID, &[])? {
            return Ok(effect);
        }
        let (slot, zero) = (self.slot(TypeId::I8)?, self.integer(TypeId::I8, 0));
        self.code.add(Op::Store(VOLATILE), &[slot, zero])
    }

    /// An old release deletes the calls of a function that has no side effect, even if it never returns.
    pub(super) fn may_loop_forever(&self) -> bool {
        let (module, body) = (&self.code.module, &self.code.body);
        let list = module[self.code.function].attributes;
        module.dialect >= Dialect::V5
            && self.lacks(Feature::EndlessLoops)
            && !self.has(list, MustProgress)
            && !self.has(list, WillReturn)
            && body.blocks().any(|block| {
                body.successors(block).any(|next| next <= block) && !self.must_progress(block)
            })
    }

    /// Whether the branch that ends `block` closes a loop that is promised to end.
    fn must_progress(&self, block: BlockId) -> bool {
        let (body, metadata) = (&self.code.body, &self.code.module.metadata);
        let attached = body.last(block).into_iter().flat_map(|last| body.attachments(last));
        let mut hints = attached
            .filter(|it| *metadata.kind_name(it.kind) == "llvm.loop")
            .filter_map(|it| metadata.node(it.node))
            .flat_map(|it| it.links());
        hints.any(|hint| string_at(metadata, hint, 0) == b"llvm.loop.mustprogress")
    }

    fn has(&self, list: Option<AttributesId>, kind: AttributeKind) -> bool {
        self.code.module.attributes.at(list, Slot::FUNCTION).any(|it| it.kind() == Some(kind))
    }

    /// The callee, hidden if the call must not be taken for one of the C library.
    pub(super) fn callee(&mut self, call: Call, callee: Value) -> Result<Value> {
        let Value::Global(function) = callee else { return Ok(callee) };
        let module = &self.code.module;
        let lists = [call.attributes, module[function].attributes];
        // These are refused, unless the user turns off all knowledge of the library.
        let is_general = |it: &Attribute| matches!(it, Attribute::Text(key, _) if key.starts_with(b"no-builtin"));
        let needs_hiding = lists.iter().any(|&list| self.has(list, NoBuiltin))
            && !self.has(call.attributes, Builtin)
            && !module.attributes.at(call.attributes, Slot::FUNCTION).any(is_general);
        if needs_hiding { self.hidden(callee) } else { Ok(callee) }
    }

    /// Refuses a call that can wait for other threads, since 3.0 may copy it into two branches.
    ///
    /// A function of this module is judged by the calls in it. OpenCL marks every function as
    /// convergent, and declares none that waits as `const` or `pure`.
    pub(super) fn check_convergence(&self, call: Call, callee: Value) -> Result {
        let module = &self.code.module;
        let function = match module.without_casts(callee) {
            Value::Global(id) => Some(&module[id]),
            _ => None,
        };
        let own = function.and_then(|it| it.attributes);
        let has = |kind| self.has(call.attributes, kind) || self.has(own, kind);
        let is_harmless = || {
            function.is_some_and(|it| it.body().is_some())
                || self.shared.is_opencl && only_reads(&module.attributes, own)
        };
        let name = match () {
            () if has(NoDuplicate) => "noduplicate",
            () if has(Convergent) && !is_harmless() => "convergent",
            () => return Ok(()),
        };
        self.verdicts.needs_flag(&format!("attribute {name}"), name, "skip opt, give llc -O0")
    }
}
