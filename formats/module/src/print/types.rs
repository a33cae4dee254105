//! Types. A typed pointer is shown as `ptr`.

use super::printer::{Numbered, Printer};
use crate::{Type, TypeId};

impl Printer<'_> {
    #[inline]
    pub(super) fn ty(&mut self, id: TypeId) {
        self.remembered(Numbered::Type, id.index(), |this| this.nested(|this| this.spell_type(id)));
    }

    fn spell_type(&mut self, id: TypeId) {
        let types = &self.module.types;
        match types[id] {
            ref ty if ty.has_identity() => self.struct_name(id),
            Type::Pointer { address_space, .. } => {
                self.out.put("ptr");
                self.address_space(address_space != 0, address_space);
            }
            Type::Array { length, element } => self.sequence("[", length, element, "]"),
            Type::Vector { length, element, scalable } => self.sequence(
                if scalable { "<vscale x " } else { "<" },
                length.into(),
                element,
                ">",
            ),
            Type::X86Mmx => self.sequence("<", 1, TypeId::I64, ">"),
            Type::Struct { ref fields, packed, .. } => self.braces(fields, packed, Self::ty),
            Type::Function { returns, ref parameters, variadic } => {
                self.ty(returns);
                self.out.put(" (");
                self.list(parameters, |this, &parameter| this.ty(parameter));
                self.close_parameters(parameters.len(), variadic);
            }
            Type::Target { ref name, ref types, ref integers } => {
                self.out.put("target(");
                self.out.quoted(name);
                for &ty in types {
                    self.out.put(", ");
                    self.ty(ty);
                }
                for &integer in integers {
                    self.out.put(", ");
                    self.out.number(integer);
                }
                self.out.put(")");
            }
            _ => self.out.put(types.display(id).to_string()),
        }
    }

    fn sequence(&mut self, open: &str, length: u64, element: TypeId, close: &str) {
        self.out.put(open);
        self.out.number(length);
        self.out.put(" x ");
        self.ty(element);
        self.out.put(close);
    }

    /// The members of a struct's type or value.
    pub(super) fn braces<T: Copy>(&mut self, members: &[T], packed: bool, print: fn(&mut Self, T)) {
        self.out.put(if packed { "<{" } else { "{" });
        self.out.put_if(!members.is_empty(), " ");
        self.list(members.iter().copied(), print);
        self.out.put_if(!members.is_empty(), " ");
        self.out.put(if packed { "}>" } else { "}" });
    }

    #[inline]
    pub(super) fn close_parameters(&mut self, count: usize, is_variadic: bool) {
        if is_variadic {
            self.out.put(if count == 0 { "..." } else { ", ..." });
        }
        self.out.put(")");
    }

    #[inline]
    pub(super) fn address_space(&mut self, is_shown: bool, space: u32) {
        if is_shown {
            self.out.put(" addrspace(");
            self.out.number(space);
            self.out.put(")");
        }
    }

    fn struct_name(&mut self, id: TypeId) {
        self.out.put("%");
        match (self.state.structs.numbers.get_index_of(&id), self.module.types[id].name()) {
            (Some(number), _) => self.out.number(number as u64),
            (None, name) => self.out.name(name),
        }
    }

    /// Defines the structs that have an identity, those with a number first.
    pub(super) fn struct_definitions(&mut self) {
        let (module, structs) = (self.module, &self.state.structs);
        let all: Vec<_> = structs.numbers.iter().chain(&structs.named).copied().collect();
        self.out.put_if(!all.is_empty(), "\n");
        for id in all {
            self.ty(id);
            self.out.put(" = type ");
            match module.types[id] {
                Type::Struct { ref fields, packed, .. } => self.braces(fields, packed, Self::ty),
                _ => self.out.put("opaque"),
            }
            self.out.put("\n");
        }
    }
}
