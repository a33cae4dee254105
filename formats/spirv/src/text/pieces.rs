//! Short pieces of a listing. Each is appended by one store of a fixed size, and then cut to its length.

use alloc::vec::Vec;

#[inline(always)]
fn push_start(text: &mut Vec<u8>, piece: [u8; 16], length: usize) {
    let end = text.len() + length;
    text.extend_from_slice(&piece);
    text.truncate(end);
}

#[inline(always)]
pub(super) fn push_spaces(text: &mut Vec<u8>, count: usize) {
    if count <= 16 {
        push_start(text, [b' '; 16], count)
    } else {
        text.resize(text.len() + count, b' ')
    }
}

#[inline(never)]
pub(super) fn push_decimal(text: &mut Vec<u8>, number: impl itoa::Integer) {
    text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Appends `before`, which is at most eight bytes, and then `number` in decimal.
#[inline(always)]
pub(super) fn push_word<const N: usize>(text: &mut Vec<u8>, before: &[u8; N], number: u32) {
    if number >= 100_000_000 {
        text.extend_from_slice(before);
        return push_decimal(text, number);
    }
    // Each step halves the lanes of one register: four digits, two, one.
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = (fours * 10_486) >> 20 & 0x7f_0000_007f;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = (twos * 103) >> 10 & 0x000f_000f_000f_000f;
    let digits = tens | (twos - 10 * tens) << 8;
    let zeros = (digits | 1 << 56).trailing_zeros() / 8;
    let digits = digits >> (8 * zeros) | u64::from_le_bytes([b'0'; 8]);
    let mut start = [0; 16];
    start[..N].copy_from_slice(before);
    let piece = u128::from_le_bytes(start) | u128::from(digits) << (8 * N);
    push_start(text, piece.to_le_bytes(), N + 8 - zeros as usize);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_reads_as_in_display() {
        let around_powers = (0..10).flat_map(|power| [10u32.pow(power) - 1, 10u32.pow(power)]);
        for number in (0..10_000).flat_map(|low| [low, low * 10_001]).chain(around_powers) {
            let mut text = Vec::from(*b"a");
            push_word(&mut text, b" %", number);
            assert_eq!(text, alloc::format!("a %{number}").as_bytes());
        }
    }
}
