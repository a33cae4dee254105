//! The records of instructions.

use opcodec::List;
use opcodec_bitcode::bitstream::Choice;
use opcodec_bitcode::records::{
    self, AllocaFlags, Case, Cases, Clause, Condition, FunctionRecord, Incoming, Numbering,
    TypedValue, UnaryOpcode,
};

use super::Emitter;
use super::abbrevs::PLAIN;
use super::body::Code;
use crate::error::{Result, invalid};
use crate::typing::wrong_operands;
use crate::{Access, AllocaKind, Flags, Instruction, InstructionId, Op, Ordering, Type, Value};

#[inline]
pub(super) fn block(value: Value) -> Result<records::BlockId> {
    let Value::Block(block) = value else { return Err(wrong_operands()) };
    Ok(records::BlockId(block.index() as u32))
}

pub(super) fn blocks(values: &[Value]) -> Result<Vec<records::BlockId>> {
    values.iter().copied().map(block).collect()
}

fn indices(values: &[Value]) -> Result<Vec<u32>> {
    values
        .iter()
        .map(
            |value| {
                if let Value::Index(index) = value { Ok(*index) } else { Err(wrong_operands()) }
            },
        )
        .collect()
}

fn atomicity(access: Access) -> (records::Ordering, records::SyncScope) {
    (access.ordering.stored(), records::SyncScope(access.scope.0.into()))
}

impl<'m> Emitter<'m> {
    pub(super) fn type_of(&self, code: Code<'_>, value: Value) -> records::TypeId {
        let ty = self.module.type_in(value, code.global.value_type, code.body);
        self.ids.ty(ty.unwrap_or(crate::TypeId::VOID))
    }

    #[inline(always)]
    pub(super) fn typed(&self, code: Code<'_>, value: Value) -> Result<TypedValue> {
        let id = self.ids.value(value)?;
        let is_forward = self.out.context().numbering().is_forward(id);
        Ok(TypedValue { id, ty: is_forward.then(|| self.type_of(code, value)) })
    }

    /// Lends `write` the operands with their types.
    #[inline]
    pub(super) fn with_typed(
        &mut self,
        code: Code<'_>,
        values: &[Value],
        write: impl FnOnce(&mut Self, List<'_, TypedValue, Numbering>) -> Result,
    ) -> Result {
        let mut typed = std::mem::take(&mut self.scratch.typed);
        typed.clear();
        for &value in values {
            typed.push(self.typed(code, value)?);
        }
        write(self, List::new(&typed))?;
        self.scratch.typed = typed;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn instruction(&mut self, code: Code<'m>, id: InstructionId) -> Result {
        use FunctionRecord as R;
        let (Instruction { op, flags, ty, .. }, operands) = (code.body[id], code.body.operands(id));
        let (ids, abbrevs) = (&self.ids, &self.abbrevs);
        let typed = |value| self.typed(code, value);
        let when = |fits: bool, abbrev: u32| if fits { Choice::Exactly(abbrev) } else { PLAIN };
        let (record, choice) = match (op, operands) {
            (Op::Binary(opcode), &[lhs, rhs]) => {
                let (lhs, opcode) = (typed(lhs)?, opcode.stored());
                let flags =
                    flags.stored(opcode.flag_kind(self.module.types.float_kind(ty).is_some()));
                let abbrev = if flags.is_some() { abbrevs.flagged_binary } else { abbrevs.binary };
                (
                    R::Binary { lhs, rhs: ids.value(rhs)?, opcode, flags },
                    when(lhs.ty.is_none(), abbrev),
                )
            }
            (Op::Compare(predicate), &[lhs, rhs]) => {
                let (lhs, predicate) = (typed(lhs)?, predicate.stored());
                let flags = flags.stored(predicate.flag_kind());
                let choice = when(lhs.ty.is_none() && flags.is_none(), abbrevs.compare);
                (R::Compare { lhs, rhs: ids.value(rhs)?, predicate, flags }, choice)
            }
            (Op::Cast { opcode, to }, &[value]) => {
                let (value, opcode) = (typed(value)?, opcode.stored());
                let flags = flags.stored(opcode.flag_kind());
                let choice = when(value.ty.is_none() && flags.is_none(), abbrevs.cast);
                (R::Cast { value, ty: ids.ty(to), opcode, flags }, choice)
            }
            (Op::Select, &[condition, if_true, if_false]) => {
                let (condition, if_true, flags) =
                    (typed(condition)?, typed(if_true)?, flags.fast_math());
                let choice =
                    when(condition.ty.or(if_true.ty).is_none() && flags.is_none(), abbrevs.select);
                (R::Select { if_true, if_false: ids.value(if_false)?, condition, flags }, choice)
            }
            (
                Op::Load(ty, Access { alignment, volatile, ordering: Ordering::NotAtomic, .. }),
                &[pointer],
            ) => {
                let (pointer, ty) = (typed(pointer)?, (!self.is_old).then(|| ids.ty(ty)));
                (
                    R::Load { pointer, ty, alignment, volatile },
                    when(pointer.ty.is_none(), abbrevs.load),
                )
            }
            (
                Op::Store(Access { alignment, volatile, ordering: Ordering::NotAtomic, .. }),
                &[pointer, value],
            ) => {
                let (pointer, value) = (typed(pointer)?, typed(value)?);
                let choice = when(pointer.ty.or(value.ty).is_none(), abbrevs.store);
                if self.is_old {
                    (R::OldStore { pointer, value: value.id, alignment, volatile }, choice)
                } else {
                    (R::Store { pointer, value, alignment, volatile }, choice)
                }
            }
            (Op::ExtractElement, &[vector, index]) => {
                let (vector, index) = (typed(vector)?, self.vector_index(code, index)?);
                (
                    R::ExtractElement { vector, index },
                    when(vector.ty.or(index.ty).is_none(), abbrevs.extract),
                )
            }
            (Op::InsertElement, &[vector, element, index]) => {
                let (vector, index) = (typed(vector)?, self.vector_index(code, index)?);
                let choice = when(vector.ty.or(index.ty).is_none(), abbrevs.insert);
                (R::InsertElement { vector, element: ids.value(element)?, index }, choice)
            }
            (Op::ShuffleVector, &[lhs, rhs, mask]) => (
                R::ShuffleVector { lhs: typed(lhs)?, rhs: ids.value(rhs)?, mask: typed(mask)? },
                PLAIN,
            ),
            (Op::Branch, &[target]) => {
                (R::Branch { target: block(target)?, condition: None }, PLAIN)
            }
            (Op::Branch, &[target, otherwise, value]) => {
                let condition =
                    Some(Condition { otherwise: block(otherwise)?, value: ids.value(value)? });
                (R::Branch { target: block(target)?, condition }, PLAIN)
            }
            (Op::Return, [] | [_]) => (
                R::Return { value: operands.first().copied().map(typed).transpose()?, more: None },
                PLAIN,
            ),
            (Op::Gep { source, .. }, &[base, ref indices @ ..]) => {
                return self.address(code, source, flags, base, indices);
            }
            (Op::Phi(_), _) => return self.phi(ids.ty(ty), flags, operands),
            (Op::Call(call), _) => return self.call(code, call, flags, operands),
            _ => return self.rare_instruction(code, code.body[id], operands),
        };
        Ok(self.out.push_with(record, choice)?)
    }

    #[inline]
    fn vector_index(&self, code: Code<'_>, index: Value) -> Result<TypedValue> {
        if self.is_old { self.ids.value(index).map(Into::into) } else { self.typed(code, index) }
    }

    fn address(
        &mut self,
        code: Code<'_>,
        source: crate::TypeId,
        flags: Flags,
        base: Value,
        indices: &[Value],
    ) -> Result {
        let (source_type, base) = (self.ids.ty(source), self.typed(code, base)?);
        self.with_typed(code, indices, |this, indices| match (this.is_old, flags.gep()) {
            (true, flags) if flags.inbounds => {
                this.plain(FunctionRecord::OldInboundsGep { base, indices })
            }
            (true, _) => this.plain(FunctionRecord::OldGep { base, indices }),
            (false, flags) => {
                let record = FunctionRecord::Gep { flags, source_type, base, indices };
                Ok(this.out.push_with(record, Choice::Exactly(this.abbrevs.gep))?)
            }
        })
    }

    fn phi(&mut self, ty: records::TypeId, flags: Flags, operands: &[Value]) -> Result {
        let (pairs, []) = operands.as_chunks() else { return Err(wrong_operands()) };
        let incoming = &mut self.scratch.incoming;
        incoming.clear();
        for &[value, origin] in pairs {
            incoming.push(Incoming { value: self.ids.value(value)?, block: block(origin)? });
        }
        let record =
            FunctionRecord::Phi { ty, incoming: List::new(incoming), flags: flags.fast_math() };
        Ok(self.out.push_with(record, PLAIN)?)
    }

    #[inline(never)]
    fn rare_instruction(
        &mut self,
        code: Code<'m>,
        instruction: Instruction,
        operands: &[Value],
    ) -> Result {
        use FunctionRecord as R;
        let ids = &self.ids;
        let typed = |value| self.typed(code, value);
        let (numbers, targets, cases);
        let record = match (instruction.op, operands) {
            (Op::Unreachable, []) => R::Unreachable,
            (Op::Resume, &[value]) => R::Resume { value: typed(value)? },
            (Op::Freeze, &[value]) => R::Freeze { value: typed(value)? },
            (Op::FNeg, &[value]) => R::Unary {
                value: typed(value)?,
                opcode: UnaryOpcode::FNeg,
                flags: instruction.flags.fast_math(),
            },
            (Op::ExtractValue, &[aggregate, ref path @ ..]) => {
                numbers = indices(path)?;
                R::ExtractValue { aggregate: typed(aggregate)?, indices: List::new(&numbers) }
            }
            (Op::InsertValue, &[aggregate, value, ref path @ ..]) => {
                numbers = indices(path)?;
                R::InsertValue {
                    aggregate: typed(aggregate)?,
                    value: typed(value)?,
                    indices: List::new(&numbers),
                }
            }
            (Op::Switch, &[value, default, ref rest @ ..]) if rest.len() % 2 == 0 => {
                let case = |pair: &[Value]| {
                    Ok(Case { value: ids.value(pair[0])?, target: block(pair[1])? })
                };
                cases = rest.chunks(2).map(case).collect::<Result<Vec<_>>>()?;
                let (ty, cases) = (self.type_of(code, value), Cases::Values(List::new(&cases)));
                R::Switch {
                    range_hash: None,
                    ty,
                    value: ids.value(value)?,
                    default: block(default)?,
                    cases,
                }
            }
            (Op::IndirectBranch, &[address, ref rest @ ..]) => {
                targets = blocks(rest)?;
                R::IndirectBranch {
                    ty: self.type_of(code, address),
                    address: ids.value(address)?,
                    targets: List::new(&targets),
                }
            }
            (Op::VaArg(ty), &[list]) => R::VaArg {
                list_type: self.type_of(code, list),
                list: ids.value(list)?,
                ty: ids.ty(ty),
            },
            (Op::Alloca { ty, address_space, alignment, kind }, &[count]) => R::Alloca {
                ty: ids.ty(if self.is_old { instruction.ty } else { ty }),
                count_type: Some(self.type_of(code, count)),
                count: ids.value(count)?,
                flags: AllocaFlags {
                    alignment_low: alignment.0 & 31,
                    alignment_high: alignment.0 >> 5,
                    inalloca: matches!(kind, AllocaKind::InAlloca | AllocaKind::Both),
                    swifterror: matches!(kind, AllocaKind::SwiftError | AllocaKind::Both),
                    explicit_type: !self.is_old,
                },
                address_space: (address_space != self.stack_address_space).then_some(address_space),
            },
            (Op::LandingPad { ty, cleanup }, _) => {
                return self.landing_pad(code, ids.ty(ty), cleanup, operands);
            }
            (op, _) => match self.atomic(code, op, operands)? {
                Some(record) => record,
                None => return self.control_instruction(code, op, operands),
            },
        };
        self.plain(record)
    }

    #[rustfmt::skip]
    fn atomic<'r>(&self, code: Code<'m>, op: Op, operands: &[Value]) -> Result<Option<FunctionRecord<'r>>> {
        use FunctionRecord as R;
        let access = match op {
            Op::Load(_, access) | Op::Store(access) | Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } => access,
            Op::Fence(ordering, scope) => Access { ordering, scope, ..Access::PLAIN },
            _ => return Ok(None),
        };
        let (Access { alignment, volatile, .. }, (ordering, scope)) = (access, atomicity(access));
        let typed: Vec<_> = operands.iter().map(|&it| self.typed(code, it)).collect::<Result<_>>()?;
        Ok(Some(match (op, &typed[..], self.is_old) {
            (Op::Fence(..), [], _) => R::Fence { ordering, scope },
            (Op::Load(ty, _), &[pointer], is_old) => {
                let ty = (!is_old).then(|| self.ids.ty(ty));
                R::AtomicLoad { pointer, ty, alignment, volatile, ordering, scope }
            }
            (Op::Store(_), &[pointer, value], false) => {
                R::AtomicStore { pointer, value, alignment, volatile, ordering, scope }
            }
            (Op::Store(_), &[pointer, value], true) => {
                R::OldAtomicStore { pointer, value: value.id, alignment, volatile, ordering, scope }
            }
            (Op::AtomicRmw(opcode, _), &[pointer, value], false) => R::AtomicRmw {
                pointer, value, opcode: opcode.stored(), volatile, ordering, scope,
                alignment: Some(alignment),
            },
            (Op::AtomicRmw(opcode, _), &[pointer, value], true) => R::OldAtomicRmw {
                pointer, value: value.id, opcode: opcode.stored(), volatile, ordering, scope,
                alignment: None,
            },
            (Op::CmpXchg { failure, weak, .. }, &[pointer, expected, new], false) => R::CmpXchg {
                pointer, expected, new: new.id, volatile, success: ordering, scope,
                failure: failure.stored(), weak, alignment: Some(alignment),
            },
            (Op::CmpXchg { .. }, &[pointer, expected, new], true) => R::OldCmpXchg {
                pointer, expected: expected.id, new: new.id, volatile, success: ordering, scope,
                failure: None, weak: None,
            },
            _ => return Err(wrong_operands()),
        }))
    }

    fn landing_pad(
        &mut self,
        code: Code<'m>,
        ty: records::TypeId,
        cleanup: bool,
        operands: &[Value],
    ) -> Result {
        let clause = |&value: &Value| {
            let is_filter =
                matches!(self.module.types[self.module.constant_type(value)], Type::Array { .. });
            self.typed(code, value).map(if is_filter { Clause::Filter } else { Clause::Catch })
        };
        let clauses: Vec<_> = operands.iter().map(clause).collect::<Result<_>>()?;
        let clauses = List::new(&clauses);
        if !self.is_old {
            return self.plain(FunctionRecord::LandingPad { ty, cleanup, clauses });
        }
        let personality = code.global.function().and_then(|it| it.personality);
        let personality = self
            .typed(code, personality.ok_or_else(|| invalid!("the function has no personality"))?)?;
        self.plain(FunctionRecord::OldLandingPad { ty, personality, cleanup, clauses })
    }
}
