//! The type table, old and new.

use opcodec::List;
use opcodec_bitcode::records::{self, Record, Text, TypeRecord};
use opcodec_bitcode::{Dialect, Reader};

use super::{Resolver, each_record, no_such, place_of, unknown_record};
use crate::error::{Place, Result, ensure, invalid, unsupported};
use crate::walk::Walk;
use crate::{FloatKind, Name, Type, TypeId};

/// A type whose parts are still indices into the file's table.
fn stored_type(record: &TypeRecord<'_>, name: &mut Name) -> Result<Type> {
    let one = |id: records::TypeId| TypeId::at(id.0.min(u32::MAX - 1) as usize);
    let many = |ids: List<'_, records::TypeId>| ids.iter().map(one).collect();
    use TypeRecord as R;
    Ok(match *record {
        R::Void { .. } => Type::Void,
        R::Label { .. } => Type::Label,
        R::Metadata { .. } => Type::Metadata,
        R::Token { .. } => Type::Token,
        R::X86Mmx { .. } => Type::X86Mmx,
        R::X86Amx { .. } => Type::X86Amx,
        R::Half { .. } => Type::Float(FloatKind::Half),
        R::BFloat { .. } => Type::Float(FloatKind::BFloat),
        R::Float { .. } => Type::Float(FloatKind::Float),
        R::Double { .. } => Type::Float(FloatKind::Double),
        R::X86Fp80 { .. } => Type::Float(FloatKind::X86Fp80),
        R::Fp128 { .. } => Type::Float(FloatKind::Fp128),
        R::PpcFp128 { .. } => Type::Float(FloatKind::PpcFp128),
        R::Integer { width, .. } => Type::Integer(width),
        R::Pointer { address_space, .. } => Type::Pointer { pointee: None, address_space },
        R::TypedPointer { pointee, address_space, .. } => {
            Type::Pointer { pointee: Some(one(pointee)), address_space: address_space.unwrap_or(0) }
        }
        R::Array { length, element, .. } => Type::Array { length, element: one(element) },
        R::Vector { length, element, scalable, .. } => {
            Type::Vector { length, element: one(element), scalable: scalable == Some(true) }
        }
        R::OldFunction { variadic, returns, parameters, .. }
        | R::Function { variadic, returns, parameters } => {
            Type::Function { returns: one(returns), parameters: many(parameters), variadic }
        }
        R::OldStruct { packed, fields } | R::LiteralStruct { packed, fields } => {
            Type::Struct { name: None, fields: many(fields), packed }
        }
        R::NamedStruct { packed, fields } => {
            Type::Struct { name: Some(std::mem::take(name)), fields: many(fields), packed }
        }
        R::Opaque { .. } => Type::Opaque(std::mem::take(name)),
        R::Target { types, integers } => Type::Target {
            name: std::mem::take(name),
            types: many(types),
            integers: integers.iter().collect(),
        },
        R::Union { .. } => return Err(unsupported!("no release but 2.7 has union types")),
        _ => return Err(unknown_record()),
    })
}

/// The old table has no struct with an identity. Those that lead to a cycle need one.
fn identify_recursive_structs(table: &mut [Type]) {
    let (mut walk, mut is_finite) = (Walk::default(), vec![false; table.len()]);
    for root in 0..table.len() {
        walk.start(root);
        while let Some(index) = walk.next(|index| table[index].parts().map(TypeId::index)) {
            is_finite[index] = table[index].parts().all(|part| is_finite[part.index()]);
        }
    }
    for (ty, is_finite) in table.iter_mut().zip(is_finite) {
        if let (Type::Struct { name, .. }, false) = (ty, is_finite) {
            *name = Some(Name::default());
        }
    }
}

impl Resolver<'_> {
    pub(super) fn type_table(&mut self, reader: &mut Reader<'_>) -> Result {
        ensure!(self.types.is_empty(), "the module has a second type table");
        let (mut table, mut places) = (Vec::new(), Vec::new());
        let (mut name, mut stated) = (Name::default(), None);
        each_record(reader, |record, item| {
            match record {
                Record::Type(TypeRecord::Count { count, .. }) => stated = Some(*count),
                Record::Type(TypeRecord::Name { text }) => name = Name::of(*text),
                Record::Type(record) => {
                    table.push(stored_type(record, &mut name)?);
                    places.push(place_of(item));
                }
                _ => return Err(unknown_record()),
            }
            Ok(())
        })?;
        let (found, stated) = (table.len(), stated.unwrap_or(table.len() as u64));
        ensure!(
            found as u64 == stated,
            "the table has {found} types, and says that it has {stated}"
        );
        for (ty, &place) in table.iter().zip(&places) {
            if let Some(part) = ty.parts().find(|part| part.index() >= found) {
                return Err(no_such("type", part.index() as u32).at(place));
            }
        }
        if self.module.dialect < Dialect::V3_0 {
            identify_recursive_structs(&mut table);
        }
        self.module.types.has_typed_pointers = self.module.dialect < Dialect::V5
            || table.iter().any(|ty| matches!(ty, Type::Pointer { pointee: Some(_), .. }));
        self.add_types(&table, &places)
    }

    fn add_types(&mut self, table: &[Type], places: &[Place]) -> Result {
        let types = &mut self.module.types;
        let mut reserve = |ty: &Type| {
            if ty.has_identity() { types.add(Type::Opaque(Name::default())) } else { TypeId::VOID }
        };
        let mut ids: Vec<_> = table.iter().map(&mut reserve).collect();
        let (mut by_structure, mut by_value) = (Walk::default(), Walk::default());
        let is_pointer = |part: &usize| matches!(table[*part], Type::Pointer { .. });
        let parts = |index: usize| table[index].parts().map(TypeId::index);
        for (root, &place) in places.iter().enumerate() {
            by_structure.start(root);
            while let Some(index) =
                by_structure.next(|it| parts(it).filter(|&part| !table[part].has_identity()))
            {
                let ty = table[index].map(|part| ids[part.index()]);
                if ty.has_identity() {
                    types.redefine(ids[index], ty)
                } else {
                    ids[index] = types.add(ty)
                }
            }
            if !is_pointer(&root) {
                by_value.start(root);
                while by_value.next(|it| parts(it).filter(|part| !is_pointer(part))).is_some() {}
            }
            if by_structure.found_cycle || by_value.found_cycle {
                return Err(invalid!("the type contains itself").at(place));
            }
        }
        for (&id, &place) in ids.iter().zip(places) {
            self.module.check_type(&self.module.types[id]).map_err(|error| error.at(place))?;
        }
        self.types = ids;
        Ok(())
    }

    /// In 2.x any type can have names. Since then only a struct has one.
    pub(super) fn name_type(&mut self, id: records::TypeId, name: Text<'_>) -> Result {
        let id = self.ty(id)?;
        let named = match &self.module.types[id] {
            Type::Opaque(old) if old.is_empty() => Type::Opaque(Name::of(name)),
            Type::Struct { name: old, fields, packed }
                if old.as_ref().is_none_or(|it| it.is_empty()) =>
            {
                Type::Struct { name: Some(Name::of(name)), fields: fields.clone(), packed: *packed }
            }
            _ => {
                self.module.dropped.note("other name of a type");
                return Ok(());
            }
        };
        self.spend(named.parts().count())?;
        self.module.types.redefine(id, named);
        Ok(())
    }
}
