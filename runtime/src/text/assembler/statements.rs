//! The lines of code: labels, instructions and the entries of side tables.

use alloc::sync::Arc;
use core::mem::{replace, take};

use super::Effect;
use super::directives::unknown_directive;
use super::macros::Insertion;
use super::repeats::Key;
use super::source::Choice;
use super::texts::Origin;
use super::values::Node;
use crate::operand::Label;
use crate::schema::{Field, Kind, Schema};
use crate::text::expression::Follow;
use crate::text::listing::leads_with_place;
use crate::text::{Cursor, Dialect, Mistake, Parser, excerpt, names};

/// Up to this many bytes of text are not worth keeping for their repeats.
const SHORT_TEXT: usize = 64;

/// Reads a line, and says whether that closes the lines that it is among.
pub(super) type ReadLine<'r> =
    dyn FnMut(&mut Parser, &mut Cursor<'_>) -> Result<bool, Mistake> + 'r;

/// What `{size 3}` and its kin ask of an instruction.
#[derive(Default)]
pub(super) struct Forcing {
    pub(super) variant: Option<u16>,
    least: u32,
    skipped_forms: u16,
}

impl Parser {
    /// Reads a text that is nothing but code, and gives its source.
    pub(super) fn all_code(
        &mut self,
        set: &'static Schema,
        origin: u64,
        cursor: &mut Cursor<'_>,
        dialect: &mut dyn Dialect,
    ) -> usize {
        let source = self.start_whole(origin);
        // A dialect that has no size has no state.
        if size_of_val(dialect) == 0 && cursor.adjacent().len() > SHORT_TEXT {
            self.keep_lines(set);
        }
        self.lines(cursor, &mut |parser, cursor| {
            parser.statement(set, cursor, dialect).and(Ok(false))
        });
        self.program.report_unbound(source);
        source
    }

    /// Opens a source that is in no file.
    pub(in crate::text) fn start_whole(&mut self, origin: u64) -> usize {
        let source = self.program.new_source();
        self.start_code(source, 0);
        self.program
            .sources
            .last_mut()
            .into_iter()
            .for_each(|it| (it.is_whole, it.origin) = (true, origin));
        source
    }

    /// Opens the scope of a source, whose labels targets then name.
    pub(super) fn start_code(&mut self, source: usize, offset: usize) {
        let scope = self.program.open(None, offset);
        self.program.sources.get_mut(source).into_iter().for_each(|source| source.scope = scope);
        (self.program.source, self.program.is_in_code) = (Some(source), true);
    }

    /// Has `read` take each line, and the lines of what that inserts. Says whether one closed them.
    pub(super) fn lines(&mut self, cursor: &mut Cursor<'_>, read: &mut ReadLine<'_>) -> bool {
        let open = self.program.conditions.len();
        let (outer, mut is_closed) = (replace(&mut self.program.outer_conditions, open), false);
        while !self.program.is_full()
            && !is_closed
            && (!cursor.is_at_line_end() || cursor.next_line())
        {
            let start = *cursor;
            match read(self, cursor).and_then(|closes| {
                if closes { Ok(true) } else { cursor.expect_line_end().and(Ok(false)) }
            }) {
                Ok(closes) => is_closed = closes,
                Err(mistake) => {
                    self.program.blame(mistake);
                    *cursor = start;
                    cursor.skip_statement();
                }
            }
            if let Some(insertion) = self.program.insertion.take() {
                self.insert(insertion, read);
            }
        }
        for condition in self.program.conditions.split_off(open) {
            if !self.program.is_full() {
                self.program.blame(Mistake::new(condition.span, "this has no `.endif`"));
            }
        }
        self.program.outer_conditions = outer;
        is_closed
    }

    #[inline(never)]
    fn insert(&mut self, insertion: Insertion, read: &mut ReadLine<'_>) {
        let (body, count, call) = match insertion {
            Insertion::Text(text) => return self.inserted_lines(text, read),
            Insertion::Repeat { body, count, call } => (body, count, call),
        };
        if let Err(mistake) = self.program.texts.check_calls(count, &call) {
            return self.program.blame(mistake);
        }
        let mistakes = self.program.mistakes.len();
        for number in 0..count {
            let mut digits = itoa::Buffer::new();
            match self.program.expand(&body, &[digits.format(number).as_bytes()], call.clone()) {
                Ok(text) => self.inserted_lines(text, read),
                Err(mistake) => self.program.blame(mistake),
            }
            if self.program.mistakes.len() > mistakes || self.program.is_full() {
                return;
            }
        }
    }

    fn inserted_lines(&mut self, text: usize, read: &mut ReadLine<'_>) {
        let Some((bytes, start)) =
            self.program.texts.inserted.get(text).map(|it| (Arc::clone(&it.bytes), it.start))
        else {
            return;
        };
        let mut cursor = Cursor::following(self.program.conventions(), &bytes, start);
        if self.lines(&mut cursor, read) {
            self.program.blame(cursor.mistake(
                cursor.offset() - 1,
                "this closes a body that was opened in another text",
            ));
        }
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
        let is_closed = self.lines(cursor, &mut |parser, cursor| {
            parser.statement(set, cursor, dialect).map(|()| cursor.eat("}"))
        });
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

    /// Defines the label of any sort that comes next, and says whether there is one.
    #[inline]
    fn label(&mut self, source: usize, cursor: &mut Cursor<'_>) -> Result<bool, Mistake> {
        let (start, mut ahead) = (cursor.token_start(), *cursor);
        let name = ahead.name();
        let digits = ahead.adjacent().iter().take_while(|it| it.is_ascii_digit()).count();
        let digits = ahead.split_adjacent(digits).adjacent();
        if !ahead.eat_adjacent(b':') || ahead.touches(|next| next == b'=') {
            return Ok(false);
        }
        if ahead.touches(|next| next == b':') {
            return Err(ahead.mistake(start, "a name cannot have `::` in it"));
        }
        *cursor = ahead;
        let span = start..cursor.offset() - 1;
        if name.is_empty() {
            let name = self.program.next_counted_name(digits);
            return self.program.bind(source, &name, span).and(Ok(true));
        }
        self.program.bind(source, name, span).and(Ok(true))
    }

    /// Reads the labels of a line, and what follows them.
    pub(super) fn statement(
        &mut self,
        set: &'static Schema,
        cursor: &mut Cursor<'_>,
        dialect: &mut dyn Dialect,
    ) -> Result<(), Mistake> {
        let Err(mut key) = self.repeat(cursor) else { return Ok(()) };
        while self.label(self.program.source.unwrap_or(0), cursor)? {
            let Err(later) = self.repeat(cursor) else { return Ok(()) };
            key = later;
        }
        if cursor.is_at_line_end()
            || cursor.rest().starts_with(b"}") && self.depth > 0
            || self.dialect_line(cursor, dialect)?
            || cursor.rest().starts_with(b"!") && self.side_entry(cursor, dialect)?
            || self.other_line(Some(set), cursor)?
        {
            return Ok(());
        }
        let mut before = *cursor;
        self.new_instruction(set, key, cursor, dialect).map_err(|mistake| {
            let is_dotted = before.rest().starts_with(b".")
                && !set.variants.iter().any(|it| it.name.starts_with('.'));
            if is_dotted && mistake.span.start == before.offset() {
                unknown_directive(before, core::iter::empty())
            } else {
                mistake
            }
        })
    }

    /// Lets the dialect read the line, and says whether it did.
    #[inline]
    pub(super) fn dialect_line(
        &mut self,
        cursor: &mut Cursor<'_>,
        dialect: &mut dyn Dialect,
    ) -> Result<bool, Mistake> {
        let start = cursor.token_start();
        if dialect.directive(cursor)? {
            return Ok(true);
        }
        let Some(text) = dialect.expand(cursor)? else { return Ok(false) };
        let text =
            self.program.texts.insert(text.as_bytes(), Origin::Dialect, start..cursor.offset())?;
        self.program.insertion = Some(Insertion::Text(text));
        Ok(true)
    }

    /// Reads a mark and an instruction into the draft, and gives the mark.
    pub(super) fn marked(
        &mut self,
        set: &'static Schema,
        cursor: &mut Cursor<'_>,
        dialect: &mut dyn Dialect,
    ) -> Result<Forcing, Mistake> {
        let forcing = if cursor.rest().starts_with(b"{") {
            forcing(set, cursor)?
        } else {
            Forcing::default()
        };
        let can_fork = replace(&mut self.choices.can_fork, true);
        let takes_labels = replace(&mut self.program.takes_labels, true);
        self.choices.required = forcing.variant;
        let read = self.read(Kind::Derived(set), Follow::LINE_END, cursor, dialect);
        (self.choices.can_fork, self.program.takes_labels, self.choices.required) =
            (can_fork, takes_labels, None);
        read.and(Ok(forcing))
    }

    /// Reads an instruction, and adds it to the code.
    pub(in crate::text) fn instruction(
        &mut self,
        set: &'static Schema,
        cursor: &mut Cursor<'_>,
        dialect: &mut dyn Dialect,
    ) -> Result<(), Mistake> {
        self.repeat(cursor).or_else(|key| self.new_instruction(set, key, cursor, dialect))
    }

    /// The same for one that is no repeat. It is kept under `key`.
    fn new_instruction(
        &mut self,
        set: &'static Schema,
        key: Option<Key<'_>>,
        cursor: &mut Cursor<'_>,
        dialect: &mut dyn Dialect,
    ) -> Result<(), Mistake> {
        let (start, outer) = (cursor.token_start(), take(&mut self.choices.found));
        let read = self.marked(set, cursor, dialect);
        let (found, Forcing { least, skipped_forms, .. }) =
            (replace(&mut self.choices.found, outer), read?);
        let Some(source) = self.program.source.and_then(|it| self.program.sources.get_mut(it))
        else {
            return Ok(());
        };
        let (first, first_hole) = (source.readings.len(), source.holes.len());
        match found.has_placeholder {
            true => source.add_readings(set, &self.draft.recorder.bytes, &self.choices, first),
            false => source.add_reading(&self.draft.recorder.bytes),
        }
        // A body is made only once.
        source.readings.truncate(if found.has_body { first + 1 } else { usize::MAX });
        source.has_bodies |= found.has_body;
        let (readings, has_body) = (first as u32..source.readings.len() as u32, found.has_body);
        let prefers_long = found.is_wide && cursor.conventions.is_forward_wide;
        let choice = Choice { readings, least, skipped_forms, prefers_long, has_body, repeated: 0 };
        source.add_instruction(start, choice, first_hole, found.looks_ahead);
        key.inspect(|key| source.keep_line(key, cursor.offset() - start, found));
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
        let source = self.program.source.unwrap_or(0);
        let next = self.program.sources.get(source).map_or(0, |it| it.items.len());
        self.here =
            self.program.node(Node::At(next)).map(|index| Label { builder: source as u32, index });
        let outer = (take(&mut self.choices.can_fork), take(&mut self.program.takes_labels));
        let read = self.read_field(entry, field, cursor, dialect);
        (self.choices.can_fork, self.program.takes_labels, self.here) = (outer.0, outer.1, None);
        let recording = take(&mut self.draft.recorder.bytes);
        read.map(|()| self.program.apply(Effect::Entry(list, recording))).and(Ok(true))
    }
}

/// Reads a mark, such as `{size 3}` or `{Absolute, form 2}`.
fn forcing(set: &'static Schema, cursor: &mut Cursor<'_>) -> Result<Forcing, Mistake> {
    let mut forcing = Forcing::default();
    while cursor.eat("{") || cursor.eat(",") {
        let (start, word) = (cursor.token_start(), cursor.word());
        let has_number = cursor.rest().first().is_some_and(u8::is_ascii_digit);
        let number = if has_number { cursor.integer()? } else { 0 };
        match word {
            b"size" if let Ok(units @ 1..) = number.try_into() => forcing.least = units,
            b"form" if let Ok(forms) = (number - 1).try_into() => forcing.skipped_forms = forms,
            _ if has_number || word.is_empty() => {
                return Err(cursor.mistake(
                    start,
                    "a mark has `size` or `form` and a number from 1, or the name of a variant",
                ));
            }
            key => {
                let index = set.variants.iter().position(|variant| variant.key.as_bytes() == key);
                let unknown = || {
                    cursor.mistake(
                        start,
                        names::unknown("variant", key, set.variants.iter().map(|it| it.key)),
                    )
                };
                forcing.variant = Some(index.ok_or_else(unknown)? as u16);
            }
        }
    }
    cursor.expect("}").and(Ok(forcing))
}
