//! Any value as one line of text. `Display` and listings share this printer.

use core::borrow::Borrow;
use core::fmt::{self, Formatter, Write};
use core::mem::{replace, take};

use super::spelling::{self, is_enclosed, is_spread, label_of, prefixed_number};
use super::{OperandVisitor, Scalar, Slot, Value, flags_of, unknown_bits, variant_at};
use crate::schema::{Class, Field, Kind, Piece, Role, Schema, Spelling, Syntax, Variant};
use crate::target::AnyTarget;

/// Where the text goes, and how much it must say.
pub(crate) trait Output: Write {
    /// Whether the text must parse back to the same value, with no context.
    const EXACT: bool;

    fn names_fields(&self) -> bool {
        false
    }

    /// Writes an integer operand in a way of its own, and says whether it did.
    fn spell(&mut self, _: Slot, _: i128) -> bool {
        false
    }

    /// Writes a branch target as a label, and says whether it did.
    fn spell_target(&mut self, _: AnyTarget) -> bool {
        false
    }

    /// Notes that a field ends here, and that its template puts no sign before what follows.
    fn seam(&mut self) {}

    fn decimal(&mut self, number: u64) -> fmt::Result {
        write!(self, "{number}")
    }
}

impl Output for Formatter<'_> {
    const EXACT: bool = false;
}

pub(crate) fn print<T: Value, O: Output>(value: &T, out: &mut O) -> fmt::Result {
    let syntax = spelling::syntax_of(T::KIND);
    let mut printer = Printer {
        out,
        syntax,
        pass: Pass::All,
        gap: Gap::default(),
        level: Level::default(),
        place: Within::default(),
    };
    if syntax == Syntax::Assignment {
        printer.pass = Pass::Definitions;
        printer.value(value)?;
        let before = if printer.gap.before.is_empty() { "" } else { " = " };
        (printer.gap, printer.pass) = (Gap { before, ..Gap::default() }, Pass::Others);
    }
    printer.value(value)
}

/// Whether two such characters in a row are read as one token.
pub(crate) fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.') || !character.is_ascii()
}

/// Which operands are printed. Inside an operand it is always `All`.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    All,
    Definitions,
    Others,
}

const OPEN: &str = "(";

/// What goes before the next token, if there is one. An absent operand at the end so leaves no trace.
#[derive(Default)]
struct Gap {
    before: &'static str,
    /// Absent operands, each of which becomes a `_`.
    absent: u32,
    /// Absent operands that need no `_` if a later field of the same value is named.
    absent_by_name: u32,
    label: Option<&'static str>,
}

/// The derived value that is being walked.
#[derive(Clone, Copy, Default)]
struct Level {
    variant: Option<&'static Variant>,
    /// What is left of its template. If that has the fields in another order, it takes more walks.
    pieces: Option<&'static [Piece]>,
    is_repeated: bool,
    next: u16,
}

/// What the fields around a value say of it.
#[derive(Clone, Copy, Default)]
struct Within {
    field: Option<&'static Field>,
    role: Option<Role>,
    spelling: Spelling,
    /// Whether the value is the `Option` of a flag, whose presence the mask has shown.
    is_flag: bool,
    is_in_quotes: bool,
}

struct Printer<'p, O> {
    out: &'p mut O,
    syntax: Syntax,
    pass: Pass,
    gap: Gap,
    level: Level,
    place: Within,
}

impl<O: Output> Printer<'_, O> {
    fn separator(&self) -> &'static str {
        match self.syntax {
            Syntax::Commas => ", ",
            Syntax::Assignment => " ",
        }
    }

    fn has_brackets(&self) -> bool {
        O::EXACT || self.syntax == Syntax::Commas
    }

    fn before_parameters(&self) -> &'static str {
        if self.has_brackets() { OPEN } else { " " }
    }

    fn is_nameless(&self, schema: &Schema) -> bool {
        (schema.selected && !O::EXACT) || self.pass == Pass::Definitions
    }

    /// Punctuation is mostly one or two bytes, and a copy of a known length needs no call.
    #[inline(always)]
    fn punctuate(&mut self, text: &str) -> fmt::Result {
        match *text.as_bytes() {
            [] => Ok(()),
            [b',', b' '] => self.out.write_str(", "),
            [byte @ ..0x80] => self.out.write_char(byte.into()),
            _ => self.out.write_str(text),
        }
    }

    /// Closes the gap before a token, and says what follows that token.
    #[inline(always)]
    fn start_token(&mut self, then: &'static str) -> fmt::Result {
        let Gap { before, absent, label, .. } =
            replace(&mut self.gap, Gap { before: then, ..Gap::default() });
        self.punctuate(before)?;
        if absent > 0 {
            self.blanks(absent)?;
        }
        label.map_or(Ok(()), |label| self.out.write_str(label).and(self.out.write_str(": ")))
    }

    #[cold]
    fn blanks(&mut self, count: u32) -> fmt::Result {
        (0..count).try_for_each(|_| write!(self.out, "_{}", self.separator()))
    }

    #[inline(never)]
    fn token(&mut self, token: &str, then: &'static str) -> fmt::Result {
        self.start_token(then)?;
        self.punctuate(token)
    }

    #[inline]
    fn close(&mut self, bracket: &str) -> fmt::Result {
        self.gap = Gap { before: self.separator(), ..Gap::default() };
        self.punctuate(bracket)
    }

    #[inline]
    fn value<T: Value>(&mut self, value: &T) -> fmt::Result {
        if self.place.is_in_quotes {
            return spelling::write_character(self.out, super::integer_in(value));
        }
        if const { O::EXACT && T::KIND.is_integer() } && self.pass != Pass::Definitions {
            let number = super::integer_in(value);
            if const { matches!(T::KIND, Kind::Unsigned { .. }) || prefixed_number(T::KIND).is_some() }
                && self.pass == Pass::All
            {
                return self.unsigned(
                    const { &T::KIND },
                    const { &prefixed_number(T::KIND) },
                    number as u64,
                );
            }
            if self.spell(T::KIND, number)? {
                return Ok(());
            }
        }
        if const { !matches!(T::KIND, Kind::Derived(_)) } {
            return value.visit(self);
        }
        self.derived(value)
    }

    /// Most operands are a number or an id, so these skip the walk.
    #[inline(never)]
    fn unsigned(
        &mut self,
        kind: &Kind,
        newtype: &Option<(&'static str, &'static Field)>,
        number: u64,
    ) -> fmt::Result {
        self.start_token(self.separator())?;
        let role = self.place.role;
        if let Some(field) = self.place.field.take()
            && self.out.spell(Slot { field, kind: *kind, role }, number.into())
        {
            return Ok(());
        }
        if let &Some((prefix, field)) = newtype {
            self.punctuate(prefix)?;
            if self
                .out
                .spell(Slot { field, kind: field.kind, role: role.or(field.role()) }, number.into())
            {
                return Ok(());
            }
        }
        self.integer(false, number)
    }

    fn spell(&mut self, kind: Kind, number: i128) -> Result<bool, fmt::Error> {
        let Some(field) = self.place.field.take() else { return Ok(false) };
        self.token("", "")?;
        let is_spelled = self.out.spell(Slot { field, kind, role: self.place.role }, number);
        if is_spelled {
            self.gap.before = self.separator();
        }
        Ok(is_spelled)
    }

    #[inline(never)]
    fn derived<T: Value>(&mut self, value: &T) -> fmt::Result {
        let (outer, mut left) = (take(&mut self.level), usize::MAX);
        loop {
            value.visit(self)?;
            if self.level.pieces.is_none() || !self.needs_another_walk(&mut left) {
                break;
            }
        }
        self.level = outer;
        Ok(())
    }

    /// `left` is the number of pieces that the last walk left.
    #[inline]
    fn needs_another_walk(&mut self, left: &mut usize) -> bool {
        let count = self.level.pieces.unwrap_or_default().len();
        if count > 0 && count < replace(left, count) {
            (self.level.is_repeated, self.level.next) = (true, 0);
            return true;
        }
        if self.pass != Pass::Definitions {
            self.gap.before = self.separator();
        }
        false
    }

    /// Goes on to `pieces`, and prints the text before their first field.
    #[inline]
    fn go_to(&mut self, mut pieces: &'static [Piece]) -> fmt::Result {
        while let [Piece::Text(text), later @ ..] = pieces {
            self.token(text, "")?;
            pieces = later;
        }
        self.level.pieces = Some(pieces);
        Ok(())
    }

    /// Prints a field of a value that has a template, if its piece is the next.
    #[inline(never)]
    fn piece(
        &mut self,
        field: &'static Field,
        print: &dyn Fn(&mut Self) -> fmt::Result,
    ) -> fmt::Result {
        let index = self.level.next;
        self.level.next += 1;
        let (lead, later) = match self.level.pieces {
            Some([Piece::Field(wanted), later @ ..]) if *wanted == index => (None, later),
            Some([Piece::Optional(lead, wanted), later @ ..]) if *wanted == index => {
                (Some(*lead), later)
            }
            _ => return Ok(()),
        };
        if let Some(lead) = lead {
            self.token("", lead)?;
        }
        let (pass, place) = (replace(&mut self.pass, Pass::All), self.place);
        self.move_to(field);
        print(self)?;
        (self.pass, self.place) = (pass, place);
        match lead {
            Some(_) => self.gap = Gap::default(),
            None => self.end_piece()?,
        }
        let may_fuse = match later.first() {
            Some(Piece::Text(text) | Piece::Optional(text, _)) => text.starts_with(is_in_word),
            next => next.is_some(),
        };
        if may_fuse {
            self.out.seam();
        }
        self.go_to(later)
    }

    /// The text of a template follows, so an absent operand has to show.
    fn end_piece(&mut self) -> fmt::Result {
        if let Some(others) = self.gap.absent.checked_sub(1) {
            self.gap.absent = others;
            self.token("_", "")?;
        }
        self.gap.before = "";
        Ok(())
    }

    #[inline]
    fn enclosed<T: Value>(&mut self, value: &T, in_brackets: bool) -> fmt::Result {
        if in_brackets {
            self.token(OPEN, "")?;
        }
        let place = self.place;
        self.value(value)?;
        self.place = place;
        if in_brackets { self.close(")") } else { Ok(()) }
    }

    #[inline(always)]
    fn move_to(&mut self, field: &'static Field) {
        self.place.field = Some(field);
        self.place.role = self.place.role.or(field.role());
        self.place.is_flag = field.bit.is_some();
        if field.spelling != Spelling::Plain {
            self.place.spelling = field.spelling;
        }
    }

    /// Whether this pass prints the field, or looks into it.
    #[inline(never)]
    fn is_in_pass(&mut self, field: &Field) -> bool {
        let is_definition = field.role() == Some(Role::Def);
        if is_definition || !is_spread(field.kind) {
            if is_definition != (self.pass == Pass::Definitions) {
                return false;
            }
            self.pass = Pass::All;
        }
        true
    }

    #[inline(always)]
    fn integer(&mut self, is_negative: bool, magnitude: u64) -> fmt::Result {
        if is_negative {
            self.out.write_char('-')?;
        }
        match self.place.spelling {
            Spelling::Hex => self.hex(magnitude),
            _ => self.out.decimal(magnitude),
        }
    }

    #[inline(never)]
    fn hex(&mut self, number: u64) -> fmt::Result {
        write!(self.out, "{number:#x}")
    }

    fn name(&mut self, schema: &Schema, variant: &Variant) -> fmt::Result {
        match schema.class {
            _ if self.is_nameless(schema) => Ok(()),
            Class::Instructions(_) if variant.name.ends_with('.') => self.token(variant.name, ""),
            Class::Instructions(_) => self.token(variant.name, " "),
            _ if variant.template.is_some() => Ok(()),
            Class::Enum => self.token(variant.name, self.before_parameters()),
            Class::Mask | Class::Group { prefix: "" } => Ok(()),
            Class::Group { prefix } => self.token(prefix, ""),
        }
    }

    #[inline(never)]
    fn other_scalar(&mut self, scalar: Scalar<'_>) -> fmt::Result {
        self.token("", self.separator())?;
        match scalar {
            Scalar::Bool(value) => write!(self.out, "{value}"),
            Scalar::Unsigned(value) => self.integer(false, value),
            Scalar::Signed(value) => self.integer(value < 0, value.unsigned_abs()),
            Scalar::F32(value) if O::EXACT && value.is_nan() => {
                write!(self.out, "NaN({:#x})", value.to_bits())
            }
            Scalar::F64(value) if O::EXACT && value.is_nan() => {
                write!(self.out, "NaN({:#x})", value.to_bits())
            }
            Scalar::F32(value) => write!(self.out, "{value:?}"),
            Scalar::F64(value) => write!(self.out, "{value:?}"),
            Scalar::Text(text) => spelling::write_text(self.out, text),
            Scalar::Bytes(bytes) => write!(self.out, "b\"{}\"", bytes.escape_ascii()),
        }
    }
}

impl<O: Output> OperandVisitor for Printer<'_, O> {
    type Error = fmt::Error;

    #[inline(always)]
    fn scalar(&mut self, scalar: Scalar<'_>) -> fmt::Result {
        match scalar {
            Scalar::Bool(value) => {
                self.token(if value { "true" } else { "false" }, self.separator())
            }
            _ => self.other_scalar(scalar),
        }
    }

    fn target(&mut self, target: AnyTarget) -> fmt::Result {
        self.token("", self.separator())?;
        if self.out.spell_target(target) { Ok(()) } else { write!(self.out, "{target}") }
    }

    fn enter(&mut self, schema: &'static Schema, index: usize) -> fmt::Result {
        if self.level.is_repeated {
            return Ok(());
        }
        let variant = variant_at(schema, index);
        self.level.variant = Some(variant);
        self.name(schema, variant)?;
        let is_searching = self.pass == Pass::Definitions;
        variant
            .template
            .map_or(Ok(()), |pieces| self.go_to(if is_searching { &[] } else { pieces }))
    }

    fn flags(&mut self, schema: &'static Schema, bits: u64) -> fmt::Result {
        for (flag, _) in flags_of(schema).filter(|(_, bit)| bits & bit != 0) {
            self.token(flag.name, "|")?;
        }
        let is_none_taken = || flags_of(schema).any(|(flag, _)| flag.name == "None");
        match unknown_bits(schema, bits) {
            0 if bits != 0 => {}
            0 if !is_none_taken() => self.token("None", "")?,
            unknown => self.token("", "").and(write!(self.out, "{unknown:#x}"))?,
        }
        self.gap.before = self.before_parameters();
        Ok(())
    }

    #[inline(never)]
    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> fmt::Result {
        if self.level.pieces.is_some() {
            return self.piece(field, &|printer| printer.value(value));
        }
        let (pass, place) = (self.pass, self.place);
        if pass != Pass::All && !self.is_in_pass(field) {
            return Ok(());
        }
        self.move_to(field);
        let variant =
            self.level.variant.filter(|_| self.out.names_fields() && pass != Pass::Definitions);
        let label = variant.and_then(|variant| label_of(variant, field));
        self.gap.label = label.or(self.gap.label);
        self.enclosed(
            value,
            const { matches!(T::KIND, Kind::Derived(_)) && is_enclosed(T::KIND) }
                && label.is_some(),
        )?;
        (self.pass, self.place) = (pass, place);
        Ok(())
    }

    #[inline]
    fn leave(&mut self, schema: &'static Schema) -> fmt::Result {
        if self.level.pieces.is_some() {
            return Ok(());
        }
        self.gap.absent += take(&mut self.gap.absent_by_name);
        match schema.class {
            _ if self.is_nameless(schema) => Ok(()),
            _ if !self.has_brackets() && !self.gap.before.is_empty() => Ok(()),
            Class::Enum | Class::Mask => self.close(if self.gap.before == OPEN { "" } else { ")" }),
            Class::Group { prefix: "" } => Ok(()),
            _ => {
                if self.gap.absent == 0 {
                    self.gap.before = self.separator();
                }
                Ok(())
            }
        }
    }

    #[inline]
    fn optional<T: Value>(&mut self, value: Option<&T>) -> fmt::Result {
        let is_flag = take(&mut self.place.is_flag);
        let is_in_template = self.level.pieces.is_some();
        match value {
            Some(value) => {
                return self
                    .enclosed(value, O::EXACT && !is_flag && const { is_enclosed(T::KIND) });
            }
            None if is_flag || !(O::EXACT || is_in_template) => {}
            None if self.gap.label.take().is_some() => self.gap.absent_by_name += 1,
            None => self.gap.absent += 1,
        }
        Ok(())
    }

    fn list<T: Value>(
        &mut self,
        mut elements: impl ExactSizeIterator<Item = impl Borrow<T>>,
    ) -> fmt::Result {
        let is_quoted = const { T::KIND.is_integer() } && self.place.spelling == Spelling::Quoted;
        let (open, close) = if is_quoted { ("\"", "\"") } else { ("[", "]") };
        if !self.has_brackets() && !is_quoted {
            return elements.try_for_each(|element| self.enclosed(element.borrow(), false));
        }
        self.token(open, "")?;
        self.place.is_in_quotes = is_quoted;
        for element in elements {
            self.enclosed(element.borrow(), const { is_enclosed(T::KIND) })?;
        }
        self.place.is_in_quotes = false;
        self.close(close)
    }

    fn own_text(&mut self, text: &dyn fmt::Display) -> Result<bool, fmt::Error> {
        if O::EXACT || self.pass == Pass::Definitions {
            return Ok(!O::EXACT);
        }
        self.token("", self.separator())?;
        write!(self.out, "{text}").map(|()| true)
    }
}
