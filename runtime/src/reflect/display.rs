//! Any value as one line of text. `Display` and listings share this printer.

use core::borrow::Borrow;
use core::fmt::{self, Formatter, Write};
use core::mem::{replace, take};

use super::spelling::{self, can_be_label, has_labels, is_enclosed, is_spread, prefixed_number};
use super::{OperandVisitor, Scalar, Slot, Value};
use crate::operand::AnyTarget;
use crate::schema::{
    Class, Field, Kind, Piece, Role, Schema, Spelling, Syntax, flags_of, unknown_bits, variant_at,
};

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
    let separator = match syntax {
        Syntax::Commas => ", ",
        Syntax::Assignment => " ",
    };
    let mut line = Line { out, syntax, separator, gap: Gap::default() };
    let mut site = Site::default();
    if syntax == Syntax::Assignment {
        line.value(value, None, Site { pass: Pass::Definitions, ..site })?;
        let before = if line.gap.before.is_empty() { "" } else { " = " };
        line.gap = Gap { before, ..Gap::default() };
        site.pass = Pass::Others;
    }
    line.value(value, None, site)
}

/// Whether two such characters in a row are read as one token.
#[inline]
pub(crate) fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.') || !character.is_ascii()
}

/// Which operands are printed. Inside an operand it is always `All`.
#[derive(Clone, Copy, PartialEq, Default)]
enum Pass {
    #[default]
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

/// What the fields around a value say of it. It fits in a register.
#[derive(Clone, Copy, Default)]
struct Site {
    pass: Pass,
    role: Option<Role>,
    spelling: Spelling,
    /// Whether the value is the `Option` of a flag, whose presence the mask has shown.
    is_flag: bool,
    is_in_template: bool,
}

impl Site {
    #[inline(always)]
    fn inside(self, field: &Field, is_in_template: bool) -> Self {
        Self {
            pass: self.pass,
            role: self.role.or(field.role()),
            spelling: if field.spelling == Spelling::Plain {
                self.spelling
            } else {
                field.spelling
            },
            is_flag: field.bit.is_some(),
            is_in_template,
        }
    }
}

/// The innermost field around a value, until a dialect has been asked to spell it.
type Holder = Option<&'static Field>;

/// The text so far.
struct Line<'p, O> {
    out: &'p mut O,
    syntax: Syntax,
    separator: &'static str,
    gap: Gap,
}

/// The visitor of one value. Each of the value's parts gets its own.
///
/// If it is `INLINED`, its state stays in registers, so the compiler resolves the value's labels
/// and template. That would be too much code for a large enum.
struct Walk<'l, 'p, O, const INLINED: bool> {
    line: &'l mut Line<'p, O>,
    holder: Holder,
    site: Site,
    has_labels: bool,
    /// What is left of the template. If that has the fields in another order, it takes more walks.
    pieces: Option<&'static [Piece]>,
    is_repeated: bool,
    next: u16,
}

impl<'p, O: Output> Line<'p, O> {
    #[inline(always)]
    fn has_brackets(&self) -> bool {
        O::EXACT || self.syntax == Syntax::Commas
    }

    fn before_parameters(&self) -> &'static str {
        if self.has_brackets() { OPEN } else { " " }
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
        (0..count).try_for_each(|_| write!(self.out, "_{}", self.separator))
    }

    #[inline(never)]
    fn token(&mut self, token: &str, then: &'static str) -> fmt::Result {
        self.start_token(then)?;
        self.punctuate(token)
    }

    /// Closes the gap, if there is one, as before a token that is empty.
    #[inline(always)]
    fn flush(&mut self, then: &'static str) -> fmt::Result {
        if !self.gap.before.is_empty() || self.gap.absent > 0 || self.gap.label.is_some() {
            return self.token("", then);
        }
        self.gap = Gap { before: then, ..Gap::default() };
        Ok(())
    }

    #[inline(always)]
    fn close(&mut self, bracket: &str) -> fmt::Result {
        self.gap = Gap { before: self.separator, ..Gap::default() };
        self.punctuate(bracket)
    }

    #[inline(always)]
    fn walk<const INLINED: bool>(
        &mut self,
        holder: Holder,
        site: Site,
    ) -> Walk<'_, 'p, O, INLINED> {
        Walk {
            line: self,
            holder,
            site,
            has_labels: false,
            pieces: None,
            is_repeated: false,
            next: 0,
        }
    }

    #[inline(always)]
    fn value<T: Value>(&mut self, value: &T, holder: Holder, site: Site) -> fmt::Result {
        if const { !O::EXACT || !T::KIND.is_integer() } {
            self.parts(value, holder, site)
        } else if const { matches!(T::KIND, Kind::Unsigned { .. }) || prefixed_number(T::KIND).is_some() }
            && site.pass == Pass::All
        {
            self.unsigned::<T>(super::integer_in(value) as u64, holder, site)
        } else {
            self.other_integer(value, holder, site)
        }
    }

    /// Most operands are a number or an id, so these skip the walk.
    #[inline(always)]
    fn unsigned<T: Value>(&mut self, number: u64, holder: Holder, site: Site) -> fmt::Result {
        self.start_token(self.separator)?;
        if let Some(field) = holder
            && self.out.spell(Slot { field, kind: T::KIND, role: site.role }, number.into())
        {
            return Ok(());
        }
        if let Some((prefix, field)) = const { prefixed_number(T::KIND) } {
            self.punctuate(prefix)?;
            let slot = Slot { field, kind: field.kind, role: site.role.or(field.role()) };
            if self.out.spell(slot, number.into()) {
                return Ok(());
            }
        }
        self.integer(false, number, site.spelling)
    }

    #[inline(never)]
    fn other_integer<T: Value>(&mut self, value: &T, holder: Holder, site: Site) -> fmt::Result {
        if let Some(field) = holder.filter(|_| site.pass != Pass::Definitions) {
            self.token("", "")?;
            let slot = Slot { field, kind: T::KIND, role: site.role };
            if self.out.spell(slot, super::integer_in(value)) {
                self.gap.before = self.separator;
                return Ok(());
            }
        }
        self.parts(value, None, site)
    }

    #[inline(always)]
    fn parts<T: Value>(&mut self, value: &T, holder: Holder, site: Site) -> fmt::Result {
        if const { matches!(T::KIND, Kind::Derived(_)) } {
            self.derived(value, holder, site)
        } else {
            value.visit(&mut self.walk::<true>(holder, site))
        }
    }

    /// As the only caller of the value's `visit`, this inlines it.
    #[inline(never)]
    fn derived<T: Value>(&mut self, value: &T, holder: Holder, site: Site) -> fmt::Result {
        if const { is_small(T::KIND) } {
            self.walk::<true>(holder, site).all_of(value)
        } else {
            self.walk::<false>(holder, site).all_of(value)
        }
    }

    #[inline(always)]
    fn enclosed<T: Value>(
        &mut self,
        value: &T,
        holder: Holder,
        site: Site,
        in_brackets: bool,
    ) -> fmt::Result {
        if in_brackets {
            self.token(OPEN, "")?;
        }
        self.value(value, holder, site)?;
        if in_brackets { self.close(")") } else { Ok(()) }
    }

    /// Kept apart, so that an absent operand costs little.
    #[inline(never)]
    fn present<T: Value>(&mut self, value: &T, holder: Holder, site: Site) -> fmt::Result {
        let in_brackets = O::EXACT && !site.is_flag && const { is_enclosed(T::KIND) };
        self.enclosed(value, holder, Site { is_flag: false, ..site }, in_brackets)
    }

    #[inline(never)]
    fn list<T: Value>(
        &mut self,
        mut elements: impl Iterator<Item = impl Borrow<T>>,
        holder: Holder,
        site: Site,
    ) -> fmt::Result {
        if const { T::KIND.is_integer() } && site.spelling == Spelling::Quoted {
            self.token("\"", "")?;
            for element in elements {
                spelling::write_character(self.out, super::integer_in(element.borrow()))?;
            }
            return self.close("\"");
        }
        if !self.has_brackets() {
            return elements.try_for_each(|element| self.value(element.borrow(), holder, site));
        }
        self.token("[", "")?;
        for element in elements {
            self.enclosed(element.borrow(), holder, site, const { is_enclosed(T::KIND) })?;
        }
        self.close("]")
    }

    /// The text of a template follows, so an absent operand has to show.
    #[inline(always)]
    fn end_piece(&mut self) -> fmt::Result {
        if let Some(others) = self.gap.absent.checked_sub(1) {
            self.gap.absent = others;
            self.token("_", "")?;
        }
        self.gap.before = "";
        Ok(())
    }

    #[inline(always)]
    fn integer(&mut self, is_negative: bool, magnitude: u64, spelling: Spelling) -> fmt::Result {
        if is_negative {
            self.out.write_char('-')?;
        }
        match spelling {
            Spelling::Hex => self.hex(magnitude),
            _ => self.out.decimal(magnitude),
        }
    }

    #[inline(never)]
    fn boolean(&mut self, value: bool) -> fmt::Result {
        self.start_token(self.separator)?;
        if value { self.out.write_str("true") } else { self.out.write_str("false") }
    }

    #[inline(never)]
    fn hex(&mut self, number: u64) -> fmt::Result {
        write!(self.out, "{number:#x}")
    }

    #[inline(never)]
    fn scalar(&mut self, scalar: Scalar<'_>, spelling: Spelling) -> fmt::Result {
        self.token("", self.separator)?;
        match scalar {
            Scalar::Bool(value) => write!(self.out, "{value}"),
            Scalar::Unsigned(value) => self.integer(false, value, spelling),
            Scalar::Signed(value) => self.integer(value < 0, value.unsigned_abs(), spelling),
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

impl<'p, O: Output, const INLINED: bool> Walk<'_, 'p, O, INLINED> {
    #[inline(always)]
    fn all_of(mut self, value: &impl Value) -> fmt::Result {
        let mut left = usize::MAX;
        loop {
            value.visit(&mut self)?;
            let Some(pieces) = self.pieces else { return Ok(()) };
            if INLINED || pieces.is_empty() || pieces.len() >= replace(&mut left, pieces.len()) {
                break;
            }
            (self.is_repeated, self.next) = (true, 0);
        }
        if self.site.pass != Pass::Definitions {
            self.line.gap.before = self.line.separator;
        }
        Ok(())
    }

    #[inline(always)]
    fn is_nameless(&self, schema: &Schema) -> bool {
        (schema.selected && !O::EXACT) || self.site.pass == Pass::Definitions
    }

    /// Goes on to `pieces`, and prints the text before their first field.
    #[inline(always)]
    fn go_to(&mut self, mut pieces: &'static [Piece]) -> fmt::Result {
        while let [Piece::Text(text), later @ ..] = pieces {
            self.line.token(text, "")?;
            pieces = later;
        }
        self.pieces = Some(pieces);
        Ok(())
    }

    /// Prints a field of a value that has a template, if its piece is the next.
    #[inline(always)]
    fn piece(
        &mut self,
        field: &'static Field,
        print: impl FnOnce(&mut Line<'p, O>, Site) -> fmt::Result,
    ) -> fmt::Result {
        let index = self.next;
        self.next += 1;
        let (lead, later) = match self.pieces {
            Some([Piece::Field(wanted), later @ ..]) if *wanted == index => (None, later),
            Some([Piece::Optional(lead, wanted), later @ ..]) if *wanted == index => {
                (Some(*lead), later)
            }
            _ => return Ok(()),
        };
        if let Some(lead) = lead {
            self.line.flush(lead)?;
        }
        print(self.line, Site { pass: Pass::All, ..self.site.inside(field, true) })?;
        match lead {
            Some(_) => self.line.gap = Gap::default(),
            None => self.line.end_piece()?,
        }
        let may_fuse = match later.first() {
            Some(Piece::Text(text) | Piece::Optional(text, _)) => {
                text.as_bytes().first().is_some_and(|&byte| is_in_word(byte.into()))
            }
            next => next.is_some(),
        };
        if may_fuse {
            self.line.out.seam();
        }
        self.go_to(later)
    }

    #[inline(never)]
    fn piece_out_of_line(
        &mut self,
        field: &'static Field,
        print: &dyn Fn(&mut Line<'p, O>, Site) -> fmt::Result,
    ) -> fmt::Result {
        self.piece(field, print)
    }

    /// Prints a field of a value that has no template, if it belongs to this pass.
    #[inline(always)]
    fn operand<T: Value>(&mut self, field: &'static Field, value: &T) -> fmt::Result {
        let mut site = self.site.inside(field, false);
        if site.pass != Pass::All {
            let Some(pass) = pass_inside(field, site.pass) else { return Ok(()) };
            site.pass = pass;
        }
        let has_label = self.has_labels && can_be_label(field);
        if has_label {
            self.line.gap.label = Some(field.name);
        }
        let is_group = const { matches!(T::KIND, Kind::Derived(_)) && is_enclosed(T::KIND) };
        self.line.enclosed(value, Some(field), site, is_group && has_label)
    }

    #[inline(never)]
    fn field_out_of_line<T: Value>(&mut self, field: &'static Field, value: &T) -> fmt::Result {
        if self.pieces.is_none() {
            return self.operand(field, value);
        }
        self.piece_out_of_line(field, &|line, site| line.value(value, Some(field), site))
    }
}

/// The pass for what a field holds, unless `pass` leaves the field out.
#[inline(never)]
fn pass_inside(field: &Field, pass: Pass) -> Option<Pass> {
    let is_definition = field.role() == Some(Role::Def);
    if !is_definition && is_spread(field.kind) {
        return Some(pass);
    }
    (is_definition == (pass == Pass::Definitions)).then_some(Pass::All)
}

/// Whether a value is an operand of few variants, whose templates have the fields in order.
const fn is_small(kind: Kind) -> bool {
    let Kind::Derived(schema) = kind else { return false };
    let mut variants = schema.variants;
    if variants.len() > 4 || matches!(schema.class, Class::Instructions(_) | Class::Mask) {
        return false;
    }
    while let [variant, later @ ..] = variants {
        let mut pieces = if let Some(pieces) = variant.template { pieces } else { &[] };
        let mut next = 0;
        while let [piece, rest @ ..] = pieces {
            match piece {
                Piece::Field(index) | Piece::Optional(_, index) if *index == next => next += 1,
                Piece::Text(_) => {}
                _ => return false,
            }
            pieces = rest;
        }
        variants = later;
    }
    true
}

impl<O: Output, const INLINED: bool> OperandVisitor for Walk<'_, '_, O, INLINED> {
    type Error = fmt::Error;

    #[inline(always)]
    fn scalar(&mut self, scalar: Scalar<'_>) -> fmt::Result {
        match scalar {
            Scalar::Bool(value) => self.line.boolean(value),
            _ => self.line.scalar(scalar, self.site.spelling),
        }
    }

    fn target(&mut self, target: AnyTarget) -> fmt::Result {
        let line = &mut *self.line;
        line.token("", line.separator)?;
        if line.out.spell_target(target) { Ok(()) } else { write!(line.out, "{target}") }
    }

    #[inline(always)]
    fn enter(&mut self, schema: &'static Schema, index: usize) -> fmt::Result {
        if self.is_repeated {
            return Ok(());
        }
        let variant = variant_at(schema, index);
        let is_searching = self.site.pass == Pass::Definitions;
        self.has_labels = self.line.out.names_fields() && !is_searching && has_labels(variant);
        match schema.class {
            _ if self.is_nameless(schema) => {}
            Class::Instructions(_) => {
                let is_prefix = variant.name.as_bytes().last() == Some(&b'.');
                self.line.token(variant.name, if is_prefix { "" } else { " " })?;
            }
            _ if variant.template.is_some() => {}
            Class::Enum => self.line.token(variant.name, self.line.before_parameters())?,
            Class::Mask | Class::Group { prefix: "" } => {}
            Class::Group { prefix } => self.line.token(prefix, "")?,
        }
        match variant.template {
            Some(pieces) => self.go_to(if is_searching { &[] } else { pieces }),
            None => Ok(()),
        }
    }

    fn flags(&mut self, schema: &'static Schema, bits: u64) -> fmt::Result {
        let line = &mut *self.line;
        for (flag, _) in flags_of(schema).filter(|(_, bit)| bits & bit != 0) {
            line.token(flag.name, "|")?;
        }
        let is_none_taken = || flags_of(schema).any(|(flag, _)| flag.name == "None");
        match unknown_bits(schema, bits) {
            0 if bits != 0 => {}
            0 if !is_none_taken() => line.token("None", "")?,
            unknown => line.token("", "").and(write!(line.out, "{unknown:#x}"))?,
        }
        line.gap.before = line.before_parameters();
        Ok(())
    }

    #[inline(always)]
    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> fmt::Result {
        if !INLINED {
            self.field_out_of_line(field, value)
        } else if self.pieces.is_some() {
            self.piece(
                field,
                #[inline(always)]
                |line, site| line.value(value, Some(field), site),
            )
        } else {
            self.operand(field, value)
        }
    }

    #[inline(always)]
    fn leave(&mut self, schema: &'static Schema) -> fmt::Result {
        if self.pieces.is_some() {
            return Ok(());
        }
        let (is_nameless, line) = (self.is_nameless(schema), &mut *self.line);
        line.gap.absent += take(&mut line.gap.absent_by_name);
        match schema.class {
            _ if is_nameless => Ok(()),
            _ if !line.has_brackets() && !line.gap.before.is_empty() => Ok(()),
            Class::Enum | Class::Mask => line.close(if line.gap.before == OPEN { "" } else { ")" }),
            Class::Group { prefix: "" } => Ok(()),
            _ => {
                if line.gap.absent == 0 {
                    line.gap.before = line.separator;
                }
                Ok(())
            }
        }
    }

    #[inline(always)]
    fn optional<T: Value>(&mut self, value: Option<&T>) -> fmt::Result {
        let (Site { is_flag, is_in_template, .. }, gap) = (self.site, &mut self.line.gap);
        match value {
            Some(value) => return self.line.present(value, self.holder, self.site),
            None if is_flag || !(O::EXACT || is_in_template) => {}
            None if gap.label.take().is_some() => gap.absent_by_name += 1,
            None => gap.absent += 1,
        }
        Ok(())
    }

    #[inline(always)]
    fn list<T: Value>(
        &mut self,
        elements: impl ExactSizeIterator<Item = impl Borrow<T>>,
    ) -> fmt::Result {
        self.line.list(elements, self.holder, self.site)
    }

    #[inline]
    fn own_text(&mut self, text: &dyn fmt::Display) -> Result<bool, fmt::Error> {
        if O::EXACT || self.site.pass == Pass::Definitions {
            return Ok(!O::EXACT);
        }
        self.line.token("", self.line.separator)?;
        write!(self.line.out, "{text}").map(|()| true)
    }
}
