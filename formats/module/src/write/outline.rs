//! The order of a file's blocks.

use opcodec::Str;
use opcodec_bitcode::BlockKind;
use opcodec_bitcode::bitstream::AbbrevOp::Blob;
use opcodec_bitcode::records::{
    BundleTagRecord, IdentificationRecord, ModuleRecord, StringTableRecord, SyncScopeRecord,
};

use super::Emitter;
use crate::error::Result;
use crate::release::Feature;

const PRODUCER: &str = concat!("opcodec", env!("CARGO_PKG_VERSION"));

impl Emitter<'_> {
    pub(super) fn file(&mut self) -> Result {
        let (mut names, has_string_table) = (Vec::new(), self.has(Feature::StringTable));
        if has_string_table {
            self.block(BlockKind::Identification, 5, |this| {
                this.plain(IdentificationRecord::Producer { text: PRODUCER.into() })?;
                this.plain(IdentificationRecord::Epoch { epoch: 0 })
            })?;
        }
        self.block(BlockKind::Module, 3, |this| this.module_block(&mut names))?;
        if has_string_table {
            self.block(BlockKind::StringTable, 3, |this| {
                this.define(1, &[Blob])?;
                this.push(StringTableRecord::Blob { text: Str::new(&names) })
            })?;
        }
        Ok(())
    }

    fn module_block(&mut self, names: &mut Vec<u8>) -> Result {
        if self.has(Feature::StringTable) {
            self.plain(ModuleRecord::Version { version: 2 })?;
        }
        self.block_info()?;
        // A group can name a type.
        if self.has(Feature::AttributeGroups) {
            self.type_table()?;
            self.attribute_tables()?;
        } else {
            self.attribute_masks()?;
            self.type_table()?;
        }
        self.header()?;
        self.globals(names)?;
        self.module_constants()?;
        if self.has(Feature::MetadataNodes) {
            self.kind_table()?;
            self.module_metadata()?;
            self.name_tables()?;
            // Without a symbol table before the bodies, LLVM leaves out one of its upgrades.
            self.block(BlockKind::ValueNames, 4, |_| Ok(()))?;
            self.bodies()
        } else {
            self.old_metadata()?;
            self.bodies()?;
            self.old_kind_table()?;
            self.global_names()
        }
    }

    fn name_tables(&mut self) -> Result {
        let module = self.module;
        let mut tags = module.bundle_tags.iter().map(|it| BundleTagRecord::Tag { text: it.text() });
        if tags.len() > 0 {
            self.block(BlockKind::BundleTags, 3, |this| tags.try_for_each(|it| this.plain(it)))?;
        }
        let mut scopes =
            module.sync_scopes.iter().map(|it| SyncScopeRecord::Name { text: it.text() });
        self.block(BlockKind::SyncScopes, 2, |this| scopes.try_for_each(|it| this.plain(it)))
    }
}
