//! The parts of a line that reach beyond it: bodies, scopes, tables and values that hold themselves.

use core::mem::{replace, take};

use super::assembler::Effect;
use super::line::{Line, Outcome, ParseSite};
use super::{Cursor, Mistake};
use crate::reflect::spelling::{prefix_of, starts_as_index};
use crate::reflect::{Draft, Slot};
use crate::schema::{BodyKind, Field, Kind, Schema, TableKind};
use crate::stream::{MOST_DEPTH, TOO_DEEP};

/// How deep an entry of a table can be spelled out of other entries.
const MOST_ENTRY_DEPTH: u8 = 32;
/// Forms that start alike are all tried, at each level of a recursive type. This bounds that work.
const RECURSIONS_PER_BYTE: usize = 256;
const FREE_RECURSIONS: usize = 1 << 14;

/// The work on one outermost value.
#[derive(Default)]
pub(super) struct Effort {
    start: usize,
    spent: usize,
    /// Where it passed the limit. Forms were then left untried, so no result can be trusted.
    ended_at: Option<usize>,
}

impl Effort {
    pub(super) fn new(start: usize) -> Self {
        Self { start, ..Self::default() }
    }

    #[inline]
    pub(super) fn check(&self) -> Outcome {
        let message = "too many forms of this type start alike to tell them apart so deep";
        self.ended_at.map_or(Ok(()), |end| Err(Mistake::new(end..end, message)))
    }
}

impl Line<'_, '_> {
    fn here(&mut self, message: impl core::fmt::Display) -> Mistake {
        let start = self.cursor.token_start();
        Mistake::new(start..start, message)
    }

    /// Runs `read` on a value that lies inside one of its own kind.
    pub(super) fn deeper(&mut self, read: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if self.parser.depth >= MOST_DEPTH {
            return Err(self.here(TOO_DEEP));
        }
        self.spend()?;
        self.parser.depth += 1;
        let outcome = read(self);
        self.parser.depth -= 1;
        outcome
    }

    fn spend(&mut self) -> Outcome {
        let (start, effort) = (self.cursor.token_start(), &mut self.parser.effort);
        effort.spent += 1;
        if effort.spent > FREE_RECURSIONS + start.saturating_sub(effort.start) * RECURSIONS_PER_BYTE
        {
            effort.ended_at.get_or_insert(start);
        }
        effort.check()
    }

    pub(super) fn body(&mut self, body: &BodyKind, place: ParseSite, draft: &mut Draft) -> Outcome {
        self.deeper(|line| {
            let field = place.field.filter(|_| !place.is_listed);
            // A mistake in the body is reported even if this form is only being tried.
            let is_quiet = take(&mut line.cursor.is_quiet);
            let source = line.parser.braces((body.set)(), field, &mut line.cursor, line.dialect);
            (line.cursor.is_quiet, line.parser.choices.found.has_body) = (is_quiet, true);
            let source = source?;
            draft.recorder.empty_body(source as u64);
            Ok(())
        })
    }

    #[inline]
    pub(super) fn is_scope(&self, kind: Kind) -> bool {
        self.parser.program.scope.is_some() && kind.is_scope()
    }

    pub(super) fn scope(
        &mut self,
        schema: &'static Schema,
        place: ParseSite,
        draft: &mut Draft,
    ) -> Outcome {
        let (start, mut part) = (self.cursor.token_start(), Draft::new());
        self.parser.program.open(Some(schema), start);
        let read = self.with_one_reading(|line| line.derived(schema, place, &mut part));
        let whole = read.and_then(|()| self.parser.program.complete(part.recorder.bytes));
        self.parser.program.leave();
        whole.map(|recording| draft.recorder.bytes.extend(recording))
    }

    /// A field with `within`. If it is a list, it is there only if its name is.
    pub(super) fn side_table(
        &mut self,
        field: &'static Field,
        place: ParseSite,
        draft: &mut Draft,
    ) -> Outcome {
        let mut ahead = self.cursor;
        let is_named = ahead.label() == Some(field.name.as_bytes());
        if is_named {
            self.cursor = ahead;
        } else if matches!(field.kind, Kind::List(_)) {
            draft.number(0);
            return Ok(());
        }
        let outer = self.parser.program.aim_within(field);
        let outcome = match field.kind {
            Kind::Derived(_) if is_named => self.enclosed(field.kind, place, draft),
            _ => self.value(field.kind, place, draft),
        };
        self.parser.program.source = outer;
        outcome
    }

    /// The table or side table that takes the elements of the list at `place`.
    #[inline]
    pub(super) fn list_apart(&self, place: ParseSite) -> Option<usize> {
        self.parser
            .program
            .list_of(place.field.filter(|field| field.link.is_some() && !place.is_listed)?)
    }

    pub(super) fn entry(&mut self, list: usize, kind: Kind, place: ParseSite) -> Outcome {
        let mut part = Draft::new();
        self.with_one_reading(|line| line.enclosed(kind, place, &mut part))?;
        self.parser.program.apply(Effect::Entry(list, part.recorder.bytes));
        Ok(())
    }

    /// The number that a name, a key or an entry of a table stands for.
    #[inline]
    pub(super) fn symbol(&mut self, slot: Slot) -> Result<Option<i128>, Mistake> {
        if !matches!(slot.kind, Kind::Derived(_)) {
            return Ok(None);
        }
        let table = self.parser.program.table(slot.kind);
        self.parser.choices.found.has_symbol |= table.is_some() || slot.role.is_some();
        match (table, slot.role) {
            (Some((_, table)), _) if starts_as_index(table.index, self.cursor.rest()) => Ok(None),
            (Some((list, table)), _) => self.index_of_entry(list, table).map(Some),
            (None, Some(role)) => self.parser.program.name(slot.kind, role, &mut self.cursor),
            (None, None) => Ok(None),
        }
    }

    fn index_of_entry(&mut self, list: usize, table: TableKind) -> Result<i128, Mistake> {
        if self.parser.entry_depth >= MOST_ENTRY_DEPTH {
            return Err(self.here(format_args!(
                "entries lie inside each other more than {MOST_ENTRY_DEPTH} deep"
            )));
        }
        self.spend()?;
        let (start, text) = (self.cursor.token_start(), self.cursor.rest());
        let outer = (self.parser.program.visit_scope_of(list), self.parser.program.source.take());
        self.parser.entry_depth += 1;
        let recording = self.with_one_reading(|line| line.spelled_entry(table));
        self.parser.entry_depth -= 1;
        (self.parser.program.scope, self.parser.program.source) = outer;
        let (recording, span) = (recording?, start..self.cursor.offset());
        let place = match table.key() {
            Some(_) => {
                let place = self.parser.program.keyed(
                    list,
                    &recording,
                    text.get(..span.len()).unwrap_or_default(),
                );
                place.map_err(|message| Mistake::new(span, message))?
            }
            None => self.parser.program.intern(list, recording),
        };
        Ok(i128::from(self.dialect.first_index(table.field).unwrap_or(table.first)) + place as i128)
    }

    /// The recording of the entry, or of the key, that stands for an index.
    fn spelled_entry(&mut self, table: TableKind) -> Result<alloc::vec::Vec<u8>, Mistake> {
        let (kind, field) =
            table.key().map_or((table.entry, table.field), |(_, key)| (key.kind, key));
        let place = ParseSite { is_listed: true, ..ParseSite::default().inside(field) };
        let start = self.cursor.token_start();
        if table.key().is_none() && kind.is_scope() {
            return Err(self
                .cursor
                .expected(format_args!("the number of a `{}`", table.field.name)));
        }
        let Some(text) = self.dialect.parse_entry(table.field, &mut self.cursor)? else {
            let mut part = Draft::new();
            return self.enclosed(kind, place, &mut part).and(Ok(part.recorder.bytes));
        };
        let outer = (take(&mut self.parser.operands), take(&mut self.parser.draft));
        let read =
            self.parser.read_at(kind, place, &mut Cursor::new(text.as_bytes()), self.dialect);
        self.parser.operands = outer.0;
        let part = replace(&mut self.parser.draft, outer.1);
        read.map_err(|mistake| Mistake::new(start..self.cursor.offset(), mistake.message))?;
        Ok(part.recorder.bytes)
    }

    /// Lets the file's version, which is at the cursor, choose among variants of one name.
    pub(super) fn note_version(&mut self, kind: Kind) {
        let mut ahead = self.cursor;
        ahead.take(prefix_of(kind).len());
        if let Some(version) = ahead.integer().ok().and_then(|number| number.try_into().ok()) {
            self.parser.version = version;
        }
    }
}
