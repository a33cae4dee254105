//! The assembler. It parses each line, and leaves labels and layout to a builder.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::{Cursor, Diagnostics, Dialect, Mistake, Parser, excerpt, names};
use crate::builder::Builder;
use crate::error::{Error, ErrorKind};
use crate::operand::Label;
use crate::reflect::Slot;
use crate::set::{Context, InstructionSet, StreamOfSet};
use crate::stream::{Stream, low_mask};

/// What [`assemble`] made of a text.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Assembled {
    /// The code. A bit stream's last byte is padded with zeros.
    pub bytes: Vec<u8>,
    /// The position of each label, in units of the stream.
    pub labels: BTreeMap<String, u64>,
}

/// [`Instruction::assemble`](crate::Instruction::assemble), with a [`Dialect`] and a context of
/// yours. Each pass starts in the context that `context` gives.
///
/// ```
/// use opcodec::{Bytes, Instruction, Version};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes, context = Version)]
/// enum Op { #[op(versions = 2..)] Yield, Halt }
///
/// let assembled = opcodec::text::assemble::<Op>(b"Halt\nmain: Halt", || Version(1), &mut ())?;
/// assert_eq!((assembled.bytes, assembled.labels["main"]), (vec![0, 0], 1));
/// # Ok::<(), opcodec::text::Diagnostics>(())
/// ```
///
/// # Errors
///
/// The mistakes in the text. Those that only encoding finds come once there are no others.
pub fn assemble<I: InstructionSet>(
    text: &[u8],
    context: impl Fn() -> I::Start,
    dialect: &mut impl Dialect,
) -> Result<Assembled, Diagnostics> {
    let mut program = Program::<I, _> { builder: Builder::new(), labels: BTreeMap::new(), dialect };
    let (mut parser, mut diagnostics) = (Parser::new(), Diagnostics::default());
    parser.set_version(context().version());
    // Where each of the builder's instructions is in the text.
    let mut lines = Vec::new();
    let mut cursor = Cursor::new(text);
    while !cursor.is_at_end() && !diagnostics.is_full() {
        match program.line(&mut parser, &mut cursor) {
            Ok(start) => lines.extend(start),
            Err(mistake) => diagnostics.add(text, mistake),
        }
        cursor.next_line();
    }
    program.report_unbound(text, &mut diagnostics);
    let mut diagnostics = diagnostics.into_result(Diagnostics::default())?;

    match program.builder.lay_out(context) {
        Ok(built) => {
            let position = |(name, entry): (&Vec<u8>, &Entry)| {
                Some((String::from_utf8_lossy(name).into_owned(), built.position_of(entry.label)?))
            };
            let labels = program.labels.iter().filter_map(position).collect();
            Ok(Assembled { bytes: built.into_bytes(), labels })
        }
        Err(failures) => {
            for (index, error) in [failures.first].into_iter().chain(failures.others) {
                let line = lines.get(index).copied().unwrap_or(cursor);
                diagnostics.add(text, program.locate(&mut parser, line, error));
            }
            Err(diagnostics)
        }
    }
}

struct Entry {
    label: Label,
    first_mention: Range<usize>,
    is_bound: bool,
}

struct Program<'d, I, D> {
    builder: Builder<I>,
    labels: BTreeMap<Vec<u8>, Entry>,
    dialect: &'d mut D,
}

impl<I: InstructionSet, D: Dialect> Program<'_, I, D> {
    /// Reads a line. If that gave the builder an instruction, says where it starts.
    fn line<'t>(
        &mut self,
        parser: &mut Parser,
        cursor: &mut Cursor<'t>,
    ) -> Result<Option<Cursor<'t>>, Mistake> {
        while let Some(name) = cursor.label() {
            self.bind(name, cursor.offset() - 1)?;
        }
        if cursor.is_at_line_end() || self.dialect.directive(cursor)? {
            return cursor.expect_line_end().and(Ok(None));
        }
        let start = *cursor;
        if cursor.eat(".units") {
            self.builder.record_units(&units::<StreamOfSet<I>>(cursor)?);
        } else {
            let op = parser.parse_op::<I>(cursor, self)?;
            self.builder.record(&op);
        }
        cursor.expect_line_end().and(Ok(Some(start)))
    }

    /// The entry of the label whose name ends at `end` in the text.
    fn entry(&mut self, name: &[u8], end: usize) -> &mut Entry {
        self.labels.entry(name.to_vec()).or_insert_with(|| Entry {
            label: self.builder.new_label(),
            first_mention: end - name.len()..end,
            is_bound: false,
        })
    }

    fn bind(&mut self, name: &[u8], end: usize) -> Result<(), Mistake> {
        let entry = self.entry(name, end);
        if core::mem::replace(&mut entry.is_bound, true) {
            let message = format_args!("the label `{}` is already defined", excerpt(name));
            return Err(Mistake::new(end - name.len()..end, message));
        }
        let label = entry.label;
        self.builder.bind_label(label);
        Ok(())
    }

    fn report_unbound(&self, text: &[u8], diagnostics: &mut Diagnostics) {
        let (bound, mut unbound): (Vec<_>, Vec<_>) =
            self.labels.iter().partition(|(_, entry)| entry.is_bound);
        unbound.sort_by_key(|(_, entry)| entry.first_mention.start);
        for (name, entry) in unbound {
            if diagnostics.is_full() {
                return;
            }
            let known = bound.iter().filter_map(|(name, _)| str::from_utf8(name).ok());
            let message = names::unknown("label", name, known);
            diagnostics.add(text, Mistake::new(entry.first_mention.clone(), message));
        }
    }

    /// Reads a line again, to find the operand that an error is about.
    fn locate(&mut self, parser: &mut Parser, mut line: Cursor<'_>, error: Error) -> Mistake {
        let start = line.token_start();
        match parser.parse_op::<I>(&mut line, self).map(drop) {
            Ok(()) => parser.locate(error),
            Err(_) => Mistake::new(start..start, error.without_position()),
        }
    }
}

fn units<S: Stream>(cursor: &mut Cursor<'_>) -> Result<Vec<u64>, Mistake> {
    let mut units = Vec::new();
    while units.is_empty() || cursor.eat(",") {
        let start = cursor.token_start();
        let value = u64::try_from(cursor.integer()?);
        let span = start..cursor.offset();
        let value = value.map_err(|_| Mistake::new(span.clone(), "a unit cannot be negative"))?;
        if value > low_mask(S::UNIT_BITS) {
            return Err(Mistake::new(span, ErrorKind::TooWide { value, bits: S::UNIT_BITS }));
        }
        units.push(value);
    }
    Ok(units)
}

impl<I: InstructionSet, D: Dialect> Dialect for Program<'_, I, D> {
    fn parse(&mut self, slot: Slot, cursor: &mut Cursor<'_>) -> Result<Option<i128>, Mistake> {
        self.dialect.parse(slot, cursor)
    }

    fn parse_target(&mut self, cursor: &mut Cursor<'_>) -> Result<Option<Label>, Mistake> {
        let mut ahead = *cursor;
        let name = ahead.word();
        if name.first().is_none_or(u8::is_ascii_digit) {
            return Ok(None);
        }
        *cursor = ahead;
        let to = self.entry(name, cursor.offset()).label;
        let base = if ahead.eat("-") { ahead.word() } else { &[] };
        if base.first().is_none_or(u8::is_ascii_digit) {
            return Ok(Some(to));
        }
        *cursor = ahead;
        let from = self.entry(base, cursor.offset()).label;
        Ok(Some(self.builder.distance(from, to)))
    }
}
