//! The types that an instruction or constant expression needs and gives in the release.

use foldhash::HashMap;

use super::{CallKey, Retyping};
use crate::downgrade::{drop_flags, lacks, max_alignment};
use crate::error::{Result, ensure};
use crate::release::Feature;
use crate::{
    Attribute, AttributeKind, AttributesId, Call, CastOpcode, Flags, GlobalId, Module, Op, Slot,
    Type, TypeId, Value,
};

/// An instruction or constant expression whose operands are new.
pub(super) struct Operation<'o> {
    pub(super) op: &'o mut Op,
    pub(super) flags: &'o mut Flags,
    pub(super) operands: &'o mut [Value],
    /// Gets the type that each operand needs, unless any will do.
    pub(super) needs: &'o mut [Option<TypeId>],
}

impl Retyping {
    /// The old types that `byval` and its like make typed pointers point to, by slot.
    fn stated_pointees(
        &self,
        module: &Module,
        attributes: Option<AttributesId>,
    ) -> HashMap<usize, TypeId> {
        use AttributeKind::{
            ByRef, ByVal, ElementType, InAlloca, Preallocated, StructRet, SwiftError,
        };
        let pointee = |(Slot(slot), attribute): (Slot, &Attribute)| match *attribute {
            Attribute::Type(
                ByRef | ByVal | ElementType | InAlloca | Preallocated | StructRet,
                ty,
            ) => Some((slot as usize, ty)),
            Attribute::Flag(SwiftError) => Some((slot as usize, self.old_pointer)),
            _ => None,
        };
        module.attributes.iter(attributes).filter_map(pointee).collect()
    }

    /// A pointer to the new type `pointee`, in the address space and lanes of the old type `model`.
    pub(super) fn pointer(
        &self,
        module: &mut Module,
        model: TypeId,
        pointee: TypeId,
    ) -> Result<TypeId> {
        let model = self.types.get(model)?;
        let pointer =
            module.types.pointer_to(pointee, module.space_of(module.types.scalar(model))?);
        Ok(module.types.shaped_like(model, pointer))
    }

    /// The new type of a result or argument, which has the old type `pointee` if it is an opaque pointer.
    fn passed(&self, module: &mut Module, old: TypeId, pointee: Option<TypeId>) -> Result<TypeId> {
        match (&self.types.old[self.types.old.scalar(old)], pointee) {
            (Type::Pointer { pointee: None, .. }, Some(pointee)) => {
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

    /// The new function type for an old one, with the pointees of its `attributes` and of `function`.
    pub(super) fn signature(
        &mut self,
        module: &mut Module,
        old: TypeId,
        attributes: Option<AttributesId>,
        function: Option<GlobalId>,
    ) -> Result<TypeId> {
        let signature = self.types.old.signature(old).ok_or_else(|| module.unsuitable(old))?;
        let known = function.and_then(|it| self.pointees.get(&it)).map_or(&[][..], Vec::as_slice);
        let stated = self.stated_pointees(module, attributes);
        let mut part = |(slot, ty): (usize, TypeId)| {
            let inferred = known.binary_search_by_key(&slot, |it| it.0).ok().map(|at| known[at].1);
            let inferred = inferred.filter(|&it| self.types.get(it).is_ok());
            self.passed(module, ty, stated.get(&slot).copied().or(inferred))
        };
        let returns = part((0, signature.returns))?;
        let parameters =
            (1..).zip(signature.parameters.iter().copied()).map(part).collect::<Result<_>>()?;
        Ok(module.types.add(Type::Function { returns, parameters, variadic: signature.variadic }))
    }

    /// Gives an operation the types and flags of the release, and moves its field indices past any
    /// padding. `old` and `old_types` are what its result and operands had. It gives the new result.
    pub(super) fn plan(
        &mut self,
        module: &mut Module,
        Operation { op, flags, operands, needs }: Operation<'_>,
        old: TypeId,
        old_types: &[TypeId],
    ) -> Result<TypeId> {
        let (mut ty, most) = (self.types.get(old)?, max_alignment(self.release).0);
        for (needed, &old) in needs.iter_mut().zip(old_types) {
            *needed = Some(self.types.get(old)?).filter(|&it| module.types.is_data(it));
        }
        if let Some(named) = op.type_mut() {
            let old_named = std::mem::replace(named, self.types.get(*named)?);
            if let Op::Call(call) = op {
                ty = self.call(module, call, old_named, operands[0], old_types, needs)?;
            } else if let Op::Gep { .. } = op {
                self.move_indices(module, old_named, operands.get_mut(2..).unwrap_or_default());
            }
        }
        let mut pointee = None;
        match op {
            Op::Alloca { ty: held, alignment, .. } => {
                lacks!(alignment.0 > most, "alignment above 2^29")?;
                ty = self.pointer(module, old, *held)?;
            }
            Op::Gep { source, .. } if module.types.has_typed_pointers => {
                pointee = Some(*source);
                ty = self.pointer(module, old, module.indexed(*source, &operands[1..])?)?;
            }
            Op::Load(_, access)
            | Op::Store(access)
            | Op::AtomicRmw(_, access)
            | Op::CmpXchg { access, .. } => {
                module.dropped.note_if(access.alignment.0 > most, "alignment above 2^29");
                access.alignment.0 = access.alignment.0.min(most);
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
                // In 3.0, vectors of pointers are vectors of integers.
                *opcode = match widths.filter(|_| is_of_pointers).map(|(from, to)| from.cmp(&to)) {
                    Some(std::cmp::Ordering::Less) => CastOpcode::ZExt,
                    Some(std::cmp::Ordering::Equal) => CastOpcode::BitCast,
                    Some(std::cmp::Ordering::Greater) => CastOpcode::Trunc,
                    None if *opcode == CastOpcode::PtrToAddr
                        && self.release.lacks(Feature::PtrToAddr) =>
                    {
                        CastOpcode::PtrToInt
                    }
                    None => *opcode,
                };
                if matches!(operands[0], Value::Global(_)) {
                    needs[0] = None;
                }
            }
            // A code generator looks for the very `alloca`, and no cast may come before a pad.
            Op::CatchPad | Op::CleanupPad | Op::Bundle(_) | Op::Debug(_) => needs.fill(None),
            _ => {}
        }
        if let Some(pointee) = pointee.filter(|_| module.types.has_typed_pointers) {
            needs[0] = Some(self.pointer(module, old_types[0], pointee)?);
        }
        if !flags.is_empty() {
            let known = self.release.flags(*op, &module.types[ty], *flags);
            drop_flags(&mut module.dropped, flags.difference(known));
            *flags &= known;
        }
        Ok(ty)
    }

    /// A direct call that agrees with its callee has the callee's type. It gives the type of the result.
    fn call(
        &mut self,
        module: &mut Module,
        call: &mut Call,
        old_function: TypeId,
        callee: Value,
        old_types: &[TypeId],
        needs: &mut [Option<TypeId>],
    ) -> Result<TypeId> {
        self.check_pointers(module, call.attributes, &old_types[1..])?;
        let function = match callee {
            Value::Global(id) if self.globals[id.index()].0 == old_function => {
                Some(id).filter(|&id| module[id].function().is_some())
            }
            _ => None,
        };
        let key = (old_function, call.attributes, function);
        call.function_type = match self.signatures.get(&key) {
            Some(&known) => known,
            None => {
                let ty = self.call_signature(module, key)?;
                *self.signatures.entry(key).or_insert(ty)
            }
        };
        needs[0] = Some(self.pointer(module, old_types[0], call.function_type)?);
        let mut stated = None;
        for position in 0..module.argument_count(*call, old_types.len() - 1) {
            let fixed = module
                .types
                .signature(call.function_type)
                .and_then(|it| it.parameters.get(position));
            let needed = match fixed {
                Some(&parameter) => parameter,
                None => {
                    let stated =
                        stated.get_or_insert_with(|| self.stated_pointees(module, call.attributes));
                    self.passed(
                        module,
                        old_types[position + 1],
                        stated.get(&(position + 1)).copied(),
                    )?
                }
            };
            needs[position + 1] = Some(needed).filter(|&it| module.types.is_data(it));
        }
        Ok(module.types.signature(call.function_type).map_or(TypeId::VOID, |it| it.returns))
    }

    /// The callee's own type, unless the call's `byval` or its like says otherwise.
    fn call_signature(
        &mut self,
        module: &mut Module,
        (old, attributes, function): CallKey,
    ) -> Result<TypeId> {
        let stated = self.signature(module, old, attributes, None)?;
        let Some(own) = function.map(|id| module[id].value_type) else { return Ok(stated) };
        let parts = module.types[own].parts().zip(module.types[stated].parts()).enumerate().skip(1);
        let pointees = self.stated_pointees(module, attributes);
        let differs =
            { parts }.any(|(slot, (own, stated))| own != stated && pointees.contains_key(&slot));
        Ok(if differs { stated } else { own })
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
