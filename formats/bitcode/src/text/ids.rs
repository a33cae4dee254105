//! The id that each line defines.

use crate::records::Record;
use crate::{BlockKind, Context};

/// What stands before the ids of values, types and metadata.
pub(super) const PREFIXES: [&str; 3] = ["%", "t", "!"];

/// An id with its prefix.
pub(super) type Id = (&'static str, u32);

/// The next id of each sort.
#[derive(Debug, Default)]
pub(super) struct Ids {
    value: u32,
    ty: u32,
    metadata: u32,
    metadata_of_module: u32,
}

impl Ids {
    /// Notes the start of the block that `cx` is in.
    pub(super) fn enter(&mut self, cx: &Context) {
        match cx.block() {
            Some(BlockKind::Module) => self.metadata = 0,
            Some(BlockKind::Function) => self.metadata_of_module = self.metadata,
            _ => {}
        }
        self.catch_up(cx);
    }

    /// Notes the end of `block`.
    pub(super) fn leave(&mut self, block: Option<BlockKind>, cx: &Context) {
        if block == Some(BlockKind::Function) {
            self.metadata = self.metadata_of_module;
        }
        self.catch_up(cx);
    }

    fn catch_up(&mut self, cx: &Context) {
        (self.value, self.ty) = (cx.next_value().0, cx.types().next_id().0);
    }

    pub(super) fn next_value(&self) -> u32 {
        self.value
    }

    pub(super) fn next_metadata(&self) -> u32 {
        self.metadata
    }

    /// The first id that `record` has defined, where `cx` is the context after it.
    #[inline]
    pub(super) fn define(&mut self, record: &Record<'_>, cx: &Context) -> Option<Id> {
        let before = [self.value, self.ty, self.metadata];
        if let Record::Metadata(record) = record {
            self.metadata = self.metadata.saturating_add(record.defined_ids());
        }
        self.catch_up(cx);
        let after = [self.value, self.ty, self.metadata];
        (0..PREFIXES.len())
            .find(|&sort| after[sort] > before[sort])
            .map(|sort| (PREFIXES[sort], before[sort]))
    }
}
