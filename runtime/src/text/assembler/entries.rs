//! The entries that a text gives a table or a side table.

use alloc::vec::Vec;
use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::{Effect, Program};
use crate::reflect::Recorder;
use crate::reflect::rewrite::Changes;
use crate::schema::{Field, Link, TableKind};

/// The place of the first entry with each recording.
pub(super) type Places = HashMap<Vec<u8>, usize, RandomState>;

/// The entries of a table or a side table. They join the recording when their scope ends.
pub(super) struct Entries {
    pub(super) field: &'static Field,
    pub(super) table: Option<TableKind>,
    pub(super) scope: usize,
    /// Those that the text lists. They have the first numbers, wherever they stand.
    pub(super) recordings: Vec<Vec<u8>>,
    pub(super) places: Places,
    /// Those that the text only mentions.
    pub(super) mentioned: Vec<Vec<u8>>,
    pub(super) mentioned_places: Places,
    /// Whether an entry was mentioned before any like it was listed.
    pub(super) has_missed: bool,
    /// Whether one was listed after that, so that the mention needs another pass for its number.
    pub(super) is_late: bool,
    /// The number of entries at the end of each list in the text.
    pub(super) ends: Vec<usize>,
}

impl Program {
    /// The place of the first entry with this `recording`, which is added if there is none.
    pub(in crate::text) fn intern(&mut self, list: usize, recording: Vec<u8>) -> usize {
        let Some(entries) = self.lists.get_mut(list) else { return 0 };
        if let Some(&place) = entries.places.get(&recording) {
            return place;
        }
        entries.has_missed = true;
        let (listed, next) = (entries.recordings.len(), entries.mentioned.len());
        let mentioned = entries.mentioned_places.get(&recording).copied();
        let whole = self.whole_table(list);
        if let Some(&place) = whole.and_then(|(_, places)| places.get(&recording)) {
            return place;
        }
        let first = whole.map_or(listed, |&(length, _)| length);
        if mentioned.is_none() {
            self.apply(Effect::MentionedEntry(list, recording));
        }
        first + mentioned.unwrap_or(next)
    }
}

impl Entries {
    pub(super) fn new(field: &'static Field, table: Option<TableKind>, scope: usize) -> Self {
        let (recordings, places, mentioned, mentioned_places, ends) = Default::default();
        let (has_missed, is_late) = (false, false);
        Self {
            field,
            table,
            scope,
            recordings,
            places,
            mentioned,
            mentioned_places,
            has_missed,
            is_late,
            ends,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.recordings.len() + self.mentioned.len()
    }

    pub(super) fn takes(&self, field: &Field) -> bool {
        match (self.table, field.link) {
            (Some(table), Some(Link::Table { index, .. })) => core::ptr::eq(table.index, *index),
            (None, Some(Link::Within { .. })) => self.field.name == field.name,
            _ => false,
        }
    }
}

/// Puts entries into their lists. Each has the number of its lists that have been met.
pub(super) struct Filling<'f>(pub(super) Vec<(&'f Entries, usize)>);

impl Changes<'_> for Filling<'_> {
    fn entries(&mut self, field: &'static Field, out: &mut Recorder) -> bool {
        let Some((list, met)) = self.0.iter_mut().find(|(list, _)| list.takes(field)) else {
            return false;
        };
        let start =
            met.checked_sub(1).and_then(|before| list.ends.get(before)).copied().unwrap_or(0);
        *met += 1;
        // The last list also takes the entries that were only mentioned.
        let end = list.ends.get(*met - 1).filter(|_| *met < list.ends.len()).copied();
        let entries =
            list.recordings.get(start..end.unwrap_or(list.recordings.len())).unwrap_or_default();
        let mentioned =
            if end.is_none() && *met == list.ends.len().max(1) { &list.mentioned[..] } else { &[] };
        let Ok(()) = out.number((entries.len() + mentioned.len()) as u64);
        out.bytes.extend(entries.iter().chain(mentioned).flatten());
        true
    }

    fn enters_scopes(&self) -> bool {
        false
    }
}
