//! Decoding every instruction of a file or of some code, with the path to each body.

use core::borrow::Borrow;

use super::path::Path;
use super::{OperandVisitor, Value};
use crate::error::Error;
use crate::schema::{Field, Schema, Variant};
use crate::set::{Body, BodyContext, BodySet, Decoder, FileError, Instruction};

/// Shows `see` each instruction in the bodies of `value`, and whether it holds something unknown.
pub(crate) fn of_bodies(
    value: &impl Value,
    see: &mut dyn FnMut(&'static Variant, bool),
) -> Result<(), FileError> {
    let mut census = Census { path: Path::default(), see };
    value.visit(&mut census).map_err(|error| FileError::new(error, &census.path.text()))
}

/// The same for `code` and the bodies in it.
#[cfg(feature = "command")]
pub(crate) fn of_code<'a, I: Instruction<'a>>(
    code: Decoder<'a, I>,
    see: &mut dyn FnMut(&'static Variant, bool),
) -> Result<(), Error> {
    Census { path: Path::default(), see }.code(code)
}

/// Adds its path to an `error` from a body of `value`.
#[cfg(feature = "text")]
pub(crate) fn locate(value: &impl Value, error: Error) -> FileError {
    let first = of_bodies(value, &mut |_, _| {}).err();
    first.filter(|first| first.error() == error).unwrap_or(error.into())
}

/// After an error, its path stays where that was.
struct Census<'c> {
    path: Path,
    see: &'c mut dyn FnMut(&'static Variant, bool),
}

impl Census<'_> {
    fn code<'a, I: Instruction<'a>>(&mut self, mut code: Decoder<'a, I>) -> Result<(), Error> {
        while let Some(op) = &code.decode_next_apart() {
            let op = op.as_ref().map_err(|error| *error)?;
            (self.see)(op.variant(), op.has_unknown());
            if const { I::KIND.may_hold_body() } {
                op.visit(self)?;
            }
        }
        Ok(())
    }
}

impl OperandVisitor for Census<'_> {
    type Error = Error;

    #[inline]
    fn enter(&mut self, schema: &'static Schema, index: usize) -> Result<(), Error> {
        self.path.enter(schema, index);
        Ok(())
    }

    #[inline]
    fn leave(&mut self, _: &'static Schema) -> Result<(), Error> {
        self.path.leave();
        Ok(())
    }

    #[inline]
    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Error> {
        if const { T::KIND.may_hold_body() } {
            self.path.field(field);
            value.visit(self).map(|()| self.path.leave())?;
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

    fn body<I: BodySet<C>, C: BodyContext>(&mut self, body: &Body<'_, I, C>) -> Result<(), Error> {
        self.code(body.instructions())
    }
}
