//! Rounding floats to their type, and spelling them as MLIR does.

use super::number::decimal_float;
use crate::error::{Result, bail};

/// Types that are treated as `f64`: their literals keep their value, without rounding.
const EXOTIC: [&str; 14] = [
    "f80",
    "f128",
    "tf32",
    "f4E2M1FN",
    "f6E2M3FN",
    "f6E3M2FN",
    "f8E3M4",
    "f8E4M3",
    "f8E4M3FN",
    "f8E4M3FNUZ",
    "f8E4M3B11FNUZ",
    "f8E5M2",
    "f8E5M2FNUZ",
    "f8E8M0FNU",
];

/// A binary format of IEEE 754, no wider than `f64`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct FloatFormat {
    exponent_bits: u32,
    fraction_bits: u32,
    /// Whether the type's real patterns differ from those of this format.
    pub(super) is_exotic: bool,
}

impl FloatFormat {
    pub(super) fn named(word: &str) -> Option<Self> {
        let is_exotic = EXOTIC.contains(&word);
        let (exponent_bits, fraction_bits) = match word {
            "f16" => (5, 10),
            "bf16" => (8, 7),
            "f32" => (8, 23),
            _ if word == "f64" || is_exotic => (11, 52),
            _ => return None,
        };
        Some(Self { exponent_bits, fraction_bits, is_exotic })
    }

    pub(super) fn bits(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    fn infinity(self) -> u64 {
        ((1 << self.exponent_bits) - 1) << self.fraction_bits
    }

    /// The weight of the last bit of the smallest numbers, as a power of two.
    fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1)) - self.fraction_bits as i32
    }

    pub(super) fn pattern(self, literal: &str) -> Result<Option<u128>> {
        let Some(hex) = literal.strip_prefix("0x") else {
            let value = decimal_float(literal)?;
            return Ok((value.is_finite() || !self.is_exotic).then(|| self.round(value).into()));
        };
        match u128::from_str_radix(hex, 16) {
            _ if self.is_exotic => Ok(None),
            Ok(pattern) if pattern >> self.bits() == 0 => Ok(Some(pattern)),
            _ => bail!("{literal} does not fit in its type"),
        }
    }

    /// The pattern of the nearest value, with ties to even.
    fn round(self, value: f64) -> u64 {
        if self.bits() == 64 {
            return value.to_bits();
        }
        let leading = (value.abs().to_bits() >> 52) as i32 - 1023;
        let last = (leading - self.fraction_bits as i32).max(self.least_exponent());
        let significand = (value.abs() * 2f64.powi(-last)).round_ties_even() as u64;
        // The significand's leading bit, and a carry out of it, add to the exponent.
        let exponent = ((last - self.least_exponent()) as u64) << self.fraction_bits;
        let sign = u64::from(value.is_sign_negative()) << (self.bits() - 1);
        sign | exponent.saturating_add(significand).min(self.infinity())
    }

    /// Six digits if they give the value back, or else all that the type can need, or else hex.
    pub(super) fn literal(self, pattern: u128) -> String {
        let hex = || format!("0x{pattern:X}");
        let magnitude = pattern as u64 & !(1 << (self.bits() - 1));
        let sign = if u128::from(magnitude) == pattern { "" } else { "-" };
        if magnitude >= self.infinity() {
            return hex();
        }
        if magnitude == 0 {
            return format!("{sign}0.000000e+00");
        }
        let (digits, power) = self.digits(magnitude, 6);
        let short = format!("{}.{:0<6}e{power:+03}", &digits[..1], &digits[1..]);
        if short.parse().is_ok_and(|value| self.round(value) == magnitude) {
            return format!("{sign}{short}");
        }
        let precision = 2 + (self.fraction_bits as usize + 1) * 59 / 196;
        let (digits, power) = self.digits(magnitude, precision);
        match long_form(&digits, power, precision as i32) {
            Some(long) => format!("{sign}{long}"),
            None if self.is_exotic => format!("{sign}{:.1}", f64::from_bits(magnitude)),
            None => hex(),
        }
    }

    /// At most `precision` digits, and the power of ten of the first. LLVM cuts the exact digits by
    /// an estimate from their bit length before it rounds, so the last one can be too low.
    fn digits(self, magnitude: u64, precision: usize) -> (String, i32) {
        let steps = (magnitude >> self.fraction_bits).saturating_sub(1);
        let significand = magnitude - (steps << self.fraction_bits);
        let odd = significand >> significand.trailing_zeros();
        let twos = self.least_exponent() + steps as i32 + significand.trailing_zeros() as i32;
        let value = odd as f64 * 2f64.powi(twos / 2) * 2f64.powi(twos - twos / 2);
        let exact = format!("{value:.*}", twos.min(0).unsigned_abs() as usize).replace('.', "");
        let exact = exact.trim_start_matches('0');
        let mut power = exact.len() as i32 - 1 + twos.min(0);
        let bit_length = 1 + match twos {
            0.. => odd.ilog2() as usize + twos as usize,
            _ => ((odd as f64).log2() - f64::from(twos) * 5f64.log2()) as usize,
        };
        let cut = bit_length.saturating_sub((precision * 196).div_ceil(59)) * 59 / 196;
        let kept = &exact[..exact.len() - cut];
        let (front, dropped) = kept.split_at(precision.min(kept.len()));
        let rounded = (front.parse().unwrap_or(0) + u64::from(dropped >= "5")).to_string();
        power += (rounded.len() - front.len()) as i32;
        (rounded.trim_end_matches('0').to_owned(), power)
    }
}

/// LLVM's default spelling, unless that has no `.` and would read as an integer.
fn long_form(digits: &str, power: i32, precision: i32) -> Option<String> {
    let zeros = power + 1 - digits.len() as i32;
    if zeros > 3 || (zeros >= 0 && power >= precision) || power < -3 {
        Some(format!("{}.{:0<1}E{power:+}", &digits[..1], &digits[1..]))
    } else if power < 0 {
        Some(format!("0.{}{digits}", "0".repeat((-power - 1) as usize)))
    } else {
        let (whole, fraction) = digits.split_at_checked(power as usize + 1)?;
        (!fraction.is_empty()).then(|| format!("{whole}.{fraction}"))
    }
}
