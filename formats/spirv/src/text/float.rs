//! Floats of every width, to and from text.

use alloc::format;
use alloc::vec::Vec;

use super::pieces::push_decimal;

/// The fields of a binary float after its sign.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Float {
    exponent_bits: u32,
    fraction_bits: u32,
}

#[derive(Debug, PartialEq)]
pub(super) enum Refusal {
    Malformed,
    OutOfRange,
}

impl Float {
    pub(super) const DOUBLE: Self = Self { exponent_bits: 11, fraction_bits: 52 };
    pub(super) const SINGLE: Self = Self { exponent_bits: 8, fraction_bits: 23 };
    pub(super) const HALF: Self = Self { exponent_bits: 5, fraction_bits: 10 };
    pub(super) const BRAIN: Self = Self { exponent_bits: 8, fraction_bits: 7 };
    pub(super) const E5M2: Self = Self { exponent_bits: 5, fraction_bits: 2 };
    /// It has no infinity. Its last exponent holds numbers up to 448, and then one NaN.
    pub(super) const E4M3: Self = Self { exponent_bits: 4, fraction_bits: 3 };

    pub(super) fn width(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    fn bias(self) -> i64 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    fn sign(self) -> u64 {
        1 << (self.width() - 1)
    }

    fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits)
    }

    /// A magnitude as `significand * 2^scale`. Infinity and NaN count as numbers.
    fn unpack(self, magnitude: u64) -> (u64, i64) {
        let exponent = magnitude >> self.fraction_bits;
        let fraction = magnitude & ((1 << self.fraction_bits) - 1);
        let significand = fraction | u64::from(exponent != 0) << self.fraction_bits;
        (significand, exponent.max(1) as i64 - self.bias() - i64::from(self.fraction_bits))
    }

    /// The reverse of `unpack`, rounding toward zero. It fails past the last exponent.
    fn pack(self, significand: u64, scale: i64) -> Option<u64> {
        let Some(top) = significand.checked_ilog2() else { return Some(0) };
        let exponent = scale + i64::from(top) + self.bias();
        if exponent >= 1 << self.exponent_bits {
            return None;
        }
        let dropped = i64::from(63 - self.fraction_bits) + (1 - exponent).max(0);
        let kept = (significand << (63 - top)).unbounded_shr(dropped.min(64) as u32);
        // The leading one of a normal number adds one to the exponent's field.
        Some((((exponent - 1).max(0) as u64) << self.fraction_bits) + kept)
    }

    pub(super) fn print(self, bits: u64, text: &mut Vec<u8>) {
        let magnitude = bits & !self.sign();
        text.extend((magnitude != bits).then_some(b'-'));
        let is_ordinary =
            magnitude == 0 || (1 << self.fraction_bits..self.infinity()).contains(&magnitude);
        match self {
            Self::SINGLE if is_ordinary => {
                print_decimal(f32::from_bits(magnitude as u32).into(), 9, text);
            }
            Self::DOUBLE if is_ordinary => print_decimal(f64::from_bits(magnitude), 17, text),
            _ => print_hex(self.unpack(magnitude), text),
        }
    }

    pub(super) fn parse(self, token: &[u8]) -> Result<u64, Refusal> {
        let (sign, unsigned) = match token {
            [b'-', rest @ ..] => (self.sign(), rest),
            [b'+', rest @ ..] | rest => (0, rest),
        };
        let magnitude = match unsigned {
            [b'0', b'x' | b'X', digits @ ..] => {
                let (significand, scale) = parse_hex(digits).ok_or(Refusal::Malformed)?;
                self.pack(significand, scale).or((self != Self::E4M3).then(|| self.infinity()))
            }
            [b'0'..=b'9' | b'.', ..] => self.parse_decimal(unsigned)?,
            _ => return Err(Refusal::Malformed),
        };
        Ok(sign | magnitude.ok_or(Refusal::OutOfRange)?)
    }

    /// A narrow float is rounded to the nearest of 32 bits, and from there toward zero.
    fn parse_decimal(self, digits: &[u8]) -> Result<Option<u64>, Refusal> {
        let digits = str::from_utf8(digits).map_err(|_| Refusal::Malformed)?;
        if self == Self::DOUBLE {
            let value: f64 = digits.parse().map_err(|_| Refusal::Malformed)?;
            return Ok(value.is_finite().then_some(value.to_bits()));
        }
        let value: f32 = digits.parse().map_err(|_| Refusal::Malformed)?;
        let (significand, scale) = Self::SINGLE.unpack(value.to_bits().into());
        let fits =
            |bits: &u64| if self == Self::E4M3 { value <= 448.0 } else { *bits < self.infinity() };
        Ok(self.pack(significand, scale).filter(fits))
    }
}

/// As C's `%g` does, with this many significant digits.
fn print_decimal(value: f64, precision: usize, text: &mut Vec<u8>) {
    if value < 1e9 && f64::from(value as u32) == value {
        return push_decimal(text, value as u32);
    }
    let scientific = format!("{value:.*e}", precision - 1);
    let (digits, exponent) = scientific.split_once('e').expect("`e` writes an exponent");
    let exponent: isize = exponent.parse().expect("an exponent is an integer");
    let is_fixed = (-4..precision as isize).contains(&exponent);
    let point = if is_fixed { exponent + 1 } else { 1 };
    let zeros = core::iter::repeat_n(b'0', (1 - point).max(0) as usize);
    let mut digits = zeros.chain(digits.bytes().filter(u8::is_ascii_digit));
    text.extend(digits.by_ref().take(point.max(1) as usize));
    text.push(b'.');
    text.extend(digits);
    while text.pop_if(|last| *last == b'0').is_some() {}
    text.pop_if(|last| *last == b'.');
    if !is_fixed {
        text.extend(format!("e{exponent:+03}").bytes());
    }
}

fn print_hex((significand, scale): (u64, i64), text: &mut Vec<u8>) {
    let Some(top) = significand.checked_ilog2() else { return text.extend(b"0x0p+0") };
    let digits = format!("0x1.{:016x}", significand.unbounded_shl(64 - top));
    text.extend(digits.trim_end_matches('0').trim_end_matches('.').bytes());
    text.extend(format!("p{:+}", scale + i64::from(top)).bytes());
}

/// What follows `0x`, as `significand * 2^scale`. Digits past 60 bits are cut off.
fn parse_hex(token: &[u8]) -> Option<(u64, i64)> {
    let (digits, exponent) = str::from_utf8(token).ok()?.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut scale = parse_exponent(exponent)? - 4 * fraction.len() as i64;
    let mut significand = None;
    for digit in whole.chars().chain(fraction.chars()) {
        let (before, digit) = (significand.unwrap_or(0u64), u64::from(digit.to_digit(16)?));
        let is_full = before >> 60 != 0;
        scale += 4 * i64::from(is_full);
        significand = Some(if is_full { before } else { before << 4 | digit });
    }
    Some((significand?, scale))
}

fn parse_exponent(text: &str) -> Option<i64> {
    use core::num::IntErrorKind::{NegOverflow, PosOverflow};
    match text.parse::<i32>().map_err(|error| *error.kind()) {
        Ok(exponent) => Some(exponent.into()),
        Err(PosOverflow) => Some(i32::MAX.into()),
        Err(NegOverflow) => Some(i32::MIN.into()),
        Err(_) => None,
    }
}
