//! Operands that are integers or branch targets. In a program they are expressions.

use super::assembler::{Node, Term, wrapped};
use super::cursor::is_word_byte;
use super::expression::{Expression, Follow};
use super::line::{Line, Outcome, ParseSite};
use super::{Cursor, Mistake};
use crate::error::Error;
use crate::operand::{Label, Place};
use crate::reflect::Draft;
use crate::reflect::recorder::padded;
use crate::reflect::spelling::{prefix_of, syntax_of, width_of};
use crate::schema::{Addressing, Anchor, Kind, Piece, Syntax, Variant, field_at, reachable};

impl Line<'_, '_> {
    /// Records the `number` that starts at `start`. One that does not fit only marks a form that is being tried.
    #[inline]
    pub(super) fn record(
        &mut self,
        kind: Kind,
        number: Result<i128, Error>,
        start: usize,
        draft: &mut Draft,
    ) -> Outcome {
        let length = draft.recorder.bytes.len();
        match number.and_then(|number| draft.integer(kind, number)) {
            Ok(()) => Ok(()),
            Err(_) if self.cursor.is_quiet => {
                self.parser.choices.found.has_misfit = true;
                draft.recorder.bytes.truncate(length);
                draft.integer(kind, 0).map_err(|error| self.cursor.mistake(start, error))
            }
            Err(error) => Err(self.cursor.mistake(start, error)),
        }
    }

    pub(super) fn integer(&mut self, kind: Kind, place: ParseSite, draft: &mut Draft) -> Outcome {
        let start = self.cursor.token_start();
        // `r1` and `%1` are names, and no sums start with them.
        let is_in_name = start == self.text_end.0
            && (is_word_byte(self.text_end.1)
                || place.role.is_some() && !b",([{".contains(&self.text_end.1));
        let term = match self.parser.program.scope {
            Some(_) if !is_in_name && !place.is_suffix => self.expression(place, false)?,
            _ => Term::Number(self.cursor.integer()?),
        };
        match term {
            Term::Number(number) => self.record(kind, Ok(wrapped(number, kind, place.signless_bits)), start, draft),
            Term::Node(_) if !self.parser.program.takes_labels => {
                Err(self.cursor.mistake(start, "only an instruction's own operands can have labels, or names that are defined later"))
            }
            Term::Node(node) => {
                let [_, placeholder @ ..] = padded(false, node.into());
                draft.recorder.bytes.extend_from_slice(&placeholder);
                self.parser.choices.found.has_placeholder = true;
                Ok(())
            }
        }
    }

    pub(super) fn target(
        &mut self,
        addressing: &'static Addressing,
        place: ParseSite,
        draft: &mut Draft,
    ) -> Outcome {
        let (start, kind) = (self.cursor.token_start(), Kind::Target(addressing));
        let is_in_program = self.parser.program.scope.is_some();
        let label = if is_in_program {
            self.parser.here.take()
        } else {
            self.dialect.parse_target(&mut self.cursor)?
        };
        if let Some(label) = label {
            self.record_label(label, draft);
            return Ok(());
        }
        if let Some(stored) = stored_number(addressing, &mut self.cursor)? {
            return self.record(kind, Ok(stored), start, draft);
        }
        let is_bare = addressing.anchor == Anchor::Elsewhere;
        let term = if is_in_program {
            self.expression(place, is_bare)?
        } else {
            Term::Number(self.cursor.integer()?)
        };
        let is_relative = matches!(addressing.anchor, Anchor::Start | Anchor::End);
        let (program, has_distances) =
            (&mut self.parser.program, self.cursor.conventions.has_distances);
        let node = match term {
            Term::Number(number)
                if !is_relative && (addressing.scale, addressing.offset) == (1, 0) =>
            {
                return self.record(kind, Ok(number), start, draft);
            }
            Term::Number(number) if !is_relative => {
                return self.record(
                    kind,
                    addressing.number_for(number, Place::new(0, 0)),
                    start,
                    draft,
                );
            }
            Term::Number(distance) if has_distances => {
                return self.record(kind, addressing.number_at(distance), start, draft);
            }
            Term::Number(number) => match program.node(Node::Number(number)) {
                Some(node) => node,
                None => return self.record(kind, Ok(number), start, draft),
            },
            Term::Node(node) => node,
        };
        let builder = self.parser.program.source.unwrap_or(0) as u32;
        self.record_label(Label { builder, index: node }, draft);
        Ok(())
    }

    fn record_label(&mut self, label: Label, draft: &mut Draft) {
        draft.recorder.bytes.extend_from_slice(&padded(true, label.to_bits()));
        self.parser.choices.found.has_placeholder = true;
    }

    /// One that `is_bare` needs no brackets in any syntax, as the distance between two labels does not.
    #[inline]
    fn expression(&mut self, place: ParseSite, is_bare: bool) -> Result<Term, Mistake> {
        // With no commas between operands, only brackets show where a sum ends.
        let follow = if !is_bare && syntax_of(self.root) == Syntax::Assignment {
            Follow::JOINED
        } else {
            place.follow
        };
        let start = self.cursor.token_start();
        let mut expression =
            Expression::new(&mut self.parser.program, &mut self.cursor, self.parser.choices.found);
        let term = expression.read(follow);
        let (found, is_bracketed) = (expression.found, expression.is_bracketed);
        self.parser.choices.found = found;
        let follows_sign = start == self.text_end.0 && self.text_end.1 != b',';
        if is_bracketed && !follows_sign && self.has_bracket_modes() {
            let message = "brackets around an operand are an addressing mode, which this instruction lacks; for a value, remove them";
            return term.and(Err(self.cursor.mistake(start, message)));
        }
        term
    }

    /// Whether the set has an operand that is a number in brackets, as `jmp (vector)` has.
    fn has_bracket_modes(&mut self) -> bool {
        let Kind::Derived(set) = self.root else { return false };
        let known = &mut self.parser.program.bracket_modes;
        let address = core::ptr::from_ref(set).addr();
        if known.is_none_or(|(of, _)| of != address) {
            let schemas = [set].into_iter().chain(set.spellings).flat_map(reachable);
            *known =
                Some((address, schemas.flat_map(|it| it.variants).any(has_number_in_brackets)));
        }
        known.is_some_and(|(_, has_any)| has_any)
    }
}

fn has_number_in_brackets(variant: &'static Variant) -> bool {
    let pieces = variant.template.unwrap_or_default();
    (0..).zip(pieces.windows(2)).any(|(place, pair)| {
        let &[Piece::Text(text), Piece::Field(index)] = pair else { return false };
        let kind = field_at(variant, index.into()).kind;
        let starts_operand = text
            .strip_suffix('(')
            .is_some_and(|before| before.ends_with([' ', ',']) || before.is_empty() && place == 0);
        starts_operand && width_of(kind).is_some() && prefix_of(kind).is_empty()
    })
}

/// Reads the number that a target stores, if the text has that: `@12`, or `+4` and `-4` by themselves.
fn stored_number(
    addressing: &Addressing,
    cursor: &mut Cursor<'_>,
) -> Result<Option<i128>, Mistake> {
    let (mut ahead, conventions) = (*cursor, cursor.conventions);
    let is_distance = conventions.has_distances && addressing.anchor != Anchor::Elsewhere;
    let number = match (ahead.rest(), addressing.anchor) {
        ([b'@', next, ..], Anchor::Zero)
            if *next == b'-' || conventions.is_usual && next.is_ascii_digit() =>
        {
            ahead.take(1);
            Some(ahead.integer()?)
        }
        ([b'+' | b'-', ..], _) if !is_distance => ahead.integer().ok(),
        _ => None,
    };
    Ok(number.inspect(|_| *cursor = ahead))
}
