//! The intrinsics that vectorizers make, done one lane at a time.

use super::Lowering;
use super::integers::picking;
use super::intrinsics::{Intrinsic, no_equivalent};
use crate::downgrade::lacks;
use crate::error::{Result, invalid};
use crate::release::Feature;
use crate::{Access, Alignment, BinaryOpcode, Op, Predicate, TypeId, Value};

impl Lowering<'_, '_, '_> {
    pub(super) fn on_vectors(&mut self, intrinsic: Intrinsic<'_>) -> Result<Value> {
        let Intrinsic { name, ty, arguments, .. } = intrinsic;
        if let Some(value) = self.as_experimental(intrinsic)? {
            return Ok(value);
        }
        let name = name.strip_prefix("experimental.").unwrap_or(name);
        if let Some(operation) = name.strip_prefix("vector.reduce.") {
            return self.reduced(operation.strip_prefix("v2.").unwrap_or(operation), arguments);
        }
        match (name, arguments) {
            (
                "masked.load" | "masked.gather" | "masked.expandload",
                &[_, ref alignment @ .., mask, others],
            ) => self.masked(intrinsic, true, alignment, [mask, others]),
            (
                "masked.store" | "masked.scatter" | "masked.compressstore",
                &[values, _, ref alignment @ .., mask],
            ) => self.masked(intrinsic, false, alignment, [mask, values]),
            ("stepvector", []) => {
                let element = self.code.module.types.scalar(ty);
                self.vector_of(ty, |this, index| Ok(this.integer(element, index.into())))
            }
            // It leaves open which lane gets which summands.
            ("vector.partial.reduce.add" | "vector.partial.reduce.fadd", &[sums, vector]) => {
                let (step, length) = (self.length(ty)?, self.length(self.type_of(vector))?);
                self.vector_of(ty, |this, index| {
                    let start = this.lane(sums, index)?;
                    (index..length).step_by(step as usize).try_fold(start, |sum, position| {
                        let summand = this.lane(vector, position)?;
                        this.binary(BinaryOpcode::Add, sum, summand)
                    })
                })
            }
            ("vector.reverse", &[vector]) => {
                let length = self.length(ty)?;
                self.vector_of(ty, |this, index| this.lane(vector, length - 1 - index))
            }
            ("vector.extract", &[vector, start]) => {
                let start = self.start(start, self.type_of(vector), ty)?;
                self.vector_of(ty, |this, index| this.lane(vector, start + index))
            }
            ("vector.insert", &[vector, part, start]) => {
                let start = self.start(start, ty, self.type_of(part))?;
                let inserted = start..start + self.length(self.type_of(part))?;
                self.vector_of(ty, |this, index| match inserted.contains(&index) {
                    true => this.lane(part, index - start),
                    false => this.lane(vector, index),
                })
            }
            ("get.active.lane.mask", &[base, count]) => {
                let left = self.saturating("usub", count, base)?;
                self.vector_of(ty, |this, index| {
                    this.compare_with(Predicate::Ugt, left, index.into())
                })
            }
            ("cttz.elts", &[vector, _]) => {
                let length = self.length(self.type_of(vector))?;
                let none = self.integer(ty, length.into());
                (0..length).rev().try_fold(none, |later, index| {
                    let (element, position) =
                        (self.lane(vector, index)?, self.integer(ty, index.into()));
                    let is_set = self.compare_with(Predicate::Ne, element, 0)?;
                    self.code.select(is_set, position, later)
                })
            }
            ("vector.extract.last.active", &[vector, mask, none]) => {
                (0..self.length(self.type_of(vector))?).try_fold(none, |earlier, index| {
                    let (is_active, element) = (self.lane(mask, index)?, self.lane(vector, index)?);
                    self.code.select(is_active, element, earlier)
                })
            }
            _ => self.on_the_rest(intrinsic),
        }
    }

    /// Calls the intrinsic by the name that it had at first, if the release has that.
    fn as_experimental(
        &mut self,
        Intrinsic { name, ty, arguments, .. }: Intrinsic<'_>,
    ) -> Result<Option<Value>> {
        // The first reductions of floats meant something else for NaNs and for the start value.
        let is_different = name.starts_with("vector.reduce.f")
            || name.starts_with("vector.reduce.") && self.lacks(Feature::AnyReductions);
        if is_different {
            Ok(None)
        } else {
            self.try_intrinsic(&format!("experimental.{name}"), ty, arguments)
        }
    }

    /// As [`each_lane`](Self::each_lane), for a result that is a struct of two numbers or vectors.
    pub(super) fn each_lane_of_pair(
        &mut self,
        ty: TypeId,
        operands: &[Value],
        mut scalar: impl FnMut(&mut Self, [TypeId; 2], &[Value]) -> Result<[Value; 2]>,
    ) -> Result<Value> {
        let module = &self.code.module;
        let [first, second] = [0, 1].map(|index| module.nested(ty, &[Value::Index(index)]));
        let (first, second) = (first?, second?);
        let elements = [first, second].map(|ty| module.types.scalar(ty));
        let mut seconds = Vec::new();
        let first = self.each_lane(first, operands, |this, _, lane| {
            let [first, second] = scalar(this, elements, lane)?;
            seconds.push(second);
            Ok(first)
        })?;
        let mut seconds = seconds.into_iter();
        let second = self.each_lane(second, &[], |_, _, _| {
            seconds.next().ok_or_else(crate::typing::wrong_operands)
        })?;
        self.code.struct_of(ty, &[first, second])
    }

    /// The lane of `whole` where a vector of the type `part` starts.
    fn start(&self, start: Value, whole: TypeId, part: TypeId) -> Result<u32> {
        let (start, room) =
            (self.code.immediate(start)?, self.length(whole)?.checked_sub(self.length(part)?));
        let fits = u32::try_from(start).ok().filter(|&start| Some(start) <= room);
        fits.ok_or_else(|| invalid!("the part at {start} is not within the vector"))
    }

    /// The lanes are combined in order, which is right for floats with or without `reassoc`.
    fn reduced(&mut self, operation: &str, arguments: &[Value]) -> Result<Value> {
        let (&vector, start) = arguments.split_last().ok_or_else(no_equivalent)?;
        let mut sum = start.first().copied();
        for index in 0..self.length(self.type_of(vector))? {
            let next = self.lane(vector, index)?;
            let Some(so_far) = sum.replace(next) else { continue };
            sum = Some(match operation {
                "add" | "fadd" => self.binary(BinaryOpcode::Add, so_far, next)?,
                "mul" | "fmul" => self.binary(BinaryOpcode::Mul, so_far, next)?,
                "and" => self.binary(BinaryOpcode::And, so_far, next)?,
                "or" => self.binary(BinaryOpcode::Or, so_far, next)?,
                "xor" => self.binary(BinaryOpcode::Xor, so_far, next)?,
                _ if let Some(predicate) = picking(operation) => {
                    self.pick(predicate, so_far, next)?
                }
                "fmax" | "fmin" | "fmaximum" | "fminimum" => {
                    self.extreme(&operation[1..], so_far, next)?
                }
                _ => return Err(no_equivalent()),
            });
        }
        sum.ok_or_else(no_equivalent)
    }

    /// Loads or stores the active lanes. A load takes the other lanes from `values`.
    /// Up to LLVM 21 the alignment was an argument, and since then it is an attribute.
    fn masked(
        &mut self,
        intrinsic: Intrinsic<'_>,
        is_load: bool,
        alignment: &[Value],
        [mask, values]: [Value; 2],
    ) -> Result<Value> {
        let Intrinsic { name, call, ty, arguments, .. } = intrinsic;
        let name = name.strip_prefix("experimental.").unwrap_or(name);
        let position = if is_load { 0 } else { 1 };
        let mut base = arguments[position as usize];
        let mut bytes = match alignment {
            &[stated] => self.code.immediate(stated)?,
            _ => self.argument_alignment(call, position),
        };
        if alignment.is_empty() {
            let mut with_alignment = arguments.to_vec();
            with_alignment.insert(
                position as usize + 1,
                self.integer(TypeId::I32, bytes.min(1 << 29) as i64),
            );
            if let Some(value) = self.try_intrinsic(name, ty, &with_alignment)? {
                return Ok(value);
            }
        }
        let element = self.code.module.types.scalar(self.type_of(values));
        let integer = self.code.module.pointer_sized(element);
        let types = &self.code.module.types;
        let bits = types.scalar_bits(element).or(types.scalar_bits(integer)).unwrap_or(0);
        let is_scattered = matches!(name, "masked.gather" | "masked.scatter");
        if !is_scattered {
            let is_packed_closer = bits < 8 || !bits.is_power_of_two();
            lacks!(is_packed_closer, "way to reach one lane of {bits} bits in memory")?;
            bytes = bytes.min((bits / 8).into());
            base = self.code.pointing_to(base, element)?;
        }
        let access =
            Access { alignment: Alignment(bytes.max(1).ilog2() as u8 + 1), ..Access::PLAIN };
        let mut lane = |this: &mut Self, index| {
            let (value, is_active) = (this.lane(values, index)?, this.lane(mask, index)?);
            let address = if is_scattered {
                this.lane(base, index)?
            } else if matches!(name, "masked.load" | "masked.store") {
                let index = this.integer(TypeId::I32, index.into());
                this.code.gep(element, base, &[index])?
            } else {
                // Only the active lanes are in memory, side by side.
                let step = this.resize(is_active, TypeId::I32, false)?;
                let next = this.code.gep(element, base, &[step])?;
                std::mem::replace(&mut base, next)
            };
            let code = &mut *this.code;
            let (before, inside, after) = (code.block, code.add_block(), code.add_block());
            code.branch(is_active, inside, after)?;
            code.block = inside;
            let result = match is_load {
                true => code.add(Op::Load(element, access), &[address])?,
                false => code.add(Op::Store(access), &[address, value])?,
            };
            code.jump(after)?;
            code.block = after;
            let incoming = [result, inside.into(), value, before.into()];
            if is_load { code.add(Op::Phi(element), &incoming) } else { Ok(result) }
        };
        if is_load {
            return self.vector_of(ty, lane);
        }
        for index in 0..self.length(self.type_of(values))? {
            lane(self, index)?;
        }
        Ok(values)
    }
}
