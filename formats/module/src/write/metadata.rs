//! The module's metadata, as LLVM 22 has it.

use opcodec::{Bits, Buffer, List};
use opcodec_bitcode::BlockKind;
use opcodec_bitcode::bitstream::AbbrevOp::{Array, Blob, Fixed, Vbr};
use opcodec_bitcode::records::{self, MetadataKindRecord, MetadataRecord, RawRecord};

use super::Emitter;
use crate::error::{Result, unsupported};
use crate::metadata::LOCATION;
use crate::{Attachment, MetadataId, MetadataItem, Node};

impl Emitter<'_> {
    pub(super) fn kind_table(&mut self) -> Result {
        let kinds = &self.module.metadata.kinds.all;
        self.block(BlockKind::MetadataKinds, 3, |this| {
            this.define(6, &[Vbr(6), Array, Fixed(7)])?;
            (0..).zip(kinds).try_for_each(|(id, name)| {
                this.push(MetadataKindRecord::Kind { id, name: name.text() })
            })
        })
    }

    #[inline]
    pub(super) fn attachment(&self, attachment: Attachment) -> records::Attachment {
        records::Attachment { kind: attachment.kind.0, node: self.ids.metadata(attachment.node) }
    }

    pub(super) fn module_metadata(&mut self) -> Result {
        let (module, nodes) = (self.module, std::mem::take(&mut self.ids.nodes));
        self.block(BlockKind::Metadata, 3, |this| {
            this.strings(&nodes)?;
            let mut operands = Vec::new();
            for &id in &nodes {
                match module.metadata.get(id) {
                    MetadataItem::String(_) => {}
                    MetadataItem::Value(value) => {
                        let value =
                            this.type_and_value(value).map_err(|error| error.about("metadata"))?;
                        this.plain(MetadataRecord::Value { value })?;
                    }
                    MetadataItem::Node(node) => this.node(node, &mut operands)?,
                }
            }
            for (name, nodes) in &module.metadata.named {
                let nodes: Vec<_> = nodes.iter().map(|&node| this.ids.metadata(node)).collect();
                this.plain(MetadataRecord::Name { text: name.text() })?;
                this.plain(MetadataRecord::NamedNode { nodes: List::new(&nodes) })?;
            }
            for (id, global) in
                module.globals().filter(|(_, it)| it.body().is_none() && !it.attachments.is_empty())
            {
                let all: Vec<_> =
                    global.attachments.iter().map(|&it| this.attachment(it)).collect();
                let global = this.ids.value(id.into())?;
                this.plain(MetadataRecord::GlobalAttachment {
                    global,
                    attachments: List::new(&all),
                })?;
            }
            Ok(())
        })?;
        self.ids.nodes = nodes;
        Ok(())
    }

    fn strings(&mut self, all: &[MetadataId]) -> Result {
        let metadata = &self.module.metadata;
        let strings = all.iter().map_while(|&id| match metadata.get(id) {
            MetadataItem::String(string) => Some(string),
            _ => None,
        });
        let mut lengths = Buffer::<Bits>::new();
        let packed = lengths.append(|writer| {
            strings.clone().try_for_each(|string| writer.write_vbr(string.len() as u64, 6))?;
            writer.align(32);
            Ok(())
        });
        packed.map_err(|error| unsupported!("the metadata's strings do not fit: {error}"))?;
        let mut blob = lengths.into_bytes();
        let offset = blob.len() as u32;
        let count = strings.map(|string| blob.extend_from_slice(string)).count() as u32;
        if count > 0 {
            self.define(35, &[Vbr(6), Vbr(6), Blob])?;
            self.push(MetadataRecord::Strings { count, offset, blob: &blob })?;
        }
        Ok(())
    }

    /// A node keeps the operands that its typed record was read from, so only its links change.
    #[inline]
    fn node(&mut self, node: Node<'_>, operands: &mut Vec<u64>) -> Result {
        let (low, high) = node.words.split_at(node.entry.length as usize);
        operands.clear();
        operands.extend(low.iter().map(|&word| u64::from(word)));
        operands
            .iter_mut()
            .zip(high)
            .for_each(|(operand, &word)| *operand |= u64::from(word) << 32);
        for position in node.entry.link_positions() {
            if let Some(index) = low[position].checked_sub(1) {
                operands[position] =
                    u64::from(self.ids.metadata(MetadataId::at(index as usize)).0) + 1;
            }
        }
        if node.entry.code == LOCATION {
            operands[3] = operands[3]
                .checked_sub(1)
                .ok_or_else(|| unsupported!("a location has no scope"))?;
        }
        self.plain(RawRecord { code: node.code(), operands, blob: None })
    }
}
