//! Atomic operations. In 3.0 they work on integers only, and `cmpxchg` has one ordering.

use super::Lowering;
use crate::downgrade::lacks;
use crate::error::Result;
use crate::release::Feature;
use crate::typing::wrong_operands;
use crate::{
    Access, Alignment, BinaryOpcode, InstructionId, Op, Ordering, Predicate, Rewrite, RmwOpcode,
    SyncScope, Type, TypeId, Value,
};

/// The weakest ordering that an old release takes to mean at least `failure` when the exchange fails.
fn covering(success: Ordering, failure: Ordering) -> Ordering {
    match (success, failure) {
        (_, Ordering::SeqCst) => Ordering::SeqCst,
        (Ordering::Monotonic, Ordering::Acquire) => Ordering::Acquire,
        (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
        _ => success,
    }
}

impl Lowering<'_, '_, '_> {
    /// Whether the release has this atomic operation on values of the type `ty`.
    fn has_atomic(&self, op: Op, ty: TypeId) -> bool {
        let ty = &self.code.module.types[ty];
        !self.lacks(Feature::TypedAtomics)
            && match op {
                Op::AtomicRmw(opcode, _) => self.verdicts.release.has_modification(opcode, ty),
                _ => !matches!(ty, Type::Vector { .. }) || !self.lacks(Feature::VectorAtomics),
            }
    }

    /// Up to 12, an exchange is aligned to its size, and fails with no stronger ordering.
    fn fit_exchange(&mut self, id: InstructionId, ty: TypeId) -> Result {
        match &mut self.code.body[id].op {
            _ if self.verdicts.release.has(Feature::AtomicAlignment) => Ok(()),
            Op::CmpXchg { access, failure, .. } => {
                access.ordering = covering(access.ordering, *failure);
                let access = *access;
                self.natural_alignment(ty, access).map(drop)
            }
            &mut Op::AtomicRmw(_, access) => self.natural_alignment(ty, access).map(drop),
            _ => Ok(()),
        }
    }

    pub(super) fn access(&mut self, id: InstructionId) -> Result<Rewrite> {
        let (op, ty) = (self.code.body[id].op, self.code.body[id].ty);
        if matches!(op, Op::Load(_, access) | Op::Store(access) if access.ordering == Ordering::NotAtomic)
        {
            return Ok(Rewrite::Keep);
        }
        let operands = &self.code.body.operands(id).to_vec()[..];
        let held = operands.get(1).map_or(ty, |&value| self.type_of(value));
        if self.has_atomic(op, held) {
            return self.fit_exchange(id, held).map(|()| Rewrite::Keep);
        }
        let replacement = match (op, operands) {
            (Op::Fence(ordering, scope), _) => {
                self.code.body[id].op = Op::Fence(ordering, self.known_scope(scope));
                return Ok(Rewrite::Keep);
            }
            (Op::Load(_, access), &[pointer]) => {
                let (pointer, integer, access) = self.as_integer(pointer, ty, access)?;
                let bits = self.code.add(Op::Load(integer, access), &[pointer])?;
                self.with_bits(bits, ty)?
            }
            (Op::Store(access), &[pointer, value]) => {
                let (pointer, integer, access) =
                    self.as_integer(pointer, self.type_of(value), access)?;
                let bits = self.all_bits(value, integer)?;
                self.code.add(Op::Store(access), &[pointer, bits])?
            }
            (Op::CmpXchg { access, failure, weak }, &[pointer, expected, new]) => {
                self.code.module.dropped.note_if(weak, "weak on cmpxchg");
                let value_type = self.type_of(new);
                let access = Access { ordering: covering(access.ordering, failure), ..access };
                let (pointer, integer, access) = self.as_integer(pointer, value_type, access)?;
                let (expected, new) =
                    (self.all_bits(expected, integer)?, self.all_bits(new, integer)?);
                let [old, is_done] = self.exchange(access, [pointer, expected, new])?;
                let results = [self.with_bits(old, value_type)?, is_done];
                self.function.exchanges.insert(Value::Instruction(id), results);
                self.code.struct_of(ty, &results)?
            }
            (Op::AtomicRmw(opcode, access), &[pointer, value]) => {
                self.modify(opcode, access, pointer, value)?
            }
            _ => return Err(wrong_operands()),
        };
        Ok(Rewrite::Replace(replacement))
    }

    /// A target's own scope is some of the threads, so all of them will do.
    fn known_scope(&mut self, scope: SyncScope) -> SyncScope {
        let is_own = scope.0 > SyncScope::SYSTEM.0 && self.lacks(Feature::TypedAtomics);
        self.code.module.dropped.note_if(is_own, "synchronization scope");
        if is_own { SyncScope::SYSTEM } else { scope }
    }

    /// The bits of `ty`, and the alignment that `access` must have for them.
    fn natural_alignment(&self, ty: TypeId, access: Access) -> Result<(u32, Alignment)> {
        let module = &self.code.module;
        let bits = match module.types[ty] {
            Type::Pointer { address_space, .. } => Some(module.pointer_bits(address_space)),
            Type::Vector { length, .. } => {
                module.types.scalar_bits(ty).and_then(|it| it.checked_mul(length))
            }
            _ => module.types.scalar_bits(ty),
        };
        let bits = bits.unwrap_or(0);
        lacks!(
            bits < 8 || !bits.is_power_of_two(),
            "atomic access to {}",
            module.types.display(ty)
        )?;
        let natural = Alignment((bits / 8).ilog2() as u8 + 1);
        let is_unaligned = (1..natural.0).contains(&access.alignment.0);
        lacks!(is_unaligned, "atomic access that is aligned to less than its size")?;
        Ok((bits, natural))
    }

    /// The same access, to an integer of the size of `ty`.
    fn as_integer(
        &mut self,
        pointer: Value,
        ty: TypeId,
        access: Access,
    ) -> Result<(Value, TypeId, Access)> {
        let (bits, natural) = self.natural_alignment(ty, access)?;
        let integer = self.code.module.types.integer(bits);
        let alignment = Alignment(access.alignment.0.max(natural.0));
        let access = Access { alignment, scope: self.known_scope(access.scope), ..access };
        Ok((self.code.pointing_to(pointer, integer)?, integer, access))
    }

    fn all_bits(&mut self, value: Value, integer: TypeId) -> Result<Value> {
        let bits = self.bits_of(value)?;
        self.code.cast(crate::CastOpcode::BitCast, bits, integer)
    }

    /// The old value, and whether it was replaced. Only that first member of the pair is used.
    fn exchange(&mut self, access: Access, operands: [Value; 3]) -> Result<[Value; 2]> {
        let op = Op::CmpXchg { access, failure: Ordering::Monotonic, weak: false };
        let pair = self.code.add(op, &operands)?;
        let old = self.code.member(pair, 0)?;
        Ok([old, self.code.compare(Predicate::Eq, old, operands[1])?])
    }

    fn modify(
        &mut self,
        opcode: RmwOpcode,
        access: Access,
        pointer: Value,
        value: Value,
    ) -> Result<Value> {
        let ty = self.type_of(value);
        let (pointer, integer, access) = self.as_integer(pointer, ty, access)?;
        if opcode == RmwOpcode::Xchg || opcode as u8 <= RmwOpcode::UMin as u8 && ty == integer {
            let bits = self.all_bits(value, integer)?;
            let old = self.code.add(Op::AtomicRmw(opcode, access), &[pointer, bits])?;
            return self.with_bits(old, ty);
        }
        // It is only a guess, so it is a plain load, as in LLVM's own loops. Old NVPTX has no other.
        let guess = Access {
            ordering: Ordering::NotAtomic,
            scope: SyncScope::SYSTEM,
            volatile: true,
            ..access
        };
        let first = self.code.add(Op::Load(integer, guess), &[pointer])?;
        let (before, again, after) =
            (self.code.block, self.code.add_block(), self.code.add_block());
        self.code.jump(again)?;
        self.code.block = again;
        let phi = self.code.add_with(Op::Phi(integer), crate::Flags::NONE, &[])?;
        let old = self.with_bits(Value::Instruction(phi), ty)?;
        let new = self.modified(opcode, old, value)?;
        let new = self.all_bits(new, integer)?;
        let [seen, is_done] = self.exchange(access, [pointer, Value::Instruction(phi), new])?;
        self.code.body.set_operands(phi, &[first, before.into(), seen, again.into()]);
        self.code.branch(is_done, after, again)?;
        self.code.block = after;
        Ok(old)
    }

    /// What an operation that the release lacks would store.
    fn modified(&mut self, opcode: RmwOpcode, old: Value, value: Value) -> Result<Value> {
        use RmwOpcode::*;
        match opcode {
            FAdd => self.binary(BinaryOpcode::Add, old, value),
            FSub => self.binary(BinaryOpcode::Sub, old, value),
            FMax => self.extreme("maxnum", old, value),
            FMin => self.extreme("minnum", old, value),
            FMaximum => self.extreme("maximum", old, value),
            FMinimum => self.extreme("minimum", old, value),
            UIncWrap => {
                let wraps = self.code.compare(Predicate::Uge, old, value)?;
                let (zero, next) = (
                    self.integer(self.type_of(old), 0),
                    self.binary_with(BinaryOpcode::Add, old, 1)?,
                );
                self.code.select(wraps, zero, next)
            }
            // Below zero is the greatest number, so one comparison finds both ways to wrap.
            UDecWrap => {
                let previous = self.binary_with(BinaryOpcode::Sub, old, 1)?;
                self.pick(Predicate::Ult, previous, value)
            }
            USubCond => {
                let difference = self.binary(BinaryOpcode::Sub, old, value)?;
                self.pick(Predicate::Ule, difference, old)
            }
            USubSat => self.saturating("usub", old, value),
            _ => Err(self.code.module.unsuitable(self.type_of(old))),
        }
    }
}
