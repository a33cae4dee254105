//! The walk that takes the verifier through a file, into its scopes and bodies.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::convert::Infallible;
use core::fmt;
use core::mem::replace;

use super::scope::Scope;
use super::{Problem, Problems};
use crate::error::Error;
use crate::operand::{AnyTarget, Place};
use crate::reflect::path::Path;
use crate::reflect::{OperandVisitor, Value, integer_in};
use crate::schema::{Field, Kind, Role, Schema, TableKind, reachable};
use crate::set::{Body, BodyContext, BodySet};

/// Where an operand is.
#[derive(Clone)]
pub(super) struct Site {
    pub(super) place: Error,
    pub(super) path: Rc<str>,
    pub(super) operand: Option<&'static Field>,
}

impl Site {
    pub(super) fn problem(&self, message: impl fmt::Display) -> Problem {
        let problem = Problem::at(self.place, &self.path, message);
        self.operand.into_iter().fold(problem, Problem::in_operand)
    }
}

pub(super) struct Inspection {
    pub(super) path: Path,
    pub(super) problems: Problems,
    pub(super) scopes: Vec<Scope>,
    /// The instruction that is being walked.
    pub(super) site: Option<Site>,
    /// The innermost field around the value, and the role of the outermost that has one.
    pub(super) holder: (Option<&'static Field>, Option<Role>),
    /// The index of the body that the side table being walked is for.
    within: Option<usize>,
    /// Whether any operand can be a body, an index or defined once.
    pub(super) looks_at_operands: bool,
    /// Whether all code so far has decoded, so that what is not defined there is not defined at all.
    pub(super) is_whole: bool,
}

impl Inspection {
    pub(super) fn new(kind: Kind, is_file: bool) -> Self {
        let types = kind.schema_within().map(reachable).unwrap_or_default();
        let mut fields = types.iter().flat_map(|it| it.variants).flat_map(|it| it.fields);
        let has_regions =
            |it: &'static Schema| it.frame.is_some() && Kind::Derived(it).may_hold_body();
        let looks_at_operands = fields.any(|field| TableKind::of(field).is_some())
            || types.iter().any(|it| it.defined_once || has_regions(it));
        let outermost = Scope::new(kind.schema_within().filter(|_| is_file), is_file);
        Self {
            path: Path::default(),
            problems: Problems::default(),
            scopes: alloc::vec![outermost],
            site: None,
            holder: (None, None),
            within: None,
            looks_at_operands,
            is_whole: true,
        }
    }

    pub(super) fn finish(mut self) -> Result<(), Problems> {
        self.close_scope();
        self.problems.into_result()
    }

    /// Where the value is that is being walked.
    pub(super) fn site(&self) -> Site {
        let outside_code =
            || Site { place: Error::invalid(""), path: self.path.text().into(), operand: None };
        self.site.clone().unwrap_or_else(outside_code)
    }

    fn value<T: Value>(&mut self, value: &T) -> Result<(), Infallible> {
        match T::KIND {
            Kind::Derived(schema) if const { T::KIND.is_integer() } => {
                self.number(schema, integer_in(value))
            }
            Kind::Derived(schema) if const { T::KIND.is_scope() } => {
                self.scopes.push(Scope::new(Some(schema), false));
                value.visit(self)?;
                self.close_scope();
            }
            _ => value.visit(self)?,
        }
        Ok(())
    }
}

impl OperandVisitor for Inspection {
    type Error = Infallible;

    fn enter(&mut self, schema: &'static Schema, index: usize) -> Result<(), Infallible> {
        self.path.enter(schema, index);
        Ok(())
    }

    fn leave(&mut self, _: &'static Schema) -> Result<(), Infallible> {
        self.path.leave();
        Ok(())
    }

    #[inline(never)]
    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Infallible> {
        let outer = self.holder;
        self.holder = (Some(field), outer.1.or(field.role()));
        if let Some(site) = self.site.as_mut().filter(|_| outer.0.is_none()) {
            site.operand = Some(field);
        }
        self.path.field(field);
        self.value(value)?;
        self.path.leave();
        self.holder = outer;
        Ok(())
    }

    fn side_table<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Infallible> {
        let outer = replace(&mut self.within, field.within());
        self.field(field, value).map(|()| self.within = outer)
    }

    fn target(&mut self, target: AnyTarget) -> Result<(), Infallible> {
        if let Some(body) = self.within {
            self.mark(body, target.resolve(Place::new(0, 0)));
        }
        Ok(())
    }

    fn boxed<T: Value>(&mut self, value: &T) -> Result<(), Infallible> {
        self.value(value)
    }

    fn optional<T: Value>(&mut self, value: Option<&T>) -> Result<(), Infallible> {
        value.map_or(Ok(()), |value| self.value(value))
    }

    fn list<T: Value>(
        &mut self,
        elements: impl ExactSizeIterator<Item = impl Borrow<T>>,
    ) -> Result<(), Infallible> {
        let holder = self.holder.0;
        if let Some(table) = holder.and_then(TableKind::of) {
            self.add_entries(table, elements.len());
            self.holder.0 = Some(&ENTRY);
        }
        for (index, element) in elements.enumerate() {
            self.path.element(index);
            self.value(element.borrow())?;
            self.path.leave();
        }
        self.holder.0 = holder;
        Ok(())
    }

    fn body<I: BodySet<C>, C: BodyContext>(
        &mut self,
        body: &Body<'_, I, C>,
    ) -> Result<(), Infallible> {
        let within = self.within.take();
        self.scopes.push(Scope::new(None, false));
        let code = self.code(body.instructions(), &mut [], false);
        self.close_scope();
        self.within = within;
        self.keep_code(code);
        Ok(())
    }
}

/// Stands for a table's field while its entries are walked, as a list in one is no table.
static ENTRY: Field = Field::__new("", "", Kind::Bool, None);
