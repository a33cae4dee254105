//! What reading a text has gathered: its code, and its scopes with their tables.

use alloc::format;
use alloc::vec::Vec;
use core::mem::replace;

use super::conditions::Condition;
use super::effects::Effect;
use super::entries::{Entries, Filling};
use super::labels::Constants;
use super::macros::{Insertion, Macros};
use super::source::Source;
use super::symbols::{Numbering, Symbols};
use super::texts::Texts;
use crate::reflect::rewrite::rewrite;
use crate::schema::{Conventions, Field, Kind, Schema, TableKind, field_at, variant_at};
use crate::text::diagnostics::MOST_MISTAKES;
use crate::text::{Mistake, excerpt};

/// It is empty, and so ignored, while a `Parser` reads single values.
#[derive(Default)]
pub(in crate::text) struct Program {
    pub(in crate::text) sources: Vec<Source>,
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
    pub(super) effects: Vec<Effect>,
    pub(super) attempts: usize,
    pub(super) conventions: Option<&'static Conventions>,
    pub(super) constants: Constants,
    /// Whether an integer can wait for a label, as one of an instruction can.
    pub(in crate::text) takes_labels: bool,
    /// How far into its line's data the next value is.
    pub(in crate::text) units_into_line: u64,
    /// The address of a set's schema, and whether brackets are one of its addressing modes.
    pub(in crate::text) bracket_modes: Option<(usize, bool)>,
    pub(super) texts: Texts,
    pub(super) insertion: Option<Insertion>,
    pub(super) macros: Macros,
    pub(super) conditions: Vec<Condition>,
    /// How many of those were opened outside the text or the body that is being read.
    pub(super) outer_conditions: usize,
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

impl Program {
    pub(super) fn following(conventions: &'static Conventions) -> Self {
        Self { conventions: Some(conventions), ..Self::default() }
    }

    pub(super) fn is_full(&self) -> bool {
        self.mistakes.len() >= MOST_MISTAKES || self.texts.is_exhausted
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
        let most = if self.is_full() { 0 } else { MOST_MISTAKES - self.mistakes.len() };
        let bodies = self.innermost().map_or(&[][..], |scope| &scope.bodies);
        let in_other_body = |label: &[u8]| {
            let (own, _) = bodies.iter().find(|body| body.1 == source)?;
            let defines =
                |other: usize| self.sources.get(other).is_some_and(|it| it.defines(label));
            let (other, _) = bodies.iter().find(|body| defines(body.1))?;
            Some(format!("no label `{}` follows `{own}:`; it is in `{other}`", excerpt(label)))
        };
        let unbound = self
            .sources
            .get(source)
            .map(|it| it.unbound(most, self.constants.values.keys(), in_other_body));
        for mistake in unbound.unwrap_or_default() {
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
}
