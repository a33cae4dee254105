//! What the verifier holds a scope to: its definitions, its tables' lengths and its side tables.
//!
//! An operand can come before what it refers to, so what is still open is settled when the scope ends.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::code::Extent;
use super::inspection::{Inspection, Site};
use crate::reflect::spelling::prefix_of;
use crate::schema::{Kind, Role, Schema, TableKind, field_at, variant_at};

/// A number of a type with `defined_once`.
#[derive(Clone, Copy)]
struct Name(&'static Schema, i128);

impl Name {
    fn key(self) -> (*const Schema, i128) {
        (self.0, self.1)
    }

    fn text(self) -> String {
        match prefix_of(Kind::Derived(self.0)) {
            "" => format!("{} {}", self.0.name, self.1),
            prefix => format!("{prefix}{}", self.1),
        }
    }
}

struct Use {
    name: Name,
    site: Site,
    /// Whether its function defines it, in a body that it cannot see.
    is_hidden: bool,
}

#[derive(Default)]
pub(super) struct Scope {
    schema: Option<&'static Schema>,
    is_file: bool,
    defined: BTreeSet<(*const Schema, i128)>,
    /// Those, and the names that the scopes within define.
    defined_within: BTreeSet<(*const Schema, i128)>,
    uses: Vec<Use>,
    /// Each table with its length so far, and the indices that were past that.
    tables: Vec<(TableKind, usize)>,
    indices: Vec<(Name, Site)>,
    /// The bodies that have side tables, and the positions that those name, by the bodies' fields.
    bodies: Vec<(&'static str, Extent)>,
    marks: Vec<(&'static str, Option<u64>, Site)>,
}

impl Scope {
    /// That of a struct, or with no `schema` that of a body.
    pub(super) fn new(schema: Option<&'static Schema>, is_file: bool) -> Self {
        let tables = schema.into_iter().flat_map(TableKind::all_in).map(|table| (table, 0));
        Self { schema, is_file, tables: tables.collect(), ..Self::default() }
    }

    /// `None` if it has no table for `index`. Otherwise that table, if it lacks the entry.
    fn lacks(&self, Name(index, number): Name) -> Option<Option<&(TableKind, usize)>> {
        let found @ (table, length) =
            self.tables.iter().find(|(table, _)| core::ptr::eq(table.index, index))?;
        Some((number - i128::from(table.first) >= *length as i128 || number < 0).then_some(found))
    }
}

impl Inspection {
    pub(super) fn number(&mut self, of: &'static Schema, number: i128) {
        let name = Name(of, number);
        let mut scopes = self.scopes.iter().enumerate().rev();
        if let Some((level, Some(_))) =
            scopes.find_map(|(level, scope)| Some((level, scope.lacks(name)?)))
        {
            let site = self.site();
            if let Some(scope) = self.scopes.get_mut(level) {
                scope.indices.push((name, site));
            }
        }
        if !of.defined_once {
            return;
        }
        let is_visible = self.scopes.iter().any(|scope| scope.defined.contains(&name.key()));
        match self.holder.1 {
            Some(Role::Def) if is_visible => self.problems.add(self.site().problem(twice(name))),
            Some(Role::Def) => self.define(name),
            // A branch must land in its own body, which the checks of that code see to.
            Some(Role::Use | Role::Type) if !is_visible => {
                let site = self.site();
                let [.., scope] = &mut *self.scopes else { return };
                scope.uses.push(Use { name, site, is_hidden: false });
            }
            _ => {}
        }
    }

    fn define(&mut self, name: Name) {
        let [.., scope] = &mut *self.scopes else { return };
        scope.defined.insert(name.key());
        if !scope.defined_within.insert(name.key()) {
            self.problems.add(self.site().problem(twice(name)));
        }
    }

    pub(super) fn add_entries(&mut self, table: TableKind, count: usize) {
        let mut tables = self.scopes.last_mut().into_iter().flat_map(|scope| &mut scope.tables);
        if let Some((_, length)) = tables.find(|(own, _)| core::ptr::eq(own.index, table.index)) {
            *length += count;
        }
    }

    /// Notes that a side table names a position in the field at the index `body`.
    pub(super) fn mark(&mut self, body: usize, position: Option<u64>) {
        let site = self.site();
        let [.., Scope { schema: Some(schema), marks, .. }] = &mut *self.scopes else { return };
        marks.push((field_at(variant_at(schema, 0), body).name, position, site));
    }

    /// Keeps the code of the body that has just been walked, for its side tables.
    pub(super) fn keep_code(&mut self, code: Extent) {
        if let ([.., Scope { schema: Some(_), bodies, .. }], Some(field)) =
            (&mut *self.scopes, self.holder.0)
        {
            bodies.push((field.name, code));
        }
    }

    pub(super) fn close_scope(&mut self) {
        let Some(mut scope) = self.scopes.pop() else { return };
        for (index, site) in &scope.indices {
            if let Some(Some((table, length))) = scope.lacks(*index) {
                let (index, table) = (index.text(), table.field.name);
                self.problems.add(site.problem(format_args!(
                    "{index} is not in the table `{table}`, whose length is {length}"
                )));
            }
        }
        for (body, position, site) in &scope.marks {
            let Some((_, code)) = scope.bodies.iter().find(|(name, _)| name == body) else {
                continue;
            };
            let position = position.unwrap_or(u64::MAX);
            if let Some(fault) = code.fault_at(position).filter(|_| position != code.end) {
                self.problems
                    .add(site.problem(format_args!("the position {position:#x} is {fault}")));
            }
        }
        scope.uses.retain(|it| !scope.defined.contains(&it.name.key()));
        for unmet in scope.uses.iter_mut().filter(|_| !scope.is_file) {
            unmet.is_hidden |= scope.defined_within.contains(&unmet.name.key());
        }
        let Some(outer) = self.scopes.last_mut() else {
            for Use { name, site, is_hidden } in scope.uses.iter().filter(|_| self.is_whole) {
                let fault = if *is_hidden { "out of scope" } else { "not defined" };
                self.problems.add(site.problem(format_args!("{} is {fault}", name.text())));
            }
            return;
        };
        outer.uses.append(&mut scope.uses);
        outer.defined_within.extend(scope.defined_within);
    }
}

fn twice(name: Name) -> String {
    format!("{} is defined twice", name.text())
}
