//! The text of an expression.

use super::assembler::{Node, Program, Term, Unary};
use super::cursor::is_name_byte;
use super::forms::Found;
use super::{Cursor, Mistake};
use crate::schema::{NumberStyle, Operator, Piece};
use crate::stream::{MOST_DEPTH, TOO_DEEP};

/// The signs that an operator can start with. Each has a bit in [`Follow`].
const SIGNS: &[u8] = b"+-*/%&|^<>=!";

/// What can come after an expression, and so is no part of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Follow(u16);

impl Follow {
    /// A bracket.
    pub(super) const CLOSE: Self = Self(0);
    /// Anything, with nothing between.
    pub(super) const JOINED: Self = Self((1 << SIGNS.len()) - 1);
    /// Another operand, perhaps with no comma: `1 -2` is two.
    pub(super) const OPERAND: Self = Self(1 << 14);
    pub(super) const LINE_END: Self = Self(1 << 15);

    pub(super) fn is_line_end(self) -> bool {
        self == Self::LINE_END
    }

    /// What follows a field that these pieces of a template come after, and then `outer`.
    #[inline]
    pub(super) fn of_pieces(pieces: &[Piece], outer: Self) -> Self {
        let mut signs = 0;
        for piece in pieces {
            match *piece {
                Piece::Text(text) => return Self(signs | Self::of_text(text)),
                Piece::Optional(text, _) | Piece::Mark(text) => signs |= Self::of_text(text),
                Piece::Field(_) | Piece::NameEnd => return Self::JOINED,
            }
        }
        if pieces.is_empty() { outer } else { Self(signs | outer.0 & !Self::LINE_END.0) }
    }

    #[inline]
    fn of_text(text: &str) -> u16 {
        match text.as_bytes().trim_ascii_start() {
            [] => Self::OPERAND.0,
            [b',' | b'(' | b')' | b']', ..] => 0,
            [b'+', ..] => sign_bit(b'+') | sign_bit(b'-'),
            [first, ..] => sign_bit(*first),
        }
    }
}

impl Default for Follow {
    fn default() -> Self {
        Self::OPERAND
    }
}

fn sign_bit(byte: u8) -> u16 {
    SIGNS.iter().position(|&sign| sign == byte).map_or(0, |bit| 1 << bit)
}

pub(super) struct Expression<'e, 't> {
    program: &'e mut Program,
    cursor: &'e mut Cursor<'t>,
    depth: u8,
    pub(super) found: Found,
    /// Whether one pair of brackets holds all of it.
    pub(super) is_bracketed: bool,
}

type Reading = Result<Term, Mistake>;

impl<'e, 't> Expression<'e, 't> {
    #[inline]
    pub(super) fn new(program: &'e mut Program, cursor: &'e mut Cursor<'t>, found: Found) -> Self {
        Self { program, cursor, depth: 0, found, is_bracketed: false }
    }

    #[inline]
    pub(super) fn read(&mut self, follow: Follow) -> Reading {
        self.at_level(0, follow)
    }

    /// Reads as far as operators of this level, or tighter ones, go.
    fn at_level(&mut self, least: usize, follow: Follow) -> Reading {
        let (start, opens) = (self.cursor.token_start(), self.cursor.rest().starts_with(b"("));
        let mut left = self.operand()?;
        self.is_bracketed = opens;
        while let Some((operator, level, length)) = self.operator(follow).filter(|it| it.1 >= least)
        {
            self.cursor.take(length);
            self.found.looseness += 1;
            let right = self.at_level(level + 1, follow)?;
            left = self
                .program
                .binary(operator, left, right)
                .map_err(|it| self.cursor.mistake(start, it))?;
            self.is_bracketed = false;
        }
        Ok(left)
    }

    /// The operator that comes next, with its level and its length.
    #[inline]
    fn operator(&self, follow: Follow) -> Option<(Operator, usize, usize)> {
        let mut ahead = *self.cursor;
        let text = ahead.rest();
        if matches!(text, [] | [b',' | b'\n' | b')' | b'(', ..])
            || sign_bit(*text.first()?) & !follow.0 == 0
            || ahead.is_at_line_end()
        {
            return None;
        }
        let (operator, length) = [2, 1]
            .into_iter()
            .find_map(|length| Some((Operator::of(text.get(..length)?)?, length)))?;
        let (sign, after) = text.split_at(length);
        let starts_operand =
            ahead.offset() > self.cursor.offset() && !matches!(after, [b' ' | b'\t', ..]);
        if follow.0 & Follow::OPERAND.0 != 0 && starts_operand {
            return None;
        }
        let has_it = |level: &&[&str]| level.iter().any(|it| it.as_bytes() == sign);
        Some((operator, ahead.conventions.precedence.iter().position(has_it)?, length))
    }

    fn operand(&mut self) -> Reading {
        let (start, text, conventions) =
            (self.cursor.token_start(), self.cursor.rest(), self.cursor.conventions);
        let has_dollars = conventions.numbers == NumberStyle::Dollar;
        let unary = match *text {
            _ if self.cursor.is_at_line_end() => return Err(self.cursor.expected("an integer")),
            [b'0'..=b'9', ..] => return self.number_or_label(),
            [b'$', next, ..] if has_dollars && next.is_ascii_hexdigit() => {
                return self.cursor.integer().map(Term::Number);
            }
            [b'%', b'0' | b'1', ..] if has_dollars => {
                return self.cursor.integer().map(Term::Number);
            }
            [b'\'', ..] => return self.cursor.character().map(Term::Number),
            [b'(', ..] => return self.deeper(Self::bracketed),
            [b'-', ..] => Unary::Negate,
            [b'+', ..] => Unary::Keep,
            [b'~', ..] => Unary::Invert,
            [b'!', ..] => Unary::Not,
            [b'<', ..] => Unary::LowByte,
            [b'>', ..] => Unary::HighByte,
            _ => return self.named(),
        };
        self.cursor.take(1);
        let is_sign = matches!(unary, Unary::Negate | Unary::Keep)
            && self.cursor.rest().first().is_some_and(u8::is_ascii_digit);
        self.found.looseness += u32::from(!is_sign);
        let was_wide = self.found.is_wide;
        let operand = self.deeper(Self::operand)?;
        if matches!(unary, Unary::LowByte | Unary::HighByte) {
            self.found.is_wide = was_wide;
        }
        self.program.unary(unary, operand).map_err(|error| self.cursor.mistake(start, error))
    }

    fn deeper(&mut self, read: fn(&mut Self) -> Reading) -> Reading {
        if self.depth >= MOST_DEPTH {
            return Err(self.cursor.mistake(self.cursor.offset(), TOO_DEEP));
        }
        self.depth += 1;
        let term = read(self);
        self.depth -= 1;
        term
    }

    fn bracketed(&mut self) -> Reading {
        self.cursor.expect("(")?;
        self.found.looseness += 1;
        let term = self.read(Follow::CLOSE)?;
        self.cursor.expect(")").and(Ok(term))
    }

    /// `1b` and `1f` are the labels `1:` before and after this line.
    #[inline]
    fn number_or_label(&mut self) -> Reading {
        let (start, text) = (self.cursor.offset(), self.cursor.rest());
        let (digits, after) =
            text.split_at(text.iter().take_while(|it| it.is_ascii_digit()).count());
        match after {
            [way @ (b'b' | b'f'), rest @ ..]
                if self.cursor.conventions.numbers != NumberStyle::Suffix
                    && !rest.first().copied().is_some_and(is_name_byte) =>
            {
                self.cursor.take(digits.len() + 1);
                let name = self.program.counted_name(digits, if *way == b'f' { 1 } else { 0 });
                self.mention(&name, start)
            }
            _ => self.cursor.integer().map(Term::Number),
        }
    }

    /// A function, the current address, a label or a constant.
    fn named(&mut self) -> Reading {
        let (before, start, conventions) =
            (*self.cursor, self.cursor.offset(), self.cursor.conventions);
        for &(name, function) in conventions.functions {
            if self.cursor.eat(name) && self.cursor.rest().starts_with(b"(") {
                let argument = self.deeper(Self::bracketed)?;
                return self
                    .program
                    .unary(Unary::Call(function), argument)
                    .map_err(|it| self.cursor.mistake(start, it));
            }
            *self.cursor = before;
        }
        if let [b':', way @ (b'+' | b'-'), rest @ ..] = self.cursor.rest() {
            let further = rest.iter().take_while(|it| *it == way).count();
            self.cursor.take(further + 2);
            let name = self.program.counted_name(
                b"",
                if *way == b'+' { 1 + further as isize } else { -(further as isize) },
            );
            return self.mention(&name, start);
        }
        let name = self.cursor.name();
        if name == conventions.here.as_bytes()
            || name.is_empty() && self.cursor.eat(conventions.here)
        {
            self.found.looseness += 1;
            let here = self.program.next_place().map(|it| self.program.offset(it));
            return here.ok_or_else(|| self.cursor.mistake(start, "only code has an address"));
        }
        if name.is_empty() { Err(before.expected("an integer")) } else { self.mention(name, start) }
    }

    fn mention(&mut self, name: &[u8], start: usize) -> Reading {
        self.found.looseness += 1;
        let Some((term, is_defined)) = self.program.mention(name, start..self.cursor.offset())
        else {
            let message = if self.cursor.is_quiet {
                Default::default()
            } else {
                self.program.unknown_constant(name)
            };
            return Err(self.cursor.mistake(start, message));
        };
        self.found.looks_ahead |= !is_defined;
        self.found.is_wide |= !is_defined;
        Ok(term)
    }
}

impl<'t> Cursor<'t> {
    /// Moves past a word, with the prefix of a local label if it has one. There can be none.
    #[inline]
    pub(super) fn name(&mut self) -> &'t [u8] {
        let (text, prefix) = (self.rest(), self.conventions.local_prefix.as_bytes());
        let is_local = text.first() == prefix.first() && text.starts_with(prefix);
        let (start, word) = text.split_at(if is_local { prefix.len() } else { 0 });
        let length = word.iter().take_while(|&&byte| is_name_byte(byte)).count();
        // Where a set has no conventions, `@12` is the number that a target stores.
        let is_number = (!is_local || self.conventions.is_usual && start == b"@")
            && matches!(word, [b'0'..=b'9', ..]);
        self.take(if length == 0 && !start.iter().all(|&it| is_name_byte(it)) || is_number {
            0
        } else {
            start.len() + length
        })
    }
}

impl Program {
    /// The place of the next item, if there is code.
    fn next_place(&mut self) -> Option<u32> {
        let next = self.sources.get(self.source?)?.items.len();
        self.node(Node::At(next))
    }

    fn offset(&mut self, place: u32) -> Term {
        let units = Term::Number(self.units_into_line.into());
        self.binary(Operator::Add, Term::Node(place), units).unwrap_or(Term::Node(place))
    }
}
