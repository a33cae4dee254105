//! Blocks of constants.

use opcodec::List;
use opcodec_bitcode::BlockKind;
use opcodec_bitcode::records::{self, ConstantRecord, PtrAuth, Text, TypeAndValue, UnaryOpcode};

use super::Emitter;
use super::abbrevs::WIDTH;
use crate::constants::{data_elements, sign_extended};
use crate::error::{Result, invalid};
use crate::release::Feature;
use crate::{Constant, ConstantId, Expression, Flags, FloatKind, Op, TypeId, Value};

impl Emitter<'_> {
    pub(super) fn module_constants(&mut self) -> Result {
        let constants = std::mem::take(&mut self.ids.module_constants);
        self.constants(&constants)
    }

    pub(super) fn constants(&mut self, list: &[ConstantId]) -> Result {
        if list.is_empty() {
            return Ok(());
        }
        self.block(BlockKind::Constants, WIDTH, |this| {
            let (constants, mut current) = (&this.module.constants, None);
            list.iter().try_for_each(|&id| {
                let ty = constants.type_of(id);
                if current.replace(this.ids.ty(ty)) != current {
                    let record = ConstantRecord::SetType { ty: this.ids.ty(ty) };
                    this.abbreviated(record, this.abbrevs.set_type)?;
                }
                this.constant(&constants[id], ty)
            })
        })
    }

    fn null(&mut self) -> Result {
        self.abbreviated(ConstantRecord::Null, self.abbrevs.null)
    }

    fn constant(&mut self, constant: &Constant, ty: TypeId) -> Result {
        use ConstantRecord as R;
        let types = &self.module.types;
        match *constant {
            Constant::Null | Constant::Integer(0) | Constant::Float([0, 0]) => self.null(),
            Constant::Undef => self.plain(R::Undef),
            Constant::Poison => self.plain(R::Poison),
            Constant::Integer(bits) => match types.scalar_bits(ty) {
                Some(width @ 1..=64) => self.abbreviated(
                    R::Integer { value: sign_extended(bits, width) },
                    self.abbrevs.integer,
                ),
                _ => self.plain(R::WideInteger { words: List::new(&[bits as i64]) }),
            },
            Constant::WideInteger(ref words) => {
                let words: Vec<_> = words.iter().map(|&word| word as i64).collect();
                self.plain(R::WideInteger { words: List::new(&words) })
            }
            Constant::Float([low, high]) => self.plain(match types.float_kind(ty) {
                Some(FloatKind::X86Fp80) => {
                    R::Float { bits: high << 48 | low >> 16, second: Some(low & 0xffff) }
                }
                Some(FloatKind::Fp128 | FloatKind::PpcFp128) => {
                    R::Float { bits: low, second: Some(high) }
                }
                _ => R::Float { bits: low, second: None },
            }),
            Constant::Data(ref bytes) => self.data(bytes, ty),
            Constant::Aggregate(ref members) if members.is_empty() => self.null(),
            Constant::Aggregate(ref members) => {
                let ids: Vec<_> =
                    members.iter().map(|&it| self.ids.value(it)).collect::<Result<_>>()?;
                self.abbreviated(R::Aggregate { elements: List::new(&ids) }, self.abbrevs.aggregate)
            }
            Constant::Expression(ref expression) => self.expression(expression, ty),
            Constant::InlineAsm(ref it) => {
                let asm = records::InlineAsm {
                    flags: it.flags,
                    text: it.text.text(),
                    constraints: it.constraints.text(),
                };
                let function_type = self.ids.ty(it.function_type);
                self.plain(match () {
                    () if self.has(Feature::TypedAssembly) => R::InlineAsm { function_type, asm },
                    () if self.has(Feature::UnwindingAssembly) => R::InlineAsm3 { asm },
                    () if self.has(Feature::IntelAssembly) => R::InlineAsm2 { asm },
                    () => R::InlineAsm1 { asm },
                })
            }
        }
    }

    fn data(&mut self, bytes: &[u8], ty: TypeId) -> Result {
        let bits = self.module.data_bits(ty).ok_or_else(|| self.module.unsuitable(ty))?;
        match bytes {
            [] | [0] => self.null(),
            _ if bits > 8 || self.module.types.lanes(ty).is_some() => {
                let elements: Vec<_> = data_elements(bytes, bits).collect();
                self.plain(ConstantRecord::Data { elements: List::new(&elements) })
            }
            [text @ .., 0] if !text.contains(&0) => self.abbreviated(
                ConstantRecord::CString { text: Text::new(text) },
                self.abbrevs.c_string,
            ),
            _ => self.abbreviated(
                ConstantRecord::String { text: Text::new(bytes) },
                self.abbrevs.string,
            ),
        }
    }

    pub(super) fn type_and_value(&self, value: Value) -> Result<TypeAndValue> {
        Ok(TypeAndValue {
            ty: self.ids.ty(self.module.constant_type(value)),
            value: self.ids.value(value)?,
        })
    }

    fn expression(&mut self, expression: &Expression, ty: TypeId) -> Result {
        use ConstantRecord as R;
        let &Expression { op, flags, ref operands } = expression;
        if let (Op::BlockAddress, &[function, Value::Block(block)]) = (op, &**operands) {
            if let Value::Global(id) = function
                && self.module[id].body().is_none_or(|body| block.index() >= body.blocks().len())
            {
                let error = invalid!("a blockaddress names a block that it does not have");
                return Err(error.in_global(self.module.label(id)));
            }
            let block = records::BlockId(block.index() as u32);
            return self.plain(R::BlockAddress { function: self.type_and_value(function)?, block });
        }
        let typed: Vec<_> =
            operands.iter().map(|&it| self.type_and_value(it)).collect::<Result<_>>()?;
        let signed = |it: &[TypeAndValue]| PtrAuth {
            pointer: it[0].value,
            key: it[1].value,
            discriminator: it[2].value,
            address_discriminator: it[3].value,
        };
        let index_type =
            |index: TypeAndValue| self.has(Feature::PointerVectors).then_some(index.ty);
        let stated = |source| self.has(Feature::ExplicitTypes).then(|| self.ids.ty(source));
        self.plain(match (op, &typed[..]) {
            (Op::Gep { source, in_range: false }, _) => match List::new(&typed) {
                operands if self.has(Feature::GepFlags) => {
                    R::Gep { source_type: self.ids.ty(source), flags: flags.gep(), operands }
                }
                operands if flags.contains(Flags::INBOUNDS) => {
                    R::OldInboundsGep { source_type: stated(source), operands }
                }
                operands => R::OldGep { source_type: stated(source), operands },
            },
            (Op::Gep { source, .. }, [rest @ .., _, _]) => {
                return self.address_in_range(source, flags, rest, &operands[rest.len()..]);
            }
            (Op::FNeg, [it]) => {
                R::Unary { opcode: UnaryOpcode::FNeg, operand: it.value, flags: None }
            }
            (Op::Binary(opcode), [lhs, rhs]) => {
                let opcode = opcode.stored();
                let flags =
                    flags.stored(opcode.flag_kind(self.module.types.float_kind(ty).is_some()));
                R::Binary { opcode, lhs: lhs.value, rhs: rhs.value, flags }
            }
            (Op::Cast { opcode, .. }, &[operand]) => R::Cast { opcode: opcode.stored(), operand },
            (Op::Compare(predicate), [lhs, rhs]) => R::Compare {
                ty: lhs.ty,
                lhs: lhs.value,
                rhs: rhs.value,
                predicate: predicate.stored(),
            },
            (Op::Select, [test, yes, no]) => {
                R::Select { condition: test.value, if_true: yes.value, if_false: no.value }
            }
            (Op::ExtractElement, &[vector, index]) => {
                R::ExtractElement { vector, index_type: index_type(index), index: index.value }
            }
            (Op::InsertElement, &[vector, element, index]) => {
                let (vector, element) = (vector.value, element.value);
                R::InsertElement {
                    vector,
                    element,
                    index_type: index_type(index),
                    index: index.value,
                }
            }
            (Op::ShuffleVector, [lhs, rhs, mask]) => {
                R::ResizingShuffle { ty: lhs.ty, lhs: lhs.value, rhs: rhs.value, mask: mask.value }
            }
            (Op::DsoLocalEquivalent, &[global]) => R::DsoLocalEquivalent { global },
            (Op::NoCfi, &[global]) => R::NoCfi { global },
            (Op::PtrAuth, [_, _, _, _]) => R::OldPtrAuth { signed: signed(&typed) },
            (Op::PtrAuth, [_, _, _, _, symbol]) => {
                R::PtrAuth { signed: signed(&typed), deactivation_symbol: symbol.value }
            }
            _ => return Err(invalid!("no constant expression is such a `{}`", op.name())),
        })
    }

    fn address_in_range(
        &mut self,
        source: TypeId,
        flags: Flags,
        operands: &[TypeAndValue],
        bounds: &[Value],
    ) -> Result {
        let module = self.module;
        let width = module.types.scalar_bits(module.constant_type(bounds[0])).unwrap_or(64);
        let words = |bound: Value| match module.constants.get(bound) {
            Some(&Constant::Integer(word)) => Ok([sign_extended(word, width.min(64))].into()),
            Some(Constant::WideInteger(words)) => Ok(words.iter().map(|&it| it as i64).collect()),
            _ => Err(invalid!("a bound of `inrange` is no integer")),
        };
        let bounds = [words(bounds[0])?, words(bounds[1])?];
        let (flags, range) = (flags.gep(), super::attributes::range(width, &bounds));
        let (source_type, operands) = (self.ids.ty(source), List::new(operands));
        self.plain(ConstantRecord::InRangeGep { source_type, flags, width, range, operands })
    }
}
