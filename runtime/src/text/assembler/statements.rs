//! The lines of code: labels, instructions, raw units and the entries of side tables.

use alloc::vec::Vec;
use core::mem::take;

use super::Effect;
use crate::builder::Binding;
use crate::error::ErrorKind;
use crate::reflect::Recorder;
use crate::schema::{Field, Kind, Schema};
use crate::stream::low_mask;
use crate::text::listing::leads_with_place;
use crate::text::{Cursor, Dialect, Mistake, Parser, excerpt};

impl Parser {
    /// Reads a text that is nothing but code, and gives its source.
    pub(super) fn all_code(
        &mut self,
        set: &'static Schema,
        cursor: &mut Cursor<'_>,
        dialect: &mut dyn Dialect,
    ) -> usize {
        let source = self.program.new_source();
        self.start_code(source, 0);
        while !cursor.is_at_end() && !self.program.is_full() {
            self.recovering(cursor, |parser, cursor| {
                parser.statement(set, cursor, dialect).and_then(|()| cursor.expect_line_end())
            });
            cursor.next_line();
        }
        self.program.report_unbound(source);
        source
    }

    /// Opens the scope of a source, whose labels targets then name.
    pub(super) fn start_code(&mut self, source: usize, offset: usize) {
        let scope = self.program.open(None, offset);
        self.program.sources.get_mut(source).into_iter().for_each(|source| source.scope = scope);
        (self.program.source, self.program.is_in_code) = (Some(source), true);
    }

    /// Reads code in braces, which is the body in `field`, and gives its source.
    pub(in crate::text) fn braces(
        &mut self,
        set: &'static Schema,
        field: Option<&'static Field>,
        cursor: &mut Cursor<'_>,
        dialect: &mut dyn Dialect,
    ) -> Result<usize, Mistake> {
        let start = cursor.token_start();
        cursor.expect("{")?;
        if self.program.scope.is_none() {
            return Err(Mistake::new(start..start + 1, "only the assembler can read a body"));
        }
        let shared = field.and_then(|field| self.program.source_beside(field));
        let source = shared.unwrap_or_else(|| self.program.new_source());
        let outer = (self.program.source, self.program.is_in_code, take(&mut self.operands));
        self.start_code(source, start);
        let mut is_closed = false;
        while !self.program.is_full()
            && !is_closed
            && (!cursor.is_at_line_end() || cursor.next_line())
        {
            self.recovering(cursor, |parser, cursor| {
                parser.statement(set, cursor, dialect)?;
                is_closed = cursor.eat("}");
                if is_closed { Ok(()) } else { cursor.expect_line_end() }
            });
        }
        self.program.leave();
        (self.program.source, self.program.is_in_code, self.operands) = outer;
        if !is_closed {
            return Err(Mistake::new(start..start + 1, "this `{` is never closed"));
        }
        if shared.is_none() {
            self.program.report_unbound(source);
        }
        Ok(source)
    }

    /// Runs `read`. After a mistake it goes to the end of the statement, which can take several lines.
    pub(super) fn recovering<'t>(
        &mut self,
        cursor: &mut Cursor<'t>,
        read: impl FnOnce(&mut Self, &mut Cursor<'t>) -> Result<(), Mistake>,
    ) {
        let start = *cursor;
        if let Err(mistake) = read(self, cursor) {
            if !self.program.is_full() {
                self.program.apply(Effect::Mistake(mistake));
            }
            *cursor = start;
            cursor.skip_statement();
        }
    }

    /// Defines the label that the cursor has just passed.
    pub(super) fn bind(
        &mut self,
        source: usize,
        name: &[u8],
        cursor: &Cursor<'_>,
    ) -> Result<(), Mistake> {
        self.program.sources.get_mut(source).map_or(Ok(()), |it| it.bind(name, cursor.offset() - 1))
    }

    /// Reads the labels of a line, and what follows them.
    pub(super) fn statement(
        &mut self,
        set: &'static Schema,
        cursor: &mut Cursor<'_>,
        dialect: &mut dyn Dialect,
    ) -> Result<(), Mistake> {
        let index = self.program.source.unwrap_or(0);
        while let Some(name) = cursor.label() {
            self.bind(index, name, cursor)?;
        }
        if cursor.is_at_line_end()
            || cursor.rest().starts_with(b"}") && self.depth > 0
            || dialect.directive(cursor)?
        {
            return Ok(());
        }
        if cursor.rest().starts_with(b"!") && self.side_entry(cursor, dialect)? {
            return Ok(());
        }
        let (start, is_raw) = (cursor.token_start(), cursor.eat(".units"));
        if is_raw {
            self.draft.recorder.bytes = Recorder::of(&units(set, cursor)?);
        } else {
            self.read(Kind::Derived(set), cursor, dialect)?;
        }
        self.program
            .sources
            .get_mut(index)
            .into_iter()
            .for_each(|it| it.add(&self.draft.recorder.bytes, start, is_raw));
        Ok(())
    }

    /// Reads `!name` and an entry of that side table, for the next instruction. Says whether it did.
    fn side_entry(
        &mut self,
        cursor: &mut Cursor<'_>,
        dialect: &mut dyn Dialect,
    ) -> Result<bool, Mistake> {
        let (start, mut ahead) = (cursor.token_start(), *cursor);
        ahead.take(1);
        let name = ahead.word();
        let Some((list, field)) = self.program.side_table(name) else { return Ok(false) };
        let (Kind::List(&entry), true) = (field.kind, leads_with_place(field)) else {
            let message =
                format_args!("the entries of `{}` do not start with a position", excerpt(name));
            return Err(Mistake::new(start..ahead.offset(), message));
        };
        *cursor = ahead;
        let next = self
            .program
            .source
            .and_then(|it| self.program.sources.get(it))
            .map_or(0, |it| it.items.len());
        self.here = self.program.label(Binding::Once(next));
        let read = self.read_field(entry, field, cursor, dialect);
        self.here = None;
        let recording = take(&mut self.draft.recorder.bytes);
        read.map(|()| self.program.apply(Effect::Entry(list, recording))).and(Ok(true))
    }
}

fn units(set: &Schema, cursor: &mut Cursor<'_>) -> Result<Vec<u64>, Mistake> {
    let (mut units, bits) = (Vec::new(), set.frame.map_or(8, |frame| frame.unit_bits));
    while units.is_empty() || cursor.eat(",") {
        let start = cursor.token_start();
        let value = u64::try_from(cursor.integer()?);
        let span = start..cursor.offset();
        let value = value.map_err(|_| Mistake::new(span.clone(), "a unit cannot be negative"))?;
        if value > low_mask(bits) {
            return Err(Mistake::new(span, ErrorKind::TooWide { value, bits }));
        }
        units.push(value);
    }
    Ok(units)
}
