//! All the values of one byte of a sample, in one line: `05 ?? 61 = 00..27 30 as 9f3a61c2`.
//!
//! That is what finds a change to one entry of a table in the user's code. The line lists the values
//! that decode, and a digest of what they decode to, so a value that is given a meaning later passes.

use std::format;
use std::prelude::rust_2024::*;

use super::Sampler;
use super::program::{Input, Program, parse_units};
use super::term::mix;

/// How many of a sample's first bytes are swept.
const MOST_SWEPT: usize = 12;
/// The units that follow the sample, for the values that make it longer.
const SPARE_UNITS: usize = 64;

/// Whether the units of a sample have a swept byte.
pub(crate) fn is_sweep(units: &str) -> bool {
    units.contains('?')
}

impl Sampler {
    fn is_binary(&self) -> bool {
        self.frame.unit_bits == 1
    }

    /// The units and the meaning of a sweep for each byte of `program` that has a choice.
    pub(crate) fn sweeps(&self, context: &str, program: &Program) -> Vec<(String, String)> {
        let (text, index) = (program.units_text(), program.variant_index());
        let digits = if self.is_binary() { 8 } else { 2 };
        let places: Vec<_> = text.match_indices(|it| it != ' ').map(|(place, _)| place).collect();
        let sweep = |byte: &[usize]| {
            let mut units = text.clone();
            units.replace_range(*byte.first()?..=*byte.last()?, &"?".repeat(byte.len()));
            let meaning = self.sweep(context, &units, index)?;
            Some((units, meaning))
        };
        places.chunks(digits).take(MOST_SWEPT).filter_map(sweep).collect()
    }

    /// The meaning of a sweep of the variant at `index`, unless fewer than two values decode.
    pub(crate) fn sweep(&self, context: &str, units: &str, index: usize) -> Option<String> {
        let digests = (0..=u8::MAX)
            .filter_map(|value| Some((value, self.digest(context, units, value, index)?)));
        let (values, digests): (Vec<_>, Vec<_>) = digests.unzip();
        let runs = values.chunk_by(|one, next| one + 1 == *next).map(|run| match run {
            [first, .., last] => format!("{first:02x}..{last:02x}"),
            _ => run.iter().map(|only| format!("{only:02x}")).collect(),
        });
        let runs: Vec<_> = runs.collect();
        (values.len() > 1).then(|| format!("{} as {}", runs.join(" "), summed_up(digests)))
    }

    /// Whether each value that the meaning `old` of a sweep lists decodes as it did.
    pub(crate) fn still_sweeps(&self, context: &str, units: &str, old: &str, index: usize) -> bool {
        let digests = |runs: &str| {
            let mut digests = Vec::new();
            for run in runs.split_whitespace().take(256) {
                let (first, last) = run.split_once("..").unwrap_or((run, run));
                let [first, last] = [first, last].map(|end| u8::from_str_radix(end, 16).ok());
                for value in first?..=last? {
                    digests.push(self.digest(context, units, value, index)?);
                }
            }
            Some(summed_up(digests))
        };
        old.split_once(" as ")
            .is_some_and(|(runs, old)| digests(runs).is_some_and(|now| now == old))
    }

    /// What `units` decode to with `value` in the swept byte, if that is a known value of the variant.
    fn digest(&self, context: &str, units: &str, value: u8, index: usize) -> Option<u64> {
        let width = units.matches('?').count().min(8);
        let digits =
            if self.is_binary() { format!("{value:0width$b}") } else { format!("{value:02x}") };
        let text = units.replacen(&"?".repeat(digits.len()), &digits, 1);
        let mut units = parse_units(&text, self.frame.unit_bits)?;
        units.extend([1; SPARE_UNITS]);
        let Program { units, last: (_, term), .. } =
            self.run(context, Input::First(&units))?.ok()?;
        (term.variant_index() == index && !term.has_unknown())
            .then(|| mix(term.digest(), units.len() as u64))
    }
}

fn summed_up(digests: Vec<u64>) -> String {
    format!("{:08x}", digests.into_iter().fold(0, mix) >> 32)
}
