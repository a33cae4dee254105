//! Short pieces of a listing. Each is appended by one store of a fixed size, and then cut to its length.

use alloc::vec::Vec;

#[inline(always)]
fn push_start(text: &mut Vec<u8>, piece: [u8; 16], length: usize) {
    let end = text.len() + length;
    text.extend_from_slice(&piece);
    text.truncate(end);
}

/// Appends `count` spaces. [`push_decimal`] has an example.
#[inline(always)]
pub fn push_spaces(text: &mut Vec<u8>, count: usize) {
    if count <= 16 {
        push_start(text, [b' '; 16], count)
    } else {
        text.resize(text.len() + count, b' ')
    }
}

/// Appends `before`, which is at most eight bytes, and then `number`, far faster than `write!`.
///
/// ```
/// let mut text = Vec::new();
/// opcodec::text::push_spaces(&mut text, 2);
/// opcodec::text::push_decimal(&mut text, b"%", 1024);
/// assert_eq!(text, b"  %1024");
/// ```
#[inline(always)]
pub fn push_decimal<const N: usize>(text: &mut Vec<u8>, before: &[u8; N], number: u64) {
    const { assert!(N <= 8) };
    let Some((digits, length)) = short_decimal(number) else {
        return push_long(text, before, number);
    };
    let mut start = [0; 16];
    start.split_at_mut(N).0.copy_from_slice(before);
    let piece = u128::from_le_bytes(start) | u128::from(digits) << (8 * N);
    push_start(text, piece.to_le_bytes(), N + length);
}

/// The three digits of each number under 1,000, the first in the lowest byte.
static TRIPLES: [u32; 1000] = {
    let (mut triples, mut number) = ([0; 1000], 0);
    let mut rest = triples.as_mut_slice();
    while let [triple, later @ ..] = rest {
        *triple = (number / 100) | (number / 10 % 10) << 8 | (number % 10) << 16;
        (rest, number) = (later, number + 1);
    }
    triples
};

/// The text of a number of up to six digits, the first in the lowest byte, and its length.
#[inline(always)]
pub(super) fn short_decimal(number: u64) -> Option<(u64, usize)> {
    let number = (number < 1_000_000).then_some(number as u32)?;
    let triple = |part: u32| TRIPLES.get(part as usize).copied().map(u64::from);
    let digits = triple(number / 1000)? | triple(number % 1000)? << 24;
    let zeros = (digits | 1 << 40).trailing_zeros() / 8;
    Some((digits >> (8 * zeros) | u64::from_le_bytes([b'0'; 8]), 6 - zeros as usize))
}

#[inline(never)]
fn push_long(text: &mut Vec<u8>, before: &[u8], number: u64) {
    text.extend_from_slice(before);
    text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_reads_as_in_display() {
        let around_powers = (0..20).flat_map(|power| [10u64.pow(power) - 1, 10u64.pow(power)]);
        for number in (0..10_000).flat_map(|low| [low, low * 101]).chain(around_powers) {
            let mut text = Vec::from(*b"a");
            push_decimal(&mut text, b" %", number);
            assert_eq!(text, alloc::format!("a %{number}").as_bytes());
        }
    }
}
