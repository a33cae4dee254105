//! The text of a bit pattern, read back: `0000 rd:3+8 imm[5:3], to:16 rd!=0`.

use std::prelude::rust_2024::*;

/// Far more than an instruction has. A damaged file could ask for any number.
const WIDEST_SLICE: u32 = 128;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Bit<'t> {
    Fixed(bool),
    /// A field's name, the index of one of its bits, and the bias as it is written.
    Of(&'t str, u32, &'t str),
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Pattern<'t> {
    /// Each from its most significant bit.
    words: Vec<Vec<Bit<'t>>>,
    /// A field's name, and what follows it: `!=0`.
    rules: Vec<(&'t str, &'t str)>,
}

impl<'t> Pattern<'t> {
    /// With each field under the name that `rename` gives it.
    pub(super) fn parse(text: &'t str, rename: impl Fn(&'t str) -> &'t str) -> Option<Self> {
        let mut pattern = Self::default();
        for word in text.split(',') {
            let mut bits = Vec::new();
            for part in word.split_whitespace() {
                let (name, rest) = part.split_at(part.find([':', '[', '=', '!']).unwrap_or(0));
                if name.is_empty() {
                    bits.extend(part.chars().map(|digit| Bit::Fixed(digit == '1')));
                } else if rest.starts_with(['=', '!']) {
                    pattern.rules.push((rename(name), rest));
                } else {
                    let (slice, bias) = rest.split_at(rest.find(['+', '-']).unwrap_or(rest.len()));
                    let (high, low) = ends_of(slice).filter(|(high, _)| *high < WIDEST_SLICE)?;
                    bits.extend((low..=high).rev().map(|bit| Bit::Of(rename(name), bit, bias)));
                }
            }
            pattern.words.push(bits);
        }
        Some(pattern)
    }

    /// Whether `self` takes all that `old` did, as the same operands.
    pub(super) fn covers(&self, old: &Self) -> bool {
        let is_kept = |rule: &(_, &str)| rule.1.starts_with('!') || self.rules.contains(rule);
        self.words == old.words
            && self.rules.iter().all(|rule| old.rules.contains(rule))
            && old.rules.iter().all(is_kept)
    }

    /// Whether some input could match both.
    pub(super) fn overlaps(&self, other: &Self, big_endian: bool) -> bool {
        let [own, others] = [self, other].map(|pattern| pattern.in_stream_order(big_endian));
        let clash = |pair| matches!(pair, (&Bit::Fixed(one), &Bit::Fixed(other)) if one != other);
        !own.iter().zip(&others).any(clash)
            && !self.forbids(&own, &others)
            && !other.forbids(&others, &own)
    }

    fn in_stream_order(&self, big_endian: bool) -> Vec<Bit<'t>> {
        let mut words = self.words.clone();
        words.iter_mut().filter(|_| !big_endian).for_each(|word| word.reverse());
        words.concat()
    }

    /// Whether the fixed bits of `others` give a field a value that a rule reserves.
    fn forbids(&self, own: &[Bit<'_>], others: &[Bit<'_>]) -> bool {
        self.rules.iter().any(|(field, rule)| {
            let Some(Ok(value)) = rule.strip_prefix("!=").map(str::parse::<i128>) else {
                return false;
            };
            own.iter().enumerate().all(|(place, bit)| match *bit {
                Bit::Of(name, index, bias) if name == *field => {
                    let stored = value.wrapping_sub(bias.parse().unwrap_or(0));
                    others.get(place) == Some(&Bit::Fixed(stored >> index & 1 == 1))
                }
                _ => true,
            })
        })
    }
}

/// The highest and the lowest bit of `:5`, `[7]` or `[7:3]`.
fn ends_of(slice: &str) -> Option<(u32, u32)> {
    if let Some(width) = slice.strip_prefix(':') {
        return Some((width.parse::<u32>().ok()?.checked_sub(1)?, 0));
    }
    let ends = slice.strip_prefix('[')?.strip_suffix(']')?;
    let (high, low) = ends.split_once(':').unwrap_or((ends, ends));
    Some((high.parse().ok()?, low.parse().ok()?))
}
