//! Literals whose type decides their width, to and from text.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use opcodec::text::{FloatFormat, excerpt, push_decimal};

use super::float::{self, Refusal};
use crate::NumberType;
use crate::literal::NumberClass;

/// The widest integer type whose values can be written as one number.
const MOST_WIDTH: u32 = 128;

/// A type whose values have a spelling.
#[derive(Clone, Copy)]
pub(super) enum Number {
    Integer { width: u32, is_signed: bool },
    Float(&'static FloatFormat),
}

impl Number {
    pub(super) const WORD: Self = Self::Integer { width: 32, is_signed: false };
    pub(super) const SINGLE: Self = Self::Float(&FloatFormat::F32);

    pub(super) fn of(number_type: NumberType) -> Option<Self> {
        let width = number_type.width();
        Some(match (number_type.class(), width) {
            (NumberClass::Unsigned, 1..=MOST_WIDTH) => Self::Integer { width, is_signed: false },
            (NumberClass::Signed, 1..=MOST_WIDTH) => Self::Integer { width, is_signed: true },
            (NumberClass::Float, 16) => Self::Float(&FloatFormat::F16),
            (NumberClass::Float, 32) => Self::SINGLE,
            (NumberClass::Float, 64) => Self::Float(&FloatFormat::F64),
            (NumberClass::BFloat, 16) => Self::Float(&FloatFormat::BF16),
            (NumberClass::E4M3, 8) => Self::Float(&FloatFormat::F8E4M3FN),
            (NumberClass::E5M2, 8) => Self::Float(&FloatFormat::F8E5M2),
            _ => return None,
        })
    }

    pub(super) fn width(self) -> u32 {
        match self {
            Self::Integer { width, .. } => width,
            Self::Float(format) => format.bits,
        }
    }

    /// The value's bits, extended as its type asks.
    pub(super) fn parse(self, token: &[u8]) -> Result<u128, String> {
        let (bits, sort) = match self {
            Self::Integer { width, is_signed } => {
                let sort = if is_signed { "signed integer" } else { "unsigned integer" };
                (parse_integer(token, width, is_signed), sort)
            }
            Self::Float(format) => (float::parse(format, token), "float"),
        };
        bits.map_err(|refusal| {
            let (token, width) = (excerpt(token), self.width());
            match refusal {
                Refusal::Malformed => format!("`{token}` is no {sort}"),
                Refusal::OutOfRange => {
                    format!("{token} is out of range for this {width}-bit {sort}")
                }
            }
        })
    }

    /// Declines if `spirv-as` would not read the text back as the same words.
    fn print(self, words: &[[u8; 4]], text: &mut Vec<u8>) -> Option<()> {
        let (bits, signed) = match *words {
            [low] => (u32::from_le_bytes(low).into(), i32::from_le_bytes(low).into()),
            [_, _] => {
                let bytes = words.as_flattened().try_into().ok()?;
                (u64::from_le_bytes(bytes), i64::from_le_bytes(bytes))
            }
            _ => return None,
        };
        let fits = bits.unbounded_shr(self.width()) == 0;
        match self {
            Self::Integer { width, is_signed: true } => matches!(signed >> (width - 1), 0 | -1)
                .then(|| {
                    text.extend((signed < 0).then_some(b'-'));
                    push_decimal(text, b"", signed.unsigned_abs());
                }),
            Self::Integer { .. } => fits.then(|| push_decimal(text, b"", bits)),
            Self::Float(format) => fits.then(|| float::print(format, bits, text)),
        }
    }
}

/// Writes a literal as a number, or else as raw words.
pub(super) fn print_literal(number_type: NumberType, words: &[[u8; 4]], text: &mut Vec<u8>) {
    if Number::of(number_type).and_then(|number| number.print(words, text)).is_none() {
        let raw = words.iter().map(|word| format!("!{:#010x}", u32::from_le_bytes(*word)));
        text.extend(raw.collect::<Vec<_>>().join(" ").bytes());
    }
}

/// Up to nine digits with no zero before them, which is how nearly every number is written.
#[inline]
pub(super) fn plain_decimal(token: &[u8]) -> Option<u32> {
    if token.len() > 9 || matches!(token, [] | [b'0', _, ..]) {
        return None;
    }
    token.iter().try_fold(0, |number, byte| Some(number * 10 + char::from(*byte).to_digit(10)?))
}

/// Decimal, hex or octal, as in C. Hex with no minus is a bit pattern, so it can set the sign.
pub(super) fn parse_integer(token: &[u8], width: u32, is_signed: bool) -> Result<u128, Refusal> {
    let (is_negative, unsigned) = match token {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] | rest => (false, rest),
    };
    let (radix, digits) = match unsigned {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let mut magnitude = if digits.is_empty() { return Err(Refusal::Malformed) } else { 0u128 };
    for &digit in digits {
        let digit = char::from(digit).to_digit(radix).ok_or(Refusal::Malformed)?;
        let next = magnitude.checked_mul(radix.into()).and_then(|n| n.checked_add(digit.into()));
        magnitude = next.ok_or(Refusal::OutOfRange)?;
    }
    let (spare, sign) = (u128::BITS - width, 1 << (width - 1));
    let fits = magnitude.leading_zeros() >= spare;
    let bits = match (is_signed, is_negative) {
        (false, _) => (fits && !is_negative).then_some(magnitude),
        (true, true) => (magnitude <= sign).then_some(magnitude.wrapping_neg()),
        (true, false) if radix == 16 => {
            fits.then_some(((magnitude << spare) as i128 >> spare) as u128)
        }
        (true, false) => (magnitude < sign).then_some(magnitude),
    };
    bits.ok_or(Refusal::OutOfRange)
}
