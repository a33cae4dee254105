//! What reading a text has gathered: its code, and its scopes with their tables.

use alloc::vec::Vec;
use core::mem::replace;
use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::source::Source;
use super::symbols::{Numbering, Symbols};
use crate::builder::Binding;
use crate::operand::Label;
use crate::reflect::Recorder;
use crate::reflect::rewrite::{Changes, rewrite};
use crate::schema::{Field, Kind, Link, Schema, TableKind, field_at, variant_at};
use crate::text::diagnostics::MOST_MISTAKES;
use crate::text::{Cursor, Mistake};

/// It is empty, and so ignored, while a `Parser` reads single values.
#[derive(Default)]
pub(in crate::text) struct Program {
    pub(super) sources: Vec<Source>,
    pub(super) scopes: Vec<Scope>,
    pub(super) lists: Vec<Entries>,
    /// The innermost scope.
    pub(in crate::text) scope: Option<usize>,
    /// The code whose labels a target names.
    pub(in crate::text) source: Option<usize>,
    pub(in crate::text) is_in_code: bool,
    pub(super) mistakes: Vec<Mistake>,
    pub(super) symbols: Symbols,
    /// What the pass before this has found.
    pub(super) numbering: Option<Numbering>,
    /// What has been done while one of several forms is tried.
    effects: Vec<Effect>,
    attempts: usize,
}

pub(super) struct Scope {
    pub(super) parent: Option<usize>,
    /// Where it starts in the text, and how many scopes lie around it. That is the same in each pass.
    pub(super) place: (usize, usize),
    /// The struct that it is. A body has none.
    schema: Option<&'static Schema>,
    pub(super) lists: core::ops::Range<usize>,
    sees_tables: bool,
    /// The source of each body, by the name of its field.
    bodies: Vec<(&'static str, usize)>,
}

/// The place of the first entry with each recording.
pub(super) type Places = HashMap<Vec<u8>, usize, RandomState>;

/// The entries of a table or a side table. They join the recording when their scope ends.
pub(super) struct Entries {
    field: &'static Field,
    pub(super) table: Option<TableKind>,
    pub(super) scope: usize,
    /// Those that the text lists. They have the first numbers, wherever they stand.
    pub(super) recordings: Vec<Vec<u8>>,
    pub(super) places: Places,
    /// Those that the text only mentions.
    mentioned: Vec<Vec<u8>>,
    mentioned_places: Places,
    /// Whether an entry was mentioned before any like it was listed.
    has_missed: bool,
    /// Whether one was listed after that, so that the mention needs another pass for its number.
    pub(super) is_late: bool,
    /// The number of entries at the end of each list in the text.
    ends: Vec<usize>,
}

/// What trying a form can do, and so must be able to take back.
pub(in crate::text) enum Effect {
    Entry(usize, Vec<u8>),
    MentionedEntry(usize, Vec<u8>),
    ListEnd(usize),
    Mention(usize, (usize, core::ops::Range<usize>)),
    Mistake(Mistake),
}

impl Program {
    pub(super) fn new(numbering: Option<Numbering>) -> Self {
        Self { numbering, ..Self::default() }
    }

    pub(super) fn is_full(&self) -> bool {
        self.mistakes.len() >= MOST_MISTAKES
    }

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
    pub(in crate::text) fn take_back(&mut self, first: usize) -> Vec<Effect> {
        self.attempts -= 1;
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

    pub(super) fn innermost(&self) -> Option<&Scope> {
        self.scopes.get(self.scope?)
    }

    /// The scopes around the place that is being read, from the inside out.
    pub(super) fn chain(&self) -> impl Iterator<Item = &Scope> {
        core::iter::successors(self.innermost(), |scope| self.scopes.get(scope.parent?))
    }

    /// Opens the scope of a struct, or with no `schema` that of a body.
    pub(in crate::text) fn open(
        &mut self,
        schema: Option<&'static Schema>,
        offset: usize,
    ) -> usize {
        let (scope, first) = (self.scopes.len(), self.lists.len());
        let tables = schema.into_iter().flat_map(TableKind::all_in).map(|it| (it.field, Some(it)));
        let own = schema.into_iter().flat_map(|it| variant_at(it, 0).fields);
        let side_tables =
            own.filter(|it| it.within().is_some() && matches!(it.kind, Kind::List(_)));
        for (field, table) in tables.chain(side_tables.map(|field| (field, None))) {
            self.lists.push(Entries::new(field, table, scope));
        }
        let has_tables = self.lists.iter().skip(first).any(|list| list.table.is_some());
        let outer = self.innermost();
        let place = (offset, outer.map_or(0, |outer| outer.place.1 + 1));
        let sees_tables = has_tables || outer.is_some_and(|outer| outer.sees_tables);
        let (parent, lists) = (self.scope.replace(scope), first..self.lists.len());
        self.scopes.push(Scope { parent, place, schema, lists, sees_tables, bodies: Vec::new() });
        scope
    }

    /// Goes back to the scope around the innermost.
    pub(in crate::text) fn leave(&mut self) {
        self.scope = self.innermost().and_then(|scope| scope.parent);
    }

    /// The `recording` of the struct that is the innermost scope, with its tables in it.
    pub(in crate::text) fn complete(&mut self, recording: Vec<u8>) -> Result<Vec<u8>, Mistake> {
        let Some(&Scope { schema: Some(schema), place: (start, _), ref lists, ref bodies, .. }) =
            self.innermost()
        else {
            return Ok(recording);
        };
        let sources: Vec<_> = bodies.iter().map(|&(_, source)| source).collect();
        let lists = self.lists.get(lists.clone()).unwrap_or_default();
        let mut filling = Filling(lists.iter().map(|list| (list, 0)).collect());
        let filled = if lists.is_empty() {
            Ok(recording)
        } else {
            rewrite(Kind::Derived(schema), &recording, &mut filling)
        };
        let filled = filled.map_err(|error| Mistake::new(start..start, error))?;
        if let Some((list, _)) = filling.0.iter().find(|(list, met)| *met == 0 && list.len() > 0) {
            let index = list.table.map_or("", |table| table.index.name);
            return Err(Mistake::new(
                start..start,
                format_args!("the text has no table for the new entries of `{index}`"),
            ));
        }
        sources.into_iter().for_each(|source| self.report_unbound(source));
        Ok(filled)
    }

    pub(super) fn report_unbound(&mut self, source: usize) {
        let most = MOST_MISTAKES.saturating_sub(self.mistakes.len());
        for mistake in self.sources.get(source).map(|it| it.unbound(most)).unwrap_or_default() {
            self.apply(Effect::Mistake(mistake));
        }
    }

    pub(super) fn new_source(&mut self) -> usize {
        self.sources.push(Source::default());
        self.sources.len() - 1
    }

    /// The source of the body that the innermost scope has in `field`, if that has side tables.
    pub(in crate::text) fn source_beside(&mut self, field: &'static Field) -> Option<usize> {
        let scope = self.innermost()?;
        let fields = variant_at(scope.schema?, 0).fields;
        let is_named = |other: &Field| {
            other.within().and_then(|it| fields.get(it)).is_some_and(|it| it.name == field.name)
        };
        let is_shared = fields.iter().any(is_named)
            || scope.parent.is_none() && matches!(field.kind, Kind::Body(_));
        if !is_shared {
            return None;
        }
        let known =
            scope.bodies.iter().find(|(name, _)| *name == field.name).map(|&(_, source)| source);
        known.or_else(|| {
            let source = self.new_source();
            self.scopes.get_mut(self.scope?)?.bodies.push((field.name, source));
            Some(source)
        })
    }

    /// Makes targets name the labels of the body that `field` is a side table of. Gives the source before.
    pub(in crate::text) fn aim_within(&mut self, field: &'static Field) -> Option<usize> {
        let schema = self.innermost().and_then(|scope| scope.schema).zip(field.within());
        let source = schema
            .and_then(|(schema, body)| self.source_beside(field_at(variant_at(schema, 0), body)));
        replace(&mut self.source, source)
    }

    /// The side table that has this `name`, and belongs to the body whose lines are being read.
    pub(super) fn side_table(&self, name: &[u8]) -> Option<(usize, &'static Field)> {
        let holder = self.chain().nth(1)?;
        let (body, _) = holder.bodies.iter().find(|(_, source)| Some(*source) == self.source)?;
        let group = variant_at(holder.schema?, 0);
        holder.lists.clone().find_map(|index| {
            let field = self.lists.get(index)?.field;
            (field.name.as_bytes() == name && field_at(group, field.within()?).name == *body)
                .then_some((index, field))
        })
    }

    /// The innermost table that operands of this `kind` number.
    #[inline]
    pub(in crate::text) fn table(&self, kind: Kind) -> Option<(usize, TableKind)> {
        self.innermost().filter(|scope| scope.sees_tables)?;
        let mut lists = self.chain().flat_map(|scope| scope.lists.clone());
        lists.find_map(|index| {
            Some((index, self.lists.get(index)?.table.filter(|table| kind.is(table.index))?))
        })
    }

    /// The list that takes the entries of `field`, if that is a table or a side table of this scope.
    pub(in crate::text) fn list_of(&self, field: &'static Field) -> Option<usize> {
        self.innermost()?
            .lists
            .clone()
            .find(|&index| self.lists.get(index).is_some_and(|list| list.takes(field)))
    }

    /// Makes the scope of a list the innermost, and gives the scope before.
    pub(in crate::text) fn visit_scope_of(&mut self, list: usize) -> Option<usize> {
        replace(&mut self.scope, self.lists.get(list).map(|list| list.scope))
    }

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

    /// Reads `label`, or `label - label`.
    pub(in crate::text) fn target(&mut self, cursor: &mut Cursor<'_>) -> Option<Label> {
        let to = self.mention(cursor)?;
        let mut ahead = *cursor;
        let Some(from) = ahead.eat("-").then(|| self.mention(&mut ahead)).flatten() else {
            return Some(to);
        };
        *cursor = ahead;
        self.label(Binding::Between { from, to })
    }

    fn mention(&mut self, cursor: &mut Cursor<'_>) -> Option<Label> {
        let (index, mut ahead) = (self.source?, *cursor);
        let name = Some(ahead.word())
            .filter(|name| name.first().is_some_and(|first| !first.is_ascii_digit()))?;
        *cursor = ahead;
        let source = self.sources.get_mut(index)?;
        let label = source.label(name);
        if !source.is_bound(label) {
            self.apply(Effect::Mention(
                index,
                (label, cursor.offset() - name.len()..cursor.offset()),
            ));
        }
        Some(Label { builder: index as u32, index: label as u32 })
    }

    /// A new label of the code that targets name.
    pub(super) fn label(&mut self, binding: Binding) -> Option<Label> {
        let index = self.sources.get_mut(self.source?)?.new_label(binding);
        Some(Label { builder: self.source? as u32, index: index as u32 })
    }
}

impl Entries {
    fn new(field: &'static Field, table: Option<TableKind>, scope: usize) -> Self {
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

    fn len(&self) -> usize {
        self.recordings.len() + self.mentioned.len()
    }

    fn takes(&self, field: &Field) -> bool {
        match (self.table, field.link) {
            (Some(table), Some(Link::Table { index, .. })) => core::ptr::eq(table.index, *index),
            (None, Some(Link::Within { .. })) => self.field.name == field.name,
            _ => false,
        }
    }
}

/// Puts entries into their lists. Each has the number of its lists that have been met.
struct Filling<'f>(Vec<(&'f Entries, usize)>);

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
