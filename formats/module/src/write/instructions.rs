//! The records of instructions.

use opcodec::List;
use opcodec_bitcode::bitstream::{Choice, UNABBREVIATED};
use opcodec_bitcode::records::{
    self, AllocaFlags, Case, Cases, Clause, Condition, FastMath, FlagKind, FunctionRecord,
    Incoming, Numbering, TypedValue, UnaryOpcode,
};

use super::Emitter;
use crate::error::{Result, invalid};
use crate::release::Feature;
use crate::typing::wrong_operands;
use crate::{Access, AllocaKind, Flags, Instruction, Op, Ordering, Type, TypeId, Value};

#[inline]
pub(super) fn block(value: Value) -> Result<records::BlockId> {
    let Value::Block(block) = value else { return Err(wrong_operands()) };
    Ok(records::BlockId(block.index() as u32))
}

pub(super) fn blocks(values: &[Value]) -> Result<Vec<records::BlockId>> {
    values.iter().copied().map(block).collect()
}

fn indices(values: &[Value]) -> Result<Vec<u32>> {
    let index = |value: &Value| if let Value::Index(index) = *value { Some(index) } else { None };
    values.iter().map(index).collect::<Option<_>>().ok_or_else(wrong_operands)
}

impl Emitter<'_> {
    pub(super) fn type_of(&self, value: Value) -> records::TypeId {
        let ty = self.module.type_of(value, self.function);
        self.ids.ty(ty.unwrap_or(TypeId::VOID))
    }

    #[inline(always)]
    pub(super) fn typed(&self, value: Value) -> Result<TypedValue> {
        let id = self.ids.value(value)?;
        let is_forward = self.out.context().numbering().is_forward(id);
        Ok(TypedValue { id, ty: is_forward.then(|| self.type_of(value)) })
    }

    /// Up to 5, one flag stood for all, and was the only way to allow reassociation.
    #[inline]
    pub(super) fn fast_math(&self, flags: Flags) -> Option<FastMath> {
        let stored = flags.fast_math()?;
        if self.has(Feature::SeparateFastMath) {
            return Some(stored);
        }
        Some(FastMath { fast: flags.contains(Flags::FAST), afn: false, reassoc: false, ..stored })
    }

    #[inline]
    fn flags(&self, flags: Flags, kind: FlagKind) -> Option<records::Flags> {
        match kind {
            FlagKind::FastMath => self.fast_math(flags).map(records::Flags::FastMath),
            _ => flags.stored(kind),
        }
    }

    /// Lends `write` the operands with their types.
    #[inline]
    pub(super) fn with_typed(
        &mut self,
        values: &[Value],
        write: impl FnOnce(&mut Self, List<'_, TypedValue, Numbering>) -> Result,
    ) -> Result {
        let mut typed = std::mem::take(&mut self.scratch.typed);
        typed.clear();
        for &value in values {
            typed.push(self.typed(value)?);
        }
        write(self, List::new(&typed))?;
        self.scratch.typed = typed;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn instruction(&mut self, instruction: &Instruction, operands: &[Value]) -> Result {
        use FunctionRecord as R;
        let Instruction { op, flags, ty, .. } = *instruction;
        let (ids, abbrevs) = (&self.ids, &self.abbrevs);
        let mut has_forward = false;
        let mut typed = std::convert::identity(
            #[inline(always)]
            |value| self.typed(value).inspect(|it| has_forward |= it.ty.is_some()),
        );
        let unless = |has_flags: bool, abbrev| if has_flags { UNABBREVIATED } else { abbrev };
        let (record, abbrev) = match (op, operands) {
            (Op::Binary(opcode), &[lhs, rhs]) => {
                let (opcode, is_float) =
                    (opcode.stored(), self.module.types.float_kind(ty).is_some());
                let flags = self.flags(flags, opcode.flag_kind(is_float));
                let abbrev = if flags.is_some() { abbrevs.flagged_binary } else { abbrevs.binary };
                (R::Binary { lhs: typed(lhs)?, rhs: ids.value(rhs)?, opcode, flags }, abbrev)
            }
            (Op::Compare(predicate), &[lhs, rhs]) => {
                let (lhs, rhs, predicate) = (typed(lhs)?, ids.value(rhs)?, predicate.stored());
                let flags = self.flags(flags, predicate.flag_kind());
                (
                    R::Compare { lhs, rhs, predicate, flags },
                    unless(flags.is_some(), abbrevs.compare),
                )
            }
            (Op::Cast { opcode, to }, &[value]) => {
                let (value, ty, opcode) = (typed(value)?, ids.ty(to), opcode.stored());
                let flags = flags.stored(opcode.flag_kind());
                (R::Cast { value, ty, opcode, flags }, unless(flags.is_some(), abbrevs.cast))
            }
            (Op::Select, &[test, yes, no]) => {
                let (condition, if_true, if_false) = (typed(test)?, typed(yes)?, ids.value(no)?);
                let record = R::Select { if_true, if_false, condition, flags: flags.fast_math() };
                (record, unless(flags.intersects(Flags::FAST), abbrevs.select))
            }
            (Op::Load(ty, access), &[pointer]) if access.ordering == Ordering::NotAtomic => {
                let Access { alignment, volatile, .. } = access;
                let ty = self.has(Feature::ExplicitTypes).then(|| ids.ty(ty));
                (R::Load { pointer: typed(pointer)?, ty, alignment, volatile }, abbrevs.load)
            }
            (Op::Store(access), &[pointer, value]) if access.ordering == Ordering::NotAtomic => {
                let Access { alignment, volatile, .. } = access;
                let (pointer, value) = (typed(pointer)?, typed(value)?);
                if !self.has(Feature::ExplicitTypes) {
                    (R::OldStore { pointer, value: value.id, alignment, volatile }, abbrevs.store)
                } else {
                    (R::Store { pointer, value, alignment, volatile }, abbrevs.store)
                }
            }
            (Op::ExtractElement | Op::InsertElement, &[vector, ref element @ .., index]) => {
                let vector = typed(vector)?;
                let index = if self.has(Feature::PointerVectors) {
                    typed(index)?
                } else {
                    ids.value(index)?.into()
                };
                match (op, element) {
                    (Op::ExtractElement, []) => {
                        (R::ExtractElement { vector, index }, abbrevs.extract)
                    }
                    (Op::InsertElement, &[it]) => (
                        R::InsertElement { vector, element: ids.value(it)?, index },
                        abbrevs.insert,
                    ),
                    _ => return Err(wrong_operands()),
                }
            }
            (Op::ShuffleVector, &[lhs, rhs, mask]) => {
                let (lhs, rhs, mask) = (typed(lhs)?, ids.value(rhs)?, typed(mask)?);
                (R::ShuffleVector { lhs, rhs, mask }, UNABBREVIATED)
            }
            (Op::Branch, &[target]) => {
                (R::Branch { target: block(target)?, condition: None }, UNABBREVIATED)
            }
            (Op::Branch, &[target, otherwise, value]) => {
                let test = Condition { otherwise: block(otherwise)?, value: ids.value(value)? };
                (R::Branch { target: block(target)?, condition: Some(test) }, UNABBREVIATED)
            }
            (Op::Return, [] | [_]) => {
                let value = operands.first().copied().map(typed).transpose()?;
                (R::Return { value, more: None }, UNABBREVIATED)
            }
            (Op::Gep { source, .. }, &[base, ref indices @ ..]) => {
                return self.address(source, flags, base, indices);
            }
            (Op::Phi(_), _) => return self.phi(ids.ty(ty), flags, operands),
            (Op::Call(call), _) => return self.call(call, flags, operands),
            _ => return self.rare_instruction(*instruction, operands),
        };
        self.usual_record(&record, unless(has_forward, abbrev))
    }

    /// Out of line, so that each arm above builds its record in place.
    #[inline(never)]
    fn usual_record(&mut self, record: &FunctionRecord<'_>, abbrev: u32) -> Result {
        self.abbreviated(*record, abbrev)
    }

    fn address(&mut self, source: TypeId, flags: Flags, base: Value, indices: &[Value]) -> Result {
        let (source_type, base) = (self.ids.ty(source), self.typed(base)?);
        self.with_typed(indices, |this, indices| {
            match (this.has(Feature::ExplicitTypes), flags.gep()) {
                (false, flags) if flags.inbounds => {
                    this.plain(FunctionRecord::OldInboundsGep { base, indices })
                }
                (false, _) => this.plain(FunctionRecord::OldGep { base, indices }),
                (true, mut flags) => {
                    flags.nusw &= this.has(Feature::GepFlags);
                    let record = FunctionRecord::Gep { flags, source_type, base, indices };
                    this.abbreviated(record, this.abbrevs.gep)
                }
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
        Ok(self.out.push_with(record, Choice::Exactly(UNABBREVIATED))?)
    }

    #[inline(never)]
    fn rare_instruction(&mut self, instruction: Instruction, operands: &[Value]) -> Result {
        use FunctionRecord as R;
        let ids = &self.ids;
        let typed = |value| self.typed(value);
        let (numbers, targets, cases);
        let record = match (instruction.op, operands) {
            (Op::Unreachable, []) => R::Unreachable,
            (Op::Resume, &[value]) => R::Resume { value: typed(value)? },
            (Op::Freeze, &[value]) => R::Freeze { value: typed(value)? },
            (Op::FNeg, &[value]) => {
                let flags = instruction.flags.fast_math();
                R::Unary { value: typed(value)?, opcode: UnaryOpcode::FNeg, flags }
            }
            (Op::ExtractValue, &[aggregate, ref path @ ..]) => {
                numbers = indices(path)?;
                R::ExtractValue { aggregate: typed(aggregate)?, indices: List::new(&numbers) }
            }
            (Op::InsertValue, &[aggregate, value, ref path @ ..]) => {
                numbers = indices(path)?;
                let (aggregate, value) = (typed(aggregate)?, typed(value)?);
                R::InsertValue { aggregate, value, indices: List::new(&numbers) }
            }
            (Op::Switch, &[value, default, ref rest @ ..]) if rest.len() % 2 == 0 => {
                let case = |pair: &[Value]| {
                    Ok(Case { value: ids.value(pair[0])?, target: block(pair[1])? })
                };
                cases = rest.chunks(2).map(case).collect::<Result<Vec<_>>>()?;
                let (ty, cases) = (self.type_of(value), Cases::Values(List::new(&cases)));
                let (value, default) = (ids.value(value)?, block(default)?);
                R::Switch { range_hash: None, ty, value, default, cases }
            }
            (Op::IndirectBranch, &[address, ref rest @ ..]) => {
                targets = blocks(rest)?;
                let (ty, address) = (self.type_of(address), ids.value(address)?);
                R::IndirectBranch { ty, address, targets: List::new(&targets) }
            }
            (Op::VaArg(ty), &[list]) => {
                R::VaArg { list_type: self.type_of(list), list: ids.value(list)?, ty: ids.ty(ty) }
            }
            (Op::Alloca { ty, address_space, alignment, kind }, &[count]) => R::Alloca {
                ty: ids.ty(if self.has(Feature::ExplicitTypes) { ty } else { instruction.ty }),
                count_type: Some(self.type_of(count)),
                count: ids.value(count)?,
                flags: AllocaFlags {
                    alignment_low: alignment.0 & 31,
                    alignment_high: alignment.0 >> 5,
                    inalloca: matches!(kind, AllocaKind::InAlloca | AllocaKind::Both),
                    swifterror: matches!(kind, AllocaKind::SwiftError | AllocaKind::Both),
                    explicit_type: self.has(Feature::ExplicitTypes),
                },
                address_space: (address_space != self.stack_address_space).then_some(address_space),
            },
            (Op::LandingPad { ty, cleanup }, _) => {
                return self.landing_pad(ids.ty(ty), cleanup, operands);
            }
            (op, _) => return self.atomic_instruction(op, operands),
        };
        self.plain(record)
    }

    #[rustfmt::skip]
    fn atomic_instruction(&mut self, op: Op, operands: &[Value]) -> Result {
        use FunctionRecord as R;
        let access = match op {
            Op::Load(_, access) | Op::Store(access) | Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } => access,
            Op::Fence(ordering, scope) => Access { ordering, scope, ..Access::PLAIN },
            _ => return self.control_instruction(op, operands),
        };
        let Access { alignment, volatile, ordering, scope } = access;
        let (ordering, scope) = (ordering.stored(), records::SyncScope(scope.0.into()));
        let typed: Vec<_> = operands.iter().map(|&it| self.typed(it)).collect::<Result<_>>()?;
        let stated = self.has(Feature::AtomicAlignment).then_some(alignment);
        self.plain(match (op, &typed[..], !self.has(Feature::TypedAtomics)) {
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
            (Op::AtomicRmw(opcode, _), &[pointer, value], _) if stated.is_some() => R::AtomicRmw {
                pointer, value, opcode: opcode.stored(), volatile, ordering, scope,
                alignment: stated,
            },
            (Op::AtomicRmw(opcode, _), &[pointer, value], _) => R::OldAtomicRmw {
                pointer, value: value.id, opcode: opcode.stored(), volatile, ordering, scope,
                alignment: None,
            },
            (Op::CmpXchg { failure, weak, .. }, &[pointer, expected, new], false) => R::CmpXchg {
                pointer, expected, new: new.id, volatile, success: ordering, scope,
                failure: failure.stored(), weak, alignment: stated,
            },
            (Op::CmpXchg { .. }, &[pointer, expected, new], true) => R::OldCmpXchg {
                pointer, expected: expected.id, new: new.id, volatile, success: ordering, scope,
                failure: None, weak: None,
            },
            _ => return Err(wrong_operands()),
        })
    }

    fn landing_pad(&mut self, ty: records::TypeId, cleanup: bool, operands: &[Value]) -> Result {
        let clause = |&value: &Value| {
            let is_filter =
                matches!(self.module.types[self.module.constant_type(value)], Type::Array { .. });
            self.typed(value).map(if is_filter { Clause::Filter } else { Clause::Catch })
        };
        let clauses: Vec<_> = operands.iter().map(clause).collect::<Result<_>>()?;
        let clauses = List::new(&clauses);
        if self.has(Feature::GlobalFields) {
            return self.plain(FunctionRecord::LandingPad { ty, cleanup, clauses });
        }
        let personality = self.function.and_then(|id| self.module[id].function()?.personality);
        let personality =
            self.typed(personality.ok_or_else(|| invalid!("the function has no personality"))?)?;
        self.plain(FunctionRecord::OldLandingPad { ty, personality, cleanup, clauses })
    }
}
