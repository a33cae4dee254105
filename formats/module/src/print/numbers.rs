//! Integers and floats.

use super::out::Out;
use crate::FloatKind;
use crate::constants::sign_extended;

/// Decimal digits take quadratic time, so an integer of more words than this is in hexadecimal.
const MAX_DECIMAL_WORDS: usize = 256;

/// The eight digits of a number below 10^8, the first in the lowest byte.
#[inline(always)]
fn digits(number: u64) -> u64 {
    let fours = (number / 10_000) | (number % 10_000) << 32;
    let high = (fours * 10_486) >> 20 & 0x7f_0000_007f;
    let twos = high | (fours - 100 * high) << 16;
    let tens = (twos * 103) >> 10 & 0x000f_000f_000f_000f;
    tens | (twos - 10 * tens) << 8
}

impl Out<'_> {
    #[inline]
    pub(super) fn number(&mut self, number: impl Into<u64>) {
        let number = number.into();
        if number >= 100_000_000 {
            return self.long_number(number);
        }
        let digits = digits(number);
        let zeros = (digits | 1 << 56).trailing_zeros() / 8;
        let text = (digits | u64::from_le_bytes([b'0'; 8])) >> (8 * zeros);
        self.put_short(&text.to_le_bytes(), 8 - zeros as usize);
    }

    #[inline(never)]
    fn long_number(&mut self, number: u64) {
        self.put(itoa::Buffer::new().format(number));
    }

    pub(super) fn signed(&mut self, number: i64) {
        self.put_if(number < 0, "-");
        self.number(number.unsigned_abs());
    }

    /// The lowest `count` digits.
    pub(super) fn hex(&mut self, number: u64, count: u32) {
        for digit in (0..count).rev() {
            self.put([b"0123456789ABCDEF"[(number >> (4 * digit) & 15) as usize]]);
        }
    }

    /// An integer of `width` bits, lowest word first. Words that are not there are zero.
    pub(super) fn integer(&mut self, words: &[u64], width: u32, is_signed: bool) {
        let count = width.div_ceil(64).max(1) as usize;
        let spare = (64 * count as u64 - u64::from(width)).min(63);
        let mut words = words[..words.len().min(count)].to_vec();
        if let Some(top) = words.get_mut(count - 1) {
            *top &= u64::MAX >> spare;
        }
        if words.len() > MAX_DECIMAL_WORDS {
            self.put("u0x");
            return words.iter().rev().for_each(|&word| self.hex(word, 16));
        }
        if is_signed && words.get(count - 1).is_some_and(|top| top >> (63 - spare) == 1) {
            words[count - 1] = sign_extended(words[count - 1], 64 - spare as u32) as u64;
            let mut carry = true;
            for word in &mut words {
                (*word, carry) = (!*word).overflowing_add(carry.into());
            }
            self.put("-");
        }
        self.decimal(words);
    }

    fn decimal(&mut self, mut words: Vec<u64>) {
        const BASE: u128 = 10u128.pow(19);
        let mut groups = Vec::new();
        loop {
            while words.pop_if(|top| *top == 0).is_some() {}
            if words.len() <= 1 {
                break;
            }
            groups.push(words.iter_mut().rev().fold(0, |rest, word| {
                let dividend = rest << 64 | u128::from(*word);
                *word = (dividend / BASE) as u64;
                dividend % BASE
            }));
        }
        self.number(words.first().copied().unwrap_or(0));
        groups.iter().rev().for_each(|group| self.put(format!("{group:019}")));
    }

    pub(super) fn float(&mut self, kind: FloatKind, [low, high]: [u64; 2]) {
        let (prefix, parts) = match kind {
            FloatKind::Float => return self.double(widened(low as u32)),
            FloatKind::Double => return self.double(low),
            FloatKind::Half => ("0xH", [(low, 4), (0, 0)]),
            FloatKind::BFloat => ("0xR", [(low, 4), (0, 0)]),
            FloatKind::X86Fp80 => ("0xK", [(high, 4), (low, 16)]),
            FloatKind::Fp128 => ("0xL", [(low, 16), (high, 16)]),
            FloatKind::PpcFp128 => ("0xM", [(low, 16), (high, 16)]),
        };
        self.put(prefix);
        parts.into_iter().for_each(|(bits, count)| self.hex(bits, count));
    }

    fn double(&mut self, bits: u64) {
        let Some(text) = scientific(f64::from_bits(bits).abs()) else {
            self.put("0x");
            return self.hex(bits, bits.ilog2() / 4 + 1);
        };
        self.put_if(bits >> 63 == 1, "-");
        self.put(text);
    }
}

/// A cast would make a signalling NaN quiet.
fn widened(bits: u32) -> u64 {
    match f32::from_bits(bits) {
        value if value.is_nan() => {
            u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29
        }
        value => f64::from(value).to_bits(),
    }
}

/// Six digits of a value that is not negative, if they give it back exactly.
fn scientific(value: f64) -> Option<String> {
    if value == 0.0 {
        return Some("0.000000e+00".into());
    }
    if !value.is_finite() || is_far_from_six_digits(value) {
        return None;
    }
    let exact = format!("{value:.24e}").replace('.', "");
    let mut exponent: i32 = exact.split_once('e')?.1.parse().ok()?;
    let seven: u32 = exact[..7].parse().ok()?;
    let mut six = if has_seventh_digit(value, exponent) { seven + 5 } else { seven } / 10;
    if six == 1_000_000 {
        (six, exponent) = (100_000, exponent + 1);
    }
    let text = format!("{}.{:05}0e{exponent:+03}", six / 100_000, six % 100_000);
    (text.parse() == Ok(value)).then_some(text)
}

/// A quick test that spares most values the formatting.
fn is_far_from_six_digits(value: f64) -> bool {
    let scaled = value * 10f64.powi(6 - value.log10().floor() as i32);
    (scaled - scaled.round()).abs() > 1e-4 && value > 1e-290
}

/// LLVM writes the value as an integer times a power of ten, and cuts that integer to about 20 bits
/// before it rounds. If only six digits are left, 0.99 becomes 0.989999 and is shown in hexadecimal.
fn has_seventh_digit(value: f64, decimal_exponent: i32) -> bool {
    let (stored, fraction) = ((value.to_bits() >> 52) as i32, value.to_bits() & ((1 << 52) - 1));
    let significand = fraction | u64::from(stored != 0) << 52;
    let zeros = significand.trailing_zeros();
    let (odd, exponent) = (significand >> zeros, stored.max(1) - 1075 + zeros as i32);
    let bits = match exponent {
        0.. => odd.ilog2() as i32 + exponent + 1,
        _ => ((odd as f64).log2() - f64::from(exponent) * 5f64.log2()) as i32 + 1,
    };
    let digits = decimal_exponent + 1 - exponent.min(0);
    digits - (bits - 20).max(0) * 59 / 196 >= 7
}
