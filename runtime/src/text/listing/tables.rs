//! The entries and keys that a listing shows in place of indices.

use alloc::string::String;
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::convert::Infallible;
use core::mem::take;
use std::collections::HashSet;

use foldhash::fast::RandomState;

use super::lister::{Layout, Lister};
use crate::reflect::display::print_field;
use crate::reflect::spelling::{prefix_of, starts_as_index};
use crate::reflect::{OperandVisitor, Recorder, Slot, Value, integer_in};
use crate::schema::{Field, Kind, Link, Role, TableKind};
use crate::text::Dialect;

/// An entry with a longer text is shown as its index.
const MOST_ENTRY_BYTES: usize = 1024;
/// So is one that is made of other entries this deep.
const MOST_ENTRY_DEPTH: u8 = 8;

/// The texts that stand for the indices of a table.
pub(super) struct Shown {
    kind: TableKind,
    /// For each entry so far, unless its text would assemble to another.
    entries: Vec<Option<Entry>>,
    seen: HashSet<Vec<u8>, RandomState>,
    /// All entries, for the instructions that are listed before the table is.
    ahead: Vec<Option<Entry>>,
}

#[derive(Clone)]
struct Entry {
    text: String,
    depth: u8,
    /// A key that is an index is shown as its own entry, once that has been listed.
    index: Option<(Kind, i128)>,
}

impl Shown {
    pub(super) fn new(kind: TableKind) -> Self {
        Self { kind, entries: Vec::new(), seen: HashSet::default(), ahead: Vec::new() }
    }

    fn add(&mut self, value: &impl Value, entry: Option<Entry>) {
        let is_first = entry.is_some() && self.seen.insert(Recorder::of(value));
        self.entries.push(entry.filter(|it| {
            is_first && it.depth <= MOST_ENTRY_DEPTH && it.text.len() <= MOST_ENTRY_BYTES
        }));
    }
}

impl<D: Dialect> Lister<'_, D> {
    /// Learns what can be shown before its table is listed. `value` is the innermost scope.
    pub(super) fn look_ahead(&mut self, value: &impl Value, fields: &'static [Field]) {
        if self.scopes.last().is_some_and(|it| it.tables.iter().any(|it| it.kind.key().is_some())) {
            let Ok(()) = value.visit(&mut Keys { lister: self, table: None });
        }
        let mut after_code = fields.iter().skip_while(|field| !field.kind.may_hold_body()).skip(1);
        if self.layout != Layout::OneLine && after_code.any(is_shown_by_value) {
            let Ok(()) = value.visit(&mut Ahead { lister: self, table: None });
            let tables = self.scopes.last_mut().into_iter().flat_map(|scope| &mut scope.tables);
            for table in tables.filter(|table| table.kind.key().is_none()) {
                (table.ahead, table.seen) = (take(&mut table.entries), HashSet::default());
            }
        }
    }

    /// The innermost table that `index` numbers, and the number of scopes that it can see.
    fn table(&mut self, index: Kind) -> Option<(&mut Shown, usize)> {
        self.scopes.iter_mut().enumerate().rev().find_map(|(level, scope)| {
            Some((scope.tables.iter_mut().find(|table| index.is(table.kind.index))?, level + 1))
        })
    }

    pub(super) fn first_index(&self, table: TableKind) -> u64 {
        self.dialect.first_index(table.field).unwrap_or(table.first)
    }

    pub(super) fn add_entry(&mut self, field: &'static Field, value: &impl Value) {
        let Some(kind) = TableKind::of(field).filter(|kind| kind.key().is_none()) else { return };
        let outer = (
            take(&mut self.entry_depth),
            take(&mut self.has_left_out_body),
            take(&mut self.aiming),
        );
        let mut text = self.apart(|out| print_field(value, field, true, out));
        self.dialect.print_entry(field, &mut text);
        let entry = (!self.has_left_out_body).then_some(Entry {
            text,
            depth: self.entry_depth + 1,
            index: None,
        });
        (self.entry_depth, self.has_left_out_body, self.aiming) = outer;
        if let Some((table, _)) = self.table(Kind::Derived(kind.index)) {
            table.add(value, entry);
        }
    }

    /// Whether a reader can meet the index of the entry at `place`, and so needs to find it by that.
    pub(super) fn needs_number(&mut self, table: TableKind, place: u64) -> bool {
        let (index, number) = (Kind::Derived(table.index), self.first_index(table) + place);
        let entry = self.entry(index, number.into(), usize::MAX);
        !prefix_of(index).is_empty()
            || entry.is_none_or(|it| starts_as_index(table.index, it.text.as_bytes()))
    }

    /// Writes an index as its entry, and says whether it did.
    pub(super) fn spell_entry(&mut self, slot: Slot, number: i128) -> bool {
        let Kind::Derived(index) = slot.kind else { return false };
        // An entry's text could hide the `=` that follows a definition.
        let entry = (slot.role != Some(Role::Def))
            .then(|| self.entry(slot.kind, number, usize::MAX))
            .flatten();
        let Some(entry) = entry.filter(|it| !starts_as_index(index, it.text.as_bytes())) else {
            return false;
        };
        self.entry_depth = self.entry_depth.max(entry.depth);
        self.text.push_str(&entry.text);
        true
    }

    /// The entry that `number` stands for, if its table is in one of the first `levels` scopes.
    fn entry(&mut self, index: Kind, number: i128, levels: usize) -> Option<Entry> {
        let (kind, level) = self
            .table(index)
            .map(|(table, level)| (table.kind, level))
            .filter(|it| it.1 <= levels)?;
        let place = usize::try_from(number - i128::from(self.first_index(kind))).ok()?;
        let is_in_code = self.layout == Layout::Instruction
            && self.scopes.get(level - 1)?.nesting < self.nesting;
        let (table, _) = self.table(index)?;
        let entry = table.entries.get(place).or(table.ahead.get(place).filter(|_| is_in_code));
        let entry = entry?.clone()?;
        let named = entry
            .index
            .filter(|(key, _)| self.table(*key).is_some_and(|it| it.0.kind.key().is_none()));
        let named = named.and_then(|(key, number)| {
            let Kind::Derived(schema) = key else { return None };
            self.entry(key, number, level).filter(|it| !starts_as_index(schema, it.text.as_bytes()))
        });
        Some(named.unwrap_or(entry))
    }
}

fn is_shown_by_value(field: &'static Field) -> bool {
    TableKind::of(field).is_some_and(|table| table.key().is_none() && !table.entry.is_scope())
}

/// Works out the entries of a scope's own tables before they are listed.
struct Ahead<'a, 'l, D> {
    lister: &'a mut Lister<'l, D>,
    table: Option<&'static Field>,
}

impl<D: Dialect> OperandVisitor for Ahead<'_, '_, D> {
    type Error = Infallible;

    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Infallible> {
        self.table = Some(field);
        if is_shown_by_value(field) { value.visit(self) } else { Ok(()) }
    }

    fn list<T: Value>(
        &mut self,
        entries: impl ExactSizeIterator<Item = impl Borrow<T>>,
    ) -> Result<(), Infallible> {
        if let Some(field) = self.table {
            entries.for_each(|entry| self.lister.add_entry(field, entry.borrow()));
        }
        Ok(())
    }
}

/// Finds the keys of a scope's tables, which can be shown before their entries are listed.
struct Keys<'k, 'l, D> {
    lister: &'k mut Lister<'l, D>,
    /// The table whose entries are being walked.
    table: Option<TableKind>,
}

impl<D: Dialect> OperandVisitor for Keys<'_, '_, D> {
    type Error = Infallible;

    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Infallible> {
        let Some(table) = self.table else {
            self.table = TableKind::of(field);
            let is_own_part = !const { T::KIND.innermost().is_scope() };
            if self.table.map_or(is_own_part, |table| table.key().is_some()) {
                value.visit(self)?;
            }
            self.table = None;
            return Ok(());
        };
        if matches!(field.link, Some(Link::Key)) {
            let scopes = take(&mut self.lister.scopes);
            let text = self.lister.apart(|out| print_field(value, field, true, out));
            self.lister.scopes = scopes;
            let index = T::KIND.is_integer().then(|| (T::KIND, integer_in(value)));
            if let Some((shown, _)) = self.lister.table(Kind::Derived(table.index)) {
                shown.add(value, Some(Entry { text, depth: 1, index }));
            }
        }
        Ok(())
    }
}
