//! The records of instructions.

use opcodec::List;
use opcodec_bitcode::records::{
    self, CaseNumber, Cases, Clause, FunctionRecord, Numbering, RangeCase, TypedValue, ValueId,
};

use super::body::Operand;
use super::{Resolver, unknown_record};
use crate::error::{Result, ensure, invalid, unsupported};
use crate::{
    Access, Alignment, AllocaKind, BinaryOpcode, Call, CastOpcode, Constant, Flags, Op, Ordering,
    Predicate, RmwOpcode, SyncScope, Type, TypeId, Value,
};

#[inline]
fn plain(alignment: Alignment, volatile: bool) -> Access {
    Access { alignment, volatile, ..Access::PLAIN }
}

fn scope_of(scope: records::SyncScope) -> Result<SyncScope> {
    u8::try_from(scope.0).map(SyncScope).map_err(|_| super::no_such("scope", scope.0))
}

fn atomic(
    alignment: Option<Alignment>,
    volatile: bool,
    ordering: records::Ordering,
    scope: records::SyncScope,
) -> Result<Access> {
    let (ordering, scope) = (Ordering::of(ordering)?, scope_of(scope)?);
    ensure!(ordering != Ordering::NotAtomic, "it cannot have the ordering {ordering:?}");
    Ok(Access { alignment: alignment.unwrap_or(Alignment(0)), volatile, ordering, scope })
}

/// An atomic load or store states its alignment.
fn aligned(access: Access) -> Result<Access> {
    ensure!(access.alignment.0 != 0, "it is atomic, and has no alignment");
    Ok(access)
}

impl Resolver<'_> {
    /// Two operands of one type.
    #[inline(always)]
    fn pair(&mut self, lhs: TypedValue, rhs: ValueId) -> Result<[Operand; 2]> {
        let lhs = self.typed(lhs)?;
        Ok([lhs, self.operand(rhs, lhs.1)])
    }

    fn push_two(&mut self, lhs: TypedValue, rhs: ValueId) -> Result {
        self.pair(lhs, rhs).map(|pair| _ = pair.map(|operand| self.code.push(operand)))
    }

    #[inline]
    pub(super) fn push_all(&mut self, operands: impl IntoIterator<Item = TypedValue>) -> Result {
        operands.into_iter().try_for_each(|operand| self.push_typed(operand).map(drop))
    }

    /// Adds a typed pointer, and values of the type that it points to.
    fn push_through(&mut self, pointer: TypedValue, values: &[ValueId]) -> Result<TypeId> {
        let pointer = self.push_typed(pointer)?;
        let ty = self.pointee(pointer)?;
        values.iter().for_each(|&value| _ = self.push(value, ty));
        Ok(ty)
    }

    pub(super) fn push_indices(&mut self, indices: impl IntoIterator<Item = u32>) {
        indices
            .into_iter()
            .for_each(|index| _ = self.code.push((Value::Index(index), TypeId::VOID)));
    }

    #[inline(always)]
    pub(super) fn instruction(&mut self, record: &FunctionRecord<'_>) -> Result {
        use FunctionRecord as R;
        self.code.begin();
        match *record {
            R::Binary { lhs, rhs, opcode, flags } => {
                let operands = self.pair(lhs, rhs)?;
                self.define(Op::Binary(BinaryOpcode::of(opcode)?), Flags::of(flags), operands)
            }
            R::Compare { lhs, rhs, predicate, flags } => {
                let operands = self.pair(lhs, rhs)?;
                self.define(Op::Compare(Predicate::of(predicate)?), Flags::of(flags), operands)
            }
            R::Cast { value, ty, opcode, flags } => {
                let value = self.typed(value)?;
                let op = Op::Cast { opcode: CastOpcode::of(opcode)?, to: self.ty(ty)? };
                self.define(op, Flags::of(flags), [value])
            }
            R::Select { if_true, if_false, condition, flags } => {
                let (condition, [yes, no]) =
                    (self.typed(condition)?, self.pair(if_true, if_false)?);
                self.define(Op::Select, Flags::of_fast_math(flags), [condition, yes, no])
            }
            R::Gep { flags, source_type, base, indices } => {
                self.push_typed(base)?;
                self.push_all(indices)?;
                let op = Op::Gep { source: self.ty(source_type)?, in_range: false };
                self.define_pushed(op, Flags::of_gep(flags))
            }
            R::Load { pointer, ty, alignment, volatile } => {
                let pointer = self.typed(pointer)?;
                let op =
                    Op::Load(self.stated_or_pointee(ty, pointer.1)?, plain(alignment, volatile));
                self.define(op, Flags::NONE, [pointer])
            }
            R::Store { pointer, value, alignment, volatile } => {
                let operands = [self.typed(pointer)?, self.typed(value)?];
                self.define(Op::Store(plain(alignment, volatile)), Flags::NONE, operands)
            }
            R::ExtractElement { vector, index } => {
                let operands = [self.typed(vector)?, self.typed(index)?];
                self.define(Op::ExtractElement, Flags::NONE, operands)
            }
            R::InsertElement { vector, element, index } => {
                let vector = self.typed(vector)?;
                let element = self.operand(element, self.module.types.scalar(vector.1));
                let index = self.typed(index)?;
                self.define(Op::InsertElement, Flags::NONE, [vector, element, index])
            }
            R::ShuffleVector { lhs, rhs, mask } => {
                let ([lhs, rhs], mask) = (self.pair(lhs, rhs)?, self.typed(mask)?);
                self.define(Op::ShuffleVector, Flags::NONE, [lhs, rhs, mask])
            }
            R::Phi { ty, incoming, flags } => {
                let ty = self.ty(ty)?;
                for pair in incoming {
                    self.push(pair.value, ty);
                    self.code.push_block(pair.block)?;
                }
                self.define_pushed(Op::Phi(ty), Flags::of_fast_math(flags))
            }
            R::Branch { target, condition: None } => {
                self.define(Op::Branch, Flags::NONE, [self.code.block(target)?])
            }
            R::Branch { target, condition: Some(it) } => {
                let (yes, no) = (self.code.block(target)?, self.code.block(it.otherwise)?);
                let condition = self.operand(it.value, TypeId::I1);
                self.define(Op::Branch, Flags::NONE, [yes, no, condition])
            }
            R::Return { value, more: None } => {
                value.map(|value| self.push_typed(value)).transpose()?;
                self.define_pushed(Op::Return, Flags::NONE)
            }
            R::Call { attributes, flags, fast_math, function_type, callee, ref arguments } => {
                let call =
                    self.call(attributes, flags.convention, function_type, callee, arguments)?;
                let call = Call { kind: super::calls::kind_of(flags), ..call };
                self.define_pushed(Op::Call(call), Flags::of_fast_math(fast_math))
            }
            R::DebugLocation { .. } | R::DebugLocationAgain => self.locate(record),
            R::DebugValue { .. } | R::DebugSimpleValue { .. } | R::DebugDeclare { .. } => {
                self.debug_record(record)
            }
            _ => self.rare_instruction(record),
        }
    }

    #[inline(never)]
    pub(super) fn define_rare(&mut self, op: Op, flags: Flags) -> Result {
        self.define_pushed(op, flags)
    }

    #[inline(never)]
    fn rare_instruction(&mut self, record: &FunctionRecord<'_>) -> Result {
        use FunctionRecord as R;
        let mut flags = Flags::NONE;
        let op = match *record {
            R::DeclareBlocks { count } => {
                ensure!(self.code.block_count == 0, "the blocks are declared twice");
                self.code.block_count = count.min(u32::MAX - 1);
                return Ok(());
            }
            R::BlockAddressUsers { functions } => {
                return functions.iter().try_for_each(|function| self.global(function).map(drop));
            }
            R::Unary { value, flags: stored, .. } => {
                flags = Flags::of_fast_math(stored);
                self.push_typed(value).map(|_| Op::FNeg)?
            }
            R::Freeze { value } => self.push_typed(value).map(|_| Op::Freeze)?,
            R::Resume { value } => self.push_typed(value).map(|_| Op::Resume)?,
            R::Free { pointer } => self.push_typed(pointer).map(|_| Op::Free)?,
            R::Unreachable => Op::Unreachable,
            R::Unwind => Op::Unwind,
            R::ExtractValue { aggregate, indices } => {
                self.push_typed(aggregate)?;
                self.push_indices(indices);
                Op::ExtractValue
            }
            R::GetResult { aggregate, index } => {
                self.push_typed(aggregate)?;
                self.push_indices([index]);
                Op::ExtractValue
            }
            R::InsertValue { aggregate, value, indices } => {
                self.push_all([aggregate, value])?;
                self.push_indices(indices);
                Op::InsertValue
            }
            R::Return { value, more: Some(more) } => {
                self.return_several(value.into_iter().chain(more))?
            }
            R::OldGep { base, indices } | R::OldInboundsGep { base, indices } => {
                let base = self.push_typed(base)?;
                self.push_all(indices)?;
                flags = Flags::INBOUNDS.when(matches!(record, R::OldInboundsGep { .. }));
                Op::Gep { source: self.pointee(self.module.types.scalar(base))?, in_range: false }
            }
            R::OldSelect { if_true, if_false, condition } => {
                self.push(condition, TypeId::I1);
                self.push_two(if_true, if_false).map(|()| Op::Select)?
            }
            R::OldCompare { lhs, rhs, predicate } => {
                self.push_two(lhs, rhs)?;
                Op::Compare(Predicate::of(predicate)?)
            }
            R::Switch { ty, value, default, cases, .. } => {
                let ty = self.ty(ty)?;
                let found = self.push(value, ty);
                self.module.expect(found, ty)?;
                self.code.push_block(default)?;
                match cases {
                    Cases::Values(cases) => cases.iter().try_for_each(|case| {
                        self.push(case.value, ty);
                        self.code.push_block(case.target)
                    })?,
                    Cases::Ranges(cases) => {
                        cases.iter().try_for_each(|case| self.push_ranges(ty, case))?
                    }
                }
                Op::Switch
            }
            R::IndirectBranch { ty, address, targets } => {
                self.push(address, self.ty(ty)?);
                self.push_blocks(targets)?;
                Op::IndirectBranch
            }
            R::VaArg { list_type, list, ty } => {
                self.push(list, self.ty(list_type)?);
                Op::VaArg(self.ty(ty)?)
            }
            R::OldLandingPad { ty, personality, cleanup, clauses } => {
                let id = personality.id;
                let (personality, _) = self.defined(id)?;
                ensure!(personality.is_constant(), "there is no constant {}", id.0);
                let known = *self.code.personality.get_or_insert(personality);
                ensure!(known == personality, "the function has another personality already");
                self.landing_pad(ty, cleanup, clauses)?
            }
            R::LandingPad { ty, cleanup, clauses } => self.landing_pad(ty, cleanup, clauses)?,
            _ => return self.memory_instruction(record),
        };
        self.define_rare(op, flags)
    }

    fn memory_instruction(&mut self, record: &FunctionRecord<'_>) -> Result {
        use FunctionRecord as R;
        let op = match *record {
            R::Alloca { ty, count_type, count, flags, address_space } => {
                self.push(count, count_type.map_or(Ok(TypeId::I32), |ty| self.ty(ty))?);
                let ty = self.ty(ty)?;
                let kind = match (flags.inalloca, flags.swifterror) {
                    (false, false) => AllocaKind::Plain,
                    (true, false) => AllocaKind::InAlloca,
                    (false, true) => AllocaKind::SwiftError,
                    (true, true) => AllocaKind::Both,
                };
                Op::Alloca {
                    ty: if flags.explicit_type { ty } else { self.pointee(ty)? },
                    address_space: address_space.unwrap_or(self.stack_address_space),
                    alignment: flags.alignment(),
                    kind,
                }
            }
            R::Malloc { ty, count, .. } => {
                self.push(count, TypeId::I32);
                Op::Malloc(self.pointee(self.ty(ty)?)?)
            }
            R::OldStore { pointer, value, alignment, volatile } => {
                self.push_through(pointer, &[value])?;
                Op::Store(plain(alignment, volatile))
            }
            R::OldestStore { value, pointer, alignment, volatile } => {
                let ty = value
                    .ty
                    .map_or_else(|| self.defined(value.id).map(|it| it.1), |ty| self.ty(ty))?;
                let address = self.module.types.pointer_to(ty, 0);
                self.push(pointer, address);
                self.push(value.id, ty);
                Op::Store(plain(alignment, volatile))
            }
            R::AtomicLoad { pointer, ty, alignment, volatile, ordering, scope } => {
                let pointer = self.push_typed(pointer)?;
                let ty = self.stated_or_pointee(ty, pointer)?;
                Op::Load(ty, aligned(atomic(Some(alignment), volatile, ordering, scope)?)?)
            }
            R::AtomicStore { pointer, value, alignment, volatile, ordering, scope } => {
                self.push_all([pointer, value])?;
                Op::Store(aligned(atomic(Some(alignment), volatile, ordering, scope)?)?)
            }
            R::OldAtomicStore { pointer, value, alignment, volatile, ordering, scope } => {
                self.push_through(pointer, &[value])?;
                Op::Store(aligned(atomic(Some(alignment), volatile, ordering, scope)?)?)
            }
            R::AtomicRmw { pointer, value, opcode, volatile, ordering, scope, alignment } => {
                self.push_all([pointer, value])?;
                Op::AtomicRmw(RmwOpcode::of(opcode)?, atomic(alignment, volatile, ordering, scope)?)
            }
            R::OldAtomicRmw { pointer, value, opcode, volatile, ordering, scope, alignment } => {
                self.push_through(pointer, &[value])?;
                Op::AtomicRmw(RmwOpcode::of(opcode)?, atomic(alignment, volatile, ordering, scope)?)
            }
            R::CmpXchg {
                pointer,
                expected,
                new,
                volatile,
                success,
                scope,
                failure,
                weak,
                alignment,
            } => {
                self.push_typed(pointer)?;
                self.push_two(expected, new)?;
                let access = atomic(alignment, volatile, success, scope)?;
                Op::CmpXchg { access, failure: Ordering::of(failure)?, weak }
            }
            R::OldCmpXchg { pointer, expected, new, volatile, success, scope, failure, weak } => {
                self.push_through(pointer, &[expected, new])?;
                let access = atomic(None, volatile, success, scope)?;
                let failure = failure.map_or(Ok(access.ordering.on_failure()), Ordering::of)?;
                let op = Op::CmpXchg { access, failure, weak: weak == Some(true) };
                if weak.is_some() {
                    return self.define_rare(op, Flags::NONE);
                }
                // Before `weak` came, the result was only the old value.
                let pair = self.append(op)?;
                self.code.push(pair);
                self.push_indices([0]);
                Op::ExtractValue
            }
            R::Fence { ordering, scope } => Op::Fence(Ordering::of(ordering)?, scope_of(scope)?),
            R::Unknown { .. } => return Err(unknown_record()),
            _ => return self.control_instruction(record),
        };
        self.define_rare(op, Flags::NONE)
    }

    /// Before 2.4, `ret` took the members of a struct one by one.
    fn return_several(&mut self, members: impl Iterator<Item = TypedValue>) -> Result<Op> {
        let ty = self.code.returns.unwrap_or(TypeId::VOID);
        self.module.require(self.module.types.is_data(ty), ty)?;
        let mut aggregate = self.module.undef(ty);
        for (index, member) in (0..).zip(members) {
            self.code.push((aggregate, ty));
            self.push_typed(member)?;
            self.push_indices([index]);
            aggregate = self.append(Op::InsertValue)?.0;
        }
        self.code.push((aggregate, ty));
        Ok(Op::Return)
    }

    fn landing_pad(
        &mut self,
        ty: records::TypeId,
        cleanup: bool,
        clauses: List<'_, Clause, Numbering>,
    ) -> Result<Op> {
        for clause in clauses {
            let (Clause::Catch(value) | Clause::Filter(value)) = clause;
            let ty = self.push_typed(value)?;
            let is_array = matches!(self.module.types[ty], Type::Array { .. });
            self.module.require(is_array == matches!(clause, Clause::Filter(_)), ty)?;
        }
        Ok(Op::LandingPad { ty: self.ty(ty)?, cleanup })
    }

    /// Adds a case for each number of the ranges that 3.2 and 3.3 have.
    fn push_ranges(&mut self, ty: TypeId, case: RangeCase<'_>) -> Result {
        for range in case.ranges {
            let low = self.case_number(ty, range.low)?;
            let high = range.high.map_or(Ok(low), |high| self.case_number(ty, high))?;
            let ends = [low, high].map(|end| self.module.constants.as_integer(end));
            match ends {
                _ if range.high.is_none()
                    || self.module.constants.get(low) == self.module.constants.get(high) =>
                {
                    self.code.push((low, ty));
                    self.code.push_block(case.target)?;
                }
                [Some(low), Some(high)] => {
                    let count = high
                        .checked_sub(low)
                        .ok_or_else(|| invalid!("a range ends before it starts"))?;
                    self.spend(usize::try_from(count).unwrap_or(usize::MAX).saturating_mul(16))?;
                    for number in low..=high {
                        self.code
                            .push((self.module.constants.add(ty, Constant::Integer(number)), ty));
                        self.code.push_block(case.target)?;
                    }
                }
                _ => return Err(unsupported!("a range of cases ends above 2^64")),
            }
        }
        Ok(())
    }

    fn case_number(&mut self, ty: TypeId, number: CaseNumber<'_>) -> Result<Value> {
        match number {
            CaseNumber::Narrow(word) => self.wide_integer(ty, [word]),
            CaseNumber::Wide(words) => self.wide_integer(ty, words),
        }
    }
}
