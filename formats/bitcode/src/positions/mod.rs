//! What records number by position, and which records refer to those numbers.
//!
//! Adding or dropping a record moves the later numbers. The assembler then renumbers the
//! references, and the writer refuses those that were left as they were.

mod needs;
mod references;
mod stale;

pub(crate) use needs::Needs;
#[cfg(feature = "text")]
pub(crate) use references::numbers_mut;
pub(crate) use references::{can_refer, references};
pub(crate) use stale::{Origins, refuse_stale};

use crate::error::{invalid, invalid_value};
use crate::records::{FunctionRecord, MetadataRecord, ModuleRecord, Record, TypeRecord};
use crate::{BlockKind, Context, Dialect};

/// A sort of thing that is numbered in the order of its records.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    Value,
    Type,
    Metadata,
    Block,
    Instruction,
    AttributeList,
    Section,
    Collector,
    Comdat,
    BundleTag,
    /// Source locations, of which only the last can be referred to.
    Location,
    SyncScope,
}

impl Space {
    pub(crate) const COUNT: usize = Self::SyncScope as usize + 1;

    /// The space of the ids of the type with this name.
    #[inline]
    pub(crate) fn of_type(name: &str) -> Option<Self> {
        match name {
            "ValueId" => Some(Self::Value),
            "TypeId" => Some(Self::Type),
            "MetadataId" => Some(Self::Metadata),
            "BlockId" => Some(Self::Block),
            _ => None,
        }
    }
}

/// Consecutive numbers that one record defines.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Run {
    pub(crate) space: Space,
    pub(crate) first: u32,
    pub(crate) count: u32,
}

/// What one record adds to the numbering.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Defined {
    /// A value, a type or metadata.
    pub(crate) id: Option<Run>,
    /// An instruction, or an entry of a table.
    pub(crate) number: Option<Run>,
    /// The basic block that it is the first record of.
    pub(crate) opens: Option<Run>,
    /// The basic block that it is the terminator of.
    pub(crate) closes: Option<Run>,
    /// For an operand bundle and for its call, the call.
    pub(crate) bundled_call: Option<Run>,
    /// For a source location or a debug record, the instruction that it belongs to.
    pub(crate) describes: Option<u32>,
    /// Whether it is not known what it defines and refers to.
    pub(crate) is_opaque: bool,
}

/// The next number of each space.
#[derive(Debug, Default)]
pub(crate) struct Counter {
    next: [u32; Space::COUNT],
    metadata_of_module: u32,
    is_in_block: bool,
    /// Whether the last instruction has no source location yet.
    takes_location: bool,
    has_open_bundle: bool,
    /// What the open function or type table says that it holds.
    declared: Option<u64>,
    has_opaque_record: bool,
    /// How the last entry disagrees with the records around it.
    pub(crate) fault: Option<opcodec::Error>,
}

impl Counter {
    #[inline]
    pub(crate) fn next(&self, space: Space) -> u32 {
        self.next[space as usize]
    }

    /// Notes the start of the block that `cx` is in, and gives a function's arguments.
    pub(crate) fn enter(&mut self, cx: &Context) -> Option<Run> {
        match cx.block() {
            Some(BlockKind::Module) => *self = Self::default(),
            Some(BlockKind::Function) => {
                self.metadata_of_module = self.next(Space::Metadata);
                self.next[Space::Block as usize] = 0;
                self.next[Space::Instruction as usize] = 0;
                (self.is_in_block, self.takes_location) = (false, false);
                (self.has_open_bundle, self.declared) = (false, None);
            }
            Some(BlockKind::Types) => self.declared = None,
            _ => {}
        }
        self.move_to(Space::Value, cx.next_value().0)
    }

    /// Notes the end of `block`.
    pub(crate) fn leave(&mut self, block: Option<BlockKind>, cx: &Context) {
        self.move_to(Space::Value, cx.next_value().0);
        let miscount = |space, advice| {
            let found = self.next(space).into();
            (self.declared.unwrap_or(0) != found).then(|| invalid_value(found, advice))
        };
        let fault = match block {
            Some(BlockKind::Function) => {
                miscount(Space::Block, "blocks end in this function; make that its `DeclareBlocks`")
            }
            Some(BlockKind::Types) => {
                miscount(Space::Type, "types are in this table; make that its `Count`")
            }
            Some(BlockKind::Module) if !cx.has_all_bodies() => {
                Some(invalid("the module does not have one body for each function that it defines"))
            }
            _ => None,
        };
        self.fault = fault.filter(|_| !self.has_opaque_record);
        if block == Some(BlockKind::Function) {
            self.next[Space::Metadata as usize] = self.metadata_of_module;
        }
    }

    /// Counts a record, where `cx` is the context after it.
    #[inline(always)]
    pub(crate) fn record(&mut self, record: &Record<'_>, cx: &Context) -> Defined {
        let variant = record.variant();
        let is_untyped = variant.is_none_or(|variant| variant.unknown);
        let mut defined =
            Defined { is_opaque: is_opaque(record, is_untyped, cx), ..Defined::default() };
        self.has_opaque_record |= defined.is_opaque;
        let value = self.move_to(Space::Value, cx.next_value().0);
        defined.id = value.or(self.move_to(Space::Type, cx.types().next_id().0));
        match record {
            Record::Metadata(record) => {
                defined.id = self.add(Space::Metadata, record.defined_ids());
            }
            Record::Type(TypeRecord::Count { count, .. }) => self.declared = Some(*count),
            _ if cx.block() == Some(BlockKind::Function) => {
                self.code(record, variant.is_some_and(|it| it.terminator), &mut defined);
            }
            _ => defined.number = table_of(record).and_then(|space| self.add(space, 1)),
        }
        defined
    }

    #[inline(always)]
    fn code(&mut self, record: &Record<'_>, is_terminator: bool, defined: &mut Defined) {
        use FunctionRecord as R;
        let (is_bundle, is_call) = match record {
            Record::Function(R::DeclareBlocks { count, .. }) => {
                self.declared = Some((*count).into());
                return;
            }
            Record::Function(R::DebugLocation { .. } | R::DebugLocationAgain { .. }) => {
                if !std::mem::take(&mut self.takes_location) {
                    self.fault = Some(invalid("the instruction of this source location is gone"));
                }
                defined.describes = self.next(Space::Instruction).checked_sub(1);
                return;
            }
            Record::Function(R::BlockAddressUsers { .. }) => return,
            Record::Function(
                R::DebugValue { .. }
                | R::DebugDeclare { .. }
                | R::DebugAssign { .. }
                | R::DebugSimpleValue { .. }
                | R::DebugLabel { .. }
                | R::DebugDeclareValue { .. },
            ) => {
                defined.describes = self.next(Space::Instruction).checked_sub(1);
                return;
            }
            Record::Function(R::OperandBundle { .. }) => (true, false),
            Record::Function(R::Call { .. } | R::Invoke { .. } | R::CallBranch { .. }) => {
                (false, true)
            }
            _ => (false, defined.is_opaque),
        };
        if !std::mem::replace(&mut self.is_in_block, true) {
            let first = self.next(Space::Block);
            defined.opens = Some(Run { space: Space::Block, first, count: 1 });
        }
        let follows_bundle = std::mem::replace(&mut self.has_open_bundle, is_bundle);
        if is_bundle || follows_bundle {
            let first = self.next(Space::Instruction);
            defined.bundled_call = Some(Run { space: Space::Instruction, first, count: 1 });
        }
        if is_bundle {
            return;
        }
        if follows_bundle && !is_call {
            self.fault = Some(invalid("the operand bundle before this instruction has no call"));
        }
        self.takes_location = true;
        defined.number = self.add(Space::Instruction, 1);
        if is_terminator {
            self.is_in_block = false;
            defined.closes = self.add(Space::Block, 1);
        }
    }

    #[inline]
    fn add(&mut self, space: Space, count: u32) -> Option<Run> {
        self.move_to(space, self.next(space).saturating_add(count))
    }

    #[inline]
    fn move_to(&mut self, space: Space, next: u32) -> Option<Run> {
        let first = std::mem::replace(&mut self.next[space as usize], next);
        (next > first).then(|| Run { space, first, count: next - first })
    }
}

/// The table that a record is an entry of.
#[inline]
fn table_of(record: &Record<'_>) -> Option<Space> {
    match record {
        Record::AttributeList(_) => Some(Space::AttributeList),
        Record::Module(ModuleRecord::SectionName { .. }) => Some(Space::Section),
        Record::Module(ModuleRecord::GcName { .. }) => Some(Space::Collector),
        Record::Module(ModuleRecord::Comdat { .. }) => Some(Space::Comdat),
        Record::BundleTag(_) => Some(Space::BundleTag),
        Record::SyncScope(_) => Some(Space::SyncScope),
        _ => None,
    }
}

#[inline]
fn is_opaque(record: &Record<'_>, is_untyped: bool, cx: &Context) -> bool {
    use BlockKind::{BlockInfo, FullSummary, Module, Summary};
    match record {
        // LLVM 2.7 gives a named node an id, and Android's writer of that dialect does not.
        Record::Metadata(MetadataRecord::NamedNode { .. }) => cx.dialect() == Dialect::V2_7,
        _ => {
            is_untyped
                && cx.path().next() == Some(Module)
                && !matches!(cx.block(), Some(BlockInfo | Summary | FullSummary))
        }
    }
}
