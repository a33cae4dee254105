//! What a listing knows inside a scope: the entries of its tables, and the side tables of its bodies.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::convert::Infallible;
use core::mem::take;
use std::collections::HashSet;

use foldhash::fast::RandomState;

use super::Labels;
use super::code::starts;
use super::lister::{Layout, Lister};
use crate::operand::{AnyTarget, Place};
use crate::reflect::display::print_field;
use crate::reflect::spelling::starts_as_index;
use crate::reflect::{OperandVisitor, Recorder, Slot, Value, integer_in};
use crate::schema::{Anchor, Field, Kind, Link, Role, Schema, TableKind, field_at, variant_at};
use crate::set::{Body, BodyContext, BodySet};
use crate::text::Dialect;

/// An entry with a longer text is shown as its index.
const MOST_ENTRY_BYTES: usize = 1024;
/// So is one that is made of other entries this deep.
const MOST_ENTRY_DEPTH: u8 = 8;

pub(super) struct Scope {
    schema: &'static Schema,
    /// The text of its `key`.
    pub(super) name: Option<String>,
    /// How many bodies lie around it.
    nesting: usize,
    tables: Vec<Shown>,
    /// Whether it, or a scope around it, has a table.
    pub(super) sees_tables: bool,
    /// By the name of the body's field.
    bodies: Vec<(&'static str, Beside)>,
    /// The side tables that need no text of their own.
    omitted: Vec<&'static str>,
}

/// What the side tables of a body put into its listing.
#[derive(Clone, Default)]
pub(super) struct Beside {
    pub(super) labels: Rc<Labels>,
    /// Lines that go before the instructions at these positions, in order.
    pub(super) entries: Rc<Vec<(u64, String)>>,
}

impl Beside {
    pub(super) fn is_empty(&self) -> bool {
        self.labels.is_empty() && self.entries.is_empty()
    }
}

/// The texts that stand for the indices of a table.
struct Shown {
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
    fn add(&mut self, value: &impl Value, entry: Option<Entry>) {
        let is_first = entry.is_some() && self.seen.insert(Recorder::of(value));
        self.entries.push(entry.filter(|it| {
            is_first && it.depth <= MOST_ENTRY_DEPTH && it.text.len() <= MOST_ENTRY_BYTES
        }));
    }
}

impl<D: Dialect> Lister<'_, D> {
    pub(super) fn open<T: Value>(&mut self, value: &T) {
        let Kind::Derived(schema) = T::KIND else { return };
        let shown =
            |kind| Shown { kind, entries: Vec::new(), seen: HashSet::default(), ahead: Vec::new() };
        let tables: Vec<_> = TableKind::all_in(schema).into_iter().map(shown).collect();
        let sees_tables = !tables.is_empty() || self.scopes.last().is_some_and(|it| it.sees_tables);
        let has_keys = tables.iter().any(|table| table.kind.key().is_some());
        let (name, bodies, omitted) = Default::default();
        self.scopes.push(Scope {
            schema,
            name,
            nesting: self.nesting,
            tables,
            sees_tables,
            bodies,
            omitted,
        });
        if has_keys {
            let Ok(()) = value.visit(&mut Keys { lister: self, table: None });
        }
        let fields = variant_at(schema, 0).fields;
        let mut after_code = fields.iter().skip_while(|field| !field.kind.may_hold_body()).skip(1);
        if self.layout != Layout::OneLine && after_code.any(is_shown_by_value) {
            let Ok(()) = value.visit(&mut Ahead { lister: self, table: None });
            let tables = self.scopes.last_mut().into_iter().flat_map(|scope| &mut scope.tables);
            for table in tables.filter(|table| table.kind.key().is_none()) {
                (table.ahead, table.seen) = (take(&mut table.entries), HashSet::default());
            }
        }
        if fields.iter().any(|field| matches!(field.link, Some(Link::Within { .. } | Link::Key))) {
            let mut survey =
                Survey { lister: self, fields, field: None, starts: Vec::new(), is_second: false };
            let Ok(()) = value.visit(&mut survey);
            survey.is_second = true;
            let Ok(()) = value.visit(&mut survey);
        }
    }

    /// The innermost table that `index` numbers, and the number of scopes that it can see.
    fn table(&mut self, index: Kind) -> Option<(&mut Shown, usize)> {
        self.scopes.iter_mut().enumerate().rev().find_map(|(level, scope)| {
            Some((scope.tables.iter_mut().find(|table| index.is(table.kind.index))?, level + 1))
        })
    }

    pub(super) fn first_index(&self, table: TableKind) -> u64 {
        self.dialect.first_index(table.index).unwrap_or(table.first)
    }

    pub(super) fn add_entry(&mut self, field: &'static Field, value: &impl Value) {
        let Some(kind) = TableKind::of(field).filter(|kind| kind.key().is_none()) else { return };
        let outer = (
            take(&mut self.entry_depth),
            take(&mut self.has_left_out_body),
            take(&mut self.aiming),
        );
        let mut text = self.apart(|out| print_field(value, field, true, out));
        self.dialect.print_entry(kind.index, &mut text);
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

    /// What goes into the body in `field` of the innermost scope.
    pub(super) fn beside(&self, field: Option<&'static Field>) -> Beside {
        let scope = self.scopes.last().filter(|scope| scope.nesting == self.nesting);
        let own = scope
            .zip(field)
            .and_then(|(scope, field)| scope.bodies.iter().find(|it| it.0 == field.name));
        own.map(|(_, beside)| beside.clone()).unwrap_or_default()
    }

    /// The labels that the side table in `field` is written with, unless it is left out.
    pub(super) fn labels_of_side_table(&self, field: &'static Field) -> Option<Rc<Labels>> {
        let scope = self.scopes.last().filter(|scope| !scope.omitted.contains(&field.name))?;
        let body = field_at(variant_at(scope.schema, 0), field.within()?).name;
        let beside = scope.bodies.iter().find(|(name, _)| *name == body);
        Some(beside.map(|(_, beside)| Rc::clone(&beside.labels)).unwrap_or_default())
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

/// Walks a scope's own fields twice: for where its bodies' instructions start, then for its side tables.
struct Survey<'s, 'l, D> {
    lister: &'s mut Lister<'l, D>,
    fields: &'static [Field],
    field: Option<&'static Field>,
    starts: Vec<(&'static str, Vec<u64>)>,
    is_second: bool,
}

impl<D: Dialect> OperandVisitor for Survey<'_, '_, D> {
    type Error = Infallible;

    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Infallible> {
        let names_it = |other: &Field| {
            other
                .within()
                .and_then(|it| self.fields.get(it))
                .is_some_and(|it| it.name == field.name)
        };
        match field.link {
            _ if self.is_second => {}
            Some(Link::Key) if self.lister.outlines.is_some() => {
                let text = self.lister.apart(|out| print_field(value, field, true, out));
                self.lister
                    .scopes
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.name = Some(text.trim_matches('"').into()));
            }
            _ if const { matches!(T::KIND, Kind::Body(_)) } && self.fields.iter().any(names_it) => {
                self.field = Some(field);
                value.visit(self)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn body<I: BodySet<C>, C: BodyContext>(
        &mut self,
        body: &Body<'_, I, C>,
    ) -> Result<(), Infallible> {
        self.starts
            .extend(self.field.map(|field| (field.name, starts(body.instructions(), |_, _| {}))));
        Ok(())
    }

    fn side_table<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Infallible> {
        let body =
            field.within().and_then(|index| self.fields.get(index)).filter(|_| self.is_second);
        let Some((body, starts)) =
            self.starts.iter().find(|(name, _)| body.is_some_and(|it| it.name == *name))
        else {
            return Ok(());
        };
        let mut places = Places(Vec::new());
        value.visit(&mut places)?;
        let is_start =
            |position: &Option<u64>| position.is_some_and(|it| starts.binary_search(&it).is_ok());
        let mut lines = Lines { lister: self.lister, field, texts: Vec::new() };
        let is_list = matches!(T::KIND, Kind::List(_));
        if leads_with_place(field) && places.0.iter().all(is_start) && places.0.is_sorted() {
            value.visit(&mut lines)?;
        }
        let texts = lines.texts;
        let is_omitted = is_list
            && texts.len() == places.0.len()
            && (leads_with_place(field) && !texts.is_empty() || is_empty(value));
        let Some(scope) = self.lister.scopes.last_mut() else { return Ok(()) };
        if !scope.bodies.iter().any(|(name, _)| name == body) {
            scope.bodies.push((body, Beside::default()));
        }
        let Some((_, beside)) = scope.bodies.iter_mut().find(|(name, _)| name == body) else {
            return Ok(());
        };
        let positions = places.0.iter().filter(|it| is_start(it)).flatten().copied();
        if is_omitted {
            scope.omitted.push(field.name);
            let entries = Rc::make_mut(&mut beside.entries);
            entries.extend(positions.zip(texts));
            entries.sort_by_key(|(position, _)| *position);
            return Ok(());
        }
        let initial =
            body.chars().find(char::is_ascii_alphabetic).unwrap_or('p').to_ascii_uppercase();
        let labels = Rc::make_mut(&mut beside.labels);
        for position in BTreeSet::from_iter(positions) {
            let name = format!("{initial}{}", labels.len());
            labels.entry(position).or_insert_with(|| alloc::vec![name]);
        }
        Ok(())
    }
}

fn is_empty(list: &impl Value) -> bool {
    Recorder::of(list) == [0]
}

/// Whether `field` is a list of structs that start with a position, which can then stand at it.
pub(in crate::text) fn leads_with_place(field: &Field) -> bool {
    let Kind::List(Kind::Derived(Schema { variants: [entry], .. })) = field.kind else {
        return false;
    };
    matches!(entry.fields, [Field { kind: Kind::Target(to), .. }, _, ..] if to.anchor == Anchor::Zero)
}

/// The positions that a side table names.
struct Places(Vec<Option<u64>>);

impl OperandVisitor for Places {
    type Error = Infallible;

    fn target(&mut self, target: AnyTarget) -> Result<(), Infallible> {
        self.0.push(target.resolve(Place::new(0, 0)));
        Ok(())
    }
}

/// The line of each entry of a side table.
struct Lines<'s, 'l, D> {
    lister: &'s mut Lister<'l, D>,
    field: &'static Field,
    texts: Vec<String>,
}

impl<D: Dialect> OperandVisitor for Lines<'_, '_, D> {
    type Error = Infallible;

    fn list<T: Value>(
        &mut self,
        entries: impl ExactSizeIterator<Item = impl Borrow<T>>,
    ) -> Result<(), Infallible> {
        let outer = take(&mut self.lister.aiming);
        for entry in entries {
            self.lister.omits_target = true;
            let text = self.lister.apart(|out| print_field(entry.borrow(), self.field, false, out));
            self.texts.push(format!("!{} {}", self.field.name, text.trim_start()));
        }
        self.lister.aiming = outer;
        Ok(())
    }
}
