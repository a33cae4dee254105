//! The operands of a variant that has a template.

use core::mem::replace;

use super::cursor::{Cursor, is_word_byte};
use super::expression::Follow;
use super::line::{Line, Outcome, ParseSite};
use crate::reflect::Draft;
use crate::reflect::spelling::{ends_in_plus, prefix_of, width_of};
use crate::schema::{Field, Kind, Piece, Variant, field_at};

impl Line<'_, '_> {
    pub(super) fn template(
        &mut self,
        variant: &'static Variant,
        pieces: &[Piece],
        place: ParseSite,
        draft: &mut Draft,
    ) -> Outcome {
        let (start, first_part) = (draft.recorder.bytes.len(), self.parser.choices.parts.len());
        let place = ParseSite { hoists: false, ..place };
        let read = match pieces.iter().position(|piece| matches!(piece, Piece::NameEnd)) {
            None => self.pieces(variant, pieces, place, draft),
            Some(end) => {
                let (suffixes, operands) = pieces.split_at(end);
                self.suffixes(variant, suffixes, place, draft)
                    .and_then(|()| self.pieces(variant, operands, place, draft))
            }
        };
        self.parser.choices.put_in_order(first_part, start, &mut draft.recorder.bytes);
        read
    }

    /// Reads what is joined to the instruction's name, which must be all of that word.
    fn suffixes(
        &mut self,
        variant: &'static Variant,
        pieces: &[Piece],
        place: ParseSite,
        draft: &mut Draft,
    ) -> Outcome {
        let (text, conventions) = (self.cursor.adjacent(), self.cursor.conventions);
        let ends = |at: &usize| {
            text.get(*at..)
                .is_some_and(|it| it.first() <= Some(&b' ') || conventions.starts_comment(it))
        };
        let word = self.cursor.split_adjacent((0..text.len()).find(ends).unwrap_or(text.len()));
        let after = replace(&mut self.cursor, word);
        let place = ParseSite { is_suffix: true, follow: Follow::CLOSE, ..place };
        let read = self.pieces(variant, pieces, place, draft);
        let rest = replace(&mut self.cursor, after);
        read?;
        if rest.is_at_end() { Ok(()) } else { Err(rest.expected("the end of the name")) }
    }

    #[inline]
    fn pieces(
        &mut self,
        variant: &'static Variant,
        mut pieces: &[Piece],
        place: ParseSite,
        draft: &mut Draft,
    ) -> Outcome {
        while let [piece, later @ ..] = pieces {
            match (*piece, later) {
                (Piece::Text(text), &[Piece::Field(next), ..]) => {
                    self.lead(text, field_at(variant, next.into()))?
                }
                (Piece::Text(text), _) => self.literal(text)?,
                (Piece::Mark(text), _) => _ = eat_literal(&mut self.cursor, text),
                (Piece::NameEnd, _) => {}
                (Piece::Field(index), _)
                    if let Some(read) = self.without(variant, index, later, place, draft) =>
                {
                    return read;
                }
                (Piece::Field(index) | Piece::Optional(_, index), _) => {
                    let (field, start) =
                        (field_at(variant, index.into()), draft.recorder.bytes.len());
                    let place = place.inside(field).before(Follow::of_pieces(later, place.follow));
                    match *piece {
                        Piece::Optional(lead, _) => {
                            self.optional(lead, later, field, place, draft)?
                        }
                        _ => self.shown(field, place, draft)?,
                    }
                    self.parser.choices.parts.push((index, start..draft.recorder.bytes.len()));
                }
            }
            pieces = later;
        }
        Ok(())
    }

    /// Reads the `later` pieces with no field before them, if that has a default and the text leaves it out.
    #[inline]
    fn without(
        &mut self,
        variant: &'static Variant,
        index: u16,
        later: &[Piece],
        place: ParseSite,
        draft: &mut Draft,
    ) -> Option<Outcome> {
        let field =
            Some(field_at(variant, index.into())).filter(|field| field.text_default().is_some())?;
        let is_next = match later {
            [] => self.is_at_close(),
            [Piece::Text(text), ..] => eat_literal(&mut { self.cursor }, text),
            _ => false,
        };
        is_next.then_some(())?;
        self.attempt(draft, |line, draft| {
            let start = draft.recorder.bytes.len();
            line.leave_out(field, draft);
            line.parser.choices.parts.push((index, start..draft.recorder.bytes.len()));
            line.pieces(variant, later, place, draft)
        })
    }

    #[inline]
    fn shown(&mut self, field: &'static Field, place: ParseSite, draft: &mut Draft) -> Outcome {
        let start = self.cursor.token_start();
        match field.within() {
            Some(_) => self.side_table(field, place, draft)?,
            None => self.value(field.kind, place, draft)?,
        }
        self.parser.operands.push((field, start..self.cursor.offset()));
        Ok(())
    }

    /// Reads `lead` and a field, or records that the text leaves both out.
    fn optional(
        &mut self,
        lead: &str,
        later: &[Piece],
        field: &'static Field,
        place: ParseSite,
        draft: &mut Draft,
    ) -> Outcome {
        let before = self.cursor;
        self.cursor.is_quiet = true;
        let has_lead = self.lead(lead, field).is_ok();
        let (after_lead, lead) = (replace(&mut self.cursor, before), lead.trim());
        let splits_word =
            after_lead.touches(is_word_byte) && lead.bytes().last().is_some_and(is_word_byte);
        let has_lead = has_lead && (place.is_suffix || !splits_word);
        let read = |line: &mut Self, draft: &mut Draft| {
            line.cursor.split_adjacent(after_lead.offset() - before.offset());
            match field.kind {
                Kind::Bool => {
                    draft.number(1);
                    Ok(())
                }
                _ => line.shown(field, place, draft),
            }
        };
        let starts_alike = |piece: &Piece| matches!(piece, Piece::Text(text) | Piece::Optional(text, _) if text.trim_start().starts_with(lead));
        match field.kind {
            _ if has_lead && !lead.is_empty() && !later.iter().any(starts_alike) => {
                read(self, draft)
            }
            _ if has_lead && let Some(outcome) = self.attempt(draft, read) => outcome,
            Kind::Bool => {
                draft.number(0);
                Ok(())
            }
            _ if self.leave_out(field, draft) => Ok(()),
            _ => Err(before.expected(format_args!("the operand `{}`", field.name))),
        }
    }

    /// Moves past the text before a field. Where that ends in a plus, a minus belongs to a number.
    #[inline]
    fn lead(&mut self, text: &str, field: &Field) -> Outcome {
        if ends_in_plus(text)
            && width_of(field.kind.innermost()).is_some()
            && prefix_of(field.kind).is_empty()
        {
            let mut ahead = self.cursor;
            if eat_literal(&mut ahead, text.trim_end().strip_suffix('+').unwrap_or(text))
                && ahead.rest().starts_with(b"-")
            {
                (self.cursor, self.text_end) = (ahead, (ahead.offset(), b'+'));
                return Ok(());
            }
        }
        self.literal(text)
    }

    /// Moves past a prefix or a template's text. An operand can follow with no blank between.
    #[inline]
    pub(super) fn literal(&mut self, text: &str) -> Outcome {
        if !eat_literal(&mut self.cursor, text) {
            return Err(missing(self.cursor, text));
        }
        if let Some(&last) = text.as_bytes().trim_ascii_end().last() {
            self.text_end = (self.cursor.offset(), last);
        }
        Ok(())
    }

    /// Reads registers between commas, where `first-last` stands for all from one to the other.
    pub(super) fn ranges(&mut self, element: Kind, place: ParseSite, draft: &mut Draft) -> Outcome {
        let (start, mut count) = (draft.open_list(), 0);
        let place = ParseSite { field: None, follow: Follow::JOINED, ..place };
        while !self.is_at_close() {
            let begin = self.cursor.token_start();
            let first = self.register(element, place)?;
            let last = if self.cursor.eat("-") { self.register(element, place)? } else { first };
            if last < first || last - first >= 64 {
                return Err(self
                    .cursor
                    .mistake(begin, "a range goes up, over at most 64 registers"));
            }
            for number in first..=last {
                match element.is_integer() {
                    true => self.record(element, Ok(number.into()), begin, draft)?,
                    false => draft.number(number),
                }
                count += 1;
            }
            if !self.cursor.eat(",") {
                break;
            }
        }
        draft.close_list(start, count);
        Ok(())
    }

    /// The number of a newtype, or the index of a variant.
    fn register(&mut self, kind: Kind, place: ParseSite) -> Result<u64, super::Mistake> {
        let mut part = Draft::new();
        self.with_one_reading(|line| line.value(kind, place, &mut part))?;
        let mut numbers = crate::stream::Stored::new(&part.recorder.bytes);
        Ok(core::iter::from_fn(|| numbers.unsigned()).last().unwrap_or(0))
    }
}

/// Moves past `text` if that comes next. Blanks can stand anywhere but inside a word.
#[inline]
fn eat_literal(cursor: &mut Cursor<'_>, text: &str) -> bool {
    let (input, ignores_case) = (cursor.adjacent(), cursor.conventions.ignores_case);
    let (mut rest, mut is_in_word) = (input, false);
    for byte in text.bytes() {
        let was_in_word = replace(&mut is_in_word, is_word_byte(byte));
        if byte == b' ' {
            continue;
        }
        while let (false, [b' ' | b'\t', later @ ..]) = (was_in_word && is_in_word, rest) {
            rest = later;
        }
        match rest {
            [next, later @ ..]
                if *next == byte || ignores_case && next.eq_ignore_ascii_case(&byte) =>
            {
                rest = later
            }
            _ => return false,
        }
    }
    cursor.split_adjacent(input.len() - rest.len());
    true
}

/// The mistake at the first word of `text` that does not come.
#[cold]
fn missing(mut cursor: Cursor<'_>, text: &str) -> super::Mistake {
    if cursor.is_quiet && !text.trim_start().contains(' ') {
        return cursor.expected("");
    }
    let word = text.split(' ').find(|word| !eat_literal(&mut cursor, word));
    cursor.expected(format_args!("`{}`", word.unwrap_or(text)))
}
