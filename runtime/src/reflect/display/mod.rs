//! Any value as one line of text. `Display` and listings share this printer.

mod walk;

use core::borrow::Borrow;
use core::fmt;
use core::mem::take;

use super::output::Output;
use super::slot::default_number;
use super::spelling::{self, can_be_label, is_enclosed, is_spread, write_hex};
use super::{Scalar, Slot, Value, integer_in};
use crate::operand::{AnyTarget, Place};
use crate::schema::{
    Addressing, Anchor, Conventions, Field, Kind, Role, Spelling, Syntax, Variant, variant_at,
};

pub(crate) fn print<T: Value, O: Output>(value: &T, out: &mut O) -> fmt::Result {
    let site = Site::default();
    if const { matches!(spelling::syntax_of(T::KIND), Syntax::Commas) } {
        Line::<O, false>::new(out, T::KIND).value(value, None, site)
    } else {
        let mut line = Line::<O, true>::new(out, T::KIND);
        line.value(value, None, Site { pass: Pass::Definitions, ..site })?;
        let defines = line.gap.lead != Lead::Nothing;
        line.gap = Gap::before(if defines { Lead::Equals } else { Lead::Nothing });
        line.value(value, None, Site { pass: Pass::Others, ..site })
    }
}

/// Prints a value that stands by itself in `field`. If it `is_enclosed`, it counts as one operand.
#[cfg(feature = "text")]
pub(crate) fn print_field<T: Value, O: Output>(
    value: &T,
    field: &'static Field,
    is_enclosed: bool,
    out: &mut O,
) -> fmt::Result {
    let is_listed = spelling::is_listed_by_element(field);
    let site = Site { is_enclosed, is_element: true, is_listed, ..Site::default() };
    Line::<O, false>::new(out, T::KIND).value(value, Some(field), site)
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
    conventions: &'static Conventions,
    /// The width of the integer that is being written in hexadecimal.
    hex_bits: u32,
    /// The text of the optional piece that the line so far ends without.
    left_out: Option<&'static str>,
}

impl<'o, O: Output, const ASSIGNMENT: bool> Line<'o, O, ASSIGNMENT> {
    const SEPARATOR: &'static str = if ASSIGNMENT { " " } else { ", " };
    const HAS_BRACKETS: bool = O::EXACT || !ASSIGNMENT;
    const BEFORE_PARAMETERS: Lead = if Self::HAS_BRACKETS { Lead::Bracket } else { Lead::Space };

    #[inline(always)]
    fn new(out: &'o mut O, kind: Kind) -> Self {
        let conventions = out.conventions().unwrap_or(spelling::conventions_of(kind));
        Self {
            out,
            gap: Gap::before(Lead::Nothing),
            outermost: None,
            conventions,
            hex_bits: 0,
            left_out: None,
        }
    }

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
        self.left_out = None;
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
        self.left_out = None;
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
        if let Some((bits, _)) = const { spelling::width_of(T::KIND) } {
            self.hex_bits = bits;
        }
        let in_brackets = const { is_enclosed(T::KIND) } && site.is_enclosed;
        if in_brackets {
            self.token("(", Lead::Nothing)?;
        }
        if const { O::IS_LISTING && T::KIND.has_forms() } && site.pass != Pass::Definitions {
            self.name_variant(value)?;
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

    /// Puts a variant's name before its template, if that alone would be read as another variant.
    fn name_variant<T: Value>(&mut self, value: &T) -> fmt::Result {
        let Kind::Derived(schema) = T::KIND else { return Ok(()) };
        let variant = variant_at(schema, default_number(value) as usize);
        if variant.template.is_some() && self.out.names_variant(value) {
            self.token(variant.key, Lead::Space)?;
        }
        Ok(())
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

    fn magnitude(&mut self, number: u64, spelling: Spelling) -> fmt::Result {
        match spelling {
            Spelling::Hex => write_hex(self.out, self.conventions.numbers, number, self.hex_bits),
            _ => self.out.decimal(number),
        }
    }

    /// A target that has no label.
    fn stored_target(&mut self, target: AnyTarget, spelling: Spelling) -> fmt::Result {
        let &Addressing { anchor, scale, .. } = target.addressing;
        match (anchor, target.number(), target.resolve(Place::new(0, 0))) {
            (Anchor::Zero, _, Some(address))
                if spelling == Spelling::Hex || !self.conventions.is_usual =>
            {
                self.magnitude(address, spelling)
            }
            (Anchor::Start | Anchor::End, Some(number), _) if self.conventions.has_distances => {
                write!(self.out, "{}", number * i128::from(scale))
            }
            _ => write!(self.out, "{target}"),
        }
    }

    /// Writes the elements of a list with no brackets, and three or more in a row as a range.
    fn ranges<T: Value>(
        &mut self,
        elements: impl Iterator<Item = impl Borrow<T>>,
        holder: Holder,
        site: Site,
    ) -> fmt::Result {
        let (mut elements, site) =
            (elements.peekable(), Site { spelling: Spelling::Plain, ..site });
        while let Some(first) = elements.next() {
            self.value(first.borrow(), holder, site)?;
            let (start, mut last, mut count) = (default_number(first.borrow()), None, 1);
            while let Some(next) =
                elements.next_if(|it| default_number(it.borrow()) == start + count)
            {
                (last, count) = (Some(next), count + 1);
            }
            if count > 2 {
                self.gap = Gap::before(Lead::Nothing);
                self.out.write_str("-")?;
            }
            last.map_or(Ok(()), |last| self.value(last.borrow(), holder, site))?;
        }
        Ok(())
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
            Scalar::Bytes(bytes) => spelling::write_bytes(self.out, bytes),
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
