//! The changes that reading makes to a program, kept so that a form can be tried and given up.

use alloc::vec::Vec;

use super::Program;
use super::values::NodeId;
use crate::text::Mistake;

/// What trying a form can do, and so must be able to take back.
#[derive(PartialEq)]
pub(in crate::text) enum Effect {
    Entry(usize, Vec<u8>),
    MentionedEntry(usize, Vec<u8>),
    ListEnd(usize),
    Mention(usize, (NodeId, core::ops::Range<usize>)),
    Mistake(Mistake),
}

impl Program {
    pub(in crate::text) fn apply(&mut self, effect: Effect) {
        // Only its place matters while the effect is in force.
        let note = match effect {
            Effect::Entry(index, recording) => self.lists.get_mut(index).map(|list| {
                if list.table.is_some_and(|table| table.key().is_none()) {
                    list.places.entry(recording.clone()).or_insert(list.recordings.len());
                }
                list.recordings.push(recording);
                list.is_late = list.has_missed;
                self.symbols.is_needed |= list.is_late;
                Effect::Entry(index, Vec::new())
            }),
            Effect::MentionedEntry(index, recording) => self.lists.get_mut(index).map(|list| {
                list.mentioned_places.insert(recording.clone(), list.mentioned.len());
                list.mentioned.push(recording);
                Effect::MentionedEntry(index, Vec::new())
            }),
            Effect::ListEnd(index) => self.lists.get_mut(index).map(|list| {
                list.ends.push(list.recordings.len());
                Effect::ListEnd(index)
            }),
            Effect::Mention(index, mention) => self.sources.get_mut(index).map(|source| {
                source.mentions.push(mention);
                Effect::Mention(index, (0, 0..0))
            }),
            Effect::Mistake(mistake) => {
                self.mistakes.push(mistake);
                Some(Effect::Mistake(Mistake::new(0..0, "")))
            }
        };
        self.effects.extend(note.filter(|_| self.attempts > 0));
    }

    /// Starts to try a form, and gives what [`take_back`](Self::take_back) needs.
    pub(in crate::text) fn attempt(&mut self) -> usize {
        self.attempts += 1;
        self.effects.len()
    }

    /// Ends an attempt, and gives its effects in order, which it has undone.
    #[inline]
    pub(in crate::text) fn take_back(&mut self, first: usize) -> Vec<Effect> {
        self.attempts -= 1;
        if self.effects.len() == first { Vec::new() } else { self.undo_from(first) }
    }

    fn undo_from(&mut self, first: usize) -> Vec<Effect> {
        let notes = self.effects.split_off(first);
        let mut undone: Vec<_> =
            notes.into_iter().rev().filter_map(|note| self.undo(note)).collect();
        undone.reverse();
        undone
    }

    fn undo(&mut self, note: Effect) -> Option<Effect> {
        Some(match note {
            Effect::Entry(index, _) => {
                let list = self.lists.get_mut(index)?;
                let recording = list.recordings.pop()?;
                if list.places.get(&recording) == Some(&list.recordings.len()) {
                    list.places.remove(&recording);
                }
                Effect::Entry(index, recording)
            }
            Effect::MentionedEntry(index, _) => {
                let list = self.lists.get_mut(index)?;
                let recording = list.mentioned.pop()?;
                list.mentioned_places.remove(&recording);
                Effect::MentionedEntry(index, recording)
            }
            Effect::ListEnd(index) => self.lists.get_mut(index)?.ends.pop().and(Some(note))?,
            Effect::Mention(index, _) => {
                Effect::Mention(index, self.sources.get_mut(index)?.mentions.pop()?)
            }
            Effect::Mistake(_) => Effect::Mistake(self.mistakes.pop()?),
        })
    }
}
