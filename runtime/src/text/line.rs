//! The syntax of one instruction, read as its schema directs.

use alloc::string::ToString;
use alloc::vec::Vec;
use core::mem::{replace, swap, take};

use super::assembler::Effect;
use super::cursor::{Cursor, is_word_byte};
use super::nesting::Effort;
use super::{Dialect, Mistake, Names, Parser, scalars};
use crate::operand::Label;
use crate::reflect::spelling::{is_enclosed, is_listed_by_element, is_spread, label_of, syntax_of};
use crate::reflect::{Draft, Slot};
use crate::schema::{
    Anchor, Class, Field, Kind, Link, Piece, Role, Schema, Syntax, Variant, field_at, variant_at,
};

/// What a value inherits from the fields that enclose it.
#[derive(Clone, Copy, Default)]
pub(super) struct ParseSite {
    pub(super) field: Option<&'static Field>,
    pub(super) role: Option<Role>,
    /// Whether a definition here stands before the `=`.
    pub(super) hoists: bool,
    /// Whether it is inside its field's list.
    pub(super) is_listed: bool,
}

impl ParseSite {
    pub(super) fn inside(self, field: &'static Field) -> Self {
        let hoists = self.hoists && field.role() != Some(Role::Def) && is_spread(field.kind);
        Self { field: Some(field), role: self.role.or(field.role()), hoists, is_listed: false }
    }
}

pub(super) struct Line<'p, 't> {
    pub(super) parser: &'p mut Parser,
    pub(super) dialect: &'p mut dyn Dialect,
    pub(super) cursor: Cursor<'t>,
    /// What remains of the text before the `=`.
    definitions: Cursor<'t>,
    /// Where the last comma ended, so that no second one is taken.
    comma_end: usize,
}

pub(super) type Outcome = Result<(), Mistake>;

impl Parser {
    /// Records the value at the cursor in the parser's draft.
    pub(super) fn read(
        &mut self,
        kind: Kind,
        cursor: &mut Cursor<'_>,
        dialect: &mut dyn Dialect,
    ) -> Outcome {
        let hoists = syntax_of(kind) == Syntax::Assignment;
        self.read_at(kind, ParseSite { hoists, ..ParseSite::default() }, cursor, dialect)
    }

    /// The same for a value that stands by itself in `field`, or in its list.
    pub(super) fn read_field(
        &mut self,
        kind: Kind,
        field: &'static Field,
        cursor: &mut Cursor<'_>,
        dialect: &mut dyn Dialect,
    ) -> Outcome {
        let place = ParseSite {
            is_listed: is_listed_by_element(field),
            ..ParseSite::default().inside(field)
        };
        self.read_at(kind, place, cursor, dialect)
    }

    #[inline]
    pub(super) fn read_at(
        &mut self,
        kind: Kind,
        place: ParseSite,
        cursor: &mut Cursor<'_>,
        dialect: &mut dyn Dialect,
    ) -> Outcome {
        let (start, mut draft) = (cursor.token_start(), take(&mut self.draft));
        if self.depth == 0 && self.entry_depth == 0 {
            self.effort = Effort::new(start);
        }
        draft.recorder.bytes.clear();
        self.operands.clear();
        let equals = if place.hoists { find_equals(cursor.rest()) } else { None };
        let definitions = cursor.split_off(equals.unwrap_or(0));
        cursor.take(equals.is_some().into());
        let comma_end = cursor.token_start();
        let mut line = Line { parser: self, dialect, cursor: *cursor, definitions, comma_end };
        let outcome = line.value(kind, place, &mut draft);
        let mut definitions = line.definitions;
        if outcome.is_ok() {
            *cursor = line.cursor;
        }
        (self.draft, self.span) = (draft, start..cursor.offset());
        self.effort.check().and(outcome)?;
        if definitions.is_at_line_end() { Ok(()) } else { Err(definitions.expected("`=`")) }
    }
}

/// The `=` after an instruction's definitions, which has a blank after it.
fn find_equals(text: &[u8]) -> Option<usize> {
    let mut pairs =
        text.windows(2).take_while(|pair| !matches!(pair, [b'\n' | b'\r' | b';' | b'"' | b'{', _]));
    pairs.position(|pair| matches!(pair, [b'=', b' ' | b'\t']))
}

impl Line<'_, '_> {
    pub(super) fn skip_comma(&mut self) {
        if self.cursor.token_start() != self.comma_end && self.cursor.eat(",") {
            self.comma_end = self.cursor.token_start();
        }
    }

    fn is_at_close(&mut self) -> bool {
        self.cursor.is_at_line_end() || matches!(self.cursor.rest(), [b')' | b']' | b'}', ..])
    }

    pub(super) fn value(&mut self, kind: Kind, place: ParseSite, draft: &mut Draft) -> Outcome {
        let start = self.cursor.token_start();
        if let Some(field) = place.field.filter(|_| kind.is_integer()) {
            let slot = Slot { field, kind, role: place.role };
            if let Some(Link::FileVersion { .. }) = field.link {
                self.note_version(kind);
            }
            let number = match self.dialect.parse(slot, &mut self.cursor)? {
                None => self.symbol(slot)?,
                number => number,
            };
            if let Some(number) = number {
                let span = start..self.cursor.offset();
                return draft.integer(kind, number).map_err(|error| Mistake::new(span, error));
            }
        }
        match kind {
            Kind::Derived(schema) if self.is_scope(kind) => self.scope(schema, place, draft),
            Kind::Derived(schema) => self.derived(schema, place, draft),
            Kind::Recursive(inner) => self.deeper(|line| line.enclosed(inner(), place, draft)),
            Kind::Body(body) => self.body(body, place, draft),
            Kind::Optional(inner) => {
                let is_present = !self.is_at_close() && !self.cursor.eat("_");
                draft.number(is_present.into());
                if is_present { self.enclosed(*inner, place, draft) } else { Ok(()) }
            }
            Kind::List(element) => self.list(*element, place, draft).map(drop),
            Kind::Array { element, length } => match self.list(*element, place, draft)? {
                found if found == length => Ok(()),
                found => {
                    let message = format_args!("expected {length} elements, found {found}");
                    Err(Mistake::new(start..self.cursor.offset(), message))
                }
            },
            Kind::Target(_) if let Some(label) = self.label()? => {
                [1, label.to_bits()].into_iter().for_each(|number| draft.number(number));
                Ok(())
            }
            Kind::Target(addressing) if addressing.anchor == Anchor::Zero => {
                self.cursor.eat("@");
                scalars::parse(kind, &mut self.cursor, draft)
            }
            _ => scalars::parse(kind, &mut self.cursor, draft),
        }
    }

    fn label(&mut self) -> Result<Option<Label>, Mistake> {
        match self.parser.program.scope {
            Some(_) => {
                Ok(self.parser.here.take().or_else(|| self.parser.program.target(&mut self.cursor)))
            }
            None => self.dialect.parse_target(&mut self.cursor),
        }
    }

    pub(super) fn enclosed(&mut self, kind: Kind, place: ParseSite, draft: &mut Draft) -> Outcome {
        if !is_enclosed(kind) {
            return self.value(kind, place, draft);
        }
        self.cursor.expect("(")?;
        self.value(kind, place, draft)?;
        self.cursor.expect(")")
    }

    /// Outside of code, a list can take several lines.
    fn has_element(&mut self) -> bool {
        let program = &self.parser.program;
        if program.scope.is_some() && !program.is_in_code && self.cursor.is_at_line_end() {
            self.cursor.next_line();
        }
        !self.is_at_close()
    }

    fn list(
        &mut self,
        element: Kind,
        place: ParseSite,
        draft: &mut Draft,
    ) -> Result<usize, Mistake> {
        let (start, mut count) = (draft.open_list(), 0);
        if element.is_integer() && self.cursor.rest().starts_with(b"\"") {
            self.cursor.characters(|number| {
                count += 1;
                draft.integer(element, number).map_err(|error| error.to_string())
            })?;
        } else {
            self.cursor.expect("[")?;
            let entries = self.list_apart(place);
            let place = ParseSite { is_listed: true, ..place };
            while self.has_element() {
                let before = self.cursor.token_start();
                match entries {
                    Some(list) => self.entry(list, element, place)?,
                    None => self.enclosed(element, place, draft)?,
                }
                if self.cursor.token_start() == before {
                    break;
                }
                self.skip_comma();
                count += usize::from(entries.is_none());
            }
            entries.inspect(|&list| self.parser.program.apply(Effect::ListEnd(list)));
            self.cursor.expect("]")?;
        }
        draft.close_list(start, count);
        Ok(count)
    }

    pub(super) fn derived(
        &mut self,
        schema: &'static Schema,
        place: ParseSite,
        draft: &mut Draft,
    ) -> Outcome {
        if self.parser.names.table(schema).has_templates {
            return self.best_form(schema, place, draft);
        }
        let index = match schema.class {
            Class::Mask => return self.mask(schema, place, draft),
            Class::Group { .. } => 0,
            _ => self.name(schema)?,
        };
        self.variant(schema, index, place, draft)
    }

    /// The variant at `index`, after its name.
    fn variant(
        &mut self,
        schema: &'static Schema,
        index: usize,
        place: ParseSite,
        draft: &mut Draft,
    ) -> Outcome {
        let variant = variant_at(schema, index);
        draft.number(index as u64);
        match (schema.class, variant.template) {
            (_, Some(pieces)) => self.template(variant, pieces, place, draft),
            (Class::Enum, _) if variant.fields.is_empty() => Ok(()),
            (Class::Enum, _) => self.parameters(|line| line.fields(variant, place, draft)),
            (Class::Group { prefix }, _) => {
                self.literal(prefix)?;
                match variant.fields {
                    // The dialect has been asked about the newtype, so it is not asked again.
                    [only] if Kind::Derived(schema).is_integer() => {
                        self.value(only.kind, ParseSite { field: None, ..place }, draft)
                    }
                    _ => self.fields(variant, place, draft),
                }
            }
            _ => self.fields(variant, place, draft),
        }
    }

    /// Of an enum with templates, the variant that reads the most text.
    fn best_form(
        &mut self,
        schema: &'static Schema,
        place: ParseSite,
        draft: &mut Draft,
    ) -> Outcome {
        let (start, comma_end, here) = (self.cursor, self.comma_end, self.parser.here);
        let variants = schema.variants.iter().enumerate();
        let templated = variants.filter(|(_, each)| each.template.is_some()).map(|(i, _)| Some(i));
        let attempts = templated.chain([None]).map(|index| {
            let (mut part, first_effect) = (Draft::new(), self.parser.program.attempt());
            self.parser.here = here;
            (self.cursor, self.comma_end) = (start, comma_end);
            let index = index.map_or_else(|| self.name(schema), Ok);
            let outcome = index.and_then(|index| self.variant(schema, index, place, &mut part));
            let reach =
                outcome.as_ref().map_or_else(|wrong| wrong.span.start, |()| self.cursor.offset());
            let after =
                (self.cursor, self.parser.here, self.parser.program.take_back(first_effect));
            (core::cmp::Reverse((outcome.is_ok(), reach)), outcome, after, part)
        });
        let Some((_, outcome, (cursor, here, effects), part)) =
            attempts.min_by_key(|attempt| attempt.0)
        else {
            return Ok(());
        };
        (self.cursor, self.parser.here) = (cursor, here);
        effects.into_iter().for_each(|effect| self.parser.program.apply(effect));
        draft.append(&part);
        outcome
    }

    /// The longest name of `schema` that the text starts with.
    fn name(&mut self, schema: &'static Schema) -> Result<usize, Mistake> {
        let (rest, table) = (self.cursor.rest(), self.parser.names.table(schema));
        let limit = rest.iter().take(table.longest).take_while(|byte| **byte > b' ').count();
        let found = (1..=limit).rev().find_map(|length| {
            let (name, after) = rest.split_at(length);
            let goes_on = matches!(after, [b'.', next, ..] | [next, ..] if is_word_byte(*next));
            let splits_word =
                goes_on && name.last().is_some_and(|&last| last != b'.' && is_word_byte(last));
            Some((length, if splits_word { None } else { table.find(name) }?))
        });
        let Some((length, index)) = found else { return Err(self.unknown_name(schema)) };
        self.cursor.take(length);
        let is_current = |variant: &Variant| {
            variant.encodings.iter().any(|each| each.versions.contains(&self.parser.version))
        };
        let first = variant_at(schema, index);
        if schema.class == Class::Mask || is_current(first) {
            return Ok(index);
        }
        let mut variants = schema.variants.iter();
        Ok(variants.position(|each| each.name == first.name && is_current(each)).unwrap_or(index))
    }

    #[cold]
    fn unknown_name(&mut self, schema: &'static Schema) -> Mistake {
        let start = self.cursor.token_start();
        match (self.cursor.word(), schema.class) {
            ([], Class::Instructions(_)) => self.cursor.expected("an instruction"),
            ([], _) => self.cursor.expected(format_args!("a name of {}", schema.name)),
            (name, _) => Mistake::new(start..self.cursor.offset(), Names::unknown(schema, name)),
        }
    }

    fn mask(&mut self, schema: &'static Schema, place: ParseSite, draft: &mut Draft) -> Outcome {
        let (start, mut bits) = (self.cursor.token_start(), 0);
        loop {
            let before = self.cursor;
            bits |= match self.name(schema) {
                Ok(index) => 1 << field_at(variant_at(schema, 0), index).bit.unwrap_or(0),
                Err(unknown) => {
                    self.cursor = before;
                    if self.cursor.eat("None") { 0 } else { self.raw_bits().ok_or(unknown)? }
                }
            };
            if !self.cursor.eat("|") {
                break;
            }
        }
        draft.number(0);
        let span = start..self.cursor.offset();
        self.parameters(|line| {
            let refuse = |error| Mistake::new(span, error);
            draft.mask(schema, bits, refuse, |draft, field, kind| {
                line.skip_comma();
                line.value(kind, place.inside(field), draft)
            })
        })
    }

    fn raw_bits(&mut self) -> Option<u64> {
        self.cursor.integer().ok()?.try_into().ok()
    }

    /// Reads what is in the brackets after a name. With no brackets, it reads an empty text.
    fn parameters(&mut self, read: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if self.cursor.eat_adjacent(b'(') {
            read(self)?;
            return self.cursor.expect(")");
        }
        let after = replace(&mut self.cursor, Cursor::new(b""));
        let outcome = read(self);
        self.cursor = after;
        outcome.map_err(|_| after.expected("`(` and parameters straight after the name"))
    }

    fn fields(
        &mut self,
        variant: &'static Variant,
        place: ParseSite,
        draft: &mut Draft,
    ) -> Outcome {
        variant.fields.iter().try_for_each(|field| {
            let is_hoisted = place.hoists && field.role() == Some(Role::Def);
            if is_hoisted {
                swap(&mut self.cursor, &mut self.definitions);
            }
            let outcome = self.field(variant, field, place.inside(field), draft);
            if is_hoisted {
                swap(&mut self.cursor, &mut self.definitions);
            }
            outcome
        })
    }

    fn field(
        &mut self,
        variant: &'static Variant,
        field: &'static Field,
        place: ParseSite,
        draft: &mut Draft,
    ) -> Outcome {
        self.skip_comma();
        if field.within().is_some() {
            return self.side_table(field, place, draft);
        }
        let (mut after_label, own) = (self.cursor, label_of(variant, field));
        let label = own.and_then(|_| after_label.label());
        let is_named = label == Some(field.name.as_bytes());
        if is_named {
            self.cursor = after_label;
        } else if label.is_some() && matches!(field.kind, Kind::Optional(_)) {
            draft.number(0);
            return Ok(());
        } else if label.is_some() && !is_spread(field.kind) {
            return Err(self.cursor.expected(format_args!("the operand `{}`", field.name)));
        }
        let start = self.cursor.token_start();
        let outcome = match field.kind {
            Kind::Derived(_) if is_named => self.enclosed(field.kind, place, draft),
            _ => self.value(field.kind, place, draft),
        };
        self.parser.operands.push((field, start..self.cursor.offset()));
        outcome.map_err(|mistake| match own {
            Some(name) if mistake.span == (start..start) => {
                Mistake::new(mistake.span, format_args!("the operand `{name}` is missing"))
            }
            _ => mistake,
        })
    }

    fn template(
        &mut self,
        variant: &'static Variant,
        pieces: &[Piece],
        place: ParseSite,
        draft: &mut Draft,
    ) -> Outcome {
        let mut parts: Vec<_> = variant.fields.iter().map(|_| Draft::new()).collect();
        for piece in pieces {
            match *piece {
                Piece::Text(text) => text.split(' ').try_for_each(|word| self.literal(word))?,
                Piece::Optional(lead, index) if !self.cursor.eat(lead.trim()) => {
                    parts.get_mut(usize::from(index)).into_iter().for_each(|part| part.number(0));
                }
                Piece::Field(index) | Piece::Optional(_, index) => {
                    let field = field_at(variant, index.into());
                    let Some(part) = parts.get_mut(usize::from(index)) else { continue };
                    let start = self.cursor.token_start();
                    let place = ParseSite { hoists: false, ..place.inside(field) };
                    match field.within() {
                        Some(_) => self.side_table(field, place, part)?,
                        None => self.value(field.kind, place, part)?,
                    }
                    self.parser.operands.push((field, start..self.cursor.offset()));
                }
            }
        }
        parts.iter().for_each(|part| draft.append(part));
        Ok(())
    }

    /// Moves past a prefix or a template's text. An operand can follow with no blank between.
    fn literal(&mut self, text: &str) -> Outcome {
        let before = self.cursor;
        for part in
            text.as_bytes().chunk_by(|&left, &right| is_word_byte(left) && is_word_byte(right))
        {
            if self.cursor.take(part.len()) != part {
                return Err(before.expected(format_args!("`{text}`")));
            }
        }
        Ok(())
    }
}
