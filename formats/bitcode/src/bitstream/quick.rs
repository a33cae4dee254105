//! Unpacking the usual record with few checks.
//!
//! Each function gives `None` at anything unusual, and [`unpack`](super::unpack) starts again: a
//! blob, a padded or very long VBR, a full buffer, or the last bytes of the input. So a record that
//! is unpacked here has exactly the bits that a writer would give it.

use std::num::NonZeroUsize;

use super::abbrev::{Ending, Plan, Step, char6};

/// The bits that one load is sure to give.
const WINDOW_BITS: u64 = 57;

/// The number of words that a record fills, and the position after it.
pub(super) type Found = Option<(NonZeroUsize, u64)>;

/// The bits from `position` on. Eight bytes must be there, so a field in them is inside the input.
#[inline(always)]
pub(super) fn window_at(stream: &[u8], position: u64) -> Option<u64> {
    let start = usize::try_from(position / 8).ok()?;
    let bytes = stream.get(start..start.checked_add(8)?)?.first_chunk()?;
    Some(u64::from_le_bytes(*bytes) >> (position % 8))
}

#[inline(always)]
fn vbr6(stream: &[u8], position: &mut u64) -> Option<u64> {
    let (mut window, mut value) = (window_at(stream, *position)?, 0);
    for chunk in 0..9 {
        value |= window >> chunk & 31 << (5 * chunk);
        if window & 32 << (6 * chunk) == 0 {
            *position += 6 * (chunk + 1);
            return (chunk == 0 || window & 31 << (6 * chunk) != 0).then_some(value);
        }
    }
    window = window_at(stream, *position + 54)?;
    for chunk in 9..13 {
        let payload = window & 31;
        value |= payload << (5 * chunk);
        if window & 32 == 0 {
            *position += 6 * (chunk + 1);
            return (payload != 0 && value >> (5 * chunk) == payload).then_some(value);
        }
        window >>= 6;
    }
    None
}

/// The value whose first chunk is at the start of `window`, which is from `position`.
#[inline(always)]
fn scalar(mut window: u64, step: &Step, position: &mut u64) -> Option<u64> {
    let (payload, more, width) =
        (u64::from(step.payload), u64::from(step.more), u64::from(step.width));
    let (mut value, mut used, mut shift) = (window & payload | step.literal, width, 0);
    while window & more != 0 {
        (window, used, shift) = (window >> width, used + width, shift + width - 1);
        if used > WINDOW_BITS || window & (payload | more) == 0 {
            return None;
        }
        value |= (window & payload) << shift;
    }
    *position += used;
    Some(value)
}

#[inline(never)]
pub(super) fn unabbreviated(stream: &[u8], mut position: u64, words: &mut [u64]) -> Found {
    let (code, rest) = words.split_first_mut()?;
    *code = vbr6(stream, &mut position)?;
    let operands = rest.get_mut(..usize::try_from(vbr6(stream, &mut position)?).ok()?)?;
    for operand in operands.iter_mut() {
        *operand = vbr6(stream, &mut position)?;
    }
    Some((NonZeroUsize::MIN.saturating_add(operands.len()), position))
}

#[inline(never)]
pub(super) fn abbreviated(
    stream: &[u8],
    mut position: u64,
    words: &mut [u64],
    plan: &Plan,
) -> Found {
    let (code, steps) = plan.scalars.split_first().filter(|_| plan.is_usual)?;
    let (first, rest) = words.split_first_mut()?;
    let (scalars, rest) = rest.split_at_mut_checked(steps.len())?;
    let window = window_at(stream, position)?;
    *first = if code.width == 0 { code.literal } else { scalar(window, code, &mut position)? };
    for (word, step) in scalars.iter_mut().zip(steps) {
        *word = scalar(window_at(stream, position)?, step, &mut position)?;
    }
    let length = NonZeroUsize::MIN.saturating_add(steps.len());
    let Ending::Array(element) = &plan.ending else { return Some((length, position)) };
    let (count, end) = array(stream, position, rest, element)?;
    Some((length.saturating_add(count), end))
}

/// The position after a record, whose operands are not unpacked. With no plan, it is unabbreviated.
#[inline(always)]
pub(super) fn end_of(stream: &[u8], mut position: u64, plan: Option<&Plan>) -> Option<u64> {
    let Some(plan) = plan else {
        vbr6(stream, &mut position)?;
        let count = vbr6(stream, &mut position)?;
        return after_vbr6s(stream, position, count);
    };
    for step in &plan.scalars {
        if step.more == 0 {
            position += u64::from(step.width);
        } else {
            scalar(window_at(stream, position)?, step, &mut position)?;
        }
    }
    let Ending::Array(element) = &plan.ending else { return Some(position) };
    let count = vbr6(stream, &mut position)?;
    if element.more == 0 {
        return position.checked_add(count.checked_mul(element.width.into())?);
    }
    for _ in 0..count {
        scalar(window_at(stream, position)?, element, &mut position)?;
    }
    Some(position)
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

#[inline(never)]
fn array(
    stream: &[u8],
    mut position: u64,
    words: &mut [u64],
    element: &Step,
) -> Option<(usize, u64)> {
    let words = words.get_mut(..usize::try_from(vbr6(stream, &mut position)?).ok()?)?;
    if element.more != 0 {
        for word in words.iter_mut() {
            *word = scalar(window_at(stream, position)?, element, &mut position)?;
        }
    } else {
        for word in words.iter_mut() {
            let bits = window_at(stream, position)? & u64::from(element.payload);
            *word = if element.is_char6 { char6(bits) } else { bits };
            position += u64::from(element.width);
        }
    }
    Some((words.len(), position))
}
