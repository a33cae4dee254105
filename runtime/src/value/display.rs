//! Any value as one line of text. `Display` and listings share this printer.

use core::borrow::Borrow;
use core::fmt::{self, Formatter, Write};
use core::mem::{replace, take};

use super::spelling::{self, is_enclosed, is_spread, label_of};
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
    absent: usize,
    /// Absent operands that need no `_` if a later field of the same value is named.
    absent_by_name: usize,
    label: Option<&'static str>,
}

/// The derived value that is being walked.
#[derive(Clone, Copy, Default)]
struct Level {
    variant: Option<&'static Variant>,
    /// A template is printed by walking its value once for each field. This is that walk's field.
    wanted: Option<u16>,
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

    /// Closes the gap before a token, and says what follows that token.
    fn start_token(&mut self, then: &'static str) -> fmt::Result {
        let Gap { before, absent, label, .. } =
            replace(&mut self.gap, Gap { before: then, ..Gap::default() });
        self.out.write_str(before)?;
        for _ in 0..absent {
            write!(self.out, "_{}", self.separator())?;
        }
        label.map_or(Ok(()), |label| self.out.write_str(label).and(self.out.write_str(": ")))
    }

    fn token(&mut self, token: &str, then: &'static str) -> fmt::Result {
        self.start_token(then)?;
        self.out.write_str(token)
    }

    fn close(&mut self, bracket: &str) -> fmt::Result {
        self.gap = Gap { before: self.separator(), ..Gap::default() };
        self.out.write_str(bracket)
    }

    #[inline]
    fn value<T: Value>(&mut self, value: &T) -> fmt::Result {
        if self.place.is_in_quotes {
            return spelling::write_character(self.out, super::integer_in(value));
        }
        if const { O::EXACT && T::KIND.is_integer() }
            && self.pass != Pass::Definitions
            && self.spell(T::KIND, super::integer_in(value))?
        {
            return Ok(());
        }
        if const { !matches!(T::KIND, Kind::Derived(_)) } {
            return value.visit(self);
        }
        self.derived(&|printer| value.visit(printer))
    }

    fn spell(&mut self, kind: Kind, number: i128) -> Result<bool, fmt::Error> {
        let Some(field) = self.place.field.take() else { return Ok(false) };
        self.start_token("")?;
        let is_spelled = self.out.spell(Slot { field, kind, role: self.place.role }, number);
        if is_spelled {
            self.gap.before = self.separator();
        }
        Ok(is_spelled)
    }

    fn derived(&mut self, walk: &dyn Fn(&mut Self) -> fmt::Result) -> fmt::Result {
        let outer = take(&mut self.level);
        walk(self)?;
        if let Some(variant @ Variant { template: Some(pieces), .. }) = self.level.variant
            && self.pass != Pass::Definitions
        {
            let pass = replace(&mut self.pass, Pass::All);
            for piece in *pieces {
                match *piece {
                    Piece::Text(text) => self.token(text, "")?,
                    Piece::Field(index) => {
                        self.level = Level { variant: Some(variant), wanted: Some(index), next: 0 };
                        walk(self)?;
                        self.end_piece()?;
                    }
                    Piece::Optional(lead, index) => {
                        self.start_token(lead)?;
                        self.level = Level { variant: Some(variant), wanted: Some(index), next: 0 };
                        walk(self)?;
                        self.gap = Gap::default();
                    }
                }
            }
            (self.gap.before, self.pass) = (self.separator(), pass);
        }
        self.level = outer;
        Ok(())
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

    fn enclosed<T: Value>(&mut self, value: &T, in_brackets: bool) -> fmt::Result {
        if in_brackets {
            self.token(OPEN, "")?;
        }
        let place = self.place;
        self.value(value)?;
        self.place = place;
        if in_brackets { self.close(")") } else { Ok(()) }
    }

    /// Moves to a field. If it is to be printed, says whether in brackets.
    fn open_field(&mut self, field: &'static Field) -> Option<bool> {
        let variant = self.level.variant?;
        let index = self.level.next;
        self.level.next += 1;
        if variant.template.is_some() && self.level.wanted != Some(index) {
            return None;
        }
        let is_definition = field.role() == Some(Role::Def);
        let is_searching = self.pass == Pass::Definitions;
        if self.pass != Pass::All && (is_definition || !is_spread(field.kind)) {
            if is_definition != is_searching {
                return None;
            }
            self.pass = Pass::All;
        }
        self.place.field = Some(field);
        self.place.role = self.place.role.or(field.role());
        self.place.is_flag = field.bit.is_some();
        if field.spelling != Spelling::Plain {
            self.place.spelling = field.spelling;
        }
        if self.out.names_fields()
            && !is_searching
            && let Some(label) = label_of(variant, field)
        {
            self.gap.label = Some(label);
            return Some(matches!(field.kind, Kind::Derived(_)) && is_enclosed(field.kind));
        }
        Some(false)
    }

    fn integer(&mut self, is_negative: bool, magnitude: u64) -> fmt::Result {
        if is_negative {
            self.out.write_char('-')?;
        }
        match self.place.spelling {
            Spelling::Hex => write!(self.out, "{magnitude:#x}"),
            _ => self.out.decimal(magnitude),
        }
    }
}

impl<O: Output> OperandVisitor for Printer<'_, O> {
    type Error = fmt::Error;

    fn scalar(&mut self, scalar: Scalar<'_>) -> fmt::Result {
        self.start_token(self.separator())?;
        match scalar {
            Scalar::Bool(value) => self.out.write_str(if value { "true" } else { "false" }),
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

    fn target(&mut self, target: AnyTarget) -> fmt::Result {
        self.start_token(self.separator())?;
        if self.out.spell_target(target) { Ok(()) } else { write!(self.out, "{target}") }
    }

    fn enter(&mut self, schema: &'static Schema, index: usize) -> fmt::Result {
        let variant = variant_at(schema, index);
        self.level.variant = Some(variant);
        match schema.class {
            _ if self.is_nameless(schema) || self.level.wanted.is_some() => Ok(()),
            Class::Instructions(_) if variant.name.ends_with('.') => self.token(variant.name, ""),
            Class::Instructions(_) => self.token(variant.name, " "),
            _ if variant.template.is_some() => Ok(()),
            Class::Enum => self.token(variant.name, self.before_parameters()),
            Class::Mask | Class::Group { prefix: "" } => Ok(()),
            Class::Group { prefix } => self.token(prefix, ""),
        }
    }

    fn flags(&mut self, schema: &'static Schema, bits: u64) -> fmt::Result {
        for (flag, _) in flags_of(schema).filter(|(_, bit)| bits & bit != 0) {
            self.token(flag.name, "|")?;
        }
        let is_none_taken = || flags_of(schema).any(|(flag, _)| flag.name == "None");
        match unknown_bits(schema, bits) {
            0 if bits != 0 => {}
            0 if !is_none_taken() => self.token("None", "")?,
            unknown => self.start_token("").and(write!(self.out, "{unknown:#x}"))?,
        }
        self.gap.before = self.before_parameters();
        Ok(())
    }

    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> fmt::Result {
        let (pass, place) = (self.pass, self.place);
        let Some(in_brackets) = self.open_field(field) else { return Ok(()) };
        self.enclosed(value, in_brackets)?;
        (self.pass, self.place) = (pass, place);
        Ok(())
    }

    fn leave(&mut self, schema: &'static Schema) -> fmt::Result {
        if self.level.variant.is_some_and(|variant| variant.template.is_some()) {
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

    fn optional<T: Value>(&mut self, value: Option<&T>) -> fmt::Result {
        let is_flag = take(&mut self.place.is_flag);
        let is_in_template = self.level.wanted.is_some();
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
        self.start_token(self.separator())?;
        write!(self.out, "{text}").map(|()| true)
    }
}
