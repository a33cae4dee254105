//! The syntax of one instruction, read as its schema directs.

use alloc::string::ToString;
use core::mem::{replace, swap, take};

use super::assembler::Effect;
use super::cursor::Cursor;
use super::expression::Follow;
use super::nesting::Effort;
use super::{Dialect, Mistake, Parser, scalars};
use crate::reflect::spelling::{
    conventions_of, is_enclosed, is_listed_by_element, is_spread, label_of, syntax_of,
};
use crate::reflect::{Draft, Slot};
use crate::schema::{
    Class, Field, Kind, Link, Role, Schema, Spelling, Syntax, Variant, field_at, variant_at,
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
    /// Whether it is joined to the instruction's name.
    pub(super) is_suffix: bool,
    pub(super) signless_bits: Option<u8>,
    pub(super) follow: Follow,
}

impl ParseSite {
    #[inline]
    pub(super) fn inside(self, field: &'static Field) -> Self {
        let hoists = self.hoists && field.role() != Some(Role::Def) && is_spread(field.kind);
        let (role, signless_bits) =
            (self.role.or(field.role()), self.signless_bits.or(field.signless_bits));
        Self { field: Some(field), role, hoists, is_listed: false, signless_bits, ..self }
    }

    #[inline]
    pub(super) fn before(self, follow: Follow) -> Self {
        Self { follow, ..self }
    }
}

pub(super) struct Line<'p, 't> {
    pub(super) parser: &'p mut Parser,
    pub(super) dialect: &'p mut dyn Dialect,
    pub(super) cursor: Cursor<'t>,
    /// What remains of the text before the `=`.
    pub(super) definitions: Cursor<'t>,
    /// Where the last comma ended, so that no second one is taken.
    pub(super) comma_end: usize,
    /// Where the last prefix or text of a template ended, and its last byte.
    pub(super) text_end: (usize, u8),
    /// The value that is being read, with all its parts.
    pub(super) root: Kind,
}

pub(super) type Outcome = Result<(), Mistake>;

impl Parser {
    /// Records the value at the cursor in the parser's draft.
    pub(super) fn read(
        &mut self,
        kind: Kind,
        follow: Follow,
        cursor: &mut Cursor<'_>,
        dialect: &mut dyn Dialect,
    ) -> Outcome {
        if self.program.scope.is_none() && !conventions_of(kind).is_usual {
            cursor.conventions = conventions_of(kind);
        }
        let hoists = syntax_of(kind) == Syntax::Assignment;
        self.read_at(kind, ParseSite { hoists, follow, ..ParseSite::default() }, cursor, dialect)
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
            self.choices.clear();
        }
        draft.recorder.bytes.clear();
        self.operands.clear();
        let equals = if place.hoists { find_equals(cursor.rest()) } else { None };
        let definitions = cursor.split_off(equals.unwrap_or(0));
        cursor.take(equals.is_some().into());
        let comma_end = cursor.token_start();
        let mut line = Line {
            parser: self,
            dialect,
            cursor: *cursor,
            definitions,
            comma_end,
            text_end: (usize::MAX, 0),
            root: kind,
        };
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

    pub(super) fn is_at_close(&mut self) -> bool {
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
                return self.record(kind, Ok(number), start, draft);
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
            Kind::List(element)
                if place.field.is_some_and(|it| it.spelling == Spelling::Ranges) =>
            {
                self.ranges(*element, place, draft)
            }
            Kind::List(element) => self.list(*element, place, draft).map(drop),
            Kind::Array { element, length } => match self.list(*element, place, draft)? {
                found if found == length => Ok(()),
                found => {
                    let message = format_args!("expected {length} elements, found {found}");
                    Err(Mistake::new(start..self.cursor.offset(), message))
                }
            },
            Kind::Target(addressing) => self.target(addressing, place, draft),
            Kind::Unsigned { bits: ..=64 } | Kind::Signed { bits: ..=64 } => {
                self.integer(kind, place, draft)
            }
            _ => scalars::parse(kind, &mut self.cursor, draft),
        }
    }

    pub(super) fn enclosed(&mut self, kind: Kind, place: ParseSite, draft: &mut Draft) -> Outcome {
        if !is_enclosed(kind) {
            return self.value(kind, place, draft);
        }
        self.cursor.expect("(")?;
        self.value(kind, place.before(Follow::CLOSE), draft)?;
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
            let place = ParseSite { is_listed: true, follow: Follow::OPERAND, ..place };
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
        let is_newtype = Kind::Derived(schema).inside_newtype().is_some();
        let place =
            ParseSite { signless_bits: place.signless_bits.filter(|_| is_newtype), ..place };
        match schema.class {
            Class::Mask => self.mask(schema, place, draft),
            Class::Group { .. } => self.variant(schema, 0, place, draft),
            _ => self.named(schema, place, draft),
        }
    }

    /// The variant at `index`, after its name.
    pub(super) fn variant(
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
            (Class::Enum, _) => {
                self.parameters(|line| line.fields(variant, place.before(Follow::CLOSE), draft))
            }
            (Class::Group { prefix }, _) => {
                self.literal(prefix)?;
                match variant.fields {
                    // The dialect has been asked about the newtype, so it is not asked again.
                    [only] if Kind::Derived(schema).is_integer() => {
                        let signless_bits = place.signless_bits.or(only.signless_bits);
                        self.value(
                            only.kind,
                            ParseSite { field: None, signless_bits, ..place },
                            draft,
                        )
                    }
                    _ => self.fields(variant, place, draft),
                }
            }
            _ => self.fields(variant, place, draft),
        }
    }

    /// Records what a field is if the text leaves it out, and says whether it can be.
    #[inline]
    pub(super) fn leave_out(&mut self, field: &'static Field, draft: &mut Draft) -> bool {
        match (field.kind, field.text_default()) {
            (Kind::Optional(_), _) => draft.number(0),
            (kind, Some(number)) if kind.is_integer() => {
                return draft.integer(kind, number).is_ok();
            }
            (_, Some(number)) => draft.number(number as u64),
            _ => return false,
        }
        true
    }

    fn mask(&mut self, schema: &'static Schema, place: ParseSite, draft: &mut Draft) -> Outcome {
        let (start, mut bits) = (self.cursor.token_start(), 0);
        loop {
            let before = self.cursor;
            bits |= match self.flag(schema) {
                Some(index) => 1 << field_at(variant_at(schema, 0), index).bit.unwrap_or(0),
                None if self.cursor.eat("None") => 0,
                None => {
                    self.raw_bits().ok_or_else(|| super::forms::unknown_name(schema, before))?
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
                line.value(kind, place.inside(field).before(Follow::OPERAND), draft)
            })
        })
    }

    fn flag(&mut self, mask: &'static Schema) -> Option<usize> {
        let (text, ignores_case) = (self.cursor.rest(), self.cursor.conventions.ignores_case);
        let flag = *self.parser.names.table(mask).at_start(text, false, ignores_case).first()?;
        self.cursor.take(flag.name_length.into());
        Some(flag.index.into())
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
        let nothing = self.cursor.split_adjacent(0);
        let after = replace(&mut self.cursor, nothing);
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
        (1..).zip(variant.fields).try_for_each(|(count, field)| {
            let place =
                if count == variant.fields.len() { place } else { place.before(Follow::OPERAND) };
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
        } else if (label.is_some() || self.is_at_close()) && self.leave_out(field, draft) {
            return Ok(());
        } else if label.is_some() && !is_spread(field.kind) && !field.kind.has_forms() {
            return Err(self.cursor.expected(format_args!("the operand `{}`", field.name)));
        }
        let start = self.cursor.token_start();
        let outcome = match field.kind {
            Kind::Derived(_) if is_named => self.enclosed(field.kind, place, draft),
            _ => self.value(field.kind, place, draft),
        };
        self.parser.operands.push((field, start..self.cursor.offset()));
        outcome.map_err(|mistake| match own {
            Some(name) if mistake.span == (start..start) && !self.cursor.is_quiet => {
                Mistake::new(mistake.span, format_args!("the operand `{name}` is missing"))
            }
            _ => mistake,
        })
    }
}
