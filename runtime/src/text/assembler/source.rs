//! The text of one run of instructions, parsed and not yet laid out.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;
use std::collections::HashMap;

use foldhash::fast::RandomState;

use crate::builder::Binding;
use crate::text::{Mistake, excerpt, names};

#[derive(Default)]
pub(in crate::text) struct Source {
    /// The scope that its instructions see.
    pub(super) scope: usize,
    pub(super) recordings: Vec<u8>,
    pub(super) items: Vec<Item>,
    /// The index of each label's binding.
    pub(super) labels: HashMap<Vec<u8>, usize, RandomState>,
    pub(super) bindings: Vec<Binding>,
    /// Each use of a label that was not yet defined.
    pub(super) mentions: Vec<(usize, Range<usize>)>,
}

pub(super) struct Item {
    /// Where its recording ends.
    pub(super) end: usize,
    /// Where it starts in the text.
    pub(super) offset: usize,
    /// Whether it is units of the stream, and no instruction.
    pub(super) is_raw: bool,
}

impl Source {
    pub(super) fn add(&mut self, recording: &[u8], offset: usize, is_raw: bool) {
        self.recordings.extend_from_slice(recording);
        self.items.push(Item { end: self.recordings.len(), offset, is_raw });
    }

    pub(super) fn new_label(&mut self, binding: Binding) -> usize {
        self.bindings.push(binding);
        self.bindings.len() - 1
    }

    pub(super) fn label(&mut self, name: &[u8]) -> usize {
        self.labels.get(name).copied().unwrap_or_else(|| {
            let label = self.new_label(Binding::Unbound);
            self.labels.insert(name.into(), label);
            label
        })
    }

    /// Makes the label whose name ends at `end` in the text stand for the next instruction.
    pub(super) fn bind(&mut self, name: &[u8], end: usize) -> Result<(), Mistake> {
        let label = self.label(name);
        let Some(binding @ Binding::Unbound) = self.bindings.get_mut(label) else {
            let message = format_args!("the label `{}` is already defined", excerpt(name));
            return Err(Mistake::new(end - name.len()..end, message));
        };
        *binding = Binding::Once(self.items.len());
        Ok(())
    }

    pub(super) fn defines(&self, name: &[u8]) -> bool {
        self.labels.get(name).is_some_and(|&label| self.is_bound(label))
    }

    /// Gives this the labels that `before` has after its last instruction, if it lacks them: in the
    /// text, they stand before its first.
    pub(super) fn adopt_last_labels(&mut self, before: &Self) {
        for (name, &label) in &before.labels {
            let is_last = matches!(before.bindings.get(label), Some(&Binding::Once(at)) if at == before.items.len());
            let own = self.labels.get(name).and_then(|&own| self.bindings.get_mut(own));
            if let Some(binding @ Binding::Unbound) = own.filter(|_| is_last) {
                *binding = Binding::Once(0);
            }
        }
    }

    /// Forgets the uses of labels in side tables before the code. If a line that was to define one has
    /// a mistake, that is then the first to be reported.
    pub(super) fn drop_early_mentions(&mut self) {
        let start = self.items.first().map_or(usize::MAX, |first| first.offset);
        self.mentions.retain(|(_, span)| span.start >= start);
    }

    pub(super) fn is_bound(&self, label: usize) -> bool {
        !matches!(self.bindings.get(label), Some(Binding::Unbound))
    }

    /// A mistake at the first use of each label that is never defined, up to `most`. `explain` can
    /// give the message for a name.
    pub(super) fn unbound(
        &self,
        most: usize,
        explain: impl Fn(&[u8]) -> Option<String>,
    ) -> Vec<Mistake> {
        let mut reported = BTreeSet::new();
        let unbound = self
            .mentions
            .iter()
            .filter(|&&(label, _)| !self.is_bound(label) && reported.insert(label));
        let mistake = |(label, span): &(usize, Range<usize>)| {
            let name =
                self.labels.iter().find(|(_, index)| *index == label).map_or(&[][..], |it| it.0);
            let bound = self.labels.iter().filter(|(_, index)| self.is_bound(**index));
            let mut known: Vec<_> =
                bound.filter_map(|(name, _)| str::from_utf8(name).ok()).collect();
            known.sort_unstable();
            let message =
                explain(name).unwrap_or_else(|| names::unknown("label", name, known.into_iter()));
            Mistake::new(span.clone(), message)
        };
        unbound.take(most).map(mistake).collect()
    }
}
