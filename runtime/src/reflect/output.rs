//! Where printed text goes, and what a listing adds to a line.

use core::fmt::{self, Formatter, Write};

use super::display::print;
use super::{Slot, Value};
use crate::operand::AnyTarget;
use crate::schema::{Conventions, Field};
use crate::set::{Body, BodyContext, BodySet};

/// Where the text goes, and how much it must say.
#[allow(unused_variables, reason = "the names document the parameters")]
pub(crate) trait Output: Write + Sized {
    /// Whether the text must parse back to the same value, with no context.
    const EXACT: bool;
    /// Whether it follows scopes, tables and side tables.
    const IS_LISTING: bool = false;

    fn names_fields(&self) -> bool {
        false
    }

    /// Those of the whole text, if there is more to it than one value.
    fn conventions(&self) -> Option<&'static Conventions> {
        None
    }

    /// Whether a template's marks are written.
    fn shows_marks(&self) -> bool {
        false
    }

    /// Whether the name of this value's variant goes before its template.
    fn names_variant<T: Value>(&mut self, value: &T) -> bool {
        false
    }

    /// Writes an integer operand in a way of its own, and says whether it did.
    fn spell(&mut self, slot: Slot, number: i128) -> bool {
        false
    }

    /// Writes a branch target as a label, and says whether it did.
    fn spell_target(&mut self, target: AnyTarget) -> bool {
        false
    }

    /// Whether the next target is left out, since the line's place tells it.
    fn omits_target(&mut self) -> bool {
        false
    }

    /// Notes a place where a template puts no punctuation, so that two words could run together.
    fn word_break(&mut self) {}

    fn decimal(&mut self, number: u64) -> fmt::Result {
        write!(self, "{number}")
    }

    /// Writes the body in `field`, by default on the same line.
    fn body<I: BodySet<C>, C: BodyContext>(
        &mut self,
        body: &Body<'_, I, C>,
        field: Option<&'static Field>,
    ) -> fmt::Result {
        self.write_str("{")?;
        let mut code = body.instructions();
        for (index, op) in core::iter::from_fn(|| code.decode_next_apart()).enumerate() {
            self.write_str(if index == 0 { " " } else { "; " })?;
            match op {
                Ok(op) => print(&op, self)?,
                Err(error) => write!(self, "<{error}>")?,
            }
        }
        self.write_str(if body.bytes().is_empty() { "}" } else { " }" })
    }

    fn open_scope(&mut self, value: &impl Value) {}

    fn close_scope(&mut self) {}

    /// Notes that an entry of the table in `field` has been written.
    fn declare(&mut self, field: &'static Field, entry: &impl Value) {}

    /// Runs `print` with the labels of the body that `field` is a side table of, unless that table's
    /// entries stand in the body.
    fn side_table(
        &mut self,
        field: &'static Field,
        print: impl FnOnce(&mut Self) -> fmt::Result,
    ) -> fmt::Result {
        print(self)
    }

    /// Whether a long list takes several lines.
    fn breaks_lists(&self) -> bool {
        false
    }

    /// Starts a line, whose indentation is `deeper` than that of the last.
    fn break_line(&mut self, deeper: isize) {}
}

impl Output for Formatter<'_> {
    const EXACT: bool = false;
}
