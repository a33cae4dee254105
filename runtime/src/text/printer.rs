//! One instruction or operand as text that parses back.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use super::Dialect;
use crate::operand::AnyTarget;
use crate::reflect::display::{is_in_word, print};
use crate::reflect::output::Output;
use crate::reflect::{Slot, Value};

/// Writes one value so that a [`Parser`](super::Parser) gives it back.
///
/// The text is that of `Display`, with whatever else it takes to need no context: `_` for an absent
/// operand before others, the variant of an enum with `select`, the bits of a NaN, every bracket,
/// and the parts of an `own_display` type. A body takes lines of its own, so only a
/// [`Listing`](super::Listing) writes one that can be read back.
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
/// Printer::default().field_names(true).print(&load, &mut (), &mut text);
/// assert_eq!(text, "Load false, _, 7 / Load wide: false, low: 7");
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct Printer {
    pub(super) field_names: bool,
}

impl Printer {
    /// Whether each of several named fields has `name:` before it.
    #[must_use]
    pub fn field_names(self, shown: bool) -> Self {
        Self { field_names: shown }
    }

    /// Appends the text of `value` to `text`.
    pub fn print(self, value: &impl Value, dialect: &mut impl Dialect, text: &mut String) {
        let mut out = Exact { printer: self, dialect, text, word_breaks: Vec::new() };
        // Writing to a string cannot fail.
        let _ = print(value, &mut out);
        if !out.word_breaks.is_empty() {
            part_words(out.text, &out.word_breaks);
        }
    }
}

/// Puts a blank at each of `breaks` that two words would otherwise run across.
pub(super) fn part_words(text: &mut String, breaks: &[usize]) {
    let Some(&first) = breaks.first() else { return };
    let rest = text.split_off(first);
    let ends = breaks.iter().skip(1).map(|place| place - first).chain([rest.len()]);
    for (start, end) in breaks.iter().zip(ends) {
        let part = rest.get(start - first..end).unwrap_or_default();
        if text.ends_with(is_in_word) && part.starts_with(is_in_word) {
            text.push(' ');
        }
        text.push_str(part);
    }
}

struct Exact<'p, D> {
    printer: Printer,
    dialect: &'p mut D,
    text: &'p mut String,
    word_breaks: Vec<usize>,
}

impl<D> Write for Exact<'_, D> {
    #[inline(always)]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text.push_str(text);
        Ok(())
    }

    #[inline(always)]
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

    fn word_break(&mut self) {
        self.word_breaks.push(self.text.len());
    }

    fn decimal(&mut self, number: u64) -> fmt::Result {
        self.text.write_str(itoa::Buffer::new().format(number))
    }
}
