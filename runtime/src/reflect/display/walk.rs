//! The parts of one value, in the order of its template.

use core::borrow::Borrow;
use core::fmt;
use core::mem::{replace, take};

use super::{Gap, Holder, Lead, Line, Pass, Site, is_in_word};
use crate::__private::can_have_default;
use crate::operand::AnyTarget;
use crate::reflect::output::Output;
use crate::reflect::shown::{Shown, has_suffixes};
use crate::reflect::spelling::{self, can_be_label, ends_in_plus, has_labels};
use crate::reflect::{OperandVisitor, Scalar, Value, integer_in};
use crate::schema::{
    Class, Field, Kind, Piece, Schema, Spelling, flags_of, unknown_bits, variant_at,
};
use crate::set::{Body, BodyContext, BodySet};

/// Outside of code, a longer list than this takes several lines of a listing.
const MOST_IN_A_LINE: usize = 8;
const INTEGERS_IN_A_LINE: usize = 16;

impl<O: Output, const ASSIGNMENT: bool> Line<'_, O, ASSIGNMENT> {
    #[inline(always)]
    pub(super) fn parts(&mut self, value: &impl Value, holder: Holder, site: Site) -> fmt::Result {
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

    /// Goes on to `pieces`, and prints the text before their first field. A plus waits for its field.
    fn go_to(&mut self, mut pieces: &'static [Piece]) -> fmt::Result {
        while let [piece, later @ ..] = pieces {
            let text = match (*piece, later) {
                (Piece::Text(text), [Piece::Field(_), ..]) if ends_in_plus(text) => break,
                (Piece::Text(text), _) => text,
                (Piece::Mark(text), _) if self.line.out.shows_marks() => text,
                (Piece::NameEnd, [_, ..]) => " ",
                (Piece::Mark(_) | Piece::NameEnd, _) => "",
                (Piece::Field(_) | Piece::Optional(..), _) => break,
            };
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
        shown: Shown,
        print: &dyn Fn(&mut Line<'_, O, ASSIGNMENT>, Site) -> fmt::Result,
    ) -> fmt::Result {
        let index = self.next_field;
        self.next_field += 1;
        let (lead, is_optional, later) = match pieces {
            [Piece::Field(wanted), later @ ..] if *wanted == index => ("", false, later),
            [Piece::Text(lead), Piece::Field(wanted), later @ ..] if *wanted == index => {
                (*lead, false, later)
            }
            [Piece::Optional(lead, wanted), later @ ..] if *wanted == index => (*lead, true, later),
            _ => return Ok(()),
        };
        let line = &mut *self.line;
        let left_out = take(&mut line.left_out);
        match shown {
            Shown::Absent | Shown::Default | Shown::Flag(false) if is_optional => {
                line.token("", Lead::Nothing)?
            }
            Shown::Flag(true) if is_optional => line.token(lead, Lead::Nothing)?,
            Shown::Absent => line.token(lead, Lead::Nothing).and(line.token("_", Lead::Nothing))?,
            Shown::Negative { magnitude, bits, spelling } if ends_in_plus(lead) => {
                let (before, after) = lead.rsplit_once('+').unwrap_or_default();
                [before, "-", after]
                    .into_iter()
                    .try_for_each(|it| line.token(it, Lead::Nothing))?;
                line.hex_bits = bits.into();
                line.magnitude(magnitude, spelling)?;
            }
            _ => {
                // The same text would be read as that of the operand that was left out just before.
                if is_optional && left_out == Some(lead) {
                    line.token(lead, Lead::Nothing).and(line.token("_", Lead::Nothing))?;
                }
                if !lead.is_empty() {
                    line.token(lead, Lead::Nothing)?;
                }
                print(line, Site { pass: Pass::All, ..self.site })?;
                // The template's text follows, so an absent operand at the field's end has to show.
                if line.gap.absent > 0 && !is_optional {
                    line.gap.absent -= 1;
                    line.token("_", Lead::Nothing)?;
                }
                line.gap = Gap::before(Lead::Nothing);
            }
        }
        let is_before_word = match later.first() {
            Some(Piece::Text(text) | Piece::Mark(text)) => text.starts_with(is_in_word),
            Some(Piece::Optional(text, _)) => text.is_empty() || text.starts_with(is_in_word),
            next => next.is_some(),
        };
        if is_before_word && !has_suffixes(later) {
            line.out.word_break();
        }
        line.left_out = match later {
            [] | [Piece::Optional(..), ..] if is_optional && shown == Shown::Absent => Some(lead),
            [Piece::Optional(..), ..] if !is_optional => line.left_out,
            _ => None,
        };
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
        if self.line.out.spell_target(target) {
            return Ok(());
        }
        self.line.stored_target(target, self.site.spelling)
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
                let is_prefix = variant.name.as_bytes().last() == Some(&b'.')
                    || template.is_some_and(has_suffixes);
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
                line.hex_bits = 0;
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
        self.piece(pieces, Shown::of(field, value), &|line, site| {
            line.value(value, Some(field), site)
        })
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
                let mut line =
                    Line::<O, ASSIGNMENT> { gap: *gap, outermost, ..Line::new(out, T::KIND) };
                line.value(value, Some(field), site).map(|()| *gap = line.gap)
            })
        };
        match self.pieces {
            Some(pieces) => self.piece(pieces, Shown::Value, &print),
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
        if const { can_have_default(T::KIND) } && self.site.spelling == Spelling::Ranges {
            return line.ranges::<T>(elements, self.holder, self.site);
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
