//! Reading and changing the numbers in an instruction by their roles.

use core::borrow::Borrow;
use core::convert::Infallible;

use super::Draft;
use crate::error::{Error, ErrorKind};
use crate::operand::AnyTarget;
use crate::reflect::{OperandVisitor, Reborrow, Scalar, Slot, Value, integer_in};
use crate::schema::{Class, Field, Kind, Role, Schema, Variant, variant_at};
use crate::set::{Body, BodyContext, BodySet};

/// The numbers in any instruction or operand: its integers, what its branch targets store, and the
/// enumerants that have a role, as a register does. Those in its bodies are left out, and so are the
/// positions in its side tables.
///
/// ```
/// use opcodec::reflect::{Draft, Reflect};
/// use opcodec::schema::Role;
/// use opcodec::{Bytes, Instruction, Operand};
///
/// #[derive(Operand)]
/// #[op(prefix = "r")]
/// struct Reg(#[op(use)] u8);
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// struct Add(#[op(def)] Reg, Reg, i8);
///
/// let add = Add(Reg(1), Reg(2), -3);
/// let mut used = Vec::new();
/// add.for_each_number(|slot, number| used.extend((slot.role == Some(Role::Use)).then_some(number)));
/// assert_eq!(used, [2]);
///
/// let mut draft = Draft::new();
/// let moved = add.map_numbers(&mut draft, |slot, number| match slot.role {
///     Some(Role::Def | Role::Use) => number + 10,
///     _ => number,
/// })?;
/// assert_eq!(moved.to_string(), "Add r11, r12, -3");
/// # Ok::<(), opcodec::Error>(())
/// ```
pub trait Reflect: Value {
    /// Shows each number to `see`, in the order of the stream.
    fn for_each_number(&self, see: impl FnMut(Slot, i128)) {
        let Ok(()) = self.visit(&mut Reading { see, place: Enclosing::default() });
    }

    /// A copy in `draft`, with what `change` gives for each number.
    ///
    /// # Errors
    ///
    /// If a new number does not fit its type.
    fn map_numbers<'d>(
        &self,
        draft: &'d mut Draft,
        change: impl FnMut(Slot, i128) -> i128,
    ) -> Result<Self::At<'d>, Error>
    where
        Self: Reborrow,
    {
        record_changed(self, draft, change)?;
        draft.finish::<Self>()
    }
}

impl<T: Value> Reflect for T {}

/// Fills `draft` with `value`, whose numbers go through `change`.
pub(crate) fn record_changed(
    value: &impl Value,
    draft: &mut Draft,
    change: impl FnMut(Slot, i128) -> i128,
) -> Result<(), Error> {
    draft.recorder.bytes.clear();
    value.visit(&mut Changing { change, draft, place: Enclosing::default() })
}

#[derive(Clone, Copy, Default)]
struct Enclosing {
    field: Option<&'static Field>,
    role: Option<Role>,
    is_side_table: bool,
}

impl Enclosing {
    #[inline]
    fn inside(self, field: &'static Field) -> Self {
        Self { field: Some(field), role: self.role.or(field.role()), ..self }
    }

    #[inline]
    fn slot(self, kind: Kind) -> Option<Slot> {
        let is_place = self.is_side_table && matches!(kind, Kind::Target(_));
        Some(Slot { field: self.field.filter(|_| !is_place)?, kind, role: self.role })
    }

    fn enumerant(self, schema: &'static Schema, index: usize) -> Option<(Slot, i128)> {
        let slot = self.slot(Kind::Derived(schema))?;
        let number = number_of(variant_at(schema, index))?;
        (schema.class == Class::Enum && self.role.is_some()).then_some((slot, number))
    }
}

fn number_of(enumerant: &Variant) -> Option<i128> {
    let encoding = enumerant.encodings.first().filter(|_| enumerant.fields.is_empty())?;
    Some((*encoding.codes.start()).into())
}

struct Reading<F> {
    see: F,
    place: Enclosing,
}

impl<F: FnMut(Slot, i128)> Reading<F> {
    fn value<T: Value>(&mut self, value: &T) -> Result<(), Infallible> {
        match self.place.slot(T::KIND) {
            Some(slot) if const { T::KIND.is_integer() } => (self.see)(slot, integer_in(value)),
            _ => value.visit(self)?,
        }
        Ok(())
    }
}

impl<F: FnMut(Slot, i128)> OperandVisitor for Reading<F> {
    type Error = Infallible;

    fn target(&mut self, target: AnyTarget) -> Result<(), Infallible> {
        let slot = self.place.slot(Kind::Target(target.addressing));
        if let Some((slot, number)) = slot.zip(target.number()) {
            (self.see)(slot, number);
        }
        Ok(())
    }

    fn enter(&mut self, schema: &'static Schema, index: usize) -> Result<(), Infallible> {
        if let Some((slot, number)) = self.place.enumerant(schema, index) {
            (self.see)(slot, number);
        }
        Ok(())
    }

    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Infallible> {
        let outer = self.place;
        self.place = outer.inside(field);
        self.value(value)?;
        self.place = outer;
        Ok(())
    }

    fn boxed<T: Value>(&mut self, value: &T) -> Result<(), Infallible> {
        self.value(value)
    }

    fn side_table<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Infallible> {
        let outer = core::mem::replace(&mut self.place.is_side_table, true);
        self.field(field, value).map(|()| self.place.is_side_table = outer)
    }

    fn optional<T: Value>(&mut self, value: Option<&T>) -> Result<(), Infallible> {
        value.map_or(Ok(()), |value| self.value(value))
    }

    fn list<T: Value>(
        &mut self,
        mut elements: impl ExactSizeIterator<Item = impl Borrow<T>>,
    ) -> Result<(), Infallible> {
        elements.try_for_each(|element| self.value(element.borrow()))
    }
}

struct Changing<'d, F> {
    change: F,
    draft: &'d mut Draft,
    place: Enclosing,
}

impl<F: FnMut(Slot, i128) -> i128> Changing<'_, F> {
    fn value<T: Value>(&mut self, value: &T) -> Result<(), Error> {
        match self.place.slot(T::KIND) {
            Some(slot) if const { T::KIND.is_integer() } => {
                self.draft.integer(T::KIND, (self.change)(slot, integer_in(value)))
            }
            _ => value.visit(self),
        }
    }
}

impl<F: FnMut(Slot, i128) -> i128> OperandVisitor for Changing<'_, F> {
    type Error = Error;

    fn scalar(&mut self, scalar: Scalar<'_>) -> Result<(), Error> {
        let Ok(()) = self.draft.recorder.scalar(scalar);
        Ok(())
    }

    fn target(&mut self, target: AnyTarget) -> Result<(), Error> {
        let kind = Kind::Target(target.addressing);
        if let Some((slot, number)) = self.place.slot(kind).zip(target.number()) {
            return self.draft.integer(kind, (self.change)(slot, number));
        }
        let Ok(()) = self.draft.recorder.target(target);
        self.draft.recorder.label_uses.clear();
        Ok(())
    }

    fn enter(&mut self, schema: &'static Schema, mut index: usize) -> Result<(), Error> {
        if let Some((slot, old)) = self.place.enumerant(schema, index) {
            let new = (self.change)(slot, old);
            if new != old {
                let unknown = ErrorKind::UnknownValue { of: schema.name, value: new as u64 };
                let found = schema.variants.iter().position(|each| number_of(each) == Some(new));
                index = found.ok_or(unknown)?;
            }
        }
        self.draft.variant(schema, index).map(drop)
    }

    fn flags(&mut self, _: &'static Schema, bits: u64) -> Result<(), Error> {
        self.scalar(Scalar::Unsigned(bits))
    }

    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Error> {
        let outer = self.place;
        self.place = outer.inside(field);
        self.value(value)?;
        self.place = outer;
        Ok(())
    }

    fn boxed<T: Value>(&mut self, value: &T) -> Result<(), Error> {
        self.value(value)
    }

    fn side_table<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Error> {
        let outer = core::mem::replace(&mut self.place.is_side_table, true);
        self.field(field, value).map(|()| self.place.is_side_table = outer)
    }

    fn body<I: BodySet<C>, C: BodyContext>(&mut self, body: &Body<'_, I, C>) -> Result<(), Error> {
        self.draft.recorder.keeps_places = true;
        let Ok(()) = self.draft.recorder.body(body);
        Ok(())
    }

    fn optional<T: Value>(&mut self, value: Option<&T>) -> Result<(), Error> {
        self.draft.number(value.is_some().into());
        value.map_or(Ok(()), |value| self.value(value))
    }

    fn list<T: Value>(
        &mut self,
        mut elements: impl ExactSizeIterator<Item = impl Borrow<T>>,
    ) -> Result<(), Error> {
        self.draft.number(elements.len() as u64);
        elements.try_for_each(|element| self.value(element.borrow()))
    }
}
