//! Unpacking the usual record with few checks.
//!
//! Each function gives `None` at anything unusual, and [`unpack`](super::unpack) starts again: a
//! blob, a padded or very long VBR, an array too long for the buffer, or the last bytes of the
//! input. So a record that is unpacked here has exactly the bits that a writer would give it.

use super::abbrev::{Ending, MAX_WIDTH, Plan, Step, char6};

/// The bits that one load is sure to give.
const WINDOW_BITS: u64 = 57;

/// The bits from `position` on. Eight bytes must be there, so a field in them is inside the input.
#[inline(always)]
fn window_at(stream: &[u8], position: u64) -> Option<u64> {
    let start = usize::try_from(position / 8).ok()?;
    let bytes = stream.get(start..start.checked_add(8)?)?.first_chunk()?;
    Some(u64::from_le_bytes(*bytes) >> (position % 8))
}

/// The value at `position`, and the position after it.
#[inline(always)]
fn vbr6(stream: &[u8], position: u64) -> Option<(u64, u64)> {
    let mut window = window_at(stream, position)?;
    let mut value = 0;
    for chunk in 0..9 {
        if chunk > 0 && window & 63 << (6 * chunk) == 0 {
            return None;
        }
        value |= window >> chunk & 31 << (5 * chunk);
        if window & 32 << (6 * chunk) == 0 {
            return Some((value, position + 6 * (chunk + 1)));
        }
    }
    window = window_at(stream, position + 54)?;
    for chunk in 9..13 {
        let payload = window & 31;
        value |= payload << (5 * chunk);
        if window & 32 == 0 {
            let is_exact = payload != 0 && value >> (5 * chunk) == payload;
            return is_exact.then_some((value, position + 6 * (chunk + 1)));
        }
        window >>= 6;
    }
    None
}

/// Reads short fields from a register, and loads it again when it runs low.
#[derive(Clone, Copy)]
pub(super) struct Window<'a> {
    stream: &'a [u8],
    /// Where `bits` were loaded from.
    start: u64,
    bits: u64,
    used: u64,
}

impl<'a> Window<'a> {
    #[inline(always)]
    pub(super) fn at(stream: &'a [u8], start: u64) -> Option<Self> {
        Some(Self { stream, start, bits: window_at(stream, start)?, used: 0 })
    }

    #[inline(always)]
    fn position(&self) -> u64 {
        self.start + self.used
    }

    /// The bits under `mask` of a field of `width` bits, which must be loaded.
    #[inline(always)]
    pub(super) fn take(&mut self, mask: u64, width: u32) -> u64 {
        let value = self.bits & mask;
        self.bits >>= width;
        self.used += u64::from(width);
        value
    }

    #[inline(always)]
    fn scalar(&mut self, step: &Step) -> Option<u64> {
        if self.used > WINDOW_BITS - MAX_WIDTH {
            *self = Self::at(self.stream, self.position())?;
        }
        let mut value = self.bits & step.payload | step.literal;
        if self.bits & step.more != 0 {
            std::hint::cold_path();
            let mut shift = 0;
            while self.bits & step.more != 0 {
                self.take(0, step.width);
                if self.bits & (step.payload | step.more) == 0 {
                    return None;
                }
                shift += step.width - 1;
                value |= (self.bits & step.payload) << shift;
            }
            if self.used + u64::from(step.width) > WINDOW_BITS {
                return None;
            }
        }
        self.take(0, step.width);
        Some(value)
    }
}

/// Unpacks the record whose id `window` has passed. It gives the number of words that the record
/// fills, and the position after it.
#[inline(always)]
pub(super) fn unabbreviated(mut window: Window<'_>, words: &mut Vec<u64>) -> Option<(usize, u64)> {
    let code = window.scalar(&Step::VBR6)?;
    let count = usize::try_from(window.scalar(&Step::VBR6)?).ok()?;
    let mut position = window.position();
    if count >= words.len() {
        grow(words, count, window.stream.len() as u64 * 8 - position)?;
    }
    let (first, operands) = words.get_mut(..=count)?.split_first_mut()?;
    *first = code;
    for operand in operands {
        (*operand, position) = vbr6(window.stream, position)?;
    }
    Some((count + 1, position))
}

/// Makes room for a code and `count` operands, if the input can hold them.
#[cold]
fn grow(words: &mut Vec<u64>, count: usize, bits_left: u64) -> Option<()> {
    (count as u64 <= bits_left / 6).then(|| words.resize(count + 1, 0))
}

/// As [`unabbreviated`], for a record with this `plan`.
#[inline(always)]
pub(super) fn abbreviated(
    mut window: Window<'_>,
    words: &mut [u64],
    plan: &Plan,
) -> Option<(usize, u64)> {
    let (code, steps) = plan.scalars.split_first().filter(|_| plan.is_usual)?;
    let length = plan.scalars.len();
    let (first, scalars) = words.get_mut(..length)?.split_first_mut()?;
    *first = if code.width == 0 { code.literal } else { window.scalar(code)? };
    // `zip` would work out a common length for each record.
    for index in 0..steps.len() {
        scalars[index] = window.scalar(&steps[index])?;
    }
    let mut position = window.position();
    let Ending::Array(element) = &plan.ending else { return Some((length, position)) };
    let count = array(window.stream, &mut position, &mut words[length..], element)?;
    Some((length + count, position))
}

/// The position after a record, whose operands are not unpacked. With no plan, it is unabbreviated.
#[inline(always)]
pub(super) fn end_of(mut window: Window<'_>, plan: Option<&Plan>) -> Option<u64> {
    let Some(plan) = plan else {
        window.scalar(&Step::VBR6)?;
        let count = window.scalar(&Step::VBR6)?;
        return after_vbr6s(window.stream, window.position(), count);
    };
    for step in &plan.scalars {
        window.scalar(step)?;
    }
    let Ending::Array(element) = &plan.ending else { return Some(window.position()) };
    let count = window.scalar(&Step::VBR6)?;
    if element.more == 0 {
        return window.position().checked_add(count.checked_mul(element.width.into())?);
    }
    for _ in 0..count {
        window.scalar(element)?;
    }
    Some(window.position())
}

/// Counts the chunks that end a value, nine chunks at a time.
#[inline(always)]
fn after_vbr6s(stream: &[u8], mut position: u64, mut count: u64) -> Option<u64> {
    const CONTINUATION_BITS: u64 = 0o40_40_40_40_40_40_40_40_40;
    while count > 0 {
        let mut ends = !window_at(stream, position)? & CONTINUATION_BITS;
        while ends != 0 {
            count -= 1;
            if count == 0 {
                return Some(position + u64::from(ends.trailing_zeros()) + 1);
            }
            ends &= ends - 1;
        }
        position += 54;
    }
    Some(position)
}

/// Unpacks an array, and gives its length.
#[inline(never)]
fn array(stream: &[u8], position: &mut u64, words: &mut [u64], element: &Step) -> Option<usize> {
    let mut window = Window::at(stream, *position)?;
    let words = words.get_mut(..usize::try_from(window.scalar(&Step::VBR6)?).ok()?)?;
    for word in words.iter_mut() {
        *word = window.scalar(element)?;
    }
    if element.is_char6 {
        words.iter_mut().for_each(|word| *word = char6(*word));
    }
    *position = window.position();
    Some(words.len())
}
