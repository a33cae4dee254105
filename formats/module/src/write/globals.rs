//! The module's texts and its globals.

use std::hash::Hash;
use std::sync::Arc;

use opcodec_bitcode::records::{self, ModuleRecord, Nullable, StrtabRef, ValueId, VariableFlags};

use super::Emitter;
use crate::error::{Result, unsupported};
use crate::release::Feature;
use crate::{DllStorage, Global, GlobalKind, IndexSet, Linkage, Name, Value};

/// Appends a name to the string table.
fn add_name(table: &mut Vec<u8>, name: &[u8]) -> Result<Option<StrtabRef>> {
    let offset = if name.is_empty() { 0 } else { table.len() as u32 };
    table.extend_from_slice(name);
    u32::try_from(table.len()).map_err(|_| unsupported!("the names take 4 GiB or more"))?;
    Ok(Some(StrtabRef { offset, size: name.len() as u32 }))
}

fn position<T: Eq + Hash>(table: &IndexSet<&T>, entry: &Option<Arc<T>>) -> Nullable<u32> {
    let index = entry.as_deref().and_then(|entry| table.get_index_of(entry));
    index.map_or(Nullable::Null, |index| Nullable::Id(index as u32))
}

/// Before 3.5, import and export were linkages. Weak ones had codes that imply a comdat.
fn old_linkage(global: &Global) -> records::Linkage {
    match (global.dll_storage, global.linkage) {
        (DllStorage::Import, _) => records::Linkage::DllImport,
        (DllStorage::Export, _) => records::Linkage::DllExport,
        (_, Linkage::WeakAny) => records::Linkage::OldWeakAny,
        (_, Linkage::WeakOdr) => records::Linkage::OldWeakOdr,
        (_, Linkage::LinkOnceAny) => records::Linkage::OldLinkOnceAny,
        (_, Linkage::LinkOnceOdr) => records::Linkage::OldLinkOnceOdr,
        (_, other) => other.stored(),
    }
}

impl<'m> Emitter<'m> {
    /// The module's texts, and the names of its sections and collectors.
    pub(super) fn header(&mut self) -> Result {
        let module = self.module;
        let stated = |name: &'m Name| (!name.is_empty()).then(|| name.text());
        let texts = [
            stated(&module.triple).map(|text| ModuleRecord::Triple { text }),
            stated(&module.data_layout).map(|text| ModuleRecord::DataLayout { text }),
            stated(&module.inline_asm).map(|text| ModuleRecord::InlineAsm { text }),
            module
                .source_filename
                .as_ref()
                .map(|it| ModuleRecord::SourceFilename { text: it.text() }),
        ];
        let sections =
            self.ids.sections.iter().map(|it| ModuleRecord::SectionName { text: it.text() });
        let collectors =
            self.ids.collectors.iter().map(|it| ModuleRecord::GcName { text: it.text() });
        let libraries = if self.has(Feature::StringTable) { &[][..] } else { &module.libraries };
        let libraries =
            libraries.iter().map(|it| ModuleRecord::DependentLibrary { text: it.text() });
        let mut records =
            texts.into_iter().flatten().chain(sections).chain(collectors).chain(libraries);
        Ok(records.try_for_each(|record| self.out.push(record))?)
    }

    pub(super) fn globals(&mut self, names: &mut Vec<u8>) -> Result {
        let module = self.module;
        for comdat in self.ids.comdats.clone() {
            let (name, kind) = (add_name(names, &comdat.name)?, comdat.kind.stored());
            self.plain(ModuleRecord::Comdat { name, kind, old_name: None })?;
        }
        module.globals().try_for_each(|(id, global)| {
            self.global(global, names).map_err(|error| error.in_global(module.label(id)))
        })
    }

    fn optional(&self, value: Option<Value>) -> Result<Nullable<ValueId>> {
        value.map_or(Ok(Nullable::Null), |value| self.ids.value(value).map(Nullable::Id))
    }

    #[rustfmt::skip]
    fn global(&mut self, global: &'m Global, names: &mut Vec<u8>) -> Result {
        let release = self.release;
        let is_new = release.has(Feature::GlobalFields);
        let name = add_name(names, &global.name)?.filter(|_| is_new);
        let partition = add_name(names, global.partition.as_ref().map_or(&[], |it| it))?;
        let partition = partition.filter(|_| release.has(Feature::Partitions));
        let comdat = is_new.then(|| position(&self.ids.comdats, &global.comdat));
        let section = Some(position(&self.ids.sections, &global.section));
        let attributes = Some(self.ids.attributes(global.attributes));
        let ty = self.ids.ty(if is_new { global.value_type } else { global.ty });
        let address_space = if is_new { self.module.space_of(global.ty)? } else { 0 };
        let linkage = if is_new { global.linkage.stored() } else { old_linkage(global) };
        let visibility = Some(global.visibility.stored());
        let (alignment, dso_local) = (Some(global.alignment), release.has(Feature::DsoLocal).then_some(global.dso_local));
        let thread_local = Some(global.thread_local.stored());
        let unnamed_addr = Some(global.unnamed_addr.stored());
        let dll_storage = is_new.then(|| global.dll_storage.stored());
        let record = match &global.kind {
            GlobalKind::Variable(it) => ModuleRecord::Variable {
                name, ty, linkage, alignment, section, visibility, thread_local, unnamed_addr,
                dll_storage, comdat, dso_local, partition,
                attributes: attributes.filter(|_| is_new),
                flags: VariableFlags { constant: it.constant, explicit_type: is_new, address_space },
                initializer: self.optional(it.initializer)?,
                externally_initialized: is_new.then_some(it.externally_initialized),
                sanitizers: release.has(Feature::SanitizerFields).then_some(it.sanitizers),
                code_model: release.has(Feature::VariableCodeModel).then(|| it.code_model.stored()),
            },
            GlobalKind::Function(it) => ModuleRecord::Function {
                name, ty, linkage, attributes, alignment, section, visibility, unnamed_addr,
                dll_storage, comdat, dso_local, partition,
                convention: it.convention,
                is_declaration: it.body.is_none(),
                gc: Some(position(&self.ids.collectors, &it.gc)),
                prologue: is_new.then_some(self.optional(it.prologue)?),
                prefix: is_new.then_some(self.optional(it.prefix)?),
                personality: is_new.then_some(self.optional(it.personality)?),
                address_space: release.has(Feature::ProgramAddressSpaces).then_some(address_space),
            },
            GlobalKind::Alias(aliasee) if !is_new => ModuleRecord::OldAlias {
                name, ty, linkage, visibility, dll_storage, thread_local: None, unnamed_addr: None,
                aliasee: self.ids.value(*aliasee)?,
            },
            GlobalKind::Alias(aliasee) => ModuleRecord::Alias {
                name, ty, address_space, linkage, visibility, dll_storage, thread_local,
                unnamed_addr, dso_local, partition,
                aliasee: self.ids.value(*aliasee)?,
            },
            GlobalKind::IFunc(resolver) => ModuleRecord::IFunc {
                name, ty, address_space, linkage, visibility, dso_local, partition,
                resolver: self.ids.value(*resolver)?,
            },
        };
        self.plain(record)
    }
}
