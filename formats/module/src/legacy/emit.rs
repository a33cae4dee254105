//! The outline of a file for LLVM 3.0, with its attributes, globals, metadata and symbols.

use opcodec::List;
use opcodec_bitcode::BlockKind;
use opcodec_bitcode::bitstream::AbbrevOp::{Array, Fixed};
use opcodec_bitcode::records::{
    self, AttributeListRecord, MetadataRecord, ModuleRecord, Nullable, Text, TypeAndValue, ValueId,
    ValueNameRecord, VariableFlags,
};

use super::attributes::masks;
use crate::error::{Result, invalid};
use crate::write::Emitter;
use crate::{
    Dialect, DllStorage, Field, Global, GlobalKind, Linkage, MetadataItem, Module, TypeId,
};

/// The blocks are in the order that 3.0's own writer has.
pub(super) fn emit(module: &Module) -> Result<Vec<u8>> {
    let mut emitter = Emitter::new(module, Dialect::V3_0)?;
    emitter.block(BlockKind::Module, 3, |out| {
        out.block_info()?;
        attribute_lists(out)?;
        out.type_table()?;
        out.header()?;
        module
            .libraries
            .iter()
            .try_for_each(|it| out.push(ModuleRecord::DependentLibrary { text: it.text() }))?;
        for (id, it) in module.globals() {
            global(out, it).map_err(|error| error.in_global(module.label(id)))?;
        }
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

fn linkage(global: &Global) -> records::Linkage {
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

#[rustfmt::skip]
fn global<'m>(out: &mut Emitter<'m>, global: &'m Global) -> Result {
    let ids = &mut out.ids;
    let (ty, linkage, alignment) = (ids.ty(global.ty), linkage(global), Some(global.alignment));
    let section = global.section.as_deref().map(|it| Nullable::Id(ids.sections.add(it)));
    let section = section.or(Some(Nullable::Null));
    let visibility = Some(global.visibility.stored());
    let unnamed_addr = Some(global.unnamed_addr.stored());
    let record = match &global.kind {
        GlobalKind::Variable(it) => ModuleRecord::Variable {
            ty, linkage, alignment, section, visibility, unnamed_addr,
            flags: VariableFlags { constant: it.constant, ..VariableFlags::default() },
            initializer: it.initializer.map_or(Ok(Nullable::Null), |it| ids.value(it).map(Nullable::Id))?,
            thread_local: Some(global.thread_local.stored()),
            name: None, externally_initialized: None, dll_storage: None, comdat: None,
            attributes: None, dso_local: None, partition: None, sanitizers: None,
            code_model: None,
        },
        GlobalKind::Function(it) => ModuleRecord::Function {
            ty, linkage, alignment, section, visibility, unnamed_addr,
            convention: it.convention,
            is_declaration: it.body.is_none(),
            attributes: Some(ids.attributes(global.attributes)),
            gc: Some(it.gc.as_deref().map_or(Nullable::Null, |gc| Nullable::Id(ids.collectors.add(gc)))),
            name: None, prologue: None, dll_storage: None, comdat: None, prefix: None,
            personality: None, dso_local: None, address_space: None, partition: None,
        },
        GlobalKind::Alias(aliasee) => ModuleRecord::OldAlias {
            ty, linkage, visibility,
            aliasee: ids.value(*aliasee)?,
            name: None, dll_storage: None, thread_local: None, unnamed_addr: None,
        },
        GlobalKind::IFunc(_) => return super::lacks(true, "ifunc"),
    };
    out.push(record)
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
                    let operands = node
                        .fields()
                        .map(|field| operand(out, field))
                        .collect::<Result<Vec<_>>>()?;
                    out.push(MetadataRecord::OldNode { operands: List::new(&operands) })?;
                }
                MetadataItem::Value(_) => {}
            }
        }
        metadata.named.iter().try_for_each(|(name, nodes)| {
            let nodes: Vec<_> = nodes.iter().map(|&node| out.ids.metadata(node)).collect();
            out.push(MetadataRecord::Name { text: name.text() })?;
            out.push(MetadataRecord::NamedNode { nodes: List::new(&nodes) })
        })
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
            out.push(MetadataRecord::Kind {
                id,
                name: module.metadata.kinds.all[id as usize].text(),
            })
        })
    })
}

fn symbols(out: &mut Emitter<'_>) -> Result {
    let module = out.module;
    out.block(BlockKind::ValueNames, 4, |out| {
        module.globals().filter(|(_, global)| !global.name.is_empty()).try_for_each(
            |(id, global)| {
                out.push(ValueNameRecord::Value {
                    value: out.ids.value(id.into())?,
                    name: global.name.text(),
                })
            },
        )
    })
}
