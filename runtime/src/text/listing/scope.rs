//! What a listing knows inside a struct that holds a body.

use alloc::string::String;
use alloc::vec::Vec;

use super::lister::Lister;
use super::side_tables::Beside;
use super::tables::Shown;
use crate::reflect::Value;
use crate::schema::{Kind, Schema, TableKind, variant_at};
use crate::text::Dialect;

pub(super) struct Scope {
    pub(super) schema: &'static Schema,
    /// The text of its `key`.
    pub(super) name: Option<String>,
    /// How many bodies lie around it.
    pub(super) nesting: usize,
    pub(super) tables: Vec<Shown>,
    /// Whether it, or a scope around it, has a table.
    pub(super) sees_tables: bool,
    /// By the name of the body's field.
    pub(super) bodies: Vec<(&'static str, Beside)>,
    /// The side tables that need no text of their own.
    pub(super) omitted: Vec<&'static str>,
}

impl<D: Dialect> Lister<'_, D> {
    pub(super) fn open<T: Value>(&mut self, value: &T) {
        let Kind::Derived(schema) = T::KIND else { return };
        let tables: Vec<_> = TableKind::all_in(schema).into_iter().map(Shown::new).collect();
        let sees_tables = !tables.is_empty() || self.scopes.last().is_some_and(|it| it.sees_tables);
        let ((name, bodies, omitted), nesting) = (Default::default(), self.nesting);
        self.scopes.push(Scope { schema, name, nesting, tables, sees_tables, bodies, omitted });
        let fields = variant_at(schema, 0).fields;
        self.look_ahead(value, fields);
        self.survey(value, fields);
    }
}
