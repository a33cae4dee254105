//! Copying a recording with other targets, bodies or tables. The schema leads, so no type is needed.

use alloc::vec::Vec;

use super::{OperandVisitor, Recorder};
use crate::error::Error;
use crate::operand::{Aim, AnyTarget, Label};
use crate::schema::{Class, Field, Kind, Schema};
use crate::stream::Stored;

pub(crate) const DAMAGED: Error = Error::invalid("an operand's type cannot hold its value");

/// What a copy changes. By default that is nothing.
#[allow(unused_variables, reason = "the names document the parameters")]
pub(crate) trait Changes<'r> {
    /// The new aim of a branch.
    fn branch(&mut self, target: AnyTarget) -> Result<Aim<i128>, Error> {
        Ok(target.aim)
    }

    /// The new aim of a side table's target in the `body` of this number, counted as they are met.
    fn place(&mut self, target: AnyTarget, body: usize) -> Result<Aim<i128>, Error> {
        Ok(target.aim)
    }

    /// Writes what takes the place of the next body, whose recording is `old`.
    fn body(&mut self, old: &'r [u8], out: &mut Recorder) {
        out.bytes.extend_from_slice(old);
    }

    /// Writes the entries of a list in a field with a link, and says whether it did.
    fn entries(&mut self, field: &'static Field, out: &mut Recorder) -> bool {
        false
    }

    /// Whether a scope within the value is changed too.
    fn enters_scopes(&self) -> bool {
        true
    }
}

/// A copy of the `recording` of a value of this `kind`.
pub(crate) fn rewrite<'r>(
    kind: Kind,
    recording: &'r [u8],
    changes: &mut dyn Changes<'r>,
) -> Result<Vec<u8>, Error> {
    let (stored, out) = (Stored::new(recording), Recorder::default());
    let mut copying = Copying { stored, out, changes, bodies: 0, within: None };
    match kind {
        Kind::Derived(schema) => copying.derived(schema)?,
        _ => copying.value(kind, None)?,
    }
    Ok(copying.out.bytes)
}

/// The fields that are recorded after a derived value's first numbers, which this reads.
pub(crate) fn recorded_fields(
    schema: &'static Schema,
    stored: &mut Stored<'_>,
) -> Option<impl Iterator<Item = &'static Field> + Clone + use<>> {
    let fields = schema.variants.get(stored.unsigned()? as usize)?.fields;
    let is_mask = schema.class == Class::Mask;
    if is_mask {
        stored.unsigned()?;
    }
    Some(fields.iter().filter(move |field| !is_mask || matches!(field.kind, Kind::Optional(_))))
}

/// Moves past a value, and gives the number of bodies in it.
pub(crate) fn skip(kind: Kind, stored: &mut Stored<'_>) -> Option<usize> {
    match kind {
        Kind::Derived(schema) => {
            recorded_fields(schema, stored)?.map(|it| skip(it.kind, stored)).sum()
        }
        Kind::Optional(element) | Kind::List(element) | Kind::Array { element, .. } => {
            (0..stored.unsigned()?).map(|_| skip(*element, stored)).sum()
        }
        Kind::Recursive(inner) => skip(inner(), stored),
        Kind::Body(body) => {
            stored.unsigned().and(stored.unsigned()).and(stored.bytes())?;
            skip(Kind::Optional(&body.context), stored).and(Some(1))
        }
        Kind::Text | Kind::Bytes => stored.bytes().and(Some(0)),
        Kind::Unsigned { bits: 128 } | Kind::Signed { bits: 128 } => stored.wide().and(Some(0)),
        Kind::Target(_) => stored.unsigned().and(stored.unsigned()).and(Some(0)),
        _ => stored.unsigned().and(Some(0)),
    }
}

/// Moves past a value, and gives its recording.
pub(crate) fn take<'r>(kind: Kind, stored: &mut Stored<'r>) -> Result<&'r [u8], Error> {
    let start = stored.0;
    skip(kind, stored).ok_or(DAMAGED)?;
    Ok(stored.0.since(&start).peek_bytes())
}

struct Copying<'r, 'c> {
    stored: Stored<'r>,
    out: Recorder,
    changes: &'c mut dyn Changes<'r>,
    /// The bodies so far.
    bodies: usize,
    /// The body of the side table that is being copied.
    within: Option<usize>,
}

impl Copying<'_, '_> {
    fn number(&mut self) -> Result<u64, Error> {
        self.stored.unsigned().ok_or(DAMAGED)
    }

    /// `field` is the one that the value is, or is the `Option` of.
    fn value(&mut self, kind: Kind, field: Option<&'static Field>) -> Result<(), Error> {
        match kind {
            Kind::Derived(schema) if self.changes.enters_scopes() || !kind.is_scope() => {
                self.derived(schema)?
            }
            Kind::List(_)
                if field.is_some_and(|it| {
                    it.link.is_some() && self.changes.entries(it, &mut self.out)
                }) =>
            {
                take(kind, &mut self.stored)?;
            }
            Kind::Optional(element) | Kind::List(element) | Kind::Array { element, .. } => {
                let (count, field) =
                    (self.number()?, field.filter(|_| matches!(kind, Kind::Optional(_))));
                let Ok(()) = self.out.number(count);
                (0..count).try_for_each(|_| self.value(*element, field))?;
            }
            Kind::Recursive(inner) => self.value(inner(), None)?,
            Kind::Body(_) => {
                self.changes.body(take(kind, &mut self.stored)?, &mut self.out);
                self.bodies += 1;
            }
            Kind::Target(addressing) => {
                let aim = match (self.number()?, self.number()?) {
                    (0, bits) if addressing.signed => Aim::Read((bits as i64).into()),
                    (0, bits) => Aim::Read(bits.into()),
                    (_, bits) => Aim::Label(Label::from_bits(bits)),
                };
                let aim = match (AnyTarget { aim, addressing }, self.within) {
                    (target, Some(body)) => self.changes.place(target, body)?,
                    (target, None) => self.changes.branch(target)?,
                };
                let Ok(()) = self.out.target(AnyTarget { aim, addressing });
            }
            _ => self.out.bytes.extend_from_slice(take(kind, &mut self.stored)?),
        }
        Ok(())
    }

    fn derived(&mut self, schema: &'static Schema) -> Result<(), Error> {
        let start = self.stored.0;
        let fields = recorded_fields(schema, &mut self.stored).ok_or(DAMAGED)?;
        self.out.bytes.extend_from_slice(self.stored.0.since(&start).peek_bytes());
        let (first_field, first_body, outer) = (self.stored.clone(), self.bodies, self.within);
        for field in fields.clone() {
            if let Some(body) = field.within() {
                let mut ahead = first_field.clone();
                let before = fields.clone().take(body).map(|it| skip(it.kind, &mut ahead));
                self.within = Some(first_body + before.sum::<Option<usize>>().ok_or(DAMAGED)?);
            }
            self.value(field.kind, Some(field))?;
            self.within = outer;
        }
        Ok(())
    }
}
