//! The type table.

use opcodec::List;
use opcodec_bitcode::BlockKind;
use opcodec_bitcode::bitstream::AbbrevOp::{Array, Char6, Fixed};
use opcodec_bitcode::records::TypeRecord;

use super::Emitter;
use crate::error::Result;
use crate::release::Feature;
use crate::{FloatKind, Type};

impl Emitter<'_> {
    pub(super) fn type_table(&mut self) -> Result {
        self.block(BlockKind::Types, 4, |this| {
            this.define(19, &[Array, Char6])?;
            this.define(19, &[Array, Fixed(8)])?;
            for code in [18, 20, if this.has(Feature::ExplicitTypes) { 21 } else { 9 }] {
                this.define(code, &[Fixed(1), Array, this.type_field()])?;
            }
            let (module, count) = (this.module, this.ids.type_table.len());
            this.push(TypeRecord::Count { count: count as u64 })?;
            (0..count)
                .try_for_each(|index| this.type_record(&module.types[this.ids.type_table[index]]))
        })
    }

    fn type_record(&mut self, ty: &Type) -> Result {
        use TypeRecord as R;
        if let Type::Opaque(name)
        | Type::Struct { name: Some(name), .. }
        | Type::Target { name, .. } = ty
            && !name.is_empty()
        {
            self.push(R::Name { text: name.text() })?;
        }
        let parts: Vec<_> = ty.parts().map(|part| self.ids.ty(part)).collect();
        let all = List::new(&parts);
        self.push(match *ty {
            Type::Void => R::Void,
            Type::Label => R::Label,
            Type::Metadata => R::Metadata,
            Type::Token => R::Token,
            Type::X86Mmx => R::X86Mmx,
            Type::X86Amx => R::X86Amx,
            Type::Float(FloatKind::Half) => R::Half,
            Type::Float(FloatKind::BFloat) => R::BFloat,
            Type::Float(FloatKind::Float) => R::Float,
            Type::Float(FloatKind::Double) => R::Double,
            Type::Float(FloatKind::X86Fp80) => R::X86Fp80,
            Type::Float(FloatKind::Fp128) => R::Fp128,
            Type::Float(FloatKind::PpcFp128) => R::PpcFp128,
            Type::Integer(width) => R::Integer { width },
            Type::Pointer { pointee: Some(_), address_space }
                if !self.has(Feature::OpaquePointers) =>
            {
                R::TypedPointer { pointee: parts[0], address_space: Some(address_space) }
            }
            Type::Pointer { address_space, .. } => R::Pointer { address_space },
            Type::Array { length, .. } => R::Array { length, element: parts[0] },
            Type::Vector { length, scalable, .. } => {
                R::Vector { length, element: parts[0], scalable: scalable.then_some(true) }
            }
            Type::Struct { name: None, packed, .. } => R::LiteralStruct { packed, fields: all },
            Type::Struct { packed, .. } => R::NamedStruct { packed, fields: all },
            Type::Opaque(_) => R::Opaque { packed: Some(false) },
            Type::Function { variadic, .. } if !self.has(Feature::ExplicitTypes) => {
                R::OldFunction {
                    variadic,
                    attributes: 0,
                    returns: parts[0],
                    parameters: List::new(&parts[1..]),
                }
            }
            Type::Function { variadic, .. } => {
                R::Function { variadic, returns: parts[0], parameters: List::new(&parts[1..]) }
            }
            Type::Target { ref integers, .. } => {
                R::Target { types: all, integers: List::new(integers) }
            }
        })
    }
}
