//! Records that need another record, which they do not refer to by its position.

use std::collections::{BTreeMap, HashSet};

use super::{Counter, Space, references};
use crate::error::{invalid, invalid_value};
use crate::records::{
    AttachmentRecord, AttributeGroupRecord, AttributeListRecord, MetadataKindRecord,
    MetadataRecord, ModuleRecord, Record, TypeRecord, ValueNameRecord,
};
use crate::{BlockKind, Context, Dialect};

/// Finds the records of one module that lack what they need. `P` is the place of a record.
#[derive(Debug, Default)]
pub(crate) struct Needs<P> {
    groups: HashSet<u32>,
    kinds: HashSet<u32>,
    /// The first use of each kind. Old writers name the kinds after the function bodies.
    used_kinds: BTreeMap<u32, P>,
    /// The first use of each type that the table has yet to define.
    later_types: BTreeMap<u32, P>,
    /// The last record, if it is the name of the next.
    name: Option<P>,
    has_table_offset: bool,
    pub(crate) faults: Vec<(P, opcodec::Error)>,
}

impl<P: Clone> Needs<P> {
    /// Takes a record, where `cx` is the context after it.
    pub(crate) fn record(&mut self, record: &Record<'_>, cx: &Context, counter: &Counter, at: &P) {
        use TypeRecord as T;
        let is_named_struct =
            matches!(record, Record::Type(T::NamedStruct { .. } | T::Opaque { .. }));
        let is_named_node = matches!(record, Record::Metadata(MetadataRecord::NamedNode { .. }));
        let takes_name =
            is_named_struct || is_named_node || matches!(record, Record::Type(T::Target { .. }));
        if takes_name || self.name.is_some() && record.is_untyped() {
            if self.name.take().is_none() && is_named_node {
                self.faults.push((at.clone(), invalid("a `NamedNode` needs a `Name` before it")));
            }
        } else {
            self.require_no_name();
        }
        match record {
            Record::Type(T::Name { .. }) | Record::Metadata(MetadataRecord::Name { .. }) => {
                self.name = Some(at.clone());
            }
            Record::Type(T::Count { .. } | T::Unknown { .. }) => {}
            Record::Type(_) if cx.block() == Some(BlockKind::Types) => {
                let own = cx.types().next_id().0.saturating_sub(1);
                references(record, cx, counter, |space, id| {
                    if space == Space::Type && id >= own {
                        self.later_types.entry(id).or_insert_with(|| at.clone());
                    }
                });
                if let Some(user) = self.later_types.remove(&own).filter(|_| !is_named_struct) {
                    let reason = "this uses a type that comes later and is no named struct";
                    self.faults.push((user, invalid(reason)));
                }
            }
            Record::AttributeGroup(AttributeGroupRecord::Group { id, .. }) => {
                self.groups.insert(*id);
            }
            // One of Android's writers of 3.1 has these lists, and never writes their groups.
            Record::AttributeList(_) if cx.dialect() < Dialect::V3_2 && self.groups.is_empty() => {}
            Record::AttributeList(AttributeListRecord::Groups { groups }) => {
                if let Some(id) = groups.iter().find(|id| !self.groups.contains(id)) {
                    let cause = invalid_value(id.into(), "is the id of no earlier `Group`");
                    self.faults.push((at.clone(), cause));
                }
            }
            Record::MetadataKind(MetadataKindRecord::Kind { id, .. })
            | Record::Metadata(MetadataRecord::Kind { id, .. }) => {
                self.kinds.insert(*id);
            }
            Record::Attachment(AttachmentRecord::Attach { attachments, .. })
            | Record::Metadata(MetadataRecord::GlobalAttachment { attachments, .. }) => {
                for attachment in attachments {
                    self.used_kinds.entry(attachment.kind).or_insert_with(|| at.clone());
                }
            }
            Record::Module(ModuleRecord::SymbolTableOffset { .. }) => self.has_table_offset = true,
            Record::ValueName(ValueNameRecord::Function { .. }) if !self.has_table_offset => {
                // One fault is enough for all the functions.
                self.has_table_offset = true;
                let reason = "a function's offset needs a `SymbolTableOffset` before it";
                self.faults.push((at.clone(), invalid(reason)));
            }
            _ => {}
        }
    }

    /// Notes the end of `block`.
    pub(crate) fn leave(&mut self, block: Option<BlockKind>) {
        self.require_no_name();
        if block != Some(BlockKind::Module) {
            return;
        }
        for (kind, user) in std::mem::take(&mut self.used_kinds) {
            if !self.kinds.contains(&kind) {
                self.faults.push((user, invalid_value(kind.into(), "is the id of no `Kind`")));
            }
        }
        (self.groups, self.kinds, self.later_types, self.has_table_offset) = Default::default();
    }

    fn require_no_name(&mut self) {
        if let Some(name) = self.name.take() {
            self.faults.push((name, invalid("what this `Name` is for does not follow it")));
        }
    }
}
