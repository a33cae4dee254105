//! A sample's units and its instructions.

use std::prelude::rust_2024::*;
use std::{fmt, format};

use super::term::Term;
use crate::error::Error;
use crate::set::{Instruction, InstructionSet, StreamOfSet};
use crate::stream::{Buffer, Reader, Stored, Stream, Writer, low_mask};

/// The most bytes of a new sample.
const MOST_BYTES: usize = 1024;

#[derive(Clone, Copy)]
pub(super) enum Input<'i> {
    /// The recording of each instruction, to be encoded and then decoded.
    Values(&'i [&'i [u8]]),
    Units(&'i [u64]),
    /// Units that start with one instruction.
    First(&'i [u64]),
}

/// Some instructions that set the context, and then the one that the sample is of.
#[derive(Clone)]
pub(crate) struct Program {
    pub(super) units: Vec<u64>,
    unit_bits: u32,
    /// Each with the position of its start.
    pub(super) prelude: Vec<(usize, Term)>,
    pub(super) last: (usize, Term),
}

pub(super) fn run<I: InstructionSet>(
    input: Input<'_>,
    [for_encoding, for_decoding]: [I::Start; 2],
) -> Result<Program, Error> {
    let units = match input {
        Input::Values(recordings) => encode::<I>(recordings, for_encoding)?,
        Input::Units(units) | Input::First(units) => units.to_vec(),
    };
    let program = decode::<I>(units, matches!(input, Input::First(_)), for_decoding)?;
    match input {
        Input::Values(recordings) if recordings.len() != program.prelude.len() + 1 => {
            Err(Error::invalid("the instructions do not decode as they were written"))
        }
        _ => Ok(program),
    }
}

fn encode<I: InstructionSet>(
    recordings: &[&[u8]],
    mut context: I::Start,
) -> Result<Vec<u64>, Error> {
    let mut room = [0; MOST_BYTES];
    let mut writer = Writer::<StreamOfSet<I>>::new(&mut room);
    for (number, recording) in (1..).zip(recordings) {
        let op = I::__rebuild_op(&mut Stored(Reader::new(recording)));
        let op = op.ok_or(Error::invalid("an operand's type cannot hold its value"))?;
        op.encode_to(&mut writer, &context)?;
        if number < recordings.len() {
            op.update(&mut context);
        }
    }
    let length = writer.position();
    Ok(Reader::<StreamOfSet<I>>::new(writer.finish()?).split(length)?.units().collect())
}

/// The last instruction's `then` is not run, since its operands can be of any size.
fn decode<I: InstructionSet>(
    mut units: Vec<u64>,
    only_first: bool,
    mut context: I::Start,
) -> Result<Program, Error> {
    let unit_bits = StreamOfSet::<I>::UNIT_BITS;
    let mut buffer = Buffer::<StreamOfSet<I>>::new();
    buffer.append(|writer| units.iter().try_for_each(|&unit| writer.write(unit, unit_bits)))?;
    let mut reader = buffer.reader();
    let mut prelude = Vec::new();
    loop {
        let start = reader.position();
        let op = I::Op::__decode_in(&mut reader, &context)?;
        let placed = (start as usize, Term::of(&op));
        if only_first || reader.is_empty() || reader.position() == start {
            units.truncate(reader.position() as usize);
            return Ok(Program { units, unit_bits, prelude, last: placed });
        }
        op.update(&mut context);
        prelude.push(placed);
    }
}

/// Units are hexadecimal numbers, or in a stream of bits one digit each, in the order of the stream.
pub(super) fn parse_units(text: &str, unit_bits: u32) -> Option<Vec<u64>> {
    if unit_bits == 1 {
        return text.chars().map(|digit| digit.to_digit(2).map(u64::from)).collect();
    }
    let unit = |word| u64::from_str_radix(word, 16).ok().filter(|&it| it <= low_mask(unit_bits));
    text.split_whitespace().map(unit).collect()
}

impl Program {
    pub(crate) fn variant_index(&self) -> usize {
        self.last.1.variant_index()
    }

    pub(crate) fn units_text(&self) -> String {
        let digits = self.unit_bits.div_ceil(4) as usize;
        let words: Vec<_> = self.units.iter().map(|unit| format!("{unit:0digits$x}")).collect();
        words.join(if self.unit_bits == 1 { "" } else { " " })
    }

    /// Whether `text`, which an earlier form of the set printed, stands for these instructions.
    pub(crate) fn means(&self, text: &str) -> bool {
        let mut prelude = self.prelude.iter();
        let last =
            prelude.try_fold(text, |text, (_, term)| term.strip_from(text)?.strip_prefix("; "));
        last.and_then(|text| self.last.1.strip_from(text)) == Some("")
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.prelude.iter().try_for_each(|(_, term)| write!(f, "{term}; "))?;
        self.last.1.fmt(f)
    }
}
