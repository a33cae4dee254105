//! Nodes as typed records, whose ids are those of the module's [`Metadata`].

use opcodec::{Instruction, Reader};
use opcodec_bitcode::Context;
use opcodec_bitcode::records::MetadataRecord;

use super::{Node, Sort};

/// Memory that serves each node in turn.
#[derive(Default)]
pub(crate) struct NodeRecords {
    bytes: Vec<u8>,
    context: Context,
}

impl NodeRecords {
    /// The record of a node, in the layout of the release that wrote it. It is `None` only if a
    /// link that cannot be null was made so.
    pub(crate) fn decode(&mut self, node: Node<'_>) -> Option<MetadataRecord<'_>> {
        self.bytes.clear();
        self.bytes.extend(node.code().to_ne_bytes());
        for (sort, value) in node.packed() {
            let word = if sort == Sort::RequiredLink { value.checked_sub(1)? } else { value };
            self.bytes.extend(word.to_ne_bytes());
        }
        MetadataRecord::peek(&Reader::new(&self.bytes).leaving_tail(), &self.context).ok()
    }
}
