//! The outline of a file for LLVM 22, and its globals.

use opcodec::Str;
use opcodec_bitcode::BlockKind;
use opcodec_bitcode::bitstream::AbbrevOp::Blob;
use opcodec_bitcode::records::{
    BundleTagRecord, IdentificationRecord, ModuleRecord, Nullable, StringTableRecord, StrtabRef,
    SyncScopeRecord, ValueId, VariableFlags,
};

use super::Emitter;
use crate::attributes::Interned;
use crate::error::{Result, unsupported};
use crate::{Comdat, Global, GlobalKind, Name, Value};

const PRODUCER: &str = concat!("opcodec", env!("CARGO_PKG_VERSION"));

#[derive(Default)]
struct Symbols<'m> {
    string_table: Vec<u8>,
    comdats: Interned<&'m Comdat>,
}

impl Symbols<'_> {
    fn name(&mut self, name: &[u8]) -> Result<Option<StrtabRef>> {
        let offset = if name.is_empty() { 0 } else { self.string_table.len() as u32 };
        self.string_table.extend_from_slice(name);
        u32::try_from(self.string_table.len())
            .map_err(|_| unsupported!("the names take 4 GiB or more"))?;
        Ok(Some(StrtabRef { offset, size: name.len() as u32 }))
    }
}

fn nullable<T: opcodec::Integer>(id: Option<T>) -> Option<Nullable<T>> {
    Some(id.map_or(Nullable::Null, Nullable::Id))
}

impl<'m> Emitter<'m> {
    pub(super) fn file(&mut self) -> Result {
        self.block(BlockKind::Identification, 5, |this| {
            this.plain(IdentificationRecord::Producer { text: PRODUCER.into() })?;
            this.plain(IdentificationRecord::Epoch { epoch: 0 })
        })?;
        let mut symbols = Symbols::default();
        self.block(BlockKind::Module, 3, |this| {
            this.plain(ModuleRecord::Version { version: 2 })?;
            this.block_info()?;
            this.type_table()?;
            this.attribute_tables()?;
            this.header()?;
            this.globals(&mut symbols)?;
            this.module_constants()?;
            this.kind_table()?;
            this.module_metadata()?;
            this.name_tables()?;
            // Without a symbol table before the bodies, LLVM leaves out one of its upgrades.
            this.block(BlockKind::ValueNames, 4, |_| Ok(()))?;
            this.bodies()
        })?;
        self.block(BlockKind::StringTable, 3, |this| {
            this.define(1, &[Blob])?;
            this.push(StringTableRecord::Blob { text: Str::new(&symbols.string_table) })
        })
    }

    /// The module's texts, and the names of its sections and collectors.
    pub(crate) fn header(&mut self) -> Result {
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
            self.ids.sections.all.iter().map(|it| ModuleRecord::SectionName { text: it.text() });
        let collectors =
            self.ids.collectors.all.iter().map(|it| ModuleRecord::GcName { text: it.text() });
        let mut records = texts.into_iter().flatten().chain(sections).chain(collectors);
        Ok(records.try_for_each(|record| self.out.push(record))?)
    }

    fn name_tables(&mut self) -> Result {
        let module = self.module;
        if !module.bundle_tags.is_empty() {
            self.block(BlockKind::BundleTags, 3, |this| {
                module
                    .bundle_tags
                    .iter()
                    .try_for_each(|tag| this.plain(BundleTagRecord::Tag { text: tag.text() }))
            })?;
        }
        self.block(BlockKind::SyncScopes, 2, |this| {
            module
                .sync_scopes
                .iter()
                .try_for_each(|it| this.plain(SyncScopeRecord::Name { text: it.text() }))
        })
    }

    fn globals(&mut self, symbols: &mut Symbols<'m>) -> Result {
        let module = self.module;
        for comdat in module.globals().filter_map(|(_, global)| global.comdat.as_deref()) {
            let count = symbols.comdats.all.len();
            if symbols.comdats.add(comdat) as usize == count {
                let (name, kind) = (symbols.name(&comdat.name)?, comdat.kind.stored());
                self.plain(ModuleRecord::Comdat { name, kind, old_name: None })?;
            }
        }
        module.globals().try_for_each(|(id, global)| {
            self.global(global, symbols).map_err(|error| error.in_global(module.label(id)))
        })
    }

    fn optional(&self, value: Option<Value>) -> Result<Option<Nullable<ValueId>>> {
        Ok(nullable(value.map(|value| self.ids.value(value)).transpose()?))
    }

    #[rustfmt::skip]
    fn global(&mut self, global: &'m Global, symbols: &mut Symbols<'m>) -> Result {
        let name = symbols.name(&global.name)?;
        let partition = symbols.name(global.partition.as_ref().map_or(&[], |it| it))?;
        let comdat = nullable(global.comdat.as_deref().map(|it| symbols.comdats.add(it)));
        let section = nullable(global.section.as_deref().map(|it| self.ids.sections.add(it)));
        let attributes = Some(self.ids.attributes(global.attributes));
        let (ty, address_space) = (self.ids.ty(global.value_type), self.module.space_of(global.ty)?);
        let (linkage, visibility) = (global.linkage.stored(), Some(global.visibility.stored()));
        let (alignment, dso_local) = (Some(global.alignment), Some(global.dso_local));
        let thread_local = Some(global.thread_local.stored());
        let unnamed_addr = Some(global.unnamed_addr.stored());
        let dll_storage = Some(global.dll_storage.stored());
        let record = match &global.kind {
            GlobalKind::Variable(it) => ModuleRecord::Variable {
                name, ty, linkage, alignment, section, visibility, thread_local, unnamed_addr,
                dll_storage, comdat, attributes, dso_local, partition,
                flags: VariableFlags { constant: it.constant, explicit_type: true, address_space },
                initializer: self.optional(it.initializer)?.unwrap_or(Nullable::Null),
                externally_initialized: Some(it.externally_initialized),
                sanitizers: Some(it.sanitizers),
                code_model: Some(it.code_model.stored()),
            },
            GlobalKind::Function(it) => ModuleRecord::Function {
                name, ty, linkage, attributes, alignment, section, visibility, unnamed_addr,
                dll_storage, comdat, dso_local, partition,
                convention: it.convention,
                is_declaration: it.body.is_none(),
                gc: nullable(it.gc.as_deref().map(|gc| self.ids.collectors.add(gc))),
                prologue: self.optional(it.prologue)?,
                prefix: self.optional(it.prefix)?,
                personality: self.optional(it.personality)?,
                address_space: Some(address_space),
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
