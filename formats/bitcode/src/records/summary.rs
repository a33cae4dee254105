//! The summary that link-time optimization reads in place of a whole module.

use opcodec::{Bits, Fixed, Instruction, List, Operand};

use super::codecs::{Packed, SignLast};
use super::{StrtabRef, ValueId};
use crate::Context;
use crate::bitstream::{RecordFormat, Words};

/// A record of block 20 or 24. Those with a `module` belong to a combined index.
///
/// The records about type tests, parameters and allocations are for the function that follows.
#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = RecordFormat, context = Context)]
#[op(no_visitor, no_builder, no_handler)]
#[non_exhaustive]
pub enum SummaryRecord<'a> {
    /// A function. In 3.8 it has no more than its size.
    #[op(code = 1)]
    Function {
        value: ValueId,
        #[op(with = Packed)]
        flags: SummaryFlags,
        instructions: u32,
        #[op(context = cx.summary.with_weights(0))]
        edges: Option<Edges<'a>>,
    },
    /// A function whose calls have a hotness.
    ProfiledFunction {
        #[op(context = cx.summary.require_version()?)]
        value: ValueId,
        #[op(with = Packed)]
        flags: SummaryFlags,
        instructions: u32,
        #[op(context = cx.summary.with_weights(1))]
        edges: Edges<'a>,
    },
    /// A variable, and the globals that its initializer names.
    Variable {
        value: ValueId,
        #[op(with = Packed)]
        flags: SummaryFlags,
        #[op(when = cx.summary.version >= 5)]
        variable_flags: Option<u32>,
        references: List<'a, ValueId>,
    },
    /// As `Function`.
    CombinedFunction {
        value: ValueId,
        module: u64,
        #[op(with = Packed)]
        flags: SummaryFlags,
        instructions: u32,
        #[op(context = cx.summary.with_weights(0).combined())]
        edges: Edges<'a>,
    },
    /// As `ProfiledFunction`.
    CombinedProfiledFunction {
        value: ValueId,
        module: u64,
        #[op(with = Packed)]
        flags: SummaryFlags,
        instructions: u32,
        #[op(context = cx.summary.with_weights(1).combined())]
        edges: Edges<'a>,
    },
    /// As `Variable`.
    CombinedVariable {
        value: ValueId,
        module: u64,
        #[op(with = Packed)]
        flags: SummaryFlags,
        #[op(when = cx.summary.version >= 5)]
        variable_flags: Option<u32>,
        references: List<'a, ValueId>,
    },
    /// An alias.
    Alias {
        value: ValueId,
        #[op(with = Packed)]
        flags: SummaryFlags,
        aliasee: ValueId,
    },
    /// As `Alias`.
    CombinedAlias {
        value: ValueId,
        module: u64,
        #[op(with = Packed)]
        flags: SummaryFlags,
        aliasee: ValueId,
    },
    /// The GUID that the last local had before it was renamed.
    #[op(labelled)]
    OriginalName { guid: u64 },
    /// The version of the records that follow.
    #[op(labelled, then = cx.summary.version = version)]
    Version { version: u32 },
    /// The GUIDs of the types that are tested.
    TypeTests { guids: List<'a, u64> },
    /// Virtual calls behind an assumed type test.
    AssumedCalls { slots: List<'a, VirtualSlot> },
    /// Virtual calls behind a checked load.
    CheckedCalls { slots: List<'a, VirtualSlot> },
    /// One of `AssumedCalls` whose arguments are all constant.
    AssumedConstantCall { slot: VirtualSlot, arguments: List<'a, u64> },
    /// One of `CheckedCalls` whose arguments are all constant.
    CheckedConstantCall { slot: VirtualSlot, arguments: List<'a, u64> },
    /// A value's GUID. If there is a `low` half, `guid` is the high one.
    ValueGuid { value: ValueId, guid: u64, low: Option<u32> },
    /// The defined functions that have entries in a jump table.
    CfiDefinitions { names: List<'a, StrtabRef> },
    /// The declared functions that have entries in a jump table.
    CfiDeclarations { names: List<'a, StrtabRef> },
    /// A function whose calls have a relative frequency.
    WeightedFunction {
        value: ValueId,
        #[op(with = Packed)]
        flags: SummaryFlags,
        instructions: u32,
        #[op(context = cx.summary.with_weights(1))]
        edges: Edges<'a>,
    },
    /// The flags of the whole index.
    #[op(labelled)]
    Flags { flags: u64 },
    /// How the tests of a type and its virtual calls are resolved.
    TypeResolution {
        name: StrtabRef,
        kind: u32,
        size_width: u32,
        alignment_log2: u64,
        size_minus_one: u64,
        bit_mask: u8,
        inline_bits: u64,
        slots: List<'a, SlotResolution<'a>>,
    },
    /// The virtual tables that fit a type.
    TypeTables { name: StrtabRef, tables: List<'a, AddressPoint> },
    /// A virtual table.
    VirtualTable {
        value: ValueId,
        #[op(with = Packed)]
        flags: SummaryFlags,
        variable_flags: u32,
        #[op(count = u64)]
        references: List<'a, ValueId>,
        functions: List<'a, VirtualFunction>,
    },
    /// The number of basic blocks.
    #[op(labelled)]
    BlockCount { count: u64 },
    /// The offsets that pointer parameters are used at.
    ParameterAccesses { parameters: List<'a, ParameterAccess<'a>> },
    /// A call in a memory profile.
    CallSite { callee: ValueId, stack: List<'a, u32> },
    /// An allocation in a memory profile. Before version 10 it has no `count`.
    Allocation {
        #[op(when = cx.summary.version >= 10)]
        count: Option<u32>,
        #[op(when = count.is_some(), len = count.unwrap_or(0), each = cx.summary.has_radix_tree)]
        contexts: Option<List<'a, AllocationContext<'a>, bool>>,
        /// For each context, a count and that many sizes. Before version 10, the contexts.
        sizes: List<'a, u64>,
    },
    /// As `CallSite`, with the clone that each version calls.
    CombinedCallSite {
        callee: ValueId,
        depth: u32,
        versions: u32,
        #[op(len = depth)]
        stack: List<'a, u32>,
        #[op(len = versions)]
        clones: List<'a, u32>,
    },
    /// As `Allocation`, with the kind that it has in each version.
    CombinedAllocation {
        count: u32,
        versions: u32,
        #[op(len = count, each = cx.summary.has_radix_tree)]
        contexts: List<'a, AllocationContext<'a>, bool>,
        #[op(len = versions)]
        kinds: List<'a, u32>,
        sizes: List<'a, u64>,
    },
    /// The ids that stacks have indices of. From version 12 on, each is two halves, high first.
    StackIds { ids: List<'a, u64> },
    /// The ids of the next allocation's contexts, as halves with the high one first.
    AllocationContextIds { halves: List<'a, u32> },
    /// The stacks of all allocations.
    #[op(then = cx.summary.has_radix_tree = !entries.is_empty())]
    RadixTree { entries: List<'a, u64> },
    /// As `CombinedAllocation`, without stacks.
    CombinedBareAllocation {
        count: u32,
        versions: u32,
        #[op(len = count)]
        contexts: List<'a, u32>,
        #[op(len = versions)]
        kinds: List<'a, u32>,
    },
    /// A record that stays untyped.
    #[op(unknown, fallback)]
    Unknown { code: u64, operands: List<'a, u64> },
}

/// What earlier records of a summary say about the layout of later ones.
#[derive(Debug, Clone, Copy, Default)]
pub struct SummaryLayout {
    version: u32,
    has_radix_tree: bool,
    is_combined: bool,
    weights: u8,
}

impl SummaryLayout {
    pub(crate) const FIRST: Self =
        Self { version: 0, has_radix_tree: false, is_combined: false, weights: 0 };

    /// Version 1 also counts the sites of each call.
    fn with_weights(self, weights: u8) -> Self {
        Self { weights: weights + u8::from(self.version == 1), ..self }
    }

    fn combined(self) -> Self {
        Self { is_combined: true, ..self }
    }

    /// The summary of 3.8 has no version, and gives code 2 another meaning.
    fn require_version(self) -> Result<(), opcodec::ErrorKind> {
        let unknown = opcodec::ErrorKind::UnknownValue { of: "summary version", value: 0 };
        if self.version == 0 { Err(unknown) } else { Ok(()) }
    }
}

/// The bit fields of a summarized global. The numbers are those that LLVM has in memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Operand)]
#[op(stream = Bits)]
pub struct SummaryFlags {
    #[op(with = Fixed<4>)]
    pub linkage: u8,
    pub not_importable: bool,
    pub live: bool,
    pub dso_local: bool,
    pub can_auto_hide: bool,
    #[op(with = Fixed<2>)]
    pub visibility: u8,
    pub import_declaration: bool,
}

/// What a function refers to and calls.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(context = SummaryLayout)]
pub struct Edges<'a> {
    #[op(when = cx.version >= 4)]
    pub function_flags: Option<u32>,
    #[op(when = cx.is_combined && cx.version >= 6)]
    pub entry_count: Option<u64>,
    pub reference_count: u32,
    #[op(when = cx.version >= 5)]
    pub read_only_count: Option<u32>,
    #[op(when = cx.version >= 7)]
    pub write_only_count: Option<u32>,
    #[op(len = reference_count)]
    pub references: List<'a, ValueId>,
    #[op(each = cx.weights)]
    pub calls: List<'a, CallEdge, u8>,
}

/// A callee. The context is the number of weights that it has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(context = u8)]
pub struct CallEdge {
    pub callee: ValueId,
    /// A hotness or frequency, with a bit for tail calls. In version 1, the number of sites.
    #[op(when = *cx >= 1)]
    pub weight: Option<u64>,
    #[op(when = *cx >= 2)]
    pub profile_count: Option<u64>,
}

/// An offset in the virtual tables of a type.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
pub struct VirtualSlot {
    pub type_guid: u64,
    pub offset: u64,
}

/// Where in a virtual table an object points.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
pub struct AddressPoint {
    pub offset: u64,
    pub table: ValueId,
}

/// An entry of a virtual table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
pub struct VirtualFunction {
    pub function: ValueId,
    pub offset: u64,
}

/// How the calls through one slot are resolved.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
pub struct SlotResolution<'a> {
    pub offset: u64,
    pub kind: u32,
    pub implementation: StrtabRef,
    #[op(count = u64)]
    pub by_arguments: List<'a, CallResolution<'a>>,
}

/// How the calls with certain constant arguments are resolved.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
pub struct CallResolution<'a> {
    #[op(count = u64)]
    pub arguments: List<'a, u64>,
    pub kind: u32,
    pub info: u64,
    pub byte: u32,
    pub bit: u32,
}

/// The offsets that one parameter is used at, and the calls that it is passed to.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(stream = Words)]
pub struct ParameterAccess<'a> {
    pub parameter: u64,
    pub offsets: Offsets,
    #[op(count = u64)]
    pub calls: List<'a, ParameterPassing>,
}

/// A call that a parameter is passed to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Words)]
pub struct ParameterPassing {
    pub parameter: u64,
    pub callee: ValueId,
    pub offsets: Offsets,
}

/// The offsets from `lower` up to but not including `upper`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Words)]
pub struct Offsets {
    #[op(with = SignLast)]
    pub lower: i64,
    #[op(with = SignLast)]
    pub upper: i64,
}

/// One way to reach an allocation. The context says whether the summary has a radix tree.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(context = bool, select = u8::from(*cx))]
pub enum AllocationContext<'a> {
    Listed {
        kind: u32,
        #[op(count = u64)]
        stack: List<'a, u32>,
    },
    InTree {
        kind: u32,
        index: u32,
    },
}
