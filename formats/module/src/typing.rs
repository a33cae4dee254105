//! What each operation asks of its operands. The rules of [`TypeTable`] give the type of its result.

use opcodec_bitcode::TypeTable;
use opcodec_bitcode::records::Alignment;

use crate::constants::data_elements;
use crate::error::{Error, Result, ensure, invalid};
use crate::{
    Access, BinaryOpcode, Call, CallKind, CastOpcode, Constant, DebugKind, Module, Op, Ordering,
    RmwOpcode, SyncScope, Type, TypeId, Value,
};

const LABEL: TypeId = TypeId::LABEL;
const VOID: TypeId = TypeId::VOID;

pub(crate) fn check_alignment(alignment: Alignment) -> Result {
    ensure!(alignment.0 <= 33, "an alignment of 2^{} is above 2^32", alignment.0 - 1);
    Ok(())
}

#[cold]
pub(crate) fn wrong_operands() -> Error {
    invalid!("its operands are of the wrong number or sort")
}

impl Module {
    /// The type of the result. `types` are those of the `operands`, and the function `returns` one.
    #[inline(always)]
    pub(crate) fn infer(
        &mut self,
        op: Op,
        operands: &[Value],
        types: &[TypeId],
        returns: TypeId,
    ) -> Result<TypeId> {
        match (op, types) {
            (Op::Return, []) if returns == VOID => Ok(VOID),
            (Op::Return, &[value]) => self.expect(value, returns).map(|()| VOID),
            (Op::Branch, [LABEL]) | (Op::Unreachable | Op::Unwind, []) => Ok(VOID),
            (Op::Branch, &[LABEL, LABEL, test]) => self.expect(test, TypeId::I1).map(|()| VOID),
            (Op::Binary(opcode), &[lhs, rhs]) => {
                use BinaryOpcode::{Add, Mul, SDiv, SRem, Sub};
                self.expect(rhs, lhs)?;
                match self.types[self.types.scalar(lhs)] {
                    Type::Integer(_) => Ok(lhs),
                    Type::Float(_) if matches!(opcode, Add | Sub | Mul | SDiv | SRem) => Ok(lhs),
                    _ => Err(self.unsuitable(lhs)),
                }
            }
            (Op::Compare(predicate), &[lhs, rhs]) => {
                self.expect(rhs, lhs)?;
                let suits = match self.types[self.types.scalar(lhs)] {
                    Type::Integer(_) | Type::Pointer { .. } => !predicate.is_float(),
                    Type::Float(_) => predicate.is_float(),
                    _ => false,
                };
                self.require(suits, lhs)?;
                self.types.compared(lhs).ok_or_else(wrong_operands)
            }
            (Op::Cast { opcode, to }, &[from]) => self.cast(opcode, from, to),
            (Op::Select, &[condition, if_true, if_false]) => {
                self.expect(if_false, if_true)?;
                if condition != TypeId::I1 {
                    let lanes = self.types.shaped_like(if_true, TypeId::I1);
                    self.expect(condition, lanes)?;
                }
                self.data(if_true)
            }
            (Op::Phi(ty), _) => {
                let (pairs, []) = types.as_chunks() else { return Err(wrong_operands()) };
                for &[value, block] in pairs {
                    self.expect(value, ty).and_then(|()| self.expect(block, LABEL))?;
                }
                self.data(ty)
            }
            (Op::ExtractElement, &[vector, index]) => self.element(vector, index),
            (Op::InsertElement, &[vector, element, index]) => {
                self.expect(element, self.element(vector, index)?).map(|()| vector)
            }
            (Op::ShuffleVector, &[lhs, rhs, mask]) => {
                self.expect(rhs, lhs)?;
                self.element(lhs, TypeId::I32)?;
                self.expect(self.element(mask, TypeId::I32)?, TypeId::I32)?;
                ensure!(operands[2].is_constant(), "its mask is no constant");
                self.types.shuffled(lhs, mask).ok_or_else(wrong_operands)
            }
            (Op::Gep { source, in_range }, _) => {
                let count = types.len().saturating_sub(2 * usize::from(in_range));
                self.address(source, &operands[..count], &types[..count])
            }
            (Op::Load(ty, access), &[pointer]) => self
                .access(pointer, ty, access, &[Ordering::Release, Ordering::AcqRel])
                .map(|()| ty),
            (Op::Store(access), &[pointer, ty]) => self
                .access(pointer, ty, access, &[Ordering::Acquire, Ordering::AcqRel])
                .map(|()| VOID),
            (Op::Call(call), [callee, rest @ ..]) => self.call(call, *callee, rest),
            _ => self.infer_rare(op, operands, types),
        }
    }

    fn infer_rare(&mut self, op: Op, operands: &[Value], types: &[TypeId]) -> Result<TypeId> {
        let are_labels = |types: &[TypeId]| types.iter().all(|&ty| ty == LABEL);
        match (op, types) {
            (Op::Switch, &[value, LABEL, ref cases @ ..]) if cases.len() % 2 == 0 => {
                self.require(matches!(self.types[value], Type::Integer(_)), value)?;
                for (types, case) in cases.chunks(2).zip(operands[2..].chunks(2)) {
                    self.expect(types[0], value).and_then(|()| self.expect(types[1], LABEL))?;
                    let case = self.constants.get(case[0]);
                    let is_number =
                        matches!(case, Some(Constant::Integer(_) | Constant::WideInteger(_)));
                    ensure!(is_number, "a case is no constant integer");
                }
                Ok(VOID)
            }
            (Op::IndirectBranch, [address, targets @ ..]) if are_labels(targets) => {
                self.space_of(*address).map(|_| VOID)
            }
            (Op::Resume, &[value]) => self.data(value).map(|_| VOID),
            (Op::FNeg, &[ty]) => self.require(self.types.float_kind(ty).is_some(), ty).map(|()| ty),
            (Op::Freeze, &[ty]) => self.data(ty),
            (Op::ExtractValue, &[aggregate, _, ..]) => self.nested(aggregate, &operands[1..]),
            (Op::InsertValue, &[aggregate, member, _, ..]) => {
                self.expect(member, self.nested(aggregate, &operands[2..])?).map(|()| aggregate)
            }
            (Op::Alloca { ty, address_space, alignment, .. }, &[count]) => {
                check_alignment(alignment)?;
                self.allocation(ty, count, address_space)
            }
            (Op::Malloc(ty), &[count]) => self.allocation(ty, count, 0),
            (Op::Free, &[pointer]) => self.space_of(pointer).map(|_| VOID),
            (Op::CmpXchg { access, failure, .. }, &[pointer, expected, new]) => {
                use Ordering::{AcqRel, NotAtomic, Release, Unordered};
                self.expect(new, expected)?;
                self.access(pointer, new, access, &[NotAtomic, Unordered])?;
                self.ordering(failure, access.scope, &[NotAtomic, Unordered, Release, AcqRel])?;
                self.types.exchanged(new).ok_or_else(wrong_operands)
            }
            (Op::AtomicRmw(opcode, access), &[pointer, ty]) => {
                use RmwOpcode::{FAdd, FMax, FMaximum, FMin, FMinimum, FSub, Xchg};
                let suits = match opcode {
                    Xchg => true,
                    FAdd | FSub | FMax | FMin | FMaximum | FMinimum => {
                        self.types.float_kind(ty).is_some()
                    }
                    _ => self.types.holds_integers(ty),
                };
                self.require(suits, ty)?;
                self.access(pointer, ty, access, &[Ordering::NotAtomic, Ordering::Unordered])
                    .map(|()| ty)
            }
            (Op::Fence(ordering, scope), []) => {
                use Ordering::{Monotonic, NotAtomic, Unordered};
                self.ordering(ordering, scope, &[NotAtomic, Unordered, Monotonic]).map(|()| VOID)
            }
            (Op::VaArg(ty), &[list]) => self.space_of(list).and_then(|_| self.data(ty)),
            (Op::LandingPad { ty, .. }, _) if operands.iter().all(|it| it.is_constant()) => {
                self.data(ty)
            }
            (Op::CatchSwitch { unwinds }, [parent, blocks @ ..])
                if are_labels(blocks) && blocks.len() >= unwinds.into() =>
            {
                self.token(*parent)
            }
            (Op::CatchPad | Op::CleanupPad, &[parent, ..]) => self.token(parent),
            (Op::CatchReturn | Op::CleanupReturn, &[pad, LABEL]) | (Op::CleanupReturn, &[pad]) => {
                self.token(pad).map(|_| VOID)
            }
            (Op::Bundle(tag), _) => {
                ensure!((tag as usize) < self.bundle_tags.len(), "there is no bundle tag {tag}");
                Ok(VOID)
            }
            (Op::Debug(DebugKind::Label), [_, _])
            | (Op::Debug(DebugKind::Assign), [_, _, _, _, _, _, _]) => Ok(VOID),
            (
                Op::Debug(DebugKind::Value | DebugKind::Declare | DebugKind::DeclareValue),
                [_, _, _, _],
            ) => Ok(VOID),
            (Op::ArgList, _) => Ok(TypeId::METADATA),
            (Op::BlockAddress, &[function, LABEL]) => {
                let space = self.space_of(function)?;
                Ok(self.types.pointer_to(TypeId::I8, space))
            }
            (Op::DsoLocalEquivalent | Op::NoCfi, &[pointer])
            | (Op::PtrAuth, &[pointer, _, _, _] | &[pointer, _, _, _, _]) => {
                self.space_of(pointer).map(|_| pointer)
            }
            _ => Err(wrong_operands()),
        }
    }

    #[inline]
    pub(crate) fn expect(&self, found: TypeId, needed: TypeId) -> Result {
        if found == needed { Ok(()) } else { Err(self.mismatch(found, needed)) }
    }

    #[cold]
    fn mismatch(&self, found: TypeId, needed: TypeId) -> Error {
        let [found, needed] = [found, needed].map(|ty| self.types.display(ty));
        invalid!("an operand is {found}, where {needed} is needed")
    }

    #[cold]
    pub(crate) fn unsuitable(&self, ty: TypeId) -> Error {
        invalid!("it cannot work on {}", self.types.display(ty))
    }

    #[inline]
    pub(crate) fn require(&self, suits: bool, ty: TypeId) -> Result {
        if suits { Ok(()) } else { Err(self.unsuitable(ty)) }
    }

    #[inline]
    fn data(&self, ty: TypeId) -> Result<TypeId> {
        self.require(self.types.is_data(ty), ty).map(|()| ty)
    }

    fn token(&self, ty: TypeId) -> Result<TypeId> {
        self.require(self.types[ty] == Type::Token, ty).map(|()| ty)
    }

    #[inline]
    pub(crate) fn space_of(&self, pointer: TypeId) -> Result<u32> {
        let space = self.types.address_space(pointer);
        space.ok_or_else(|| invalid!("{} is no pointer", self.types.display(pointer)))
    }

    #[inline(always)]
    fn points_to(&self, pointer: TypeId, ty: TypeId) -> Result {
        match self.types[pointer] {
            Type::Pointer { pointee, .. } if pointee.is_none_or(|it| it == ty) => Ok(()),
            _ => self.space_of(pointer).and(Err(self.points_elsewhere(pointer, ty))),
        }
    }

    #[cold]
    fn points_elsewhere(&self, pointer: TypeId, ty: TypeId) -> Error {
        invalid!("{} does not point to {}", self.types.display(pointer), self.types.display(ty))
    }

    #[inline(always)]
    fn element(&self, vector: TypeId, index: TypeId) -> Result<TypeId> {
        self.require(matches!(self.types[index], Type::Integer(_)), index)?;
        self.require(self.types.lanes(vector).is_some(), vector)?;
        self.types.extracted(vector, None).ok_or_else(wrong_operands)
    }

    pub(crate) fn nested(&self, aggregate: TypeId, indices: &[Value]) -> Result<TypeId> {
        indices.iter().try_fold(aggregate, |ty, index| {
            let &Value::Index(index) = index else { return Err(wrong_operands()) };
            let member =
                self.types.member(ty, index.into()).filter(|_| self.types.lanes(ty).is_none());
            member.ok_or_else(|| invalid!("{} has no member {index}", self.types.display(ty)))
        })
    }

    fn allocation(&mut self, ty: TypeId, count: TypeId, address_space: u32) -> Result<TypeId> {
        self.require(matches!(self.types[count], Type::Integer(_)), count)?;
        self.require(self.types.is_data(ty) && !matches!(self.types[ty], Type::Opaque(_)), ty)?;
        Ok(self.types.pointer_to(ty, address_space))
    }

    #[inline]
    fn ordering(&self, ordering: Ordering, scope: SyncScope, barred: &[Ordering]) -> Result {
        ensure!(!barred.contains(&ordering), "it cannot have the ordering {ordering:?}");
        ensure!(usize::from(scope.0) < self.sync_scopes.len(), "there is no scope {}", scope.0);
        Ok(())
    }

    #[inline(always)]
    fn access(&self, pointer: TypeId, ty: TypeId, access: Access, barred: &[Ordering]) -> Result {
        self.points_to(pointer, self.data(ty)?)?;
        check_alignment(access.alignment)?;
        self.ordering(access.ordering, access.scope, barred)
    }

    #[inline(always)]
    fn cast(&self, opcode: CastOpcode, from: TypeId, to: TypeId) -> Result<TypeId> {
        use CastOpcode::*;
        use Type::{Float, Integer, Pointer};
        let types = &self.types;
        let size = |ty| match types[ty] {
            Type::X86Mmx => Some((64, false)),
            Type::X86Amx => Some((8192, false)),
            _ => {
                let (length, scalable) = types.lanes(ty).unwrap_or((1, false));
                Some((u64::from(types.scalar_bits(ty)?) * u64::from(length), scalable))
            }
        };
        let same_lanes = types.lanes(from) == types.lanes(to);
        let is_valid = match (opcode, &types[types.scalar(from)], &types[types.scalar(to)]) {
            (BitCast, Pointer { .. }, Pointer { .. }) => {
                types.lanes(from).unwrap_or((1, false)) == types.lanes(to).unwrap_or((1, false))
            }
            (BitCast, ..) => size(from).is_some() && size(from) == size(to),
            _ if !same_lanes => false,
            (Trunc, Integer(wide), Integer(narrow))
            | (ZExt | SExt, Integer(narrow), Integer(wide)) => narrow < wide,
            (FpTrunc, Float(wide), Float(narrow)) | (FpExt, Float(narrow), Float(wide)) => {
                narrow.bits() < wide.bits()
            }
            (FpToUi | FpToSi, Float(_), Integer(_)) | (UiToFp | SiToFp, Integer(_), Float(_)) => {
                true
            }
            (PtrToInt | PtrToAddr, Pointer { .. }, Integer(_))
            | (IntToPtr, Integer(_), Pointer { .. }) => true,
            (
                AddrSpaceCast,
                Pointer { address_space: old, .. },
                Pointer { address_space: new, .. },
            ) => old != new,
            _ => false,
        };
        ensure!(is_valid, "it cannot turn {} into {}", types.display(from), types.display(to));
        Ok(to)
    }

    /// The type that the indices of a `getelementptr` lead to. The first only steps over `source`.
    #[inline]
    pub(crate) fn indexed(&self, source: TypeId, indices: &[Value]) -> Result<TypeId> {
        indices.iter().skip(1).try_fold(source, |ty, &index| {
            let member = self.types.extracted(ty, self.field_number(index));
            member.ok_or_else(|| invalid!("an index names no member of {}", self.types.display(ty)))
        })
    }

    /// A vector of indices into a struct has the same number everywhere.
    pub(crate) fn field_number(&self, index: Value) -> Option<u64> {
        match self.constants.get(index)? {
            Constant::Null => Some(0),
            Constant::Data(bytes) => data_elements(bytes, 32).next(),
            Constant::Aggregate(elements) => self.constants.as_integer(*elements.first()?),
            _ => self.constants.as_integer(index),
        }
    }

    #[inline]
    fn address(&mut self, source: TypeId, operands: &[Value], types: &[TypeId]) -> Result<TypeId> {
        let Some((&base, indices)) = types.split_first() else { return Err(wrong_operands()) };
        self.points_to(self.types.scalar(base), source)?;
        let mut shape = base;
        for &index in indices {
            self.require(self.types.holds_integers(index), index)?;
            if let Some(lanes) = self.types.lanes(index) {
                self.require(self.types.lanes(shape).is_none_or(|other| other == lanes), index)?;
                shape = index;
            }
        }
        let target = self.indexed(source, &operands[1..])?;
        self.types.addressed(base, Some(target), indices.iter().copied()).ok_or_else(wrong_operands)
    }

    /// How many of the operands after the callee are arguments, and not targets.
    #[inline]
    pub(crate) fn argument_count(&self, call: Call, after_callee: usize) -> usize {
        match call.kind {
            CallKind::Invoke => after_callee.saturating_sub(2),
            CallKind::Branch => {
                let signature = self.types.signature(call.function_type);
                signature.map_or(0, |it| it.parameters.len()).min(after_callee)
            }
            _ => after_callee,
        }
    }

    #[inline(always)]
    fn call(&self, call: Call, callee: TypeId, rest: &[TypeId]) -> Result<TypeId> {
        let signature = self.types.signature(call.function_type);
        let signature = signature.ok_or_else(|| self.unsuitable(call.function_type))?;
        self.points_to(callee, call.function_type)?;
        let (arguments, targets) = rest.split_at(self.argument_count(call, rest.len()));
        let (given, needed) = (arguments.len(), signature.parameters.len());
        let suffices = given == needed || given > needed && signature.variadic;
        ensure!(suffices, "it passes {given} arguments to a function of {needed}");
        for (&argument, &parameter) in arguments.iter().zip(signature.parameters) {
            if parameter != TypeId::METADATA {
                self.expect(argument, parameter)?;
            }
        }
        arguments[needed..].iter().try_for_each(|&extra| self.data(extra).map(drop))?;
        let least = match call.kind {
            CallKind::Invoke => 2,
            kind => usize::from(kind == CallKind::Branch),
        };
        if targets.len() < least || targets.iter().any(|&target| target != LABEL) {
            return Err(wrong_operands());
        }
        Ok(self.types.returned(call.function_type).unwrap_or(VOID))
    }
}
