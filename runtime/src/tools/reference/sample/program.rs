//! A sample's units and its instructions.

use std::cell::Cell;
use std::prelude::rust_2024::*;
use std::{fmt, format};

use super::term::Term;
use crate::error::Error;
use crate::set::{File, Instruction, InstructionSet, StreamOfSet};
use crate::stream::{Buffer, Reader, Stored, Stream, Writer, low_mask};

/// The most bytes of a new sample.
const MOST_BYTES: usize = 1024;
const CANNOT_HOLD: Error = Error::invalid("an operand's type cannot hold its value");

std::thread_local! {
    static IS_ENCODING: Cell<bool> = const { Cell::new(false) };
}

/// A seeded value cannot know the default of a field that its version lacks. So while this holds, the
/// encoder takes any value there, and decoding then shows the default.
pub(crate) fn is_encoding_a_sample() -> bool {
    IS_ENCODING.get()
}

/// While one lives, [`is_encoding_a_sample`] holds. A user's codec that panics ends it too.
struct Encoding;

impl Encoding {
    fn start() -> Self {
        IS_ENCODING.set(true);
        Self
    }
}

impl Drop for Encoding {
    fn drop(&mut self) {
        IS_ENCODING.set(false);
    }
}

#[derive(Clone, Copy)]
pub(super) enum Input<'i> {
    /// The recording of each instruction, to be encoded and then decoded.
    Values(&'i [&'i [u8]]),
    Units(&'i [u64]),
    /// Units that start with one instruction.
    First(&'i [u64]),
}

/// Some instructions that set the context, and then the one that the sample is of. Or a whole file.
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
        Input::Values(recordings) => {
            units_of(|writer| encode::<I>(recordings, writer, for_encoding))?
        }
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

pub(super) fn run_file<F: File>(input: Input<'_>) -> Result<Program, Error> {
    let units = match input {
        Input::Values(recordings) => units_of(|writer| {
            let file = recordings.last().and_then(|it| F::__rebuild_file(&mut Stored::new(it)));
            file.ok_or(CANNOT_HOLD)?.__encode(writer)
        })?,
        Input::Units(units) | Input::First(units) => units.to_vec(),
    };
    let buffer = buffer_of::<F::Stream>(&units)?;
    let file = F::from_reader(buffer.reader()).map_err(|error| error.error())?;
    let last = (0, Term::of(&file));
    Ok(Program { units, unit_bits: F::Stream::UNIT_BITS, prelude: Vec::new(), last })
}

fn units_of<S: Stream>(
    write: impl FnOnce(&mut Writer<'_, S>) -> Result<(), Error>,
) -> Result<Vec<u64>, Error> {
    let _encoding = Encoding::start();
    let mut room = [0; MOST_BYTES];
    let mut writer = Writer::new(&mut room);
    write(&mut writer)?;
    let length = writer.position();
    Ok(Reader::<S>::new(writer.finish()?).split(length)?.units().collect())
}

fn buffer_of<S: Stream>(units: &[u64]) -> Result<Buffer<S>, Error> {
    let mut buffer = Buffer::new();
    buffer.append(|writer| units.iter().try_for_each(|&unit| writer.write(unit, S::UNIT_BITS)))?;
    Ok(buffer)
}

fn encode<I: InstructionSet>(
    recordings: &[&[u8]],
    writer: &mut Writer<'_, StreamOfSet<I>>,
    mut context: I::Start,
) -> Result<(), Error> {
    for (number, recording) in (1..).zip(recordings) {
        let op = I::__rebuild_op(&mut Stored::new(recording)).ok_or(CANNOT_HOLD)?;
        op.encode_to(writer, &context)?;
        if number < recordings.len() {
            op.update(&mut context);
        }
    }
    Ok(())
}

/// The last instruction's `then` is not run, since its operands can be of any size.
fn decode<I: InstructionSet>(
    mut units: Vec<u64>,
    only_first: bool,
    mut context: I::Start,
) -> Result<Program, Error> {
    let unit_bits = StreamOfSet::<I>::UNIT_BITS;
    let buffer = buffer_of::<StreamOfSet<I>>(&units)?;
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

    pub(super) fn hide_fields_after(&mut self, version: u32) {
        let terms = self.prelude.iter_mut().chain([&mut self.last]);
        terms.for_each(|(_, term)| term.hide_fields_after(version));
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
