//! The small blocks, which are mostly tables of names.

use opcodec::{Instruction, List, Operand, Str};

use super::codecs::{AllButLast, ByLength, Presence};
use super::{Attribute, BlockId, MetadataId, Slot, SlotAndMask, Text, TypeId, ValueId};
use crate::Context;
use crate::bitstream::RecordFormat;

/// Gives each enum what those of all blocks have, and a catch-all.
macro_rules! small_blocks {
    ($($(#[$doc:meta])* enum $name:ident<$input:lifetime> { $($variants:tt)* })*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Instruction)]
        #[op(format = RecordFormat, context = Context, no_visitor, no_builder, no_handler)]
        #[non_exhaustive]
        pub enum $name<$input> {
            $($variants)*
            /// A record that stays untyped.
            #[op(unknown, fallback)]
            Unknown { code: u64, operands: List<$input, u64> },
        }
    )*};
}

small_blocks! {
    /// A record of BLOCKINFO, in a stream of any magic.
    enum BlockInfoRecord<'a> {
        /// The block that the following abbreviations and names are for.
        #[op(labelled, code = 1)]
        SetBlockId { id: u32 },
        /// That block's name.
        BlockName { text: Text<'a> },
        /// The name of one of its records.
        RecordName { code: u64, text: Text<'a> },
    }

    /// A record of block 9. Each is the next attribute list.
    enum AttributeListRecord<'a> {
        /// A list of masks, up to 3.2.
        #[op(code = 1)]
        Masks { entries: List<'a, SlotAndMask> },
        /// A list of groups, by their ids.
        Groups { groups: List<'a, u32> },
    }

    /// A record of block 10, from 3.3 on.
    enum AttributeGroupRecord<'a> {
        /// The attributes of one slot.
        #[op(code = 3)]
        Group { id: u32, slot: Slot, attributes: List<'a, Attribute<'a>> },
    }

    /// A record of block 13 at the top level, from 3.8 on.
    enum IdentificationRecord<'a> {
        /// What wrote the module that follows. It can be empty.
        #[op(code = 1)]
        Producer { text: Text<'a> },
        /// A reader takes only files of its own epoch.
        #[op(labelled)]
        Epoch { epoch: u32 },
    }

    /// A record of block 13 inside a module, in 2.x.
    enum TypeNameRecord<'a> {
        /// The name of a type.
        #[op(code = 1)]
        Entry { ty: TypeId, name: Text<'a> },
    }

    /// A record of block 14.
    enum ValueNameRecord<'a> {
        /// The name of a value.
        #[op(code = 1)]
        Value { value: ValueId, name: Text<'a> },
        /// The name of a basic block.
        Block { block: BlockId, name: Text<'a> },
        /// Where a function's body starts, in 32-bit words, which a writer patches. The name is empty
        /// from 5.0 on.
        Function { value: ValueId, offset: u64, name: Text<'a> },
        /// Where a function's summary is in a combined index, in 3.8.
        SummaryOffset { offset: u64, name: Text<'a> },
        /// The GUID of a value in a combined index, in 3.9 and 4.0.
        Guid { value: ValueId, guid: u64 },
    }

    /// A record of block 16.
    enum AttachmentRecord<'a> {
        /// The metadata of the function, or of an instruction, counting those without a result too.
        #[op(encoding(code = 7, versions = ..28), encoding(code = 11, versions = 28..))]
        Attach {
            #[op(whole, with = ByLength, context = Presence::IfOdd)]
            instruction: Option<u32>,
            attachments: List<'a, Attachment>,
        },
    }

    /// A record of block 18.
    enum UseListRecord<'a> {
        /// The order of a value's uses.
        #[op(code = 1)]
        Value {
            #[op(whole, with = AllButLast)]
            order: List<'a, u64>,
            value: ValueId,
        },
        /// The order of a basic block's uses.
        Block {
            #[op(whole, with = AllButLast)]
            order: List<'a, u64>,
            block: BlockId,
        },
    }

    /// A record of block 19, in a combined index.
    enum ModulePathRecord<'a> {
        /// A module's file.
        #[op(code = 1)]
        Path { module: u64, path: Text<'a> },
        /// That module's hash.
        #[op(labelled)]
        Hash { words: [u32; 5] },
    }

    /// A record of block 21.
    enum BundleTagRecord<'a> {
        /// The next tag for operand bundles.
        #[op(code = 1)]
        Tag { text: Text<'a> },
    }

    /// A record of block 22.
    enum MetadataKindRecord<'a> {
        /// The name of a kind of attachment.
        #[op(code = 6)]
        Kind { id: u32, name: Text<'a> },
    }

    /// A record of block 23.
    enum StringTableRecord<'a> {
        /// The names of the modules since the last string table.
        #[op(code = 1)]
        Blob {
            #[op(count = u64)]
            text: Str<'a>,
        },
    }

    /// A record of block 25.
    enum SymbolCacheRecord<'a> {
        /// A copy of the symbols for linkers. A writer drops it after an edit.
        #[op(code = 1)]
        Blob {
            #[op(count = u64)]
            bytes: &'a [u8],
        },
    }

    /// A record of block 26.
    enum SyncScopeRecord<'a> {
        /// The name of the next synchronization scope.
        #[op(code = 1)]
        Name { text: Text<'a> },
    }
}

/// A node, and the id of the kind that it is attached as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
pub struct Attachment {
    pub kind: u32,
    pub node: MetadataId,
}
