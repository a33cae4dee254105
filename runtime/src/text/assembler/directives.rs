//! The lines that are no instructions: directives, constants and the calls of macros.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::data::Data;
use super::holes::datum;
use super::macros::{Insertion, Macro, never_ends};
use super::source::{Content, Needs, Placing, Sort};
use super::texts::Origin;
use super::values::Term;
use super::{Effect, Program};
use crate::schema::{Class, Directive, FormatSchema, Operator, Schema, Syntax};
use crate::text::cursor::is_name_byte;
use crate::text::expression::{Expression, Follow};
use crate::text::forms::Found;
use crate::text::{Cursor, Mistake, Parser, names};

/// Moves past the name of a directive, if one comes next.
pub(super) fn directive_at(cursor: &mut Cursor<'_>) -> Option<Directive> {
    let (mut ahead, conventions) = (*cursor, cursor.conventions);
    let sign = usize::from(matches!(ahead.rest(), [first, ..] if first.is_ascii_punctuation()));
    let length = sign + ahead.rest().iter().skip(sign).take_while(|&&it| is_name_byte(it)).count();
    let word = Some(ahead.take(length)).filter(|word| !word.is_empty())?;
    let (after, directive) = conventions.all_directives().find_map(|(name, directive)| {
        let (first, second) = name.as_bytes().split_at_checked(word.len())?;
        let mut after = conventions.is_name(word, first).then_some(ahead)?;
        match second {
            [] => Some((after, directive)),
            [b' ', second @ ..] => {
                let is_same = conventions.is_name(after.take(second.len()), second);
                (is_same && !after.touches(is_name_byte)).then_some((after, directive))
            }
            _ => None,
        }
    })?;
    *cursor = after;
    Some(directive)
}

impl Parser {
    /// Reads a line that is no instruction of `set`, and says whether it did.
    #[inline]
    pub(super) fn other_line(
        &mut self,
        set: Option<&'static Schema>,
        cursor: &mut Cursor<'_>,
    ) -> Result<bool, Mistake> {
        let (start, mut ahead) = (cursor.token_start(), *cursor);
        let name = match ahead.name() {
            [] if ahead.eat(cursor.conventions.here) => cursor.conventions.here.as_bytes(),
            name => name,
        };
        if !self.program.macros.is_empty()
            && let Some(called) = self.program.macros.get(name).cloned()
        {
            *cursor = ahead;
            return self.program.call(&called, start, cursor).and(Ok(true));
        }
        let table = set.map(|set| self.names.table(set));
        let is_mnemonic =
            table.is_some_and(|it| it.named(name, cursor.conventions.ignores_case).is_some());
        let sign = match ahead.rest() {
            _ if name.is_empty()
                || set.is_some_and(|it| it.class == Class::Instructions(Syntax::Assignment)) =>
            {
                0
            }
            [b':', b'=', ..] => 2,
            [b'=', b' ' | b'\t', ..] if !(is_mnemonic && table.is_some_and(|it| it.has_equals)) => {
                1
            }
            [b'=', ..] if !is_mnemonic || ahead.offset() == start + name.len() => 1,
            _ => 0,
        };
        if is_mnemonic && sign == 0 {
            return Ok(false);
        }
        if sign == 0
            && let Some(directive) = directive_at(cursor)
        {
            return self
                .directive(directive, set.and_then(|it| it.frame), start, cursor)
                .and(Ok(true));
        }
        ahead.take(sign);
        if sign == 0 && (name.is_empty() || directive_at(&mut ahead) != Some(Directive::Constant)) {
            return Ok(false);
        }
        *cursor = ahead;
        let frame = set.and_then(|it| it.frame);
        self.constant_line(name, start..start + name.len(), frame, cursor).and(Ok(true))
    }

    /// To give the current address a value is to set the origin.
    fn constant_line(
        &mut self,
        name: &[u8],
        span: Range<usize>,
        frame: Option<FormatSchema>,
        cursor: &mut Cursor<'_>,
    ) -> Result<(), Mistake> {
        if name == cursor.conventions.here.as_bytes() {
            return self.directive(Directive::Origin, frame, span.start, cursor);
        }
        let (value, _) = self.program.expression(cursor)?;
        self.program.define(name, value, span)
    }

    /// `frame` is that of the code, if the line is in any.
    fn directive(
        &mut self,
        directive: Directive,
        frame: Option<FormatSchema>,
        start: usize,
        cursor: &mut Cursor<'_>,
    ) -> Result<(), Mistake> {
        let (program, opening) = (&mut *self.program, start..cursor.offset());
        match directive {
            Directive::Constant => {
                let (name, end) = (cursor.name(), cursor.offset());
                if name.is_empty() {
                    return Err(cursor.expected("a name"));
                }
                cursor.eat(",");
                self.constant_line(name, end - name.len()..end, frame, cursor)
            }
            Directive::Include => program.include(start, cursor),
            Directive::If | Directive::IfDefined | Directive::IfUndefined => {
                program.open_condition(directive, start, cursor);
                Ok(())
            }
            Directive::ElseIf | Directive::Else | Directive::EndIf => {
                program.end_branch(directive, start, cursor)
            }
            Directive::Macro => program.define_macro(start, cursor),
            Directive::Repeat => {
                program.repeat(opening, cursor);
                Ok(())
            }
            Directive::EndMacro | Directive::EndRepeat => {
                Err(Mistake::new(opening, "nothing is open that this could end"))
            }
            Directive::Local if program.texts.in_main(start) == start => {
                Err(Mistake::new(opening, "only a macro has names of its own"))
            }
            Directive::Local | Directive::Ignored => {
                cursor.skip_line();
                Ok(())
            }
            Directive::Error => {
                Err(Mistake::new(opening, String::from_utf8_lossy(&cursor.string()?)))
            }
            Directive::OptionalSpellings(is_on) => {
                self.choices.takes_optional = is_on;
                Ok(())
            }
            _ => match frame.filter(|_| program.source.is_some()) {
                None => Err(Mistake::new(opening, "this directive belongs among instructions")),
                Some(frame) => program.in_code(directive, frame, start, cursor),
            },
        }
    }
}

/// The mistake of a line that starts with a dot and is no directive. `others` are further names.
#[cold]
pub(super) fn unknown_directive<'o>(
    mut cursor: Cursor<'_>,
    others: impl Iterator<Item = &'o str>,
) -> Mistake {
    let (start, word) = (cursor.token_start(), cursor.word());
    let known = cursor.conventions.all_directives().filter_map(|(name, _)| name.strip_prefix('.'));
    let known: Vec<&str> = others.chain(known.map(|name| -> &str { name })).collect();
    cursor.mistake(
        start,
        names::unknown("directive", word.get(1..).unwrap_or(word), known.into_iter()),
    )
}

impl Program {
    /// Reports a mistake after which the line still counts as read.
    pub(super) fn blame(&mut self, mistake: Mistake) {
        self.apply(Effect::Mistake(mistake));
    }

    pub(super) fn expression(&mut self, cursor: &mut Cursor<'_>) -> Result<(Term, Found), Mistake> {
        let mut expression = Expression::new(self, cursor, Found::default());
        Ok((expression.read(Follow::CLOSE)?, expression.found))
    }

    /// An expression whose value is needed at once.
    pub(super) fn number(&mut self, cursor: &mut Cursor<'_>) -> Result<i128, Mistake> {
        let (start, (term, _)) = (cursor.token_start(), self.expression(cursor)?);
        self.constant(term).map_err(|error| cursor.mistake(start, error))
    }

    fn include(&mut self, start: usize, cursor: &mut Cursor<'_>) -> Result<(), Mistake> {
        let (name, call) = (cursor.string()?, start..cursor.offset());
        let (bytes, origin) =
            (self.texts.load(&name, &call)?, Origin::File(self.texts.files.len() - 1));
        self.texts
            .insert(&bytes, origin, call)
            .map(|text| self.insertion = Some(Insertion::Text(text)))
    }

    fn repeat(&mut self, call: Range<usize>, cursor: &mut Cursor<'_>) {
        let start = cursor.token_start();
        let count = self.number(cursor).and_then(|it| {
            u64::try_from(it).map_err(|_| cursor.mistake(start, "a count cannot be negative"))
        });
        let counter = cursor.eat(",").then(|| (cursor.word().into(), None));
        let count = count.and_then(|count| cursor.expect_line_end().and(Ok(count)));
        match (
            Macro::read(Vec::from_iter(counter), [Directive::Repeat, Directive::EndRepeat], cursor),
            count,
        ) {
            (None, _) => {
                self.blame(Mistake::new(call, never_ends("repeat", Directive::EndRepeat, cursor)))
            }
            (_, Err(mistake)) => self.blame(mistake),
            (Some(body), Ok(count)) => {
                self.insertion = Some(Insertion::Repeat { body, count, call })
            }
        }
    }

    fn in_code(
        &mut self,
        directive: Directive,
        frame: FormatSchema,
        start: usize,
        cursor: &mut Cursor<'_>,
    ) -> Result<(), Mistake> {
        match directive {
            Directive::Data(_) | Directive::Terminated | Directive::Units => {
                self.data(directive, frame, start, cursor)
            }
            Directive::IncludeBinary => {
                let bytes = self.binary_file(start, cursor)?;
                self.add_data(Data::of_bytes(bytes, frame), Sort::Data, start, cursor)
            }
            _ => self.placing(directive, frame, start, cursor),
        }
    }

    fn binary_file(&mut self, start: usize, cursor: &mut Cursor<'_>) -> Result<Vec<u8>, Mistake> {
        let name = cursor.string()?;
        let first = if cursor.eat(",") { self.number(cursor)? } else { 0 };
        let (count, call) =
            (cursor.eat(",").then(|| self.number(cursor)).transpose()?, start..cursor.offset());
        let bytes = self.texts.load(&name, &call)?;
        self.texts.spend(bytes.len(), &call)?;
        let ends =
            [first, count.map_or(bytes.len() as i128, |count| first + count)].map(usize::try_from);
        let part = if let [Ok(first), Ok(end)] = ends { bytes.get(first..end) } else { None };
        part.map(Vec::from).ok_or_else(|| {
            Mistake::new(call, format_args!("the file has only {} bytes", bytes.len()))
        })
    }

    /// Reads a directive that a layout carries out. Only an assertion may look ahead, or it might never end.
    fn placing(
        &mut self,
        directive: Directive,
        frame: FormatSchema,
        start: usize,
        cursor: &mut Cursor<'_>,
    ) -> Result<(), Mistake> {
        let (first, (mut term, found)) = (cursor.token_start(), self.expression(cursor)?);
        if found.looks_ahead && directive != Directive::Assert {
            return Err(cursor.mistake(
                first,
                "this decides where later lines go, so its names must be defined before it",
            ));
        }
        if directive == Directive::AlignToPower {
            term = self
                .binary(Operator::ShiftLeft, Term::Number(1), term)
                .map_err(|it| cursor.mistake(first, it))?;
        }
        let placing = match directive {
            Directive::Origin => Placing::Origin,
            Directive::Assert => {
                let message = if cursor.eat(",") { cursor.string()? } else { Vec::new() };
                Placing::Assert { message: String::from_utf8_lossy(&message).into() }
            }
            Directive::Space => Placing::Space { fill: self.fill(frame, cursor)?.unwrap_or(0) },
            _ => Placing::Align { fill: self.fill(frame, cursor)? },
        };
        let (needs, value) = match term {
            Term::Number(value) => (Needs::None, value),
            Term::Node(_) => {
                (if directive == Directive::Assert { Needs::Any } else { Needs::Earlier }, 1)
            }
        };
        let operand = self.node_of(term);
        let Some(source) = self.source.and_then(|it| self.sources.get_mut(it)) else {
            return Ok(());
        };
        if let Placing::Origin = placing {
            if !source.is_whole || frame.unit_bits == 1 {
                return Err(
                    cursor.mistake(start, "a body, or a stream of bits, starts at address 0")
                );
            }
            source.origins.push(source.items.len());
        }
        source.add(start, needs, Content::Placing { placing, operand, value });
        Ok(())
    }

    /// The unit after a comma, if there is one.
    fn fill(
        &mut self,
        frame: FormatSchema,
        cursor: &mut Cursor<'_>,
    ) -> Result<Option<u64>, Mistake> {
        if !cursor.eat(",") {
            return Ok(None);
        }
        let (start, number) = (cursor.token_start(), self.number(cursor)?);
        datum(number, frame.unit_bits as u8).map(Some).map_err(|error| cursor.mistake(start, error))
    }
}
