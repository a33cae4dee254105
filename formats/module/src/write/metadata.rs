//! The module's metadata.

use opcodec::{Bits, Buffer, List};
use opcodec_bitcode::BlockKind;
use opcodec_bitcode::bitstream::AbbrevOp::{Array, Blob, Fixed, Vbr};
use opcodec_bitcode::records::{self, MetadataKindRecord, MetadataRecord, RawRecord};

use super::Emitter;
use crate::error::{Result, unsupported};
use crate::metadata::{Sort, link};
use crate::{Attachment, MetadataId, MetadataItem, Node};

impl Emitter<'_> {
    pub(super) fn kind_table(&mut self) -> Result {
        let kinds = &self.module.metadata.kinds;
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
            this.named_metadata()?;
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

    pub(super) fn named_metadata(&mut self) -> Result {
        self.module.metadata.named.iter().try_for_each(|(name, nodes)| {
            let nodes: Vec<_> = nodes.iter().map(|&node| self.ids.metadata(node)).collect();
            self.plain(MetadataRecord::Name { text: name.text() })?;
            self.plain(MetadataRecord::NamedNode { nodes: List::new(&nodes) })
        })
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
        operands.resize(node.packed().len(), 0);
        for (operand, (sort, value)) in operands.iter_mut().zip(node.packed()) {
            let stored = || link(value).map(|id| u64::from(self.ids.metadata(id).0));
            *operand = match sort {
                Sort::Number => value,
                Sort::Link => stored().map_or(0, |id| id + 1),
                Sort::RequiredLink => {
                    stored().ok_or_else(|| unsupported!("a location has no scope"))?
                }
            };
        }
        self.plain(RawRecord { code: node.code(), operands, blob: None })
    }
}
