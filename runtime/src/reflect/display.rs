//! Any value as one line of text. `Display` and listings share this printer.

use core::borrow::Borrow;
use core::fmt::{self, Write};
use core::mem::{replace, take};

use super::output::Output;
use super::spelling::{self, can_be_label, has_labels, is_enclosed, is_spread};
use super::{OperandVisitor, Scalar, Slot, Value, integer_in};
use crate::operand::AnyTarget;
use crate::schema::{
    Class, Field, Kind, Piece, Role, Schema, Spelling, Syntax, Variant, flags_of, unknown_bits,
    variant_at,
};
use crate::set::{Body, BodyContext, BodySet};

/// Outside of code, a longer list than this takes several lines of a listing.
const MOST_IN_A_LINE: usize = 8;
const INTEGERS_IN_A_LINE: usize = 16;

pub(crate) fn print<T: Value, O: Output>(value: &T, out: &mut O) -> fmt::Result {
    let (gap, site) = (Gap::before(Lead::Nothing), Site::default());
    if const { matches!(spelling::syntax_of(T::KIND), Syntax::Commas) } {
        Line::<O, false> { out, gap, outermost: None }.value(value, None, site)
    } else {
        let mut line = Line::<O, true> { out, gap, outermost: None };
        line.value(value, None, Site { pass: Pass::Definitions, ..site })?;
        let defines = line.gap.lead != Lead::Nothing;
        line.gap = Gap::before(if defines { Lead::Equals } else { Lead::Nothing });
        line.value(value, None, Site { pass: Pass::Others, ..site })
    }
}

/// Prints a value that stands by itself in `field`. If it `is_enclosed`, it counts as one operand.
#[cfg(feature = "text")]
pub(crate) fn print_field<O: Output>(
    value: &impl Value,
    field: &'static Field,
    is_enclosed: bool,
    out: &mut O,
) -> fmt::Result {
    let is_listed = spelling::is_listed_by_element(field);
    let site = Site { is_enclosed, is_element: true, is_listed, ..Site::default() };
    Line::<O, false> { out, gap: Gap::before(Lead::Nothing), outermost: None }.value(
        value,
        Some(field),
        site,
    )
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

/// The punctuation before a token.
#[derive(Clone, Copy, PartialEq)]
enum Lead {
    Nothing,
    Separator,
    Space,
    Bracket,
    Bar,
    Equals,
}

/// What is written only if another token follows, so that absent operands at the end leave no trace.
#[derive(Clone, Copy)]
struct Gap {
    lead: Lead,
    /// Absent operands, each of which becomes a `_`.
    absent: u32,
    /// Absent operands that need no `_` if a later field of the same value is named.
    absent_by_name: u32,
}

impl Gap {
    #[inline(always)]
    fn before(lead: Lead) -> Self {
        Self { lead, absent: 0, absent_by_name: 0 }
    }
}

/// What a value inherits from the values that enclose it. It fits in a register.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
struct Site {
    /// Whether its field's name goes before it.
    has_label: bool,
    /// Whether it gets brackets if it can be more or less than one operand.
    is_enclosed: bool,
    is_in_template: bool,
    /// Whether it is inside its field's `Option` or list.
    is_element: bool,
    /// Whether it is inside its field's list.
    is_listed: bool,
    pass: Pass,
    role: Option<Role>,
    spelling: Spelling,
}

/// The innermost field around a value, until a dialect has been asked to spell it.
type Holder = Option<&'static Field>;

/// The text so far. If it is an `ASSIGNMENT`, it takes one pass for each side of the `=`.
struct Line<'o, O, const ASSIGNMENT: bool> {
    out: &'o mut O,
    gap: Gap,
    /// The instruction, in a line that leaves brackets out.
    outermost: Option<&'static Variant>,
}

impl<O: Output, const ASSIGNMENT: bool> Line<'_, O, ASSIGNMENT> {
    const SEPARATOR: &'static str = if ASSIGNMENT { " " } else { ", " };
    const HAS_BRACKETS: bool = O::EXACT || !ASSIGNMENT;
    const BEFORE_PARAMETERS: Lead = if Self::HAS_BRACKETS { Lead::Bracket } else { Lead::Space };

    /// Writes the gap and `token`, and says what comes after that token.
    #[inline(always)]
    fn token(&mut self, token: &str, then: Lead) -> fmt::Result {
        self.write_gap()?;
        self.out.write_str(token)?;
        self.gap = Gap::before(then);
        Ok(())
    }

    /// As [`token`](Self::token), for one that the caller then writes.
    #[inline(always)]
    fn start_token(&mut self, then: Lead) -> fmt::Result {
        self.write_gap().map(|()| self.gap = Gap::before(then))
    }

    #[inline(always)]
    fn write_gap(&mut self) -> fmt::Result {
        match self.gap {
            Gap { lead: Lead::Nothing, absent: 0, .. } => Ok(()),
            Gap { lead: Lead::Separator, absent: 0, .. } if O::EXACT => {
                self.out.write_str(Self::SEPARATOR)
            }
            Gap { lead: Lead::Space, absent: 0, .. } if O::EXACT => self.out.write_str(" "),
            _ => self.write_any_gap(),
        }
    }

    #[inline(never)]
    fn write_any_gap(&mut self) -> fmt::Result {
        self.out.write_str(match self.gap.lead {
            Lead::Nothing => "",
            Lead::Separator => Self::SEPARATOR,
            Lead::Space => " ",
            Lead::Bracket => "(",
            Lead::Bar => "|",
            Lead::Equals => " = ",
        })?;
        (0..self.gap.absent)
            .try_for_each(|_| self.out.write_str("_").and(self.out.write_str(Self::SEPARATOR)))
    }

    #[inline(always)]
    fn close(&mut self, bracket: &str) -> fmt::Result {
        self.out.write_str(bracket).map(|()| self.gap = Gap::before(Lead::Separator))
    }

    /// There is one copy of this for each type of operand, and not for each field.
    #[inline(never)]
    fn value<T: Value>(&mut self, value: &T, holder: Holder, mut site: Site) -> fmt::Result {
        if let Some(field) = holder {
            if ASSIGNMENT && site.pass != Pass::All {
                let Some(pass) = pass_inside(field, site.pass) else { return Ok(()) };
                site.pass = pass;
            }
            site.role = site.role.or(field.role());
            if field.spelling != Spelling::Plain {
                site.spelling = field.spelling;
            }
            // An `Option` leaves its label to the value inside, since there may be none.
            let defers_label = const { matches!(T::KIND, Kind::Optional(_)) } && !site.is_enclosed;
            if O::EXACT && !defers_label && take(&mut site.has_label) && can_be_label(field) {
                self.write_gap()?;
                self.out.write_str(field.name)?;
                self.out.write_str(": ")?;
                self.gap = Gap::before(Lead::Nothing);
                site.is_enclosed = true;
            }
        }
        let in_brackets = const { is_enclosed(T::KIND) } && site.is_enclosed;
        if in_brackets {
            self.token("(", Lead::Nothing)?;
        }
        if const { O::EXACT && T::KIND.is_integer() } {
            self.integer(value, holder, site)?;
        } else if const { O::IS_LISTING && T::KIND.is_scope() } && site.pass != Pass::Definitions {
            self.out.open_scope(value);
            self.parts(value, holder, site)?;
            self.out.close_scope();
        } else {
            self.parts(value, holder, site)?;
        }
        if in_brackets { self.close(")") } else { Ok(()) }
    }

    /// An integer or a newtype of one, which a dialect can spell.
    #[inline(always)]
    fn integer<T: Value>(&mut self, value: &T, holder: Holder, site: Site) -> fmt::Result {
        if let Some(field) = holder.filter(|_| site.pass != Pass::Definitions) {
            self.start_token(Lead::Separator)?;
            let number = integer_in(value);
            if self.out.spell(Slot { field, kind: T::KIND, role: site.role }, number) {
                return Ok(());
            }
            // Most operands end here, which spares them a walk.
            if const { matches!(T::KIND, Kind::Unsigned { .. }) } {
                return self.magnitude(number as u64, site.spelling);
            }
            self.gap.lead = Lead::Nothing;
        }
        self.parts(value, None, site)
    }

    #[inline(always)]
    fn parts(&mut self, value: &impl Value, holder: Holder, site: Site) -> fmt::Result {
        let mut walk =
            Walk { line: self, holder, site, pieces: None, is_repeated: false, next_field: 0 };
        let mut left = usize::MAX;
        loop {
            value.visit(&mut walk)?;
            let Some(pieces) = walk.pieces else { return Ok(()) };
            if pieces.is_empty() || pieces.len() >= replace(&mut left, pieces.len()) {
                break;
            }
            (walk.is_repeated, walk.next_field) = (true, 0);
        }
        if !walk.seeks_definitions() {
            self.gap.lead = Lead::Separator;
        }
        Ok(())
    }

    fn magnitude(&mut self, number: u64, spelling: Spelling) -> fmt::Result {
        match spelling {
            Spelling::Hex => write!(self.out, "{number:#x}"),
            _ => self.out.decimal(number),
        }
    }

    #[inline(never)]
    fn scalar(&mut self, scalar: Scalar<'_>, spelling: Spelling) -> fmt::Result {
        self.start_token(Lead::Separator)?;
        match scalar {
            Scalar::Bool(value) => self.out.write_str(if value { "true" } else { "false" }),
            Scalar::Unsigned(value) => self.magnitude(value, spelling),
            Scalar::Signed(value) => {
                if value < 0 {
                    self.out.write_str("-")?;
                }
                self.magnitude(value.unsigned_abs(), spelling)
            }
            Scalar::Unsigned128(value) if spelling == Spelling::Hex => {
                write!(self.out, "{value:#x}")
            }
            Scalar::Unsigned128(value) => write!(self.out, "{value}"),
            Scalar::Signed128(value) if spelling == Spelling::Hex => {
                write!(self.out, "{}{:#x}", if value < 0 { "-" } else { "" }, value.unsigned_abs())
            }
            Scalar::Signed128(value) => write!(self.out, "{value}"),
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

/// The pass for what a field holds, unless `pass` leaves the field out.
#[inline(never)]
fn pass_inside(field: &Field, pass: Pass) -> Option<Pass> {
    let is_definition = field.role() == Some(Role::Def);
    if !is_definition && is_spread(field.kind) {
        return Some(pass);
    }
    (is_definition == (pass == Pass::Definitions)).then_some(Pass::All)
}

#[inline(always)]
fn is_absent(value: &impl Value) -> bool {
    struct Outermost;

    impl OperandVisitor for Outermost {
        type Error = bool;

        #[inline(always)]
        fn optional<T: Value>(&mut self, value: Option<&T>) -> Result<(), bool> {
            Err(value.is_none())
        }
    }

    value.visit(&mut Outermost) == Err(true)
}

/// The visitor of one value. Each of the value's parts gets its own.
struct Walk<'l, 'o, O, const ASSIGNMENT: bool> {
    line: &'l mut Line<'o, O, ASSIGNMENT>,
    holder: Holder,
    site: Site,
    /// What is left of the template. If that has the fields in another order, it takes more walks.
    pieces: Option<&'static [Piece]>,
    is_repeated: bool,
    next_field: u16,
}

impl<O: Output, const ASSIGNMENT: bool> Walk<'_, '_, O, ASSIGNMENT> {
    #[inline(always)]
    fn seeks_definitions(&self) -> bool {
        ASSIGNMENT && self.site.pass == Pass::Definitions
    }

    #[inline(always)]
    fn is_nameless(&self, schema: &Schema) -> bool {
        (schema.selected && !O::EXACT) || self.seeks_definitions()
    }

    /// Goes on to `pieces`, and prints the text before their first field.
    fn go_to(&mut self, mut pieces: &'static [Piece]) -> fmt::Result {
        while let [Piece::Text(text), later @ ..] = pieces {
            self.line.token(text, Lead::Nothing)?;
            pieces = later;
        }
        self.pieces = Some(pieces);
        Ok(())
    }

    /// Prints a field of a value that has a template, if its piece is the next.
    fn piece(
        &mut self,
        pieces: &'static [Piece],
        is_absent: bool,
        print: &dyn Fn(&mut Line<'_, O, ASSIGNMENT>, Site) -> fmt::Result,
    ) -> fmt::Result {
        let index = self.next_field;
        self.next_field += 1;
        let (lead, later) = match pieces {
            [Piece::Field(wanted), later @ ..] if *wanted == index => (None, later),
            [Piece::Optional(lead, wanted), later @ ..] if *wanted == index => (Some(*lead), later),
            _ => return Ok(()),
        };
        let line = &mut *self.line;
        if is_absent {
            line.token(if lead.is_some() { "" } else { "_" }, Lead::Nothing)?;
        } else {
            lead.map_or(Ok(()), |lead| line.token(lead, Lead::Nothing))?;
            print(line, Site { pass: Pass::All, ..self.site })?;
            // The template's text follows, so an absent operand at the field's end has to show.
            if line.gap.absent > 0 && lead.is_none() {
                line.gap.absent -= 1;
                line.token("_", Lead::Nothing)?;
            }
            line.gap = Gap::before(Lead::Nothing);
        }
        let is_before_word = match later.first() {
            Some(Piece::Text(text) | Piece::Optional(text, _)) => text.starts_with(is_in_word),
            next => next.is_some(),
        };
        if is_before_word {
            line.out.word_break();
        }
        self.go_to(later)
    }
}

impl<O: Output, const ASSIGNMENT: bool> OperandVisitor for Walk<'_, '_, O, ASSIGNMENT> {
    type Error = fmt::Error;

    #[inline(always)]
    fn scalar(&mut self, scalar: Scalar<'_>) -> fmt::Result {
        self.line.scalar(scalar, self.site.spelling)
    }

    fn target(&mut self, target: AnyTarget) -> fmt::Result {
        if self.line.out.omits_target() {
            return Ok(());
        }
        self.line.start_token(Lead::Separator)?;
        let out = &mut self.line.out;
        if out.spell_target(target) { Ok(()) } else { write!(out, "{target}") }
    }

    fn enter(&mut self, schema: &'static Schema, index: usize) -> fmt::Result {
        if self.is_repeated {
            return Ok(());
        }
        let variant = variant_at(schema, index);
        let template = variant.template;
        if !Line::<O, ASSIGNMENT>::HAS_BRACKETS {
            self.line.outermost.get_or_insert(variant);
        }
        let is_named = self.line.out.names_fields() && !self.seeks_definitions();
        self.site.has_label = is_named && has_labels(variant);
        self.site.is_in_template = template.is_some();
        (self.site.is_enclosed, self.site.is_element, self.site.is_listed) = (false, false, false);
        match schema.class {
            _ if self.is_nameless(schema) => {}
            Class::Instructions(_) => {
                let is_prefix = variant.name.as_bytes().last() == Some(&b'.');
                self.line
                    .token(variant.name, if is_prefix { Lead::Nothing } else { Lead::Space })?;
            }
            _ if template.is_some() => {}
            Class::Enum => {
                self.line.token(variant.name, Line::<O, ASSIGNMENT>::BEFORE_PARAMETERS)?
            }
            Class::Mask | Class::Group { prefix: "" } => {}
            Class::Group { prefix } => self.line.token(prefix, Lead::Nothing)?,
        }
        match template {
            Some(pieces) => self.go_to(if self.seeks_definitions() { &[] } else { pieces }),
            None => Ok(()),
        }
    }

    fn flags(&mut self, schema: &'static Schema, bits: u64) -> fmt::Result {
        let line = &mut *self.line;
        for (flag, _) in flags_of(schema).filter(|(_, bit)| bits & bit != 0) {
            line.token(flag.name, Lead::Bar)?;
        }
        let is_none_taken = || flags_of(schema).any(|(flag, _)| flag.name == "None");
        match unknown_bits(schema, bits) {
            0 if bits != 0 => {}
            0 if !is_none_taken() => line.token("None", Lead::Nothing)?,
            unknown => {
                line.start_token(Lead::Nothing).and(line.magnitude(unknown, Spelling::Hex))?
            }
        }
        line.gap.lead = Line::<O, ASSIGNMENT>::BEFORE_PARAMETERS;
        Ok(())
    }

    #[inline(never)]
    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> fmt::Result {
        let Some(pieces) = self.pieces else {
            return self.line.value(value, Some(field), self.site);
        };
        let is_absent = const { matches!(T::KIND, Kind::Optional(_)) } && is_absent(value);
        self.piece(pieces, is_absent, &|line, site| line.value(value, Some(field), site))
    }

    fn side_table<T: Value>(&mut self, field: &'static Field, value: &T) -> fmt::Result {
        if !O::IS_LISTING || self.seeks_definitions() {
            return self.field(field, value);
        }
        let print = |line: &mut Line<'_, O, ASSIGNMENT>, site: Site| {
            // A list can be left out, so only its name shows that it is there.
            let site =
                Site { has_label: site.has_label || matches!(T::KIND, Kind::List(_)), ..site };
            let (gap, outermost) = (&mut line.gap, line.outermost);
            line.out.side_table(field, |out| {
                let mut line = Line::<O, ASSIGNMENT> { out, gap: *gap, outermost };
                line.value(value, Some(field), site).map(|()| *gap = line.gap)
            })
        };
        match self.pieces {
            Some(pieces) => self.piece(pieces, false, &print),
            None => print(self.line, self.site),
        }
    }

    fn boxed<T: Value>(&mut self, value: &T) -> fmt::Result {
        self.line.value(
            value,
            self.holder,
            Site { is_enclosed: true, is_element: true, ..self.site },
        )
    }

    fn body<I: BodySet<C>, C: BodyContext>(&mut self, body: &Body<'_, I, C>) -> fmt::Result {
        self.line.start_token(Lead::Separator)?;
        self.line.out.body(body, self.holder)
    }

    fn leave(&mut self, schema: &'static Schema) -> fmt::Result {
        if self.pieces.is_some() {
            return Ok(());
        }
        let (is_nameless, line) = (self.is_nameless(schema), &mut *self.line);
        line.gap.absent += take(&mut line.gap.absent_by_name);
        match schema.class {
            _ if is_nameless => {}
            _ if !Line::<O, ASSIGNMENT>::HAS_BRACKETS && line.gap.lead != Lead::Nothing => {}
            Class::Enum | Class::Mask if line.gap.lead != Lead::Bracket => line.close(")")?,
            Class::Enum | Class::Mask => line.gap = Gap::before(Lead::Separator),
            Class::Group { prefix: "" } => {}
            _ if line.gap.absent == 0 => line.gap.lead = Lead::Separator,
            _ => {}
        }
        Ok(())
    }

    #[inline(always)]
    fn optional<T: Value>(&mut self, value: Option<&T>) -> fmt::Result {
        let (holder, site, gap) = (self.holder, self.site, &mut self.line.gap);
        // The mask has shown whether a flag's parameter is present.
        let is_flag = !site.is_element && holder.is_some_and(|field| field.bit.is_some());
        match value {
            Some(value) => {
                let site = Site { is_enclosed: O::EXACT && !is_flag, is_element: true, ..site };
                return self.line.value(value, holder, site);
            }
            None if is_flag || !(O::EXACT || site.is_in_template) => {}
            None if site.has_label && holder.is_some_and(can_be_label) => gap.absent_by_name += 1,
            None => gap.absent += 1,
        }
        Ok(())
    }

    #[inline(always)]
    fn list<T: Value>(
        &mut self,
        elements: impl ExactSizeIterator<Item = impl Borrow<T>>,
    ) -> fmt::Result {
        let line = &mut *self.line;
        if const { T::KIND.is_integer() } && self.site.spelling == Spelling::Quoted {
            line.token("\"", Lead::Nothing)?;
            for element in elements {
                spelling::write_character(line.out, integer_in(element.borrow()))?;
            }
            return line.close("\"");
        }
        let has_brackets = Line::<O, ASSIGNMENT>::HAS_BRACKETS
            || self.site.is_listed
            || self.holder.zip(line.outermost).is_some_and(spelling::has_unclear_end);
        let site =
            Site { is_enclosed: has_brackets, is_element: true, is_listed: true, ..self.site };
        if has_brackets {
            line.token("[", Lead::Nothing)?;
        }
        let table =
            self.holder.filter(|it| O::IS_LISTING && it.link.is_some() && !self.site.is_listed);
        let is_broken = O::IS_LISTING
            && line.out.breaks_lists()
            && elements.len() > if const { T::KIND.is_scope() } { 0 } else { MOST_IN_A_LINE };
        let per_line = if const { T::KIND.is_integer() } { INTEGERS_IN_A_LINE } else { 1 };
        for (index, element) in elements.enumerate() {
            if is_broken && index % per_line == 0 {
                line.out.write_str(if index == 0 { "" } else { "," })?;
                line.out.break_line((index == 0).into());
                line.gap = Gap::before(Lead::Nothing);
            }
            line.value(element.borrow(), self.holder, site)?;
            table.inspect(|table| line.out.declare(table, element.borrow()));
        }
        if is_broken {
            line.out.break_line(-1);
        }
        if has_brackets { line.close("]") } else { Ok(()) }
    }

    #[inline]
    fn own_text(&mut self, text: &dyn fmt::Display) -> Result<bool, fmt::Error> {
        if O::EXACT || self.seeks_definitions() {
            return Ok(!O::EXACT);
        }
        self.line.start_token(Lead::Separator)?;
        write!(self.line.out, "{text}").map(|()| true)
    }
}
