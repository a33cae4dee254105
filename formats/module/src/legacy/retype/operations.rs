//! The types that an instruction or constant expression needs and gives in 3.0.

use foldhash::HashMap;

use super::Retyping;
use crate::BinaryOpcode::{AShr, Add, LShr, Mul, SDiv, Shl, Sub, UDiv};
use crate::error::{Result, ensure};
use crate::legacy::globals::MAX_ALIGNMENT;
use crate::legacy::{drop_flags, lacks};
use crate::{
    Attribute, AttributeKind, AttributesId, Call, CastOpcode, Expression, Flags, Module, Op, Slot,
    Type, TypeId, Value,
};

/// The types that `byval` and its like name, by the argument's position. 3.0 takes them from the
/// pointer's type.
fn pointees(module: &Module, attributes: Option<AttributesId>) -> HashMap<usize, TypeId> {
    use AttributeKind::{ByVal, ElementType, StructRet};
    let pointee = |(Slot(slot), attribute): (Slot, &Attribute)| match *attribute {
        Attribute::Type(ByVal | StructRet | ElementType, ty) => {
            Some((slot.checked_sub(1)? as usize, ty))
        }
        _ => None,
    };
    module.attributes.iter(attributes).filter_map(pointee).collect()
}

impl Retyping {
    /// A pointer to the new type `pointee`, in the address space of the old type `model`.
    pub(super) fn pointer(
        &self,
        module: &mut Module,
        model: TypeId,
        pointee: TypeId,
    ) -> Result<TypeId> {
        let space = module.space_of(self.types.get(model)?)?;
        Ok(module.types.pointer_to(pointee, space))
    }

    /// The new type of an argument, which passes `pointee` if it is `byval` or the like.
    fn parameter(
        &self,
        module: &mut Module,
        old: TypeId,
        pointee: Option<&TypeId>,
    ) -> Result<TypeId> {
        match (&self.types.old[old], pointee) {
            (Type::Pointer { pointee: None, .. }, Some(&pointee)) => {
                self.pointer(module, old, self.types.get(pointee)?)
            }
            _ => self.types.get(old),
        }
    }

    /// Refuses `byval` or `sret` on anything but a pointer among the old types `passed`.
    pub(super) fn check_pointers(
        &self,
        module: &Module,
        attributes: Option<AttributesId>,
        passed: &[TypeId],
    ) -> Result {
        for (Slot(slot), attribute) in module.attributes.iter(attributes) {
            if let Some(kind @ (AttributeKind::ByVal | AttributeKind::StructRet)) = attribute.kind()
            {
                let ty = passed.get(slot.wrapping_sub(1) as usize).map(|&ty| &self.types.old[ty]);
                ensure!(matches!(ty, Some(Type::Pointer { .. })), "{kind:?} is on no pointer");
            }
        }
        Ok(())
    }

    pub(super) fn signature(
        &self,
        module: &mut Module,
        old: TypeId,
        attributes: Option<AttributesId>,
    ) -> Result<TypeId> {
        let signature = self.types.old.signature(old).ok_or_else(|| module.unsuitable(old))?;
        let pointees = pointees(module, attributes);
        let parameters = signature.parameters.iter().enumerate();
        let parameters = parameters
            .map(|(position, &ty)| self.parameter(module, ty, pointees.get(&position)))
            .collect::<Result<_>>()?;
        let returns = self.types.get(signature.returns)?;
        Ok(module.types.add(Type::Function { returns, parameters, variadic: signature.variadic }))
    }

    /// Gives an operation with new operands the types and flags of 3.0, and moves its field indices
    /// past any padding. `old` and `old_types` are what its result and operands had.
    ///
    /// Returns the type of its result, and the type that each operand needs, unless any will do.
    pub(super) fn plan(
        &self,
        module: &mut Module,
        Expression { op, flags, operands }: &mut Expression,
        old: TypeId,
        old_types: &[TypeId],
    ) -> Result<(TypeId, Vec<Option<TypeId>>)> {
        let mut ty = self.types.get(old)?;
        let usual = old_types
            .iter()
            .map(|&old| Ok(Some(self.types.get(old)?).filter(|&it| module.types.is_data(it))));
        let mut needs = usual.collect::<Result<Vec<_>>>()?;
        if let Some(named) = op.type_mut() {
            let old_named = std::mem::replace(named, self.types.get(*named)?);
            if let Op::Call(call) = op {
                self.call(module, call, old_named, operands, old_types, &mut needs)?;
            } else if let Op::Gep { .. } = op {
                self.move_indices(module, old_named, operands.get_mut(2..).unwrap_or_default());
            }
        }
        let mut pointee = None;
        match op {
            Op::Alloca { ty: held, alignment, .. } => {
                lacks!(alignment.0 > MAX_ALIGNMENT.0, "alignment above 2^29")?;
                ty = self.pointer(module, old, *held)?;
            }
            Op::Gep { source, .. } => {
                pointee = Some(*source);
                ty = self.pointer(module, old, module.indexed(*source, &operands[1..])?)?;
            }
            Op::Load(_, access)
            | Op::Store(access)
            | Op::AtomicRmw(_, access)
            | Op::CmpXchg { access, .. } => {
                module
                    .dropped
                    .note_if(access.alignment.0 > MAX_ALIGNMENT.0, "alignment above 2^29");
                access.alignment.0 = access.alignment.0.min(MAX_ALIGNMENT.0);
                pointee = needs.get(1).copied().flatten().or(Some(ty));
            }
            Op::ExtractValue => self.move_indices(module, old_types[0], &mut operands[1..]),
            Op::InsertValue => self.move_indices(module, old_types[0], &mut operands[2..]),
            Op::ExtractElement => ty = module.types.scalar(self.types.get(old_types[0])?),
            Op::InsertElement => needs[1] = Some(module.types.scalar(ty)),
            Op::Cast { opcode, .. } => {
                let from = self.types.get(old_types[0])?;
                let widths = module.types.scalar_bits(from).zip(module.types.scalar_bits(ty));
                let is_of_pointers = matches!(
                    opcode,
                    CastOpcode::PtrToInt | CastOpcode::PtrToAddr | CastOpcode::IntToPtr
                );
                // Vectors of pointers are vectors of integers now.
                *opcode = match widths.filter(|_| is_of_pointers).map(|(from, to)| from.cmp(&to)) {
                    Some(std::cmp::Ordering::Less) => CastOpcode::ZExt,
                    Some(std::cmp::Ordering::Equal) => CastOpcode::BitCast,
                    Some(std::cmp::Ordering::Greater) => CastOpcode::Trunc,
                    None if *opcode == CastOpcode::PtrToAddr => CastOpcode::PtrToInt,
                    None => *opcode,
                };
                if matches!(operands[0], Value::Global(_)) {
                    needs[0] = None;
                }
            }
            _ => {}
        }
        if let Some(pointee) = pointee {
            needs[0] = Some(self.pointer(module, old_types[0], pointee)?);
        }
        let known = match op {
            Op::Binary(Add | Sub | Mul | Shl) => Flags::NUW | Flags::NSW,
            Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Op::Gep { .. } => Flags::INBOUNDS,
            _ => Flags::NONE,
        };
        drop_flags(&mut module.dropped, flags.difference(known));
        *flags &= known;
        Ok((ty, needs))
    }

    /// A direct call that agrees with its callee has the callee's type, whatever its attributes say.
    fn call(
        &self,
        module: &mut Module,
        call: &mut Call,
        old_function: TypeId,
        operands: &[Value],
        old_types: &[TypeId],
        needs: &mut [Option<TypeId>],
    ) -> Result {
        self.check_pointers(module, call.attributes, &old_types[1..])?;
        call.function_type = match operands[0] {
            Value::Global(id)
                if self.globals[id.index()].0 == old_function
                    && module[id].function().is_some() =>
            {
                module[id].value_type
            }
            _ => self.signature(module, old_function, call.attributes)?,
        };
        needs[0] = Some(self.pointer(module, old_types[0], call.function_type)?);
        let fixed: Vec<_> = module.types[call.function_type].parts().skip(1).collect();
        let pointees = pointees(module, call.attributes);
        for position in 0..module.argument_count(*call, operands.len() - 1) {
            let needed = match fixed.get(position) {
                Some(&parameter) => parameter,
                None => self.parameter(module, old_types[position + 1], pointees.get(&position))?,
            };
            needs[position + 1] = Some(needed).filter(|&it| module.types.is_data(it));
        }
        Ok(())
    }

    /// Moves indices that lead into the old type `ty` past the padding that structs have got.
    fn move_indices(&self, module: &mut Module, mut ty: TypeId, indices: &mut [Value]) {
        for index in indices.iter_mut().filter(|_| self.types.has_padding()) {
            let number = match *index {
                Value::Index(number) => Some(number),
                _ => module.field_number(*index).map(|number| number as u32),
            };
            let Some((Type::Struct { .. }, number)) = Some(&self.types.old[ty]).zip(number) else {
                ty = self.types.old[ty].parts().next().unwrap_or(ty);
                continue;
            };
            let position = self.types.position(ty, number);
            *index = match index {
                Value::Index(_) => Value::Index(position),
                _ => module.integer(TypeId::I32, position.into()),
            };
            ty = self.types.old.member(ty, number.into()).unwrap_or(ty);
        }
    }
}
