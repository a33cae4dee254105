//! The records of the module block.

use std::sync::Arc;

use opcodec_bitcode::records::{self, ModuleRecord, Nullable, StrtabRef, ValueId};

use super::constants::{later, resolve};
use super::{Resolver, pick, unknown_record};
use crate::error::{Place, Result, ensure, invalid};
use crate::{
    Alignment, AttributeKind, Body, CallingConvention, CodeModel, Comdat, ComdatKind, DllStorage,
    Function, GlobalId, GlobalKind, Linkage, Name, Slot, ThreadLocal, TypeId, UnnamedAddr,
    Variable, Visibility,
};

const X86_INTERRUPT: CallingConvention = CallingConvention(83);

/// The fields that the records of globals share. An old or short record lacks some.
#[derive(Default)]
struct Shared {
    alignment: Option<Alignment>,
    section: Option<Nullable<u32>>,
    visibility: Option<records::Visibility>,
    thread_local: Option<records::ThreadLocal>,
    unnamed_addr: Option<records::UnnamedAddr>,
    dll_storage: Option<records::DllStorage>,
    comdat: Option<Nullable<u32>>,
    dso_local: Option<bool>,
    partition: Option<StrtabRef>,
}

fn optional<T>(table: &[Arc<T>], id: Option<Nullable<u32>>, what: &str) -> Result<Option<Arc<T>>> {
    id.and_then(Nullable::id).map(|id| pick(table, id, what).cloned()).transpose()
}

impl Resolver<'_> {
    fn name(&mut self, name: Option<StrtabRef>) -> Result<Name> {
        let Some(name) = name else { return Ok(Name::default()) };
        let bytes = name.get(self.string_table);
        let bytes = bytes.ok_or_else(|| invalid!("its name lies outside the string table"))?;
        self.spend(bytes.len()).map(|()| bytes.into())
    }

    pub(super) fn module_record(&mut self, record: &ModuleRecord<'_>, place: Place) -> Result {
        use ModuleRecord as R;
        match *record {
            R::Version { version, .. } => {
                ensure!(version <= 2, "the version {version} is not known")
            }
            R::SymbolTableOffset { .. } | R::MetadataCount { .. } => {}
            R::Hash { .. } => self.module.dropped.note("module hash"),
            R::Triple { text } => self.module.triple = Name::of(text),
            R::DataLayout { text } => {
                self.module.data_layout = Name::of(text);
                self.stack_address_space = self.module.layout_address_space('A');
                self.program_address_space = self.module.layout_address_space('P');
            }
            R::InlineAsm { text } => self.module.inline_asm = Name::of(text),
            R::SourceFilename { text } => self.module.source_filename = Some(Name::of(text)),
            R::DependentLibrary { text } => self.module.libraries.push(Name::of(text)),
            R::SectionName { text } => self.sections.push(Name::of(text).into()),
            R::GcName { text } => self.collectors.push(Name::of(text).into()),
            R::PurgeValues { count, .. } => {
                ensure!(
                    count as usize <= self.values.len(),
                    "there are not {count} values to keep"
                );
                self.values.truncate(count as usize);
            }
            R::Comdat { name, kind, old_name, .. } => {
                let name = old_name.map_or_else(|| self.name(name), |text| Ok(Name::of(text)))?;
                self.comdats.push(Comdat { name, kind: ComdatKind::of(kind)? }.into());
            }
            _ => {
                let name = self.name(record.name())?;
                let named = |error: crate::Error| {
                    if name.is_empty() { error } else { error.in_global(name.clone()) }
                };
                let id = self.declare(record).map_err(named)?;
                self.module[id].name = name;
                self.values.push((id.into(), self.module[id].ty));
                self.declared.push(place);
            }
        }
        Ok(())
    }

    /// What a global holds and its address space, from the type of its address.
    fn behind(&self, pointer: TypeId) -> Result<(TypeId, u32)> {
        Ok((self.pointee(pointer)?, self.module.space_of(pointer)?))
    }

    #[rustfmt::skip]
    fn declare(&mut self, record: &ModuleRecord<'_>) -> Result<GlobalId> {
        let constant = |id: Option<Nullable<ValueId>>| id.and_then(Nullable::id).map(later);
        match *record {
            ModuleRecord::Variable {
                ty, flags, initializer, linkage, alignment, section, visibility, thread_local,
                unnamed_addr, externally_initialized, dll_storage, comdat, attributes, dso_local,
                partition, sanitizers, code_model, ..
            } => {
                let ty = self.ty(ty)?;
                let place = if flags.explicit_type { (ty, flags.address_space) } else { self.behind(ty)? };
                let variable = Variable {
                    initializer: constant(Some(initializer)),
                    constant: flags.constant,
                    externally_initialized: externally_initialized.unwrap_or(false),
                    sanitizers: sanitizers.unwrap_or_default(),
                    code_model: code_model.map_or(Ok(CodeModel::Default), CodeModel::of)?,
                };
                let shared = Shared {
                    alignment, section, visibility, thread_local, unnamed_addr, dll_storage, comdat,
                    dso_local, partition,
                };
                let id = self.add_global(place, GlobalKind::Variable(variable), linkage, shared)?;
                self.module[id].attributes = self.attributes(attributes.unwrap_or(Nullable::Null))?.id;
                Ok(id)
            }
            ModuleRecord::Function {
                ty, convention, is_declaration, linkage, attributes, alignment, section, visibility,
                gc, unnamed_addr, prologue, dll_storage, comdat, prefix, personality, dso_local,
                address_space, partition, ..
            } => {
                let ty = self.ty(ty)?;
                let ty = self.module.types.pointee(ty).unwrap_or(ty);
                let address_space = address_space.unwrap_or(self.program_address_space);
                let function = Function {
                    body: (!is_declaration).then(Body::default),
                    convention,
                    personality: constant(personality),
                    prefix: constant(prefix),
                    prologue: constant(prologue),
                    gc: optional(&self.collectors, gc, "garbage collector")?,
                };
                let shared = Shared {
                    alignment, section, visibility, thread_local: None, unnamed_addr, dll_storage,
                    comdat, dso_local, partition,
                };
                let id = self.add_global((ty, address_space), GlobalKind::Function(function), linkage, shared)?;
                self.definitions.extend((!is_declaration).then_some(id));
                self.module[id].attributes = self.function_attributes(ty, convention, attributes)?;
                Ok(id)
            }
            ModuleRecord::OldAlias { ty, aliasee, linkage, visibility, dll_storage, thread_local, unnamed_addr, .. } => {
                let shared = Shared { visibility, dll_storage, thread_local, unnamed_addr, ..Shared::default() };
                self.add_global(self.behind(self.ty(ty)?)?, GlobalKind::Alias(later(aliasee)), linkage, shared)
            }
            ModuleRecord::Alias {
                ty, address_space, aliasee, linkage, visibility, dll_storage, thread_local,
                unnamed_addr, dso_local, partition, ..
            } => {
                let shared = Shared {
                    visibility, dll_storage, thread_local, unnamed_addr, dso_local, partition,
                    ..Shared::default()
                };
                self.add_global((self.ty(ty)?, address_space), GlobalKind::Alias(later(aliasee)), linkage, shared)
            }
            ModuleRecord::IFunc { ty, address_space, resolver, linkage, visibility, dso_local, partition, .. } => {
                let shared = Shared { visibility, dso_local, partition, ..Shared::default() };
                self.add_global((self.ty(ty)?, address_space), GlobalKind::IFunc(later(resolver)), linkage, shared)
            }
            _ => Err(unknown_record()),
        }
    }

    fn function_attributes(
        &mut self,
        ty: TypeId,
        convention: CallingConvention,
        stored: Option<Nullable<u32>>,
    ) -> Result<Option<crate::AttributesId>> {
        ensure!(convention.0 < 1024, "there is no calling convention {}", convention.0);
        let list = self.attributes(stored.unwrap_or(Nullable::Null))?;
        let types = &self.module.types;
        let parameters = types.signature(ty).ok_or_else(|| self.module.unsuitable(ty))?.parameters;
        let has_frame = convention == X86_INTERRUPT
            && parameters.first().is_some_and(|&it| types.pointee(it).is_some());
        if !list.lacks_types && !has_frame {
            return Ok(list.id);
        }
        let parameters = parameters.to_vec();
        self.spend(parameters.len())?;
        let implied = has_frame.then_some((Slot(1), AttributeKind::ByVal));
        self.with_types(list.id, &parameters, implied.as_slice())
    }

    fn add_global(
        &mut self,
        (ty, address_space): (TypeId, u32),
        kind: GlobalKind,
        linkage: records::Linkage,
        it: Shared,
    ) -> Result<GlobalId> {
        use records::Linkage::*;
        let is_object = matches!(kind, GlobalKind::Variable(_) | GlobalKind::Function(_));
        let partition = self.name(it.partition)?;
        let id = self.module.add_global(Name::default(), ty, address_space, kind);
        let global = &mut self.module[id];
        global.linkage = Linkage::of(linkage)?;
        global.alignment = it.alignment.unwrap_or(Alignment(0));
        global.section = optional(&self.sections, it.section, "section")?;
        global.comdat = optional(&self.comdats, it.comdat, "comdat")?;
        global.thread_local = it.thread_local.map_or(Ok(ThreadLocal::No), ThreadLocal::of)?;
        global.unnamed_addr = it.unnamed_addr.map_or(Ok(UnnamedAddr::No), UnnamedAddr::of)?;
        global.dso_local = it.dso_local.unwrap_or(false);
        global.partition = (!partition.is_empty()).then(|| partition.into());
        if !global.linkage.is_local() {
            global.visibility = it.visibility.map_or(Ok(Visibility::Default), Visibility::of)?;
            global.dll_storage = match (it.dll_storage, linkage) {
                (Some(stored), _) => DllStorage::of(stored)?,
                (None, DllImport) => DllStorage::Import,
                (None, DllExport) => DllStorage::Export,
                (None, _) => DllStorage::Default,
            };
        }
        global.is_old_imported_alias = !is_object && global.dll_storage == DllStorage::Import;
        if is_object
            && it.comdat.is_none()
            && matches!(linkage, OldWeakAny | OldWeakOdr | OldLinkOnceAny | OldLinkOnceOdr)
        {
            self.implicit_comdats.push(id);
        }
        Ok(id)
    }

    /// Gives the globals their constants, once those and all names are known.
    pub(super) fn finish_globals(&mut self) -> Result {
        for index in 0..self.declared.len() {
            let (id, place) = (GlobalId::at(index), self.declared[index]);
            self.finish_global(id)
                .map_err(|error| error.at(place).in_global(self.module.label(id)))?;
        }
        if !self.module.is_darwin() && !self.module.triple_has(&["aix", "macho", "shadermodel"]) {
            for &id in &self.implicit_comdats {
                let global = &mut self.module[id];
                let comdat = || Comdat { name: global.name.clone(), kind: ComdatKind::Any }.into();
                global.comdat = (!global.name.is_empty()).then(comdat);
            }
        }
        self.resolve_early_values()?;
        self.module.check_names().map_err(|(id, error)| error.at(self.declared[id.index()]))
    }

    fn finish_global(&mut self, id: GlobalId) -> Result {
        for operand in self.module.globals[id.index()].operands_mut() {
            resolve(&self.values, operand)?;
        }
        self.module.check_global(id)
    }
}
