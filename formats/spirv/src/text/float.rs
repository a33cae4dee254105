//! Floats as SPIRV-Tools spells and rounds them.

use alloc::format;
use alloc::vec::Vec;
use core::num::ParseFloatError;

use opcodec::text::{FloatFormat, push_decimal};

/// The largest number of the one format that has no infinity.
const LARGEST_E4M3: f32 = 448.0;

#[derive(Debug, PartialEq)]
pub(super) enum Refusal {
    Malformed,
    OutOfRange,
}

/// Only zero and the normal numbers of 32 and 64 bits are in decimal.
pub(super) fn print(format: &FloatFormat, bits: u64, text: &mut Vec<u8>) {
    let magnitude = bits & !(1 << (format.bits - 1));
    text.extend((magnitude != bits).then_some(b'-'));
    let (single, double) = (f32::from_bits(magnitude as u32), f64::from_bits(magnitude));
    match format.bits {
        32 if magnitude == 0 || single.is_normal() => print_decimal(single.into(), 9, text),
        64 if magnitude == 0 || double.is_normal() => print_decimal(double, 17, text),
        _ => text.extend_from_slice(format.hex(magnitude.into()).as_bytes()),
    }
}

pub(super) fn parse(format: &FloatFormat, token: &[u8]) -> Result<u128, Refusal> {
    let (sign, unsigned) = match token {
        [b'-', rest @ ..] => (1 << (format.bits - 1), rest),
        [b'+', rest @ ..] | rest => (0, rest),
    };
    let digits = str::from_utf8(unsigned).map_err(|_| Refusal::Malformed)?;
    let magnitude = match unsigned {
        [b'0', b'x' | b'X', ..] => {
            format.parse_hex(digits).map_err(|_| Refusal::Malformed)?.or_else(|| infinity(format))
        }
        [b'0'..=b'9' | b'.', ..] => {
            parse_decimal(format, digits).map_err(|_| Refusal::Malformed)?
        }
        _ => return Err(Refusal::Malformed),
    };
    Ok(sign | magnitude.ok_or(Refusal::OutOfRange)?)
}

fn infinity(format: &FloatFormat) -> Option<u128> {
    format.nearest(f64::INFINITY).filter(|_| format.name != FloatFormat::F8E4M3FN.name)
}

/// A narrow float is rounded to the nearest of 32 bits, and from there toward zero.
fn parse_decimal(format: &FloatFormat, digits: &str) -> Result<Option<u128>, ParseFloatError> {
    if format.bits == 64 {
        return digits.parse().map(|value: f64| value.is_finite().then(|| value.to_bits().into()));
    }
    let value: f32 = digits.parse()?;
    if format.bits == 32 {
        return Ok(value.is_finite().then(|| value.to_bits().into()));
    }
    let fits = |bits: &u128| infinity(format).map_or(value <= LARGEST_E4M3, |limit| *bits < limit);
    Ok(format.toward_zero(value.into()).filter(fits))
}

/// As C's `%g` does, with this many significant digits.
fn print_decimal(value: f64, precision: usize, text: &mut Vec<u8>) {
    if value < 1e9 && f64::from(value as u32) == value {
        return push_decimal(text, b"", value as u64);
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
