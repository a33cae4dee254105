//! Bit patterns, with their layouts, names and numbers resolved.

mod overlap;
mod resolve;
mod tree;

use std::ops::Range;

use proc_macro2::Span;

pub(super) use self::overlap::check as check_overlaps;
pub(super) use self::resolve::{attach, stores_number};
pub(crate) use self::tree::{Candidate, Tree};
use crate::parse::Input;

/// The bits at an instruction's start that choose its pattern. Later fixed bits are only checked.
const WINDOW_BITS: u32 = 64;

#[derive(Clone)]
pub(crate) struct Pattern {
    pub(crate) words: Vec<Word>,
    /// The index of each word that follows a `..`.
    pub(crate) gaps: Vec<usize>,
    /// How many of the words can choose the variant: those before a `..`, or an operand's first.
    pub(crate) leading: usize,
    pub(crate) slots: Vec<Slot>,
    pub(crate) shared: Vec<Shared>,
    /// A field, and a value that it may not have.
    pub(crate) forbidden: Vec<(usize, i128)>,
    /// Whether a pattern of a higher rank takes some of this one's encodings.
    pub(crate) outranked: bool,
    /// Whether it is a catch-all that ends before the fixed bits of a pattern that outranks it.
    pub(crate) is_short: bool,
    /// Whether some of its bits are the variant's number.
    pub(crate) holds_code: bool,
    /// As a user would write it, with no layout.
    pub(crate) text: String,
    pub(crate) span: Span,
}

/// One integer of the stream.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    pub(crate) width: u32,
    pub(crate) fixed: Fixed,
}

/// The bits of `mask` are those of `value`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Fixed {
    pub(crate) mask: u64,
    pub(crate) value: u64,
}

/// Bits that several fields get, which lie from `shift` in a word.
#[derive(Clone, Debug)]
pub(crate) struct Shared {
    pub(crate) word: usize,
    pub(crate) shift: u32,
    /// As in `rd[5]=rn[5]`.
    pub(crate) text: String,
}

/// Where a pattern keeps one field.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub(crate) field: usize,
    pub(crate) held: Held,
}

#[derive(Clone, Debug)]
pub(crate) enum Held {
    Bits { slices: Vec<Slice>, bias: i128 },
    Constant(i128),
    SameAs(usize),
}

/// The bits from `low` of a field, which lie from `shift` in a word.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slice {
    pub(crate) word: usize,
    pub(crate) shift: u32,
    pub(crate) low: u32,
    pub(crate) width: u32,
}

pub(crate) fn low_mask(bits: u32) -> u64 {
    !u64::MAX.unbounded_shl(bits)
}

impl Slice {
    /// Its bits, in the field.
    pub(crate) fn mask(self) -> u64 {
        low_mask(self.width) << self.low
    }
}

impl Slot {
    /// The last word that has bits of the field.
    pub(crate) fn last_word(&self) -> Option<usize> {
        let Held::Bits { slices, .. } = &self.held else { return None };
        slices.iter().map(|slice| slice.word).max()
    }
}

impl Fixed {
    /// Whether some number has the bits of both.
    pub(crate) fn meets(self, other: Self) -> bool {
        (self.value ^ other.value) & self.mask & other.mask == 0
    }
}

impl Pattern {
    pub(crate) fn width(&self) -> u32 {
        self.words.iter().map(|word| word.width).sum()
    }

    pub(crate) fn leading_width(&self) -> u32 {
        self.words[..self.leading].iter().map(|word| word.width).sum()
    }

    /// The runs of words that `..` parts.
    pub(crate) fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let ends = self.gaps.iter().copied().chain([self.words.len()]);
        ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end))
    }

    /// Each word, after the bits that come before it.
    pub(crate) fn placed_words(&self) -> impl Iterator<Item = (u32, Word)> {
        self.words
            .iter()
            .scan(0, |next, word| Some((std::mem::replace(next, *next + word.width), *word)))
    }

    /// The words that do not lie wholly in the window, by index.
    pub(crate) fn late_words(&self) -> impl Iterator<Item = (usize, Word)> {
        let late = self.placed_words().enumerate();
        late.filter_map(|(index, (at, word))| {
            (index >= self.leading || at + word.width > WINDOW_BITS).then_some((index, word))
        })
    }

    /// The fixed bits of the window, which is the first eight bytes as a little-endian number.
    pub(crate) fn window(&self, big_endian: bool) -> Fixed {
        let leading = self.placed_words().take(self.leading);
        leading.fold(Fixed::default(), |window, (at, Word { width, fixed })| {
            let place = |bits: u64| {
                (if big_endian { bits.swap_bytes() >> (64 - width) } else { bits })
                    .unbounded_shl(at)
            };
            Fixed {
                mask: window.mask | place(fixed.mask),
                value: window.value | place(fixed.value),
            }
        })
    }

    /// What two patterns have in common if the same code can read and write both.
    pub(crate) fn shape(&self) -> String {
        let widths: Vec<_> = self.words.iter().map(|word| word.width).collect();
        let late: Vec<_> =
            self.late_words().map(|(_, word)| (word.fixed.mask, word.fixed.value)).collect();
        let Self { gaps, slots, shared, forbidden, outranked, .. } = self;
        format!("{widths:?} {gaps:?} {late:?} {slots:?} {shared:?} {forbidden:?} {outranked}")
    }
}

/// Whether the set's tokens say that its stream is big-endian. A constant checks the answer.
pub(super) fn is_big_endian(input: &Input) -> bool {
    let format = input.attrs.format.as_deref();
    format.is_some_and(|format| quote::quote!(#format).to_string().contains("BigEndian"))
}
