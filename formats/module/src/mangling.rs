//! Types as the names of intrinsics spell them.

use std::fmt::Write;

use crate::{FloatKind, Type, TypeId, Types};

/// A name stops growing here. LLVM spells a declaration's name anew as it reads it.
const MOST_BYTES: usize = 1024;

impl Types {
    /// The spelling with opaque pointers.
    pub(crate) fn suffix(&self, id: TypeId) -> String {
        self.mangled(id, None)
    }

    /// With a `pointee`, pointers are typed, and `id` points to that if it is opaque.
    pub(crate) fn mangled(&self, id: TypeId, pointee: Option<TypeId>) -> String {
        let mut name = String::new();
        self.mangle(id, pointee, &mut name);
        name
    }

    fn mangle(&self, id: TypeId, pointee: Option<TypeId>, name: &mut String) {
        if name.len() > MOST_BYTES {
            return;
        }
        let (ty, inner) = (&self[id], pointee.and(Some(TypeId::I8)));
        let _ = match ty {
            Type::Void => write!(name, "isVoid"),
            Type::Metadata => write!(name, "Metadata"),
            Type::Float(FloatKind::BFloat) => write!(name, "bf16"),
            Type::Float(FloatKind::PpcFp128) => write!(name, "ppcf128"),
            Type::Float(kind) => write!(name, "f{}", kind.bits()),
            Type::Pointer { address_space, .. } => write!(name, "p{address_space}"),
            Type::Array { length, .. } => write!(name, "a{length}"),
            Type::Vector { length, scalable: true, .. } => write!(name, "nxv{length}"),
            Type::Vector { length, .. } => write!(name, "v{length}"),
            Type::Opaque(own) | Type::Struct { name: Some(own), .. } => write!(name, "s_{own}s"),
            Type::Struct { .. } => write!(name, "sl_"),
            Type::Function { .. } => write!(name, "f_"),
            Type::Target { name: own, .. } => write!(name, "t{own}"),
            _ => write!(name, "{}", self.display(id).to_string().replace('_', "")),
        };
        match *ty {
            Type::Pointer { pointee: own, .. } => {
                pointee.into_iter().for_each(|it| self.mangle(own.unwrap_or(it), inner, name))
            }
            Type::Vector { element, .. } => self.mangle(element, pointee, name),
            _ if ty.has_identity() => {}
            _ => ty.parts().for_each(|part| self.mangle(part, inner, name)),
        }
        name.push_str(match ty {
            Type::Struct { name: None, .. } => "s",
            Type::Function { variadic: true, .. } => "varargf",
            Type::Function { .. } => "f",
            Type::Target { .. } => "t",
            _ => "",
        });
    }
}
