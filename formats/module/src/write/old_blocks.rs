//! The blocks that 3.0 has for attributes, metadata and the names of globals.

use opcodec::List;
use opcodec_bitcode::BlockKind;
use opcodec_bitcode::bitstream::AbbrevOp::{Array, Fixed};
use opcodec_bitcode::records::{
    AttributeListRecord, AttributeMask, MetadataRecord, SlotAndMask, Text, TypeAndValue, ValueId,
    ValueNameRecord,
};

use super::Emitter;
use crate::attributes::mask_flags;
use crate::error::{Result, invalid};
use crate::{Attribute, AttributeKind, Attributes, AttributesId, Field, MetadataItem, TypeId};

fn masks(attributes: &Attributes, list: AttributesId) -> Vec<SlotAndMask> {
    let mut masks: Vec<SlotAndMask> = Vec::new();
    for (slot, attribute) in attributes.iter(Some(list)) {
        let mut mask =
            masks.pop_if(|last| last.slot == slot).map_or(AttributeMask::default(), |it| it.mask);
        match *attribute {
            Attribute::Integer(AttributeKind::Alignment, bytes) => mask.alignment = bytes as u16,
            Attribute::Integer(_, bytes) => mask.stack_alignment = bytes.ilog2() as u8 + 1,
            _ => mask_flags(&mut mask.flags)
                .for_each(|(is_set, kind)| *is_set |= attribute.kind() == Some(kind)),
        }
        masks.push(SlotAndMask { slot, mask });
    }
    // The reader of 3.0 wants rising slots, which puts the function's last.
    masks.sort_by_key(|entry| entry.slot.0);
    masks
}

impl Emitter<'_> {
    pub(super) fn attribute_masks(&mut self) -> Result {
        if self.ids.lists.is_empty() {
            return Ok(());
        }
        self.block(BlockKind::AttributeLists, 3, |out| {
            out.ids.lists.clone().into_iter().try_for_each(|list| {
                let entries = masks(&out.module.attributes, list);
                out.push(AttributeListRecord::Masks { entries: List::new(&entries) })
            })
        })
    }

    /// A value is no metadata of its own in 3.0: it stands in each node that has it.
    pub(super) fn old_metadata(&mut self) -> Result {
        let metadata = &self.module.metadata;
        if self.ids.nodes.is_empty() && metadata.named.is_empty() {
            return Ok(());
        }
        let operand = |out: &Emitter<'_>, field| match field {
            Field::Link(None) => {
                Ok(TypeAndValue { ty: out.ids.ty(TypeId::VOID), value: ValueId(0) })
            }
            Field::Link(Some(id)) => match metadata.get(id) {
                MetadataItem::Value(value) => out.type_and_value(value),
                _ => Ok(TypeAndValue {
                    ty: out.ids.ty(TypeId::METADATA),
                    value: ValueId(out.ids.metadata(id).0),
                }),
            },
            Field::Number(_) => Err(invalid!("newer debug information is mixed with that of 3.0")),
        };
        self.block(BlockKind::Metadata, 3, |out| {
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

    pub(super) fn old_kind_table(&mut self) -> Result {
        let module = self.module;
        let bodies = module.globals().filter_map(|(_, global)| global.body());
        let used: std::collections::BTreeSet<_> =
            bodies.flat_map(|body| &body.attachments).map(|(_, it)| it.kind.0).collect();
        if used.is_empty() {
            return Ok(());
        }
        self.block(BlockKind::Metadata, 3, |out| {
            used.into_iter().try_for_each(|id| {
                out.push(MetadataRecord::Kind {
                    id,
                    name: module.metadata.kinds[id as usize].text(),
                })
            })
        })
    }

    pub(super) fn global_names(&mut self) -> Result {
        let module = self.module;
        self.block(BlockKind::ValueNames, 4, |out| {
            for (id, global) in module.globals().filter(|(_, global)| !global.name.is_empty()) {
                let value = out.ids.value(id.into())?;
                out.push(ValueNameRecord::Value { value, name: global.name.text() })?;
            }
            Ok(())
        })
    }
}
