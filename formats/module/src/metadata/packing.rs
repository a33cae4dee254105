//! The fields of nodes, each in as few bytes as it needs. Most are small numbers or null links.
//!
//! A byte below [`TAGGED`] is a number by itself. Any other byte gives the field's [`Sort`], and
//! how many bytes of its value follow, lowest first.

const TAGGED: u8 = 0xc0;
const NULL: u8 = TAGGED | (Sort::Link as u8) << 4;

/// The bytes of a link that can be changed in place.
pub(super) const WIDE: usize = size_of::<u32>();

/// What a field holds. The value of a link is one more than its id, or 0 for null.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Sort {
    Number,
    Link,
    /// A link that its record stores as the plain id, so that it cannot be null.
    RequiredLink,
}

#[inline(always)]
pub(super) fn push(bytes: &mut Vec<u8>, sort: Sort, value: u64) {
    if sort == Sort::Number && value < TAGGED.into() {
        return bytes.push(value as u8);
    }
    if sort == Sort::Link && value == 0 {
        return bytes.push(NULL);
    }
    push_sized(bytes, sort, value, (value | 1).ilog2() as usize / 8 + 1);
}

#[inline(always)]
pub(super) fn push_sized(bytes: &mut Vec<u8>, sort: Sort, value: u64, size: usize) {
    let end = bytes.len() + 1 + size;
    // A copy of fixed length needs no call of `memcpy`.
    let mut field = [TAGGED | (sort as u8) << 4 | size as u8; 9];
    field[1..].copy_from_slice(&value.to_le_bytes());
    bytes.extend_from_slice(&field);
    bytes.truncate(end);
}

/// Takes the field that `bytes` start with.
#[inline(always)]
pub(super) fn take(bytes: &mut &[u8]) -> (Sort, u64) {
    let (tag, rest) = (bytes[0], &bytes[1..]);
    *bytes = rest;
    if tag < TAGGED {
        return (Sort::Number, tag.into());
    }
    if tag == NULL {
        return (Sort::Link, 0);
    }
    let sort = match (tag - TAGGED) >> 4 {
        0 => Sort::Number,
        1 => Sort::Link,
        _ => Sort::RequiredLink,
    };
    let size = usize::from(tag & 15);
    *bytes = &rest[size..];
    let value = match rest.first_chunk() {
        Some(&word) => u64::from_le_bytes(word) & u64::MAX >> (64 - 8 * size),
        None => rest[..size].iter().rfold(0, |high, &low| high << 8 | u64::from(low)),
    };
    (sort, value)
}

/// As [`take`], but quicker, since it passes over a number or a null link.
#[inline(always)]
pub(super) fn take_link(bytes: &mut &[u8]) -> Option<u64> {
    let tag = bytes[0];
    if tag > NULL {
        return Some(take(bytes).1);
    }
    *bytes = &bytes[1 + usize::from(if tag < TAGGED { 0 } else { tag & 15 })..];
    None
}
