//! The output that a listing is printed to. It knows the labels and tables around each operand.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};
use core::mem::{replace, take};

use super::aiming::Aiming;
use super::code::Standing;
use super::known_lines::KnownSet;
use super::scope::Scope;
use super::{Listing, Outline};
use crate::error::Error;
use crate::operand::{AnyTarget, Place};
use crate::reflect::output::Output;
use crate::reflect::slot::default_number;
use crate::reflect::{Slot, Value};
use crate::schema::{Conventions, Field};
use crate::set::{Body, BodyContext, BodySet};
use crate::stream::Stored;
use crate::text::assembler::Rehearsal;
use crate::text::expression::Follow;
use crate::text::printer::part_words;
use crate::text::{Cursor, Dialect, Parser, Printer};

const INDENT: &str = "    ";

/// Which operands have the name of their variant before their template.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Naming {
    Never,
    Always,
    /// Those that by themselves would be read as another variant.
    WhereNeeded,
}

/// How the value that is being printed is laid out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// A field of a file: its parts have names, and its lists can take several lines.
    Directive,
    Instruction,
    /// It stands in a comment or for an index, so a body is left out.
    OneLine,
}

pub(super) struct Lister<'l, D> {
    pub(super) style: &'l Listing,
    pub(super) dialect: &'l mut D,
    pub(super) text: &'l mut String,
    word_breaks: Vec<usize>,
    pub(super) indent: usize,
    /// How many bodies lie around the next line.
    pub(super) nesting: usize,
    pub(super) layout: Layout,
    pub(super) aiming: Aiming,
    pub(super) at: Place,
    pub(super) omits_target: bool,
    pub(super) has_left_out_body: bool,
    pub(super) scopes: Vec<Scope>,
    pub(super) known_sets: Vec<KnownSet>,
    pub(super) conventions: &'static Conventions,
    pub(super) rehearsal: Rehearsal,
    /// Reads single operands.
    parser: Parser,
    pub(super) naming: Naming,
    pub(super) shows_marks: bool,
    /// Whether the listing has turned optional spellings on.
    pub(super) takes_optional: bool,
    /// Whether a line is being tried, so that neither the dialect nor a table spells its operands.
    pub(super) is_plain: bool,
    /// Whether the instruction's syntax has no commas, so that a sum needs brackets.
    pub(super) has_no_commas: bool,
    /// Whether the code is in no file.
    pub(super) is_flat: bool,
    /// Room for a line that is tried.
    pub(super) spare: String,
    /// The deepest entry of a table that has been shown for its index.
    pub(super) entry_depth: u8,
    /// Why printing has stopped.
    pub(super) failure: Option<Error>,
    pub(super) outlines: Option<Vec<Outline>>,
    /// That of the outline that is being made.
    pub(super) outline_name: Option<String>,
}

impl<'l, D: Dialect> Lister<'l, D> {
    pub(super) fn new(
        style: &'l Listing,
        conventions: &'static Conventions,
        dialect: &'l mut D,
        text: &'l mut String,
    ) -> Self {
        let mut rehearsal = Rehearsal::default();
        rehearsal.restart(conventions, 0, false);
        Self {
            style,
            dialect,
            text,
            word_breaks: Vec::new(),
            indent: 0,
            nesting: 0,
            layout: Layout::Directive,
            aiming: Aiming::default(),
            at: Place::new(0, 0),
            omits_target: false,
            has_left_out_body: false,
            scopes: Vec::new(),
            known_sets: Vec::new(),
            conventions,
            rehearsal,
            parser: Parser::new(),
            naming: Naming::WhereNeeded,
            shows_marks: false,
            takes_optional: false,
            is_plain: false,
            has_no_commas: false,
            is_flat: false,
            spare: String::new(),
            entry_depth: 0,
            failure: None,
            outlines: None,
            outline_name: None,
        }
    }

    pub(super) fn outlines<E>(
        mut self,
        list: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<Vec<Outline>, E> {
        self.outlines = Some(Vec::new());
        list(&mut self).and(Ok(self.outlines.unwrap_or_default()))
    }

    #[inline]
    pub(super) fn start_line(&mut self, indent: usize) {
        (0..indent).for_each(|_| self.text.push_str(INDENT));
    }

    /// Runs `print` in this `layout`.
    #[inline]
    pub(super) fn print(
        &mut self,
        layout: Layout,
        print: impl FnOnce(&mut Self) -> fmt::Result,
    ) -> Result<(), Error> {
        let (outer, first_break) = (replace(&mut self.layout, layout), self.word_breaks.len());
        let printed = print(self);
        self.layout = outer;
        if self.word_breaks.len() > first_break {
            part_words(self.text, &self.word_breaks.split_off(first_break));
        }
        printed.map_err(|_| self.failure.unwrap_or(Error::invalid("an operand cannot be printed")))
    }

    /// The text of `print`, on one line.
    pub(super) fn apart(&mut self, print: impl FnOnce(&mut Self) -> fmt::Result) -> String {
        let outer = take(self.text);
        // Only a body can fail, and this leaves bodies out.
        let _ = self.print(Layout::OneLine, print);
        replace(self.text, outer)
    }

    /// The name of a body's outline: the key of what holds it, or else its field and offset.
    fn name_of(&self, field: Option<&Field>, offset: u64) -> String {
        let key = self.scopes.iter().rev().find_map(|scope| scope.name.as_deref());
        match (&self.outline_name, key) {
            (Some(outer), _) => format!("{outer}@{offset:#x}"),
            (None, Some(key)) => key.into(),
            (None, None) => format!("{}@{offset:#x}", field.map_or("body", |field| field.name)),
        }
    }
}

impl<D> Write for Lister<'_, D> {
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

impl<D: Dialect> Output for Lister<'_, D> {
    const EXACT: bool = true;
    const IS_LISTING: bool = true;

    #[inline]
    fn names_fields(&self) -> bool {
        self.layout == Layout::Directive || self.style.printer.field_names
    }

    #[inline]
    fn spell(&mut self, slot: Slot, number: i128) -> bool {
        let sees_tables = self.scopes.last().is_some_and(|scope| scope.sees_tables);
        !self.is_plain
            && (self.dialect.print(slot, number, self.text)
                || sees_tables && self.spell_entry(slot, number))
    }

    fn spell_target(&mut self, target: AnyTarget) -> bool {
        let brackets = self.has_no_commas || self.naming != Naming::Never;
        self.aiming.write(target, self.at, self.conventions, brackets, self.text)
    }

    #[inline]
    fn conventions(&self) -> Option<&'static Conventions> {
        Some(self.conventions)
    }

    fn shows_marks(&self) -> bool {
        self.shows_marks
    }

    fn names_variant<T: Value>(&mut self, value: &T) -> bool {
        if self.naming != Naming::WhereNeeded {
            return self.naming == Naming::Always;
        }
        let mut text = String::new();
        Printer::default().print(value, &mut (), &mut text);
        let mut cursor = Cursor::new(text.as_bytes());
        match self.parser.read(T::KIND, Follow::OPERAND, &mut cursor, &mut ()) {
            // Only the assembler can read a body.
            Err(_) => !T::KIND.may_hold_body(),
            Ok(()) => {
                Stored::new(&self.parser.draft.recorder.bytes).unsigned().map(i128::from)
                    != Some(default_number(value))
            }
        }
    }

    fn omits_target(&mut self) -> bool {
        take(&mut self.omits_target)
    }

    fn word_break(&mut self) {
        self.word_breaks.push(self.text.len());
    }

    #[inline]
    fn decimal(&mut self, number: u64) -> fmt::Result {
        self.text.write_str(itoa::Buffer::new().format(number))
    }

    fn body<I: BodySet<C>, C: BodyContext>(
        &mut self,
        body: &Body<'_, I, C>,
        field: Option<&'static Field>,
    ) -> fmt::Result {
        if self.layout == Layout::OneLine {
            self.has_left_out_body = true;
            return self.write_str("{...}");
        }
        let beside = self.beside(field);
        if body.bytes().is_empty() && beside.is_empty() {
            return self.write_str("{}");
        }
        self.text.push_str("{\n");
        let name = self.outlines.as_ref().map(|_| self.name_of(field, body.offset()));
        let context = || body.context().clone().into();
        let listed =
            self.code::<I::Set>(body.reader(), &context, &beside, name, Standing::InBraces);
        if let Err(error) = listed {
            self.failure = Some(error);
            return Err(fmt::Error);
        }
        self.start_line(self.indent);
        self.write_str("}")
    }

    fn open_scope(&mut self, value: &impl Value) {
        self.open(value);
    }

    fn close_scope(&mut self) {
        self.scopes.pop();
    }

    fn declare(&mut self, field: &'static Field, entry: &impl Value) {
        if self.layout != Layout::OneLine {
            self.add_entry(field, entry);
        }
    }

    fn side_table(
        &mut self,
        field: &'static Field,
        print: impl FnOnce(&mut Self) -> fmt::Result,
    ) -> fmt::Result {
        let Some(labels) = self.labels_of_side_table(field) else { return Ok(()) };
        let outer = replace(&mut self.aiming, Aiming::of_labels(labels));
        print(self).map(|()| self.aiming = outer)
    }

    fn breaks_lists(&self) -> bool {
        self.layout == Layout::Directive
    }

    fn break_line(&mut self, deeper: isize) {
        self.indent = self.indent.saturating_add_signed(deeper);
        self.text.push('\n');
        self.start_line(self.indent);
    }
}
