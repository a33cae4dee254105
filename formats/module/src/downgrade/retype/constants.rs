//! Constants, made anew with the types and records of the release.

use super::Retyping;
use super::operations::Operation;
use crate::constants::data_elements;
use crate::downgrade::{check_lanes, check_space_cast, lacks};
use crate::error::{Result, invalid, refusal};
use crate::release::Feature;
use crate::{
    BinaryOpcode, CastOpcode, Constant, ConstantId, Expression, InlineAsm, Module, Op, Type,
    TypeId, Value,
};

impl Module {
    /// One element of a constant vector, unless that is an expression.
    pub(in crate::downgrade) fn constant_lane(
        &mut self,
        vector: Value,
        index: u32,
    ) -> Option<Value> {
        let ty = self.constant_type(vector);
        let element = self.types.scalar(ty);
        Some(match self.constants.get(vector)? {
            Constant::Aggregate(elements) => *elements.get(index as usize)?,
            Constant::Data(bytes) => {
                let bits = self.data_bits(ty)?;
                let number =
                    data_elements(bytes.get(index as usize * (bits as usize / 8)..)?, bits)
                        .next()?;
                self.number(element, [number])
            }
            Constant::Null => self.null(element),
            Constant::Expression(_) | Constant::InlineAsm(_) => return None,
            everywhere => self.constants.add(element, everywhere.clone()),
        })
    }
}

/// A vector with `element` in each lane, or just that if `ty` is no vector.
fn splat(module: &mut Module, ty: TypeId, element: Value) -> Result<Value> {
    check_lanes(&module.types, ty)?;
    let lanes = module.types.lanes(ty);
    Ok(lanes.map_or(element, |(length, _)| module.aggregate(ty, vec![element; length as usize])))
}

impl Retyping {
    /// The new value for an old one. Its type can be more exact than the old type's usual one.
    #[inline]
    pub(super) fn value(&mut self, module: &mut Module, value: Value) -> Result<Value> {
        match value {
            Value::Constant(id) if let Some(new) = self.translated[id.index()] => Ok(new),
            Value::Constant(_) | Value::Metadata(_) | Value::Global(_) => {
                self.translate(module, value)
            }
            _ => Ok(value),
        }
    }

    fn translate(&mut self, module: &mut Module, value: Value) -> Result<Value> {
        match value {
            Value::Constant(root) => {
                self.walk.start(root.index());
                // The walk is finished even after an error, so that the next starts afresh.
                let mut outcome = Ok(());
                while let Some(index) = self.walk.next(|index| self.constants.parts(index)) {
                    let new = self.constant(module, ConstantId::at(index));
                    self.translated[index] = new.as_ref().ok().copied();
                    outcome = outcome.and(new.map(drop));
                }
                outcome?;
            }
            Value::Metadata(root) => self.metadata(module, root)?,
            _ => {}
        }
        self.known(module, value)
    }

    fn known(&self, module: &Module, value: Value) -> Result<Value> {
        match value {
            Value::Constant(id) => self.translated[id.index()]
                .ok_or_else(|| invalid!("a constant is a part of itself")),
            Value::Global(id) if module[id].is_removed && module.intrinsic(value).is_some() => {
                Err(invalid!("the address of the intrinsic @{} is taken", module[id].name))
            }
            _ => Ok(value),
        }
    }

    /// The conversion between two types that stand for one old type.
    pub(super) fn conversion(module: &Module, from: TypeId, to: TypeId) -> CastOpcode {
        match [from, to].map(|ty| module.types.address_space(ty).is_some()) {
            [true, false] => CastOpcode::PtrToInt,
            [false, true] => CastOpcode::IntToPtr,
            _ => CastOpcode::BitCast,
        }
    }

    /// A new constant or global, with the type `to`.
    pub(super) fn cast(&mut self, module: &mut Module, value: Value, to: TypeId) -> Value {
        let from = module.constant_type(value);
        if from == to {
            return value;
        }
        match module.constants.get(value) {
            Some(Constant::Null | Constant::Integer(0)) => module.null(to),
            Some(blank @ (Constant::Undef | Constant::Poison)) => {
                module.constants.add(to, blank.clone())
            }
            Some(Constant::InlineAsm(asm)) => {
                let function_type = module.types.pointee(to).unwrap_or(asm.function_type);
                let asm = InlineAsm { function_type, ..(**asm).clone() };
                module.constants.add(to, Constant::InlineAsm(asm.into()))
            }
            _ => {
                let op = Op::Cast { opcode: Self::conversion(module, from, to), to };
                let known = self.casts.entry((value, to));
                *known.or_insert_with(|| module.expression(to, op, &[value]))
            }
        }
    }

    fn constant(&mut self, module: &mut Module, id: ConstantId) -> Result<Value> {
        let old = self.constants.type_of(id);
        let ty = self.types.get(old)?;
        let (release, is_string) =
            (self.release, matches!(module.types[ty], Type::Array { element: TypeId::I8, .. }));
        let members: Vec<_> = match self.constants[id].clone() {
            Constant::Null => return Ok(module.null(ty)),
            Constant::Poison if release.has(Feature::Poison) => {
                return Ok(module.constants.add(ty, Constant::Poison));
            }
            Constant::Undef | Constant::Poison => return Ok(module.undef(ty)),
            Constant::Expression(expression) => return self.expression(module, old, *expression),
            Constant::InlineAsm(mut asm) => {
                lacks!(
                    asm.flags.inteldialect && release.lacks(Feature::IntelAssembly),
                    "inline assembly in Intel's syntax"
                )?;
                lacks!(
                    asm.flags.unwind && release.lacks(Feature::UnwindingAssembly)
                        || asm.flags.other != 0,
                    "inline assembly that unwinds"
                )?;
                asm.function_type = self.types.get(asm.function_type)?;
                let ty = module.types.pointer_to(asm.function_type, module.space_of(ty)?);
                return Ok(module.constants.add(ty, Constant::InlineAsm(asm)));
            }
            data @ Constant::Data(_) if is_string || release.has(Feature::DataArrays) => {
                return Ok(module.constants.add(ty, data));
            }
            Constant::Data(bytes) => {
                let element = module.types.member(ty, 0).unwrap_or(TypeId::I8);
                let bits = module.data_bits(ty).unwrap_or(8);
                data_elements(&bytes, bits).map(|number| module.number(element, [number])).collect()
            }
            Constant::Aggregate(members) => {
                // Padding has no old member, and is zero.
                let mut placed = vec![None; module.types.member_count(ty).unwrap_or(0) as usize];
                for (index, member) in (0..).zip(members) {
                    let member = self.known(module, member)?;
                    if let Some(slot) = placed.get_mut(self.types.position(old, index) as usize) {
                        *slot = Some(member);
                    }
                }
                let converted = (0..).zip(placed).map(|(index, member)| {
                    let needed = module.types.member(ty, index).unwrap_or(ty);
                    match member {
                        Some(member) => self.cast(module, member, needed),
                        None => module.null(needed),
                    }
                });
                converted.collect()
            }
            scalar if release.has(Feature::VectorSplats) => {
                return Ok(module.constants.add(ty, scalar));
            }
            scalar => {
                let element = module.constants.add(module.types.scalar(ty), scalar);
                return splat(module, ty, element);
            }
        };
        Ok(if members.is_empty() { module.null(ty) } else { module.aggregate(ty, members) })
    }

    fn expression(
        &mut self,
        module: &mut Module,
        old: TypeId,
        expression: Expression,
    ) -> Result<Value> {
        let Expression { mut op, flags, operands } = expression;
        let mut old_types: Vec<_> = operands.iter().map(|&it| self.old_type(it, module)).collect();
        let mut operands =
            operands.iter().map(|&it| self.known(module, it)).collect::<Result<Vec<_>>>()?;
        let (ty, release) = (self.types.get(old)?, self.release);
        match (op, &mut *operands) {
            (Op::PtrAuth, _) if release.lacks(Feature::SignedPointers) => {
                return Err(refusal!("has no signed pointers"));
            }
            (Op::PtrAuth, &mut [_, _, _, _, symbol])
                if release.lacks(Feature::DeactivationSymbols) =>
            {
                lacks!(
                    module.constants.get(symbol) != Some(&Constant::Null),
                    "deactivation symbols"
                )?;
                return Ok(module.expression(ty, op, &operands[..4]));
            }
            (Op::DsoLocalEquivalent | Op::NoCfi, &mut [global]) => {
                if release.has(if op == Op::NoCfi {
                    Feature::NoCfi
                } else {
                    Feature::DsoLocalEquivalent
                }) {
                    return Ok(module.expression(module.constant_type(global), op, &[global]));
                }
                module.dropped.note(&op.name());
                return Ok(global);
            }
            (Op::BlockAddress, _) => return Ok(module.expression(ty, op, &operands)),
            (Op::Cast { opcode: CastOpcode::AddrSpaceCast, .. }, &mut [pointer])
                if release.lacks(Feature::AddressSpaces) =>
            {
                check_space_cast(module, old_types[0], old)?;
                let integer = module.pointer_sized(ty);
                let address = self.cast(module, pointer, integer);
                return Ok(self.cast(module, address, ty));
            }
            (Op::FNeg, &mut [value]) if release.lacks(Feature::FNeg) => {
                let zero = module.negative_zero(module.types.scalar(ty));
                let zero = splat(module, ty, zero)?;
                return Ok(module.expression(ty, Op::Binary(BinaryOpcode::Sub), &[zero, value]));
            }
            (Op::ExtractElement | Op::InsertElement, [.., index])
                if module.constant_type(*index) != TypeId::I32
                    && release.lacks(Feature::PointerVectors) =>
            {
                let number = module.constants.as_integer(*index);
                let number = number
                    .ok_or_else(|| refusal!("has no computed index of this type in a constant"))?;
                *index = module.number(TypeId::I32, [number.min(u32::MAX.into())]);
                old_types.last_mut().into_iter().for_each(|ty| *ty = TypeId::I32);
            }
            (Op::Gep { source, in_range: true }, [others @ .., _, _])
                if release.lacks(Feature::GepFlags) =>
            {
                module.dropped.note("inrange");
                op = Op::Gep { source, in_range: false };
                let count = others.len();
                operands.truncate(count);
                old_types.truncate(count);
            }
            _ => {}
        }
        let whole = Expression { op, flags, operands: operands.into() };
        // The reader of 3.0 takes the condition of a constant for an `i1`.
        let selects_lanes = op == Op::Select && old_types[0] != TypeId::I1;
        let is_of_vectors =
            module.types.lanes(ty).is_some() && (selects_lanes || matches!(op, Op::Gep { .. }));
        if is_of_vectors && release.lacks(Feature::PointerVectors) {
            return self.by_lanes(module, old, &whole, &old_types);
        }
        self.operation(module, old, whole, &old_types)
    }

    /// An expression that gives a vector, as one for each lane.
    fn by_lanes(
        &mut self,
        module: &mut Module,
        old: TypeId,
        whole: &Expression,
        old_types: &[TypeId],
    ) -> Result<Value> {
        let ty = self.types.get(old)?;
        check_lanes(&module.types, ty)?;
        let scalars: Vec<_> = old_types.iter().map(|&ty| self.types.old.scalar(ty)).collect();
        let lanes = (0..module.types.lanes(ty).map_or(0, |(length, _)| length)).map(|index| {
            let operands = whole.operands.iter().map(|&operand| {
                match module.types.lanes(module.constant_type(operand)) {
                    Some(_) => module.constant_lane(operand, index),
                    None => Some(operand),
                }
            });
            let operands = operands.collect::<Option<_>>().ok_or_else(|| {
                refusal!("has no way to take a computed constant apart into lanes")
            })?;
            let lane = Expression { operands, ..*whole };
            let address = self.operation(module, self.types.old.scalar(old), lane, &scalars)?;
            Ok(self.cast(module, address, module.types.scalar(ty)))
        });
        let lanes = lanes.collect::<Result<_>>()?;
        Ok(module.constants.add(ty, Constant::Aggregate(lanes)))
    }

    /// An expression whose operands are new already.
    fn operation(
        &mut self,
        module: &mut Module,
        old: TypeId,
        mut it: Expression,
        old_types: &[TypeId],
    ) -> Result<Value> {
        let mut needs = vec![None; it.operands.len()];
        let operation = Operation {
            op: &mut it.op,
            flags: &mut it.flags,
            operands: &mut it.operands,
            needs: &mut needs,
        };
        let ty = self.plan(module, operation, old, old_types)?;
        for (operand, needed) in it.operands.iter_mut().zip(needs) {
            *operand = needed.map_or(*operand, |needed| self.cast(module, *operand, needed));
        }
        Ok(module.constants.add(ty, Constant::Expression(Box::new(it))))
    }
}
