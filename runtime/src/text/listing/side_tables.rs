//! The labels and lines that side tables put into the listing of their bodies.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::convert::Infallible;
use core::mem::take;

use super::Labels;
use super::lister::Lister;
use super::survey::Survey;
use crate::operand::{AnyTarget, Place};
use crate::reflect::display::print_field;
use crate::reflect::{OperandVisitor, Recorder, Value};
use crate::schema::{Anchor, Field, Kind, Link, Schema, field_at, variant_at};
use crate::set::{Body, BodyContext, BodySet};
use crate::text::Dialect;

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

impl<D: Dialect> Lister<'_, D> {
    /// Finds the name and the side tables of `value`, which is the innermost scope.
    pub(super) fn survey(&mut self, value: &impl Value, fields: &'static [Field]) {
        if fields.iter().any(|field| matches!(field.link, Some(Link::Within { .. } | Link::Key))) {
            let mut scan =
                Scan { lister: self, fields, field: None, starts: Vec::new(), is_second: false };
            let Ok(()) = value.visit(&mut scan);
            scan.is_second = true;
            let Ok(()) = value.visit(&mut scan);
        }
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

/// Walks a scope's own fields twice: for where its bodies' instructions start, then for its side tables.
struct Scan<'s, 'l, D> {
    lister: &'s mut Lister<'l, D>,
    fields: &'static [Field],
    field: Option<&'static Field>,
    starts: Vec<(&'static str, Vec<u64>)>,
    is_second: bool,
}

impl<D: Dialect> OperandVisitor for Scan<'_, '_, D> {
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
        let starts =
            || Survey::of_body::<I::Set>(body.reader(), body.context().clone().into()).starts;
        self.starts.extend(self.field.map(|field| (field.name, starts())));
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
