//! The text of a bit pattern, read back: `0000 rd:3+8 imm[5:3], to:16 rd!=0`.

use std::prelude::rust_2024::*;

/// Far more than an instruction has. A damaged file could ask for any number.
const WIDEST_SLICE: u32 = 128;

#[derive(Debug, Clone, PartialEq, Eq)]
enum Bit<'t> {
    Fixed(bool),
    /// The fields that get it, sorted. An ignored bit has none.
    Of(Vec<FieldBit<'t>>),
}

/// A field's name, the index of one of its bits, and the bias as it is written.
type FieldBit<'t> = (&'t str, u32, &'t str);

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Pattern<'t> {
    /// Each from its most significant bit.
    words: Vec<Vec<Bit<'t>>>,
    /// The index of each word that follows a `..`.
    gaps: Vec<usize>,
    /// A field's name, and what follows it: `!=0`.
    rules: Vec<(&'t str, &'t str)>,
}

impl<'t> Pattern<'t> {
    /// With each field under the name that `rename` gives it.
    pub(super) fn parse(text: &'t str, rename: impl Fn(&'t str) -> &'t str) -> Option<Self> {
        let mut pattern = Self::default();
        for word in text.split(',') {
            if word.trim() == ".." {
                pattern.gaps.push(pattern.words.len());
                continue;
            }
            let mut bits = Vec::new();
            for part in word.split_whitespace() {
                let (name, rest) = part.split_at(part.find([':', '[', '=', '!']).unwrap_or(0));
                if name.is_empty() {
                    bits.extend(part.chars().map(|digit| Bit::Fixed(digit == '1')));
                } else if rest.starts_with(['=', '!']) {
                    pattern.rules.push((rename(name), rest));
                } else {
                    bits.extend(bits_of(part, &rename)?);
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
            && self.gaps == old.gaps
            && self.rules.iter().all(|rule| old.rules.contains(rule))
            && old.rules.iter().all(is_kept)
    }

    /// Whether some input could choose both.
    pub(super) fn overlaps(&self, other: &Self, big_endian: bool, in_operand: bool) -> bool {
        let [own, others] = [self, other].map(|pattern| pattern.in_stream_order(big_endian));
        let common = self.leading_bits(in_operand).min(other.leading_bits(in_operand));
        let clash = |pair| matches!(pair, (&Bit::Fixed(one), &Bit::Fixed(other)) if one != other);
        !own.iter().zip(&others).take(common).any(clash)
            && !self.forbids(&own, others.get(..common).unwrap_or_default())
            && !other.forbids(&others, own.get(..common).unwrap_or_default())
    }

    /// How many bits can choose the variant: those before a `..`, or those of an operand's first word.
    fn leading_bits(&self, in_operand: bool) -> usize {
        let words = if in_operand { 1 } else { self.gaps.first().copied().unwrap_or(usize::MAX) };
        self.words.iter().take(words).map(Vec::len).sum()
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
            own.iter().enumerate().all(|(place, bit)| {
                let Bit::Of(fields) = bit else { return true };
                fields.iter().filter(|(name, ..)| name == field).all(|(_, index, bias)| {
                    let stored = value.wrapping_sub(bias.parse().unwrap_or(0));
                    others.get(place) == Some(&Bit::Fixed(stored >> index & 1 == 1))
                })
            })
        })
    }
}

/// The bits of `rd:3+8`, `rd[5]=rn[5]` or `_:5`.
fn bits_of<'t>(part: &'t str, rename: impl Fn(&'t str) -> &'t str) -> Option<Vec<Bit<'t>>> {
    let mut places: Vec<Vec<FieldBit<'t>>> = Vec::new();
    for side in part.split('=') {
        let (name, rest) = side.split_at(side.find([':', '['])?);
        let (slice, bias) = rest.split_at(rest.find(['+', '-']).unwrap_or(rest.len()));
        let (high, low) = ends_of(slice).filter(|(high, _)| *high < WIDEST_SLICE)?;
        places.resize((low..=high).count(), Vec::new());
        for (fields, bit) in places.iter_mut().zip((low..=high).rev()).filter(|_| name != "_") {
            fields.push((rename(name), bit, bias));
            fields.sort_unstable();
        }
    }
    Some(places.into_iter().map(Bit::Of).collect())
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
