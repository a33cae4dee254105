//! Finding a side table that was left as it was decoded when its body was edited.

use alloc::vec::Vec;
use core::borrow::Borrow;

use crate::error::Error;
use crate::operand::{Aim, AnyTarget};
use crate::reflect::path::Path;
use crate::reflect::{OperandVisitor, Value};
use crate::schema::{Field, Kind, Schema, Variant, variant_at};
use crate::set::{Body, BodyContext, BodySet, FileError};

const STALE: Error = Error::invalid(
    "a side table has targets from before its body was edited; pass each through `Edited::follow`",
);

pub(crate) fn check_side_tables<T: Value>(value: &T) -> Result<(), FileError> {
    if !const { T::KIND.may_hold_body() } {
        return Ok(());
    }
    let mut search = Search::default();
    value.visit(&mut search).map_err(|error| FileError::new(error, &search.path.text()))
}

#[derive(Default)]
struct Search {
    path: Path,
    open: Vec<Group>,
    /// Whether the body that was last visited has instructions in new places.
    has_moved: bool,
}

struct Group {
    variant: &'static Variant,
    moved_bodies: Vec<&'static str>,
    decoded_tables: Vec<&'static Field>,
}

impl OperandVisitor for Search {
    type Error = Error;

    fn enter(&mut self, schema: &'static Schema, index: usize) -> Result<(), Error> {
        let variant = variant_at(schema, index);
        self.path.enter(schema, index);
        self.open.push(Group { variant, moved_bodies: Vec::new(), decoded_tables: Vec::new() });
        Ok(())
    }

    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Error> {
        if const { T::KIND.may_hold_body() } {
            self.path.field(field);
            value.visit(self)?;
            self.path.leave();
        }
        if let (Kind::Body(_), true, Some(group)) = (T::KIND, self.has_moved, self.open.last_mut())
        {
            group.moved_bodies.push(field.name);
        }
        Ok(())
    }

    fn list<T: Value>(
        &mut self,
        elements: impl ExactSizeIterator<Item = impl Borrow<T>>,
    ) -> Result<(), Error> {
        elements.enumerate().try_for_each(|(index, element)| {
            self.path.element(index);
            element.borrow().visit(self).map(|()| self.path.leave())
        })
    }

    fn side_table<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Error> {
        if let (Err(Found), Some(group)) = (value.visit(&mut DecodedTarget), self.open.last_mut()) {
            group.decoded_tables.push(field);
        }
        Ok(())
    }

    fn body<I: BodySet<C>, C: BodyContext>(&mut self, body: &Body<'_, I, C>) -> Result<(), Error> {
        self.has_moved = body.has_moved;
        Ok(())
    }

    fn leave(&mut self, _: &'static Schema) -> Result<(), Error> {
        let Some(group) = self.open.pop() else { return Ok(()) };
        let stale = group.decoded_tables.iter().find(|table| {
            let body = table.within().and_then(|index| group.variant.fields.get(index));
            body.is_some_and(|body| group.moved_bodies.contains(&body.name))
        });
        if let Some(table) = stale {
            self.path.field(table);
            return Err(STALE);
        }
        self.path.leave();
        Ok(())
    }
}

struct DecodedTarget;

struct Found;

impl OperandVisitor for DecodedTarget {
    type Error = Found;

    fn target(&mut self, target: AnyTarget) -> Result<(), Found> {
        if matches!(target.aim, Aim::Read(_)) { Err(Found) } else { Ok(()) }
    }
}
