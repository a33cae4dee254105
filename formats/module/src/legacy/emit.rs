//! The outline of a file for LLVM 3.0, with its attributes, globals, metadata and symbols.

use opcodec::List;
use opcodec_bitcode::BlockKind;
use opcodec_bitcode::bitstream::AbbrevOp::{Array, Fixed};
use opcodec_bitcode::records::{
    AttributeListRecord, MetadataRecord, ModuleRecord, Text, TypeAndValue, ValueId, ValueNameRecord,
};

use super::attributes::masks;
use crate::error::{Result, invalid};
use crate::write::Emitter;
use crate::{Dialect, Field, MetadataItem, Module, TypeId};

/// The blocks are in the order that 3.0's own writer has.
pub(super) fn emit(module: &Module) -> Result<Vec<u8>> {
    let mut emitter = Emitter::new(module, Dialect::V3_0)?;
    emitter.block(BlockKind::Module, 3, |out| {
        out.block_info()?;
        attribute_lists(out)?;
        out.type_table()?;
        out.header()?;
        for library in &module.libraries {
            out.push(ModuleRecord::DependentLibrary { text: library.text() })?;
        }
        out.globals(&mut Vec::new())?;
        out.module_constants()?;
        metadata(out)?;
        out.bodies()?;
        attachment_kinds(out)?;
        symbols(out)
    })?;
    emitter.finish()
}

fn attribute_lists(out: &mut Emitter<'_>) -> Result {
    if out.ids.lists.is_empty() {
        return Ok(());
    }
    out.block(BlockKind::AttributeLists, 3, |out| {
        out.ids.lists.clone().into_iter().try_for_each(|list| {
            let entries = masks(&out.module.attributes, list);
            out.push(AttributeListRecord::Masks { entries: List::new(&entries) })
        })
    })
}

/// A value is no metadata of its own in 3.0: it stands in each node that has it.
fn metadata(out: &mut Emitter<'_>) -> Result {
    let metadata = &out.module.metadata;
    if out.ids.nodes.is_empty() && metadata.named.is_empty() {
        return Ok(());
    }
    let operand = |out: &Emitter<'_>, field| match field {
        Field::Link(None) => Ok(TypeAndValue { ty: out.ids.ty(TypeId::VOID), value: ValueId(0) }),
        Field::Link(Some(id)) => match metadata.get(id) {
            MetadataItem::Value(value) => out.type_and_value(value),
            _ => Ok(TypeAndValue {
                ty: out.ids.ty(TypeId::METADATA),
                value: ValueId(out.ids.metadata(id).0),
            }),
        },
        Field::Number(_) => Err(invalid!("newer debug information is mixed with that of 3.0")),
    };
    out.block(BlockKind::Metadata, 3, |out| {
        out.define(1, &[Array, Fixed(8)])?;
        for id in out.ids.nodes.clone() {
            match metadata.get(id) {
                MetadataItem::String(text) => {
                    out.push(MetadataRecord::OldString { text: Text::new(text) })?
                }
                MetadataItem::Node(node) => {
                    let operands: Result<Vec<_>> =
                        node.fields().map(|it| operand(out, it)).collect();
                    out.push(MetadataRecord::OldNode { operands: List::new(&operands?) })?;
                }
                MetadataItem::Value(_) => {}
            }
        }
        out.named_metadata()
    })
}

fn attachment_kinds(out: &mut Emitter<'_>) -> Result {
    let module = out.module;
    let bodies = module.globals().filter_map(|(_, global)| global.body());
    let used: std::collections::BTreeSet<_> =
        bodies.flat_map(|body| &body.attachments).map(|(_, it)| it.kind.0).collect();
    if used.is_empty() {
        return Ok(());
    }
    out.block(BlockKind::Metadata, 3, |out| {
        used.into_iter().try_for_each(|id| {
            out.push(MetadataRecord::Kind { id, name: module.metadata.kinds[id as usize].text() })
        })
    })
}

fn symbols(out: &mut Emitter<'_>) -> Result {
    let module = out.module;
    out.block(BlockKind::ValueNames, 4, |out| {
        for (id, global) in module.globals().filter(|(_, global)| !global.name.is_empty()) {
            let value = out.ids.value(id.into())?;
            out.push(ValueNameRecord::Value { value, name: global.name.text() })?;
        }
        Ok(())
    })
}
