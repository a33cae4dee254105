//! Constants and constant expressions.

use opcodec::List;
use opcodec_bitcode::Reader;
use opcodec_bitcode::records::{self, ConstantRecord, Record, Text, TypeAndValue, ValueId};

use super::attributes::bounds;
use super::{Resolver, each_record, place_of, unknown_record};
use crate::error::{Place, Result, invalid};
use crate::walk::Walk;
use crate::{
    BinaryOpcode, BlockId, CastOpcode, Constant, ConstantId, Expression, Flags, FloatKind,
    InlineAsm, Name, Op, Predicate, Type, TypeId, Value,
};

/// Stands for a constant that the file can define later, until [`resolve`] replaces it.
pub(super) fn later(id: ValueId) -> Value {
    Value::Index(id.0)
}

pub(super) fn resolve(values: &[(Value, TypeId)], operand: &mut Value) -> Result {
    let Value::Index(id) = *operand else { return Ok(()) };
    let found = values.get(id as usize).map(|it| it.0).filter(|it| it.is_constant());
    found.map(|constant| *operand = constant).ok_or_else(|| super::no_such("constant", id))
}

fn expression(op: Op, flags: Flags, operands: impl IntoIterator<Item = Value>) -> Constant {
    let operands = operands.into_iter().collect();
    Constant::Expression(Box::new(Expression { op, flags, operands }))
}

fn plain<const N: usize>(op: Op, operands: [ValueId; N]) -> Constant {
    expression(op, Flags::NONE, operands.map(later))
}

impl Resolver<'_> {
    pub(super) fn constants(&mut self, reader: &mut Reader<'_>) -> Result {
        let mut ty = TypeId::I32;
        let mut compounds = Vec::new();
        each_record(reader, |record, item| {
            let Record::Constant(record) = record else { return Err(unknown_record()) };
            let value = match *record {
                ConstantRecord::SetType { ty: stated, .. } => {
                    ty = self.ty(stated)?;
                    return self.module.require(self.module.types.is_data(ty), ty);
                }
                ConstantRecord::Integer { value, .. } => match self.module.types[ty] {
                    Type::Integer(width @ ..=64) => {
                        let bits = value as u64 & u64::MAX >> (64 - width);
                        self.module.constants.add(ty, Constant::Integer(bits))
                    }
                    _ => self.wide_integer(ty, [value])?,
                },
                ConstantRecord::WideInteger { words } => self.wide_integer(ty, words)?,
                ConstantRecord::Null { .. } => self.module.null(ty),
                ConstantRecord::Undef { .. } => self.module.undef(ty),
                ConstantRecord::Poison { .. } => self.module.constants.add(ty, Constant::Poison),
                ConstantRecord::Float { bits, second, .. } => self.float(ty, bits, second)?,
                _ => {
                    let constant = self.compound(record, ty)?;
                    let value = self.module.constants.add(ty, constant);
                    compounds
                        .push((ConstantId::at(self.module.constants.len() - 1), place_of(item)));
                    value
                }
            };
            self.values.push((value, ty));
            Ok(())
        })?;
        self.finish_constants(&compounds)
    }

    /// Words that are not there are zero.
    pub(super) fn wide_integer(
        &mut self,
        ty: TypeId,
        words: impl IntoIterator<Item = i64>,
    ) -> Result<Value> {
        self.module.require(self.module.types.holds_integers(ty), ty)?;
        Ok(self.module.number(ty, words.into_iter().map(|word| word as u64)))
    }

    fn float(&mut self, ty: TypeId, first: u64, second: Option<u64>) -> Result<Value> {
        let kind = self.module.types.float_kind(ty).ok_or_else(|| self.module.unsuitable(ty))?;
        let words = match (kind, second) {
            (FloatKind::X86Fp80, Some(low)) => [first << 16 | low & 0xffff, first >> 48],
            (FloatKind::Fp128 | FloatKind::PpcFp128, Some(second)) => [first, second],
            _ if kind.bits() <= 64 => [first & u64::MAX >> (64 - kind.bits()), 0],
            _ => return Err(invalid!("a float of {} bits needs two operands", kind.bits())),
        };
        Ok(self.module.constants.add(ty, Constant::Float(words)))
    }

    fn compound(&mut self, record: &ConstantRecord<'_>, ty: TypeId) -> Result<Constant> {
        use ConstantRecord as R;
        Ok(match *record {
            R::Aggregate { elements } => Constant::Aggregate(elements.iter().map(later).collect()),
            R::String { text } => self.string(ty, text, None)?,
            R::CString { text } => self.string(ty, text, Some(0))?,
            R::Data { elements } => {
                let bits = self.module.data_bits(ty).ok_or_else(|| self.module.unsuitable(ty))?;
                let size = bits as usize / 8;
                let mut bytes = Vec::with_capacity(elements.len() * size);
                elements.iter().for_each(|element| bytes.extend(&element.to_le_bytes()[..size]));
                Constant::Data(bytes.into())
            }
            R::Unary { operand, .. } => plain(Op::FNeg, [operand]),
            R::Binary { opcode, lhs, rhs, flags } => {
                let op = Op::Binary(BinaryOpcode::of(opcode)?);
                expression(op, Flags::of(flags), [lhs, rhs].map(later))
            }
            R::Cast { opcode, operand, .. } => {
                self.ty(operand.ty)?;
                plain(Op::Cast { opcode: CastOpcode::of(opcode)?, to: ty }, [operand.value])
            }
            R::Select { condition, if_true, if_false, .. } => {
                plain(Op::Select, [condition, if_true, if_false])
            }
            R::Compare { lhs, rhs, predicate, .. } => {
                plain(Op::Compare(Predicate::of(predicate)?), [lhs, rhs])
            }
            R::ExtractElement { vector, index, .. } => {
                plain(Op::ExtractElement, [vector.value, index])
            }
            R::InsertElement { vector, element, index, .. } => {
                plain(Op::InsertElement, [vector, element, index])
            }
            R::ShuffleVector { lhs, rhs, mask, .. } | R::ResizingShuffle { lhs, rhs, mask, .. } => {
                plain(Op::ShuffleVector, [lhs, rhs, mask])
            }
            R::OldGep { source_type, operands } => {
                self.address(source_type, Flags::NONE, operands, &[])?
            }
            R::OldInboundsGep { source_type, operands } => {
                self.address(source_type, Flags::INBOUNDS, operands, &[])?
            }
            R::OldInRangeGep { source_type, in_range, operands } => {
                self.module.dropped.note("inrange on an index");
                let flags = Flags::INBOUNDS.when(in_range.inbounds);
                self.address(Some(source_type), flags, operands, &[])?
            }
            R::Gep { source_type, flags, operands } => {
                self.address(Some(source_type), Flags::of_gep(flags), operands, &[])?
            }
            R::InRangeGep { source_type, flags, width, range, operands } => {
                let offset = self.module.types.integer(width);
                self.module.check_type(&Type::Integer(width))?;
                let [lower, upper] = bounds(range).map(|words| self.wide_integer(offset, words));
                self.address(Some(source_type), Flags::of_gep(flags), operands, &[lower?, upper?])?
            }
            R::BlockAddress { function, block, .. } => {
                let block = BlockId::at(block.0.min(u32::MAX - 1) as usize);
                expression(Op::BlockAddress, Flags::NONE, [later(function.value), block.into()])
            }
            R::DsoLocalEquivalent { global, .. } => plain(Op::DsoLocalEquivalent, [global.value]),
            R::NoCfi { global, .. } => plain(Op::NoCfi, [global.value]),
            R::OldPtrAuth { signed: it, .. } => {
                plain(Op::PtrAuth, [it.pointer, it.key, it.discriminator, it.address_discriminator])
            }
            R::PtrAuth { signed: it, deactivation_symbol: symbol, .. } => plain(
                Op::PtrAuth,
                [it.pointer, it.key, it.discriminator, it.address_discriminator, symbol],
            ),
            R::InlineAsm1 { asm, .. } | R::InlineAsm2 { asm, .. } | R::InlineAsm3 { asm, .. } => {
                assembly(self.pointee(ty)?, asm)
            }
            R::InlineAsm { function_type, asm, .. } => assembly(self.ty(function_type)?, asm),
            _ => return Err(unknown_record()),
        })
    }

    fn string(&self, ty: TypeId, text: Text<'_>, end: Option<u8>) -> Result<Constant> {
        self.module
            .require(self.module.types.member(ty, 0).is_none_or(|it| it == TypeId::I8), ty)?;
        Ok(Constant::Data(text.bytes().chain(end).collect()))
    }

    fn address(
        &self,
        source: Option<records::TypeId>,
        flags: Flags,
        operands: List<'_, TypeAndValue>,
        range: &[Value],
    ) -> Result<Constant> {
        let base = operands.iter().next().ok_or_else(|| invalid!("it has no base"))?;
        let source = match source {
            Some(source) => self.ty(source)?,
            None => self.pointee(self.module.types.scalar(self.ty(base.ty)?))?,
        };
        let operands = operands.iter().map(|it| later(it.value)).chain(range.iter().copied());
        Ok(expression(Op::Gep { source, in_range: !range.is_empty() }, flags, operands))
    }

    /// Resolves the operands of a block's constants, and checks them.
    fn finish_constants(&mut self, compounds: &[(ConstantId, Place)]) -> Result {
        let mut refers_forward = false;
        for &(id, place) in compounds {
            for operand in self.module.constants.operands_mut(id) {
                resolve(&self.values, operand).map_err(|error| error.at(place))?;
                refers_forward |= matches!(*operand, Value::Constant(part) if part >= id);
            }
        }
        if let (true, Some((first, _))) = (refers_forward, compounds.first()) {
            let (mut walk, first) = (Walk::default(), first.index());
            let parts = |index| {
                self.module.constants.parts(first + index).filter_map(|it| it.checked_sub(first))
            };
            for &(id, place) in compounds {
                walk.start(id.index() - first);
                while walk.next(parts).is_some() {}
                if walk.found_cycle {
                    return Err(invalid!("the constant contains itself").at(place));
                }
            }
        }
        compounds.iter().try_for_each(|&(id, place)| {
            self.module.check_constant(id).map_err(|error| error.at(place))
        })
    }
}

fn assembly(function_type: TypeId, asm: records::InlineAsm<'_>) -> Constant {
    let (text, constraints) = (Name::of(asm.text), Name::of(asm.constraints));
    Constant::InlineAsm(Box::new(InlineAsm { function_type, text, constraints, flags: asm.flags }))
}
