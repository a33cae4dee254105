//! Numbers nodes as LLVM does: each before the nodes that it refers to.

use super::layout::EXPRESSION;
use super::plan::Plans;
use crate::metadata::{LOCATION, Sort, VALUE, link, word};
use crate::print::globals::by_kind;
use crate::{IndexMap, Location, Metadata, MetadataId, Module};

/// A node that has no number yet.
const UNSEEN: u32 = u32::MAX;
/// A string, value or expression, which is spelled out wherever it is used.
const INLINE: u32 = u32::MAX - 1;

/// What has a number.
#[derive(Clone, Copy)]
pub(super) enum Entry {
    Node(MetadataId),
    /// An index into [`Numbering::locations`].
    Location(u32),
}

/// A location in words: the line and column with the small fields, both links, and the atom group.
type Key = (u64, u64, u64);

fn key(it: Location) -> Key {
    let small = u64::from(it.atom_rank) << 56 | u64::from(it.is_implicit) << 48;
    let place = small | u64::from(it.column) << 32 | u64::from(it.line);
    (place, word(it.inlined_at) << 32 | word(it.scope), it.atom_group)
}

fn location_of(words: &[(Sort, u64)]) -> Location {
    let field = |index: usize| words.get(index).map_or(0, |it| it.1);
    Location {
        line: field(1) as u32,
        column: field(2).try_into().unwrap_or(0),
        scope: link(field(3)),
        inlined_at: link(field(4)),
        is_implicit: field(5) != 0,
        atom_group: field(6),
        atom_rank: field(7) as u8,
    }
}

pub(in crate::print) struct Numbering {
    /// By the id.
    numbers: Vec<u32>,
    /// By the number.
    entries: Vec<Entry>,
    /// Equal locations are one node, whether an instruction or a record holds them.
    locations: IndexMap<Key, u32>,
    pub(super) plans: Plans,
    pending: Vec<MetadataId>,
    words: Vec<(Sort, u64)>,
}

impl Numbering {
    /// Numbers what comes before the functions.
    pub(in crate::print) fn of(module: &Module) -> Self {
        let metadata = &module.metadata;
        let is_inline = |code| code <= VALUE || code == EXPRESSION;
        let mut numbering = Self {
            numbers: metadata
                .codes()
                .map(|it| if is_inline(it) { INLINE } else { UNSEEN })
                .collect(),
            entries: Vec::new(),
            locations: IndexMap::default(),
            plans: Plans::default(),
            pending: Vec::new(),
            words: Vec::new(),
        };
        let [variables, _, ifuncs, _] = by_kind(module);
        let attached = variables.iter().chain(&ifuncs).flat_map(|&id| &module[id].attachments);
        let named = metadata.named.iter().flat_map(|(_, nodes)| nodes.iter().copied());
        attached.map(|it| it.node).chain(named).for_each(|id| _ = numbering.number(metadata, id));
        numbering
    }

    pub(in crate::print) fn count(&self) -> u32 {
        self.entries.len() as u32
    }

    pub(super) fn entry(&self, number: u32) -> Option<Entry> {
        self.entries.get(number as usize).copied()
    }

    #[inline]
    pub(in crate::print) fn number(&mut self, metadata: &Metadata, id: MetadataId) -> Option<u32> {
        if self.numbers[id.index()] == UNSEEN {
            self.pending.push(id);
            self.number_pending(metadata);
        }
        Some(self.numbers[id.index()]).filter(|&number| number != INLINE)
    }

    pub(in crate::print) fn number_location(
        &mut self,
        metadata: &Metadata,
        location: Location,
    ) -> u32 {
        let number = self.add_location(location);
        if !self.pending.is_empty() {
            self.number_pending(metadata);
        }
        number
    }

    pub(super) fn location_words(&self, index: u32) -> [(Sort, u64); 8] {
        let (place, links, group) =
            self.locations.get_index(index as usize).map_or((0, 0, 0), |it| *it.0);
        [
            (Sort::Number, 0),
            (Sort::Number, place & 0xffff_ffff),
            (Sort::Number, place >> 32 & 0xffff),
            (Sort::RequiredLink, links & 0xffff_ffff),
            (Sort::Link, links >> 32),
            (Sort::Number, place >> 48 & 1),
            (Sort::Number, group),
            (Sort::Number, place >> 56),
        ]
    }

    #[inline]
    fn add_location(&mut self, location: Location) -> u32 {
        let (index, next) = (self.locations.len() as u32, self.entries.len() as u32);
        let number = *self.locations.entry(key(location)).or_insert(next);
        if number == next {
            self.entries.push(Entry::Location(index));
            let links = [location.inlined_at, location.scope].into_iter().flatten();
            self.pending.extend(links.filter(|id| self.numbers[id.index()] == UNSEEN));
        }
        number
    }

    #[inline(never)]
    fn number_pending(&mut self, metadata: &Metadata) {
        while let Some(id) = self.pending.pop() {
            let Some(node) = metadata.node(id).filter(|_| self.numbers[id.index()] == UNSEEN)
            else {
                continue;
            };
            self.words.clear();
            self.words.extend(node.packed());
            if node.code == LOCATION && !node.is_distinct() {
                self.numbers[id.index()] = self.add_location(location_of(&self.words));
                continue;
            }
            self.numbers[id.index()] = self.entries.len() as u32;
            self.entries.push(Entry::Node(id));
            let mut push = |&(sort, word): &(Sort, u64)| {
                let child = link(word).filter(|_| sort != Sort::Number);
                if let Some(child) = child.filter(|id| self.numbers[id.index()] == UNSEEN) {
                    self.pending.push(child);
                }
            };
            let order = (!node.is_tuple()).then(|| self.plans.of(node.code, &self.words));
            match order.and_then(|plan| plan.operands.as_ref()) {
                Some(positions) => positions.iter().rev().for_each(|&at| push(&self.words[at])),
                None => self.words.iter().rev().for_each(push),
            }
        }
    }
}
