//! Checks of a module that is already in memory.

use foldhash::HashSet;

use crate::error::{Result, ensure, invalid};
use crate::typing::check_alignment;
use crate::{
    Body, Constant, ConstantId, GlobalId, GlobalKind, Instruction, Module, Op, Type, TypeId, Value,
};

/// The widest integer that LLVM has.
const MAX_INTEGER_BITS: u32 = 1 << 23;

impl Module {
    /// Checks a module that was built or changed, as reading checks a file.
    ///
    /// It takes `&mut self` to add any type that an instruction should have given.
    ///
    /// # Errors
    ///
    /// At the first type, constant, global or instruction that does not fit.
    pub fn check(&mut self) -> Result {
        self.types.iter().try_for_each(|(_, ty)| self.check_type(ty))?;
        (0..self.constants.len())
            .try_for_each(|index| self.check_constant(ConstantId::at(index)))?;
        self.check_names().map_err(|(_, error)| error)?;
        for (id, _) in self.globals() {
            self.check_global(id).map_err(|error| error.in_global(self.label(id)))?;
        }
        for function in self.definitions() {
            let body = self[function].body_mut().map(std::mem::take).unwrap_or_default();
            let outcome = self.check_body(self[function].value_type, &body);
            self[function].body_mut().into_iter().zip([body]).for_each(|(slot, body)| *slot = body);
            outcome.map_err(|error| error.in_global(self.label(function)))?;
        }
        self.check_block_addresses()
    }

    pub(crate) fn check_type(&self, ty: &Type) -> Result {
        let types = &self.types;
        let suits = |index, part| match ty {
            Type::Pointer { .. } => types.is_data(part) || types.signature(part).is_some(),
            Type::Vector { .. } => {
                matches!(
                    types[part],
                    Type::Integer(_) | Type::Float(_) | Type::Pointer { .. } | Type::Target { .. }
                )
            }
            Type::Function { .. } if index == 0 => part == TypeId::VOID || types.is_data(part),
            Type::Function { .. } => part != TypeId::VOID && types.signature(part).is_none(),
            Type::Target { .. } => true,
            _ => types.is_data(part),
        };
        if let Some((_, part)) = ty.parts().enumerate().find(|&(index, part)| !suits(index, part)) {
            return Err(invalid!("{} cannot be a part of this type", types.display(part)));
        }
        match *ty {
            Type::Integer(width) => {
                ensure!((1..=MAX_INTEGER_BITS).contains(&width), "no integer has {width} bits")
            }
            Type::Vector { length, .. } => ensure!(length > 0, "a vector has no elements"),
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn check_constant(&mut self, id: ConstantId) -> Result {
        let (ty, types) = (self.constants.type_of(id), &self.types);
        let suits = match &self.constants[id] {
            Constant::Null | Constant::Undef | Constant::Poison => types.is_data(ty),
            Constant::Integer(_) | Constant::WideInteger(_) => types.holds_integers(ty),
            Constant::Float(_) => types.float_kind(ty).is_some(),
            Constant::Data(bytes) => {
                let size = self.data_bits(ty).zip(types.member_count(ty));
                size.and_then(|(bits, count)| count.checked_mul((bits / 8).into()))
                    == Some(bytes.len() as u64)
            }
            Constant::Aggregate(members) => {
                for (index, &member) in (0..).zip(members) {
                    ensure!(member.is_constant(), "a member of an aggregate is no constant");
                    let Some(needed) = types.member(ty, index) else { break };
                    self.expect(self.constant_type(member), needed)?;
                }
                types.member_count(ty) == Some(members.len() as u64)
            }
            Constant::Expression(expression) => {
                let (op, operands) = (expression.op, expression.operands.clone());
                let types: Vec<_> = operands.iter().map(|&it| self.constant_type(it)).collect();
                self.infer(op, &operands, &types, TypeId::VOID)? == ty
            }
            Constant::InlineAsm(asm) => {
                types.address_space(ty).is_some() && types.signature(asm.function_type).is_some()
            }
        };
        ensure!(suits, "the constant is not one of the type {}", self.types.display(ty));
        Ok(())
    }

    /// The width of the elements of a type that [`Constant::Data`] can have.
    pub(crate) fn data_bits(&self, ty: TypeId) -> Option<u32> {
        let (Type::Array { element, .. } | Type::Vector { element, .. }) = self.types[ty] else {
            return None;
        };
        let bits = self.types.scalar_bits(element).filter(|_| self.types.lanes(element).is_none());
        bits.filter(|bits| matches!(bits, 8 | 16 | 32 | 64))
    }

    /// Refuses two globals of one name, and gives the id of the second with the error.
    pub(crate) fn check_names(&self) -> Result<(), (GlobalId, crate::Error)> {
        let mut names = HashSet::with_capacity_and_hasher(self.globals.len(), Default::default());
        match self.globals().find(|(_, it)| !it.name.is_empty() && !names.insert(&it.name)) {
            Some((id, _)) => {
                Err((id, invalid!("two globals have this name").in_global(self.label(id))))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn check_global(&self, id: GlobalId) -> Result {
        let (global, ty) = (&self[id], self[id].value_type);
        check_alignment(global.alignment)?;
        ensure!(
            global.operands().all(Value::is_constant),
            "it refers to a value that is no constant"
        );
        match &global.kind {
            GlobalKind::Variable(variable) => {
                self.require(self.types.is_data(ty), ty)?;
                variable
                    .initializer
                    .map_or(Ok(()), |value| self.expect(self.constant_type(value), ty))
            }
            GlobalKind::Function(_) => self.require(self.types.signature(ty).is_some(), ty),
            GlobalKind::Alias(target) => self.expect(self.constant_type(*target), global.ty),
            GlobalKind::IFunc(resolver) => self.space_of(self.constant_type(*resolver)).map(drop),
        }
    }

    fn check_body(&mut self, function_type: TypeId, body: &Body) -> Result {
        ensure!(body.blocks().len() > 0, "its body has no blocks");
        for block in body.blocks() {
            let end = body.block(block).find(|&id| body[id].op.is_terminator());
            let number = block.index();
            ensure!(end.is_some(), "block {number} has no terminator");
            ensure!(end == body.last(block), "block {number} goes on after its terminator");
        }
        for id in body.instructions() {
            let Instruction { op, ty: stated, .. } = body[id];
            let found = self.infer_in(function_type, body, op, body.operands(id));
            let checked = found.and_then(|ty| {
                let shown = |ty| self.types.display(ty);
                ensure!(ty == stated, "it gives {}, and not {}", shown(ty), shown(stated));
                Ok(())
            });
            checked.map_err(|error| error.about(op.name()))?;
        }
        Ok(())
    }

    /// As [`infer`](Self::infer), for operands that may be any of a body's values.
    pub(crate) fn infer_in(
        &mut self,
        function_type: TypeId,
        body: &Body,
        op: Op,
        operands: &[Value],
    ) -> Result<TypeId> {
        let type_of = |&operand| match operand {
            Value::Block(block) if block.index() >= body.blocks().len() => None,
            _ => self.type_in(operand, function_type, body),
        };
        let types: Option<Vec<_>> = operands.iter().map(type_of).collect();
        let types = types.ok_or_else(|| invalid!("an operand is not of this function"))?;
        let returns = self.types.signature(function_type).map_or(TypeId::VOID, |it| it.returns);
        self.infer(op, operands, &types, returns)
    }

    pub(crate) fn check_block_addresses(&self) -> Result {
        for index in 0..self.constants.len() {
            let Constant::Expression(expression) = &self.constants[ConstantId::at(index)] else {
                continue;
            };
            match (expression.op, &*expression.operands) {
                (Op::BlockAddress, &[Value::Global(function), Value::Block(block)]) => {
                    let count = self[function].body().map_or(0, |body| body.blocks().len());
                    if !(1..count).contains(&block.index()) {
                        let error = invalid!("block {} has no address to take", block.index());
                        return Err(error.about("blockaddress").in_global(self.label(function)));
                    }
                }
                (Op::BlockAddress, _) => return Err(invalid!("a blockaddress names no function")),
                _ => {}
            }
        }
        Ok(())
    }
}
