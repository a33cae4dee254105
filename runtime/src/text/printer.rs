//! One instruction or operand as text that parses back.

use alloc::string::String;
use core::fmt::{self, Write};

use super::Dialect;
use crate::target::AnyTarget;
use crate::value::display::{Output, print};
use crate::value::{Slot, Value};

/// Writes one value so that a [`Parser`](super::Parser) gives it back.
///
/// The text is that of `Display`, with whatever else it takes to need no context: `_` for an absent
/// operand before others, the variant of an enum with `select`, the bits of a NaN, every bracket,
/// and the parts of an `own_display` type.
///
/// ```
/// use opcodec::text::Printer;
/// use opcodec::{Bytes, Instruction};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// struct Load { wide: bool, #[op(when = wide)] high: Option<u8>, low: u8 }
///
/// let (load, mut text) = (Load { wide: false, high: None, low: 7 }, String::new());
/// Printer::default().print(&load, &mut (), &mut text);
/// text.push_str(" / ");
/// Printer { field_names: true }.print(&load, &mut (), &mut text);
/// assert_eq!(text, "Load false, _, 7 / Load wide: false, low: 7");
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct Printer {
    /// Whether each of several named fields has `name:` before it.
    pub field_names: bool,
}

impl Printer {
    /// Appends the text of `value` to `text`.
    pub fn print(self, value: &impl Value, dialect: &mut impl Dialect, text: &mut String) {
        // Writing to a string cannot fail.
        let _ = print(value, &mut Exact { printer: self, dialect, text });
    }
}

struct Exact<'p, D> {
    printer: Printer,
    dialect: &'p mut D,
    text: &'p mut String,
}

impl<D> Write for Exact<'_, D> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text.write_str(text)
    }

    #[inline]
    fn write_char(&mut self, character: char) -> fmt::Result {
        self.text.write_char(character)
    }
}

impl<D: Dialect> Output for Exact<'_, D> {
    const EXACT: bool = true;

    #[inline]
    fn names_fields(&self) -> bool {
        self.printer.field_names
    }

    #[inline]
    fn spell(&mut self, slot: Slot, number: i128) -> bool {
        self.dialect.print(slot, number, self.text)
    }

    fn spell_target(&mut self, target: AnyTarget) -> bool {
        self.dialect.print_target(target, self.text)
    }

    #[inline(always)]
    fn decimal(&mut self, number: u64) -> fmt::Result {
        if number < 10 {
            return self.text.write_char((b'0' + number as u8).into());
        }
        self.text.write_str(itoa::Buffer::new().format(number))
    }
}
