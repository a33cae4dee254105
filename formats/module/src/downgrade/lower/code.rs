//! Short ways to build the code that stands for one newer instruction.

use super::Lowering;
use crate::downgrade::{WITHOUT_C_LIBRARY, check_lanes, is_for};
use crate::error::{Result, refusal};
use crate::{
    Attribute, AttributeKind, BinaryOpcode, Call, CastOpcode, FloatKind, Function, GlobalId,
    GlobalKind, Module, Name, Op, Predicate, Slot, TypeId, Value,
};

impl Module {
    /// The float whose only set bit is the sign.
    pub(in crate::downgrade) fn negative_zero(&mut self, ty: TypeId) -> Value {
        let sign = match self.types.float_kind(ty) {
            Some(FloatKind::PpcFp128) | None => 63,
            Some(kind) => kind.bits() - 1,
        };
        self.bit_range(ty, sign..sign + 1)
    }

    /// The number that has just these bits set.
    pub(in crate::downgrade) fn bit_range(
        &mut self,
        ty: TypeId,
        bits: std::ops::Range<u32>,
    ) -> Value {
        let below = |end: u32, word: u32| !u64::MAX.unbounded_shl(end.saturating_sub(word * 64));
        let words =
            (0..bits.end.div_ceil(64)).map(|word| below(bits.end, word) & !below(bits.start, word));
        self.number(ty, words)
    }

    /// The integer, or vector of them, that is as wide as a pointer or a vector of pointers.
    pub(in crate::downgrade) fn pointer_sized(&mut self, pointer: TypeId) -> TypeId {
        let space = self.types.address_space(self.types.scalar(pointer)).unwrap_or(0);
        let integer = self.types.integer(self.pointer_bits(space));
        self.types.shaped_like(pointer, integer)
    }
}

impl Lowering<'_, '_, '_> {
    pub(super) fn type_of(&self, value: Value) -> TypeId {
        self.code.type_of(value)
    }

    pub(super) fn lanes(&self, ty: TypeId) -> Option<u32> {
        self.code.module.types.lanes(ty).map(|(length, _)| length)
    }

    /// The bits of a number, or of each in a vector.
    pub(super) fn width(&self, value: Value) -> Result<u32> {
        let ty = self.type_of(value);
        self.code.module.types.scalar_bits(ty).ok_or_else(|| self.code.module.unsuitable(ty))
    }

    pub(super) fn integer(&mut self, ty: TypeId, value: i64) -> Value {
        self.code.module.integer(ty, value)
    }

    pub(super) fn binary(&mut self, opcode: BinaryOpcode, lhs: Value, rhs: Value) -> Result<Value> {
        self.code.binary(opcode, lhs, rhs)
    }

    pub(super) fn binary_with(
        &mut self,
        opcode: BinaryOpcode,
        lhs: Value,
        rhs: i64,
    ) -> Result<Value> {
        let rhs = self.integer(self.type_of(lhs), rhs);
        self.binary(opcode, lhs, rhs)
    }

    pub(super) fn compare_with(
        &mut self,
        predicate: Predicate,
        lhs: Value,
        rhs: i64,
    ) -> Result<Value> {
        let rhs = self.integer(self.type_of(lhs), rhs);
        self.code.compare(predicate, lhs, rhs)
    }

    /// `lhs` if it compares so with `rhs`, and else `rhs`.
    pub(super) fn pick(&mut self, predicate: Predicate, lhs: Value, rhs: Value) -> Result<Value> {
        let holds = self.code.compare(predicate, lhs, rhs)?;
        self.code.select(holds, lhs, rhs)
    }

    /// An integer, cut or extended. A constant stays one, unless it is signed.
    pub(super) fn resize(&mut self, value: Value, to: TypeId, is_signed: bool) -> Result<Value> {
        if let (Some(number), false) = (self.code.module.constants.as_integer(value), is_signed) {
            return Ok(self.code.module.number(to, [number]));
        }
        self.width(value).and_then(|_| self.code.resize(value, to, is_signed))
    }

    /// The bits of a float or pointer, as an integer. Vectors keep their lanes.
    pub(super) fn bits_of(&mut self, value: Value) -> Result<Value> {
        let ty = self.type_of(value);
        let Some(width) = self.code.module.types.scalar_bits(ty) else {
            let integer = self.code.module.pointer_sized(ty);
            return self.code.cast(CastOpcode::PtrToInt, value, integer);
        };
        let integer = self.code.module.types.integer(width);
        let integer = self.code.module.types.shaped_like(ty, integer);
        self.code.cast(CastOpcode::BitCast, value, integer)
    }

    /// Undoes [`bits_of`](Self::bits_of).
    pub(super) fn with_bits(&mut self, bits: Value, ty: TypeId) -> Result<Value> {
        let is_number = self.code.module.types.scalar_bits(ty).is_some();
        self.code.cast(if is_number { CastOpcode::BitCast } else { CastOpcode::IntToPtr }, bits, ty)
    }

    /// One element of a vector. Any other value stands for all lanes.
    pub(super) fn lane(&mut self, value: Value, index: u32) -> Result<Value> {
        if self.lanes(self.type_of(value)).is_none() {
            return Ok(value);
        }
        if let Some(element) = self.code.module.constant_lane(value, index) {
            return Ok(element);
        }
        let index = self.integer(TypeId::I32, index.into());
        self.code.add(Op::ExtractElement, &[value, index])
    }

    /// The length of a vector that is about to be taken apart.
    pub(super) fn length(&self, ty: TypeId) -> Result<u32> {
        check_lanes(&self.code.module.types, ty)?;
        self.lanes(ty).ok_or_else(|| self.code.module.unsuitable(ty))
    }

    /// A vector of the type `ty` from its elements.
    pub(super) fn vector_of(
        &mut self,
        ty: TypeId,
        mut element: impl FnMut(&mut Self, u32) -> Result<Value>,
    ) -> Result<Value> {
        let undefined = self.code.module.undef(ty);
        (0..self.length(ty)?).try_fold(undefined, |vector, index| {
            let operands = [vector, element(self, index)?, self.integer(TypeId::I32, index.into())];
            self.code.add(Op::InsertElement, &operands)
        })
    }

    /// Applies `scalar` to the operands, lane by lane if the result `ty` is a vector.
    pub(super) fn each_lane(
        &mut self,
        ty: TypeId,
        operands: &[Value],
        mut scalar: impl FnMut(&mut Self, TypeId, &[Value]) -> Result<Value>,
    ) -> Result<Value> {
        if self.lanes(ty).is_none() {
            return scalar(self, ty, operands);
        }
        let element = self.code.module.types.scalar(ty);
        self.vector_of(ty, |this, index| {
            let lanes: Result<Vec<_>> = operands.iter().map(|&it| this.lane(it, index)).collect();
            scalar(this, element, &lanes?)
        })
    }

    /// The function of this name, which is declared if it is new.
    pub(super) fn declare(&mut self, name: Name, ty: TypeId) -> GlobalId {
        let module = &mut *self.code.module;
        if let Some(&known) = self.shared.names.get(&name) {
            if !module[known].linkage.is_local() {
                return known;
            }
            // The program's own static function must not be taken for the library's.
            let mut others = (0..).map(|count| Name::from(&*format!("{name}.{count}")));
            module[known].name =
                others.find(|it| !self.shared.names.contains_key(it)).unwrap_or_default();
            self.shared.names.insert(module[known].name.clone(), known);
        }
        let (space, kind) =
            (module.layout_address_space('P'), GlobalKind::Function(Function::default()));
        let function = module.add_global(name.clone(), ty, space, kind);
        let no_unwind = (Slot::FUNCTION, Attribute::Flag(AttributeKind::NoUnwind));
        module[function].attributes = module.attributes.add([no_unwind]);
        self.shared.names.insert(name, function);
        function
    }

    /// Calls a function of the C library.
    pub(super) fn call_library(
        &mut self,
        name: &str,
        returns: TypeId,
        arguments: &[Value],
    ) -> Result<Value> {
        if is_for(self.code.module, WITHOUT_C_LIBRARY) {
            return Err(refusal!(
                "does this by a call of {name}, and this processor has no C library"
            ));
        }
        let ty = self.code.function_type(returns, arguments);
        let function = self.declare(name.into(), ty);
        if function == self.code.function {
            return Err(refusal!("does this by a call of {name}, which would call itself"));
        }
        let callee = self.code.pointing_to(function.into(), ty)?;
        self.copy_bundles()?;
        self.code.add(Op::Call(Call::new(ty)), &[&[callee], arguments].concat())
    }
}
