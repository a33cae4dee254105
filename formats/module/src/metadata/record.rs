//! Nodes as typed records, whose ids are those of the module's [`Metadata`].

use opcodec::{Buffer, Instruction, Reader};
use opcodec_bitcode::Context;
use opcodec_bitcode::records::MetadataRecord;

use super::{Links, Metadata, Node, Sort};
use crate::MetadataId;
use crate::error::{Result, invalid};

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

    /// Makes `id` stand for the node that `record` is.
    pub(crate) fn store(
        &self,
        metadata: &mut Metadata,
        id: MetadataId,
        record: &MetadataRecord<'_>,
    ) -> Result {
        let mut buffer = Buffer::new();
        let encoded = buffer.append(|writer| record.encode_to(writer, &self.context));
        encoded
            .map_err(|error| invalid!("a node of debug information cannot be written: {error}"))?;
        let mut words =
            buffer.as_bytes().as_chunks().0.iter().map(|&word| u64::from_ne_bytes(word));
        metadata.begin(words.next().unwrap_or(0) as u8, words.len());
        let links = Links::of(record);
        for (position, word) in words.enumerate() {
            let sort = links.sort(position);
            metadata.push_field(sort, word + u64::from(sort == Sort::RequiredLink));
        }
        metadata.starts.swap_remove(id.index());
        Ok(())
    }
}
