//! Constants and constant expressions.

use super::printer::{Numbered, Printer};
use super::raise::bit_cast_between_spaces;
use crate::constants::{data_elements, sign_extended};
use crate::{
    CastOpcode, Constant, ConstantId, Expression, GlobalId, InlineAsm, Module, Op, Type, TypeId,
    Value,
};

/// What a cast between typed pointers casts. With opaque pointers it does nothing.
fn under_pointer_cast(module: &Module, value: Value) -> Option<Value> {
    let Constant::Expression(expression) = module.constants.get(value)? else { return None };
    match (expression.op, &*expression.operands) {
        (Op::Cast { opcode: CastOpcode::BitCast, to }, &[inner]) => {
            let from = module.types.address_space(module.constant_type(inner))?;
            (module.types.address_space(to) == Some(from)).then_some(inner)
        }
        _ => None,
    }
}

fn is_zero(module: &Module, value: Value) -> bool {
    matches!(module.constants.get(value), Some(Constant::Null | Constant::Integer(0)))
}

fn is_number(module: &Module, value: Value) -> bool {
    use Constant::{Float, Integer, WideInteger};
    matches!(module.constants.get(value), Some(Integer(_) | WideInteger(_) | Float(_)))
}

/// The number that a shuffle puts in each element, which is how a scalable vector stores one.
fn splat(module: &Module, op: Op, operands: &[Value]) -> Option<Value> {
    let is_unset =
        |it| matches!(module.constants.get(it), Some(Constant::Undef | Constant::Poison));
    let (Op::ShuffleVector, &[first, second, mask]) = (op, operands) else { return None };
    let Constant::Expression(inner) = module.constants.get(first)? else { return None };
    let (Op::InsertElement, &[vector, number, index]) = (inner.op, &*inner.operands) else {
        return None;
    };
    let is_plain =
        is_unset(vector) && is_unset(second) && is_zero(module, index) && is_zero(module, mask);
    (is_plain && is_number(module, number)).then_some(number)
}

impl Printer<'_> {
    #[inline]
    pub(super) fn global_name(&mut self, id: GlobalId) {
        self.remembered(Numbered::Global, id.index(), |this| {
            this.out.put("@");
            match this.state.unnamed.get(&id) {
                Some(&number) => this.out.number(number),
                None => this.out.name(&this.module[id].name),
            }
        });
    }

    #[inline]
    pub(super) fn constant(&mut self, id: ConstantId) {
        self.remembered(Numbered::Constant, id.index(), |this| {
            this.nested(|this| this.spell_constant(id));
        });
    }

    /// What an alias or ifunc stands for. An expression has no type before it there.
    pub(super) fn aliasee(&mut self, value: Value) {
        match (under_pointer_cast(self.module, value), self.module.constants.get(value)) {
            (Some(inner), _) => self.nested(|this| this.aliasee(inner)),
            (_, Some(Constant::Expression(it)))
                if matches!(it.op, Op::Cast { .. } | Op::Gep { .. }) =>
            {
                self.value(value)
            }
            _ => self.typed(value),
        }
    }

    fn spell_constant(&mut self, id: ConstantId) {
        let module = self.module;
        let ty = module.constants.type_of(id);
        if let Some(inner) = under_pointer_cast(module, Value::Constant(id)) {
            return self.value(inner);
        }
        match &module.constants[id] {
            Constant::Null => self.out.put(match module.types[ty] {
                Type::Pointer { .. } => "null",
                Type::Token => "none",
                _ => "zeroinitializer",
            }),
            Constant::Undef => self.out.put("undef"),
            Constant::Poison => self.out.put("poison"),
            Constant::Integer(bits) => self.number(ty, &[*bits]),
            Constant::WideInteger(words) => self.number(ty, words),
            Constant::Float(words) => self.number(ty, words),
            Constant::Data(bytes) => self.data(ty, bytes),
            Constant::Aggregate(members) => self.aggregate(ty, members),
            Constant::Expression(expression) => self.expression(expression),
            Constant::InlineAsm(asm) => self.inline_asm(asm),
        }
    }

    /// An integer or float, or a vector that has it in each element.
    fn number(&mut self, ty: TypeId, words: &[u64]) {
        match (&self.module.types[ty], words) {
            (Type::Integer(1), [bit]) => self.out.put(if *bit == 0 { "false" } else { "true" }),
            (&Type::Integer(width @ 1..=64), &[bits]) => {
                self.out.signed(sign_extended(bits, width))
            }
            (&Type::Integer(width), _) => self.out.integer(words, width, true),
            (&Type::Float(kind), [low, high @ ..]) => {
                self.out.float(kind, [*low, high.first().copied().unwrap_or(0)])
            }
            (&Type::Vector { element, .. }, _) => {
                self.out.put("splat (");
                self.typed_number(element, words);
                self.out.put(")");
            }
            _ => self.out.put("<badref>"),
        }
    }

    fn typed_number(&mut self, ty: TypeId, words: &[u64]) {
        self.ty(ty);
        self.out.put(" ");
        self.number(ty, words);
    }

    fn data(&mut self, ty: TypeId, bytes: &[u8]) {
        let types = &self.module.types;
        let element = types[ty].parts().next().unwrap_or(TypeId::I8);
        let is_vector = types.lanes(ty).is_some();
        let numbers = || data_elements(bytes, types.scalar_bits(element).unwrap_or(8));
        let first = numbers().next().unwrap_or(0);
        if bytes.iter().all(|&byte| byte == 0) {
            self.out.put("zeroinitializer");
        } else if is_vector && numbers().all(|number| number == first) {
            self.number(ty, &[first]);
        } else if !is_vector && element == TypeId::I8 {
            self.out.put("c");
            self.out.quoted(bytes);
        } else {
            self.out.put(if is_vector { "<" } else { "[" });
            self.list(numbers(), |this, number| this.typed_number(element, &[number]));
            self.out.put(if is_vector { ">" } else { "]" });
        }
    }

    fn aggregate(&mut self, ty: TypeId, members: &[Value]) {
        let constants = &self.module.constants;
        let is_splat = |first| {
            is_number(self.module, first)
                && members
                    .iter()
                    .all(|&it| it == first || constants.get(it) == constants.get(first))
        };
        let (open, shown, close) = match self.module.types[ty] {
            Type::Struct { packed, .. } => return self.braces(members, packed, Self::typed),
            Type::Vector { .. } if members.first().is_some_and(|&first| is_splat(first)) => {
                ("splat (", &members[..1], ")")
            }
            Type::Vector { .. } => ("<", members, ">"),
            _ => ("[", members, "]"),
        };
        self.out.put(open);
        self.all_typed(shown);
        self.out.put(close);
    }

    fn expression(&mut self, &Expression { op, flags, ref operands }: &Expression) {
        let first_type = operands.first().map_or(TypeId::VOID, |&it| self.type_of(it));
        if let Some(to) = bit_cast_between_spaces(&self.module.types, op, first_type) {
            self.out.put("inttoptr (i64 ptrtoint (");
            self.all_typed(operands);
            self.out.put(" to i64) to ");
            self.ty(to);
            return self.out.put(")");
        }
        if let Some(number) = splat(self.module, op, operands) {
            self.out.put("splat (");
            self.typed(number);
            return self.out.put(")");
        }
        self.operator(op, first_type, flags);
        self.expression_operands(op, operands);
    }

    fn expression_operands(&mut self, op: Op, operands: &[Value]) {
        match (op, operands) {
            (Op::DsoLocalEquivalent | Op::NoCfi, &[global]) => {
                self.out.put(" ");
                return self.value(global);
            }
            (Op::BlockAddress, &[function, Value::Block(block)]) => {
                self.out.put("(");
                self.value(function);
                self.out.put(", ");
                self.addressed_block(self.module.without_casts(function), block);
            }
            (Op::Gep { source, in_range }, _) => self.address(source, in_range, operands),
            (Op::PtrAuth, _) => {
                let used = operands.iter().rposition(|&it| !is_zero(self.module, it)).unwrap_or(0);
                self.out.put(" (");
                self.all_typed(&operands[..operands.len().min(used.max(1) + 1)]);
            }
            _ => {
                self.out.put(" (");
                self.plain_operands(op, operands);
            }
        }
        self.out.put(")");
    }

    fn address(&mut self, source: TypeId, has_range: bool, mut operands: &[Value]) {
        if has_range && let [rest @ .., lower, upper] = operands {
            self.out.put(" inrange(");
            self.list([*lower, *upper], Self::value);
            self.out.put(")");
            operands = rest;
        }
        self.out.put(" (");
        self.ty(source);
        self.out.put(", ");
        self.all_typed(operands);
    }

    /// The mask of `shufflevector` is never a `splat`, and its undefined elements are `poison`.
    pub(super) fn mask(&mut self, mask: Value) {
        let (constants, ty) = (&self.module.constants, self.type_of(mask));
        let is_undefined = |value| constants.get(value) == Some(&Constant::Undef);
        self.ty(ty);
        self.out.put(" ");
        match constants.get(mask) {
            Some(Constant::Undef) => self.out.put("poison"),
            Some(Constant::Data(bytes)) => self.lanes(data_elements(bytes, 32).map(Some)),
            Some(&Constant::Integer(lane @ 1..))
                if let Some((count, false)) = self.module.types.lanes(ty) =>
            {
                self.lanes((0..count).map(|_| Some(lane)))
            }
            Some(Constant::Aggregate(lanes)) if lanes.iter().all(|&it| is_undefined(it)) => {
                self.out.put("poison")
            }
            Some(Constant::Aggregate(lanes)) => {
                self.lanes(lanes.iter().map(|&lane| constants.as_integer(lane)))
            }
            _ => self.value(mask),
        }
    }

    fn lanes(&mut self, lanes: impl Iterator<Item = Option<u64>>) {
        for (index, lane) in lanes.enumerate() {
            if !self.goes_on() {
                return;
            }
            if index == 0 {
                self.out.put("<i32 ")
            } else {
                self.out.put(", i32 ")
            }
            match lane {
                Some(lane) => self.out.number(lane),
                None => self.out.put("poison"),
            }
        }
        self.out.put(">");
    }

    fn inline_asm(&mut self, asm: &InlineAsm) {
        self.out.put("asm ");
        self.out.put_if(asm.flags.sideeffect, "sideeffect ");
        self.out.put_if(asm.flags.alignstack, "alignstack ");
        self.out.put_if(asm.flags.inteldialect, "inteldialect ");
        self.out.put_if(asm.flags.unwind, "unwind ");
        self.out.quoted(&asm.text);
        self.out.put(", ");
        self.out.quoted(&asm.constraints);
    }
}
