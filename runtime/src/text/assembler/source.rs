//! The text of one run of instructions, parsed and not yet laid out.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::holes::{Hole, Shape};
use super::labels::{is_global, written};
use super::repeats::Repeats;
use super::values::{Node, NodeId};
use crate::error::Error;
use crate::schema::Anchor;
use crate::text::{Mistake, excerpt, names};

#[derive(Default)]
pub(in crate::text) struct Source {
    /// The scope that its instructions see.
    pub(super) scope: usize,
    /// Whether it is all of the text, and so can choose its addresses.
    pub(super) is_whole: bool,
    pub(super) origin: u64,
    pub(in crate::text) items: Vec<Item>,
    /// The indices of the items that set the address.
    pub(super) origins: Vec<usize>,
    pub(super) readings: Vec<Reading>,
    pub(super) holes: Vec<Hole>,
    /// The recordings of the readings, and the data.
    pub(super) bytes: Vec<u8>,
    pub(super) has_labels: bool,
    pub(super) has_bodies: bool,
    pub(in crate::text) nodes: Vec<Node>,
    /// In the order of the text, which keeps a million of them near the cache.
    pub(super) labels: IndexMap<Vec<u8>, NodeId, RandomState>,
    /// Each use of a label that was not yet defined.
    pub(super) mentions: Vec<(NodeId, Range<usize>)>,
    /// Each constant that waits for labels.
    pub(super) definitions: Vec<(NodeId, Range<usize>)>,
    pub(super) repeats: Option<Box<Repeats>>,
}

/// What one line puts into the code.
pub(in crate::text) struct Item {
    /// Where it starts in the text.
    pub(super) offset: usize,
    pub(super) needs: Needs,
    pub(super) content: Content,
}

/// The addresses that an item's numbers depend on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Needs {
    None,
    Earlier,
    Any,
}

pub(super) enum Content {
    Instruction(Choice),
    Data {
        bytes: Range<usize>,
        units: u64,
        holes: Range<u32>,
        sort: Sort,
    },
    /// `value` is its operand, as the last pass worked that out.
    Placing {
        placing: Placing,
        operand: NodeId,
        value: i128,
    },
}

/// The readings of a line, and what its mark asks of them.
#[derive(Clone, Default)]
pub(super) struct Choice {
    pub(super) readings: Range<u32>,
    pub(super) least: u32,
    pub(super) skipped_forms: u16,
    pub(super) prefers_long: bool,
    pub(super) has_body: bool,
    /// A number that lines of the same text share, or 0.
    pub(super) repeated: u32,
}

/// One instruction, spelling or pseudo-instruction that a line can be.
pub(super) struct Reading {
    pub(super) bytes: Range<usize>,
    pub(super) holes: Range<u32>,
    /// Why its holes cannot hold their present values.
    pub(super) misfit: Option<Box<Error>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Data,
    /// If they are an instruction, that changes the context.
    Units,
    /// An instruction that is encoded already.
    Code {
        can_run: bool,
    },
}

/// A directive that only a layout can carry out.
pub(super) enum Placing {
    Origin,
    Space { fill: u64 },
    Align { fill: Option<u64> },
    Assert { message: Box<str> },
}

pub(super) fn indices(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Source {
    pub(super) fn add(&mut self, offset: usize, needs: Needs, content: Content) {
        self.has_labels |= needs != Needs::None;
        self.items.push(Item { offset, needs, content });
    }

    /// Adds a line whose holes are those from `first_hole` on.
    #[inline]
    pub(super) fn add_instruction(
        &mut self,
        offset: usize,
        choice: Choice,
        first_hole: usize,
        looks_ahead: bool,
    ) {
        let is_relative =
            |hole: &Hole| matches!(hole.shape, Shape::Target(to) if to.anchor != Anchor::Zero);
        let needs = match self.holes.get(first_hole..).unwrap_or_default() {
            [] => Needs::None,
            holes if looks_ahead || holes.iter().any(is_relative) => Needs::Any,
            _ => Needs::Earlier,
        };
        self.add(offset, needs, Content::Instruction(choice));
    }

    pub(super) fn node(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        (self.nodes.len() - 1) as NodeId
    }

    #[inline]
    pub(in crate::text) fn label(&mut self, name: &[u8]) -> NodeId {
        self.labels.get(name).copied().unwrap_or_else(|| {
            let label = self.node(Node::Unbound);
            self.labels.insert(name.into(), label);
            label
        })
    }

    pub(super) fn defines(&self, name: &[u8]) -> bool {
        self.labels.get(name).is_some_and(|&label| self.is_bound(label))
    }

    /// Gives this the labels that `before` has after its last instruction, if it lacks them: in the
    /// text, they stand before its first.
    pub(super) fn adopt_last_labels(&mut self, before: &Self) {
        for (name, &label) in &before.labels {
            let is_last = matches!(before.nodes.get(label as usize), Some(&Node::At(at)) if at == before.items.len());
            let own = self.labels.get(name).and_then(|&own| self.nodes.get_mut(own as usize));
            if let Some(node @ Node::Unbound) = own.filter(|_| is_last) {
                *node = Node::At(0);
            }
        }
    }

    /// Forgets the uses of labels in side tables before the code. If a line that was to define one has
    /// a mistake, that is then the first to be reported.
    pub(super) fn drop_early_mentions(&mut self) {
        let start = self.items.first().map_or(usize::MAX, |first| first.offset);
        self.mentions.retain(|(_, span)| span.start >= start);
    }

    #[inline]
    pub(super) fn is_bound(&self, label: NodeId) -> bool {
        !matches!(self.nodes.get(label as usize), Some(Node::Unbound))
    }

    /// A mistake at the first use of each label that is never defined, up to `most`. `explain` can
    /// give the message for a name, and `constants` are other names that it may have meant.
    pub(super) fn unbound<'c>(
        &'c self,
        most: usize,
        constants: impl Iterator<Item = &'c Vec<u8>> + Clone,
        explain: impl Fn(&[u8]) -> Option<String>,
    ) -> Vec<Mistake> {
        let mut reported = BTreeSet::new();
        let unbound = self
            .mentions
            .iter()
            .filter(|&&(label, _)| !self.is_bound(label) && reported.insert(label));
        let mistake = |(label, span): &(NodeId, Range<usize>)| {
            let name =
                self.labels.iter().find(|(_, index)| *index == label).map_or(&[][..], |it| it.0);
            let bound =
                self.labels.iter().filter(|(_, index)| self.is_bound(**index)).map(|it| it.0);
            let known = bound.chain(constants.clone()).filter(|name| is_global(name));
            let mut known: Vec<_> = known.filter_map(|name| str::from_utf8(name).ok()).collect();
            known.sort_unstable();
            let message = match is_global(name) {
                true => explain(name)
                    .unwrap_or_else(|| names::unknown("label", name, known.into_iter())),
                false => {
                    format!("no local label `{}:` is in reach of this line", excerpt(written(name)))
                }
            };
            Mistake::new(span.clone(), message)
        };
        unbound.take(most).map(mistake).collect()
    }
}
