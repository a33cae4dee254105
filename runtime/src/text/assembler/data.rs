//! The directives that put data into the code.

use alloc::vec::Vec;

use super::Program;
use super::holes::{Hole, Shape, datum, put};
use super::source::{Content, Needs, Sort};
use super::values::Term;
use crate::schema::{Directive, FormatSchema, NumberStyle};
use crate::text::{Cursor, Mistake};

/// The data of one line.
pub(super) struct Data {
    bytes: Vec<u8>,
    bits: usize,
    holes: Vec<Hole>,
    frame: FormatSchema,
}

impl Data {
    pub(super) fn of_bytes(bytes: Vec<u8>, frame: FormatSchema) -> Self {
        Self { bits: 8 * bytes.len(), bytes, holes: Vec::new(), frame }
    }

    fn push(&mut self, number: u64, bits: u8) {
        self.bytes.resize((self.bits + usize::from(bits)).div_ceil(8), 0);
        put(&mut self.bytes, self.bits, number, bits, self.frame.big_endian);
        self.bits += usize::from(bits);
    }
}

impl Program {
    /// Reads values and strings between commas.
    pub(super) fn data(
        &mut self,
        directive: Directive,
        frame: FormatSchema,
        start: usize,
        cursor: &mut Cursor<'_>,
    ) -> Result<(), Mistake> {
        let (bits, sort) = match directive {
            Directive::Data(bits) => (bits as u8, Sort::Data),
            Directive::Units => (frame.unit_bits as u8, Sort::Units),
            _ => (8, Sort::Data),
        };
        let mut data = Data::of_bytes(Vec::new(), frame);
        loop {
            self.units_into_line = (data.bits / frame.unit_bits as usize) as u64;
            let read = self.datum(&mut data, bits, directive == Directive::Terminated, cursor);
            self.units_into_line = 0;
            read?;
            if !cursor.eat(",") {
                return self.add_data(data, sort, start, cursor);
            }
        }
    }

    fn datum(
        &mut self,
        data: &mut Data,
        bits: u8,
        is_terminated: bool,
        cursor: &mut Cursor<'_>,
    ) -> Result<(), Mistake> {
        let start = cursor.token_start();
        if matches!(cursor.rest(), [b'"', ..] | [b'b', b'"', ..]) {
            refuse_octal(*cursor)?;
            cursor.characters(|number| {
                datum(number, bits)
                    .map(|it| data.push(it, bits))
                    .map_err(|it| alloc::format!("{it}"))
            })?;
            if is_terminated {
                data.push(0, bits);
            }
            return Ok(());
        }
        let number = match self.expression(cursor)?.0 {
            Term::Number(number) => {
                datum(number, bits).map_err(|error| cursor.mistake(start, error))?
            }
            Term::Node(node) => {
                let shape = Shape::Data { bits, is_big_endian: data.frame.big_endian };
                data.holes.push(Hole { offset: data.bits, node, operand: 0, shape, filled: 0 });
                0
            }
        };
        data.push(number, bits);
        Ok(())
    }

    pub(super) fn add_data(
        &mut self,
        data: Data,
        sort: Sort,
        start: usize,
        cursor: &Cursor<'_>,
    ) -> Result<(), Mistake> {
        let unit = data.frame.unit_bits as usize;
        if !data.bits.is_multiple_of(unit) {
            let message = format_args!(
                "this is {} bytes, and the set's unit has {}; make it whole units",
                data.bits / 8,
                unit / 8
            );
            return Err(cursor.mistake(start, message));
        }
        let Some(source) = self.source.and_then(|it| self.sources.get_mut(it)) else {
            return Ok(());
        };
        let (first_byte, first_hole) = (source.bytes.len(), source.holes.len() as u32);
        let needs = if data.holes.is_empty() { Needs::None } else { Needs::Any };
        source.bytes.extend(data.bytes);
        source.holes.extend(data.holes);
        let (bytes, holes) =
            (first_byte..source.bytes.len(), first_hole..source.holes.len() as u32);
        source.add(
            start,
            needs,
            Content::Data { bytes, units: (data.bits / unit) as u64, holes, sort },
        );
        Ok(())
    }
}

/// Other assemblers read `\033` as octal, where a string with Rust's escapes has a zero and two digits.
fn refuse_octal(mut cursor: Cursor<'_>) -> Result<(), Mistake> {
    let (start, mut rest) =
        (cursor.token_start(), cursor.rest().strip_prefix(b"\"").unwrap_or_default());
    while cursor.conventions.has_escapes && cursor.conventions.numbers != NumberStyle::C {
        rest = match rest {
            [b'\\', b'0', b'0'..=b'7', ..] => {
                let at = start + cursor.rest().len() - rest.len();
                return Err(Mistake::new(
                    at..at + 3,
                    "this set has no octal escapes; write the byte as `\\x1b`",
                ));
            }
            [] | [b'"' | b'\n', ..] => break,
            [b'\\', _, later @ ..] | [_, later @ ..] => later,
        };
    }
    Ok(())
}
