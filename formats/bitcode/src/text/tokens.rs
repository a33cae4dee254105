//! The parts of a listing's lines that are not typed records.

use std::ops::Range;

use opcodec::text::{Cursor, Mistake};

use super::labels::{Label, prefix};
use crate::bitstream::{Abbrev, AbbrevOp, StoredBits, UNABBREVIATED};
use crate::positions::Space;
use crate::{BlockKind, Dialect};

type Parsed<T> = Result<T, Mistake>;

pub(super) fn number<T: TryFrom<i128>>(cursor: &mut Cursor<'_>) -> Parsed<T> {
    let (start, number) = (cursor.token_start(), cursor.integer()?);
    let out_of_range =
        |_| Mistake::new(start..cursor.offset(), format_args!("{number} is out of range here"));
    T::try_from(number).map_err(out_of_range)
}

/// What `read` finds after `keyword`, if that comes next.
pub(super) fn after<'t, T>(
    keyword: &str,
    cursor: &mut Cursor<'t>,
    read: impl FnOnce(&mut Cursor<'t>) -> Parsed<T>,
) -> Parsed<Option<T>> {
    cursor.eat(keyword).then(|| read(cursor)).transpose()
}

/// `[a, b]`
pub(super) fn list<'t, T>(
    cursor: &mut Cursor<'t>,
    read: impl Fn(&mut Cursor<'t>) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    let mut elements = Vec::new();
    cursor.expect("[")?;
    while !cursor.eat("]") {
        elements.push(read(cursor)?);
        cursor.eat(",");
    }
    Ok(elements)
}

/// A label of `space` such as `%12`, if one comes next.
#[inline]
pub(super) fn label(cursor: &mut Cursor<'_>, space: Space) -> Option<Label> {
    let (mut ahead, prefix) = (*cursor, prefix(space));
    if ahead.take(prefix.len()) != prefix.as_bytes() {
        return None;
    }
    if !matches!(ahead.rest(), [b'0'..=b'9' | b'+', ..]) {
        return None;
    }
    let number = number(&mut ahead).ok()?;
    *cursor = ahead;
    Some(Label { space, number })
}

pub(super) fn value(cursor: &mut Cursor<'_>) -> Parsed<Label> {
    label(cursor, Space::Value).ok_or_else(|| cursor.expected("a value such as `%3`"))
}

/// The `%12 =` that a line can start with.
pub(super) fn defined_id(cursor: &mut Cursor<'_>) -> Parsed<Option<Label>> {
    let spaces = [Space::Value, Space::Type, Space::Metadata];
    let Some(label) = spaces.into_iter().find_map(|it| label(cursor, it)) else { return Ok(None) };
    cursor.expect("=").and(Ok(Some(label)))
}

/// A block's name or id.
pub(super) fn block_id(cursor: &mut Cursor<'_>) -> Parsed<u32> {
    match BlockKind::NAMED.iter().find(|kind| cursor.eat(kind.name())) {
        Some(kind) => Ok(kind.id()),
        None if cursor.rest().first().is_some_and(u8::is_ascii_digit) => number(cursor),
        None => Err(cursor.expected("a block's id, or a name such as `Function`")),
    }
}

pub(super) fn dialect(cursor: &mut Cursor<'_>) -> Parsed<Dialect> {
    let (start, name) = (cursor.token_start(), cursor.string()?);
    let found = Dialect::ALL.iter().copied().find(|dialect| dialect.name().as_bytes() == name);
    found.ok_or_else(|| {
        let known: Vec<_> = Dialect::ALL.iter().map(|dialect| dialect.name()).collect();
        Mistake::new(start..cursor.offset(), format_args!("unknown dialect; use one of {known:?}"))
    })
}

pub(super) fn abbrev(cursor: &mut Cursor<'_>) -> Parsed<Abbrev> {
    fn parameter<T: TryFrom<i128>>(cursor: &mut Cursor<'_>) -> Parsed<T> {
        let value = cursor.expect("(").and_then(|()| number(cursor))?;
        cursor.expect(")").and(Ok(value))
    }
    let op = |cursor: &mut Cursor<'_>| {
        let before = *cursor;
        Ok(match cursor.word() {
            b"Literal" => AbbrevOp::Literal(parameter(cursor)?),
            b"Fixed" => AbbrevOp::Fixed(parameter(cursor)?),
            b"Vbr" => AbbrevOp::Vbr(parameter(cursor)?),
            b"Array" => AbbrevOp::Array,
            b"Char6" => AbbrevOp::Char6,
            b"Blob" => AbbrevOp::Blob,
            _ => return Err(before.expected("Literal, Fixed, Vbr, Array, Char6 or Blob")),
        })
    };
    list(cursor, op).map(Abbrev::new)
}

/// The `stored 9 b"\x01\x01"` that any entry can have.
pub(super) fn stored(cursor: &mut Cursor<'_>) -> Parsed<Option<StoredBits>> {
    after("stored", cursor, |it| Ok(StoredBits { count: number(it)?, bytes: it.string()? }))
}

/// What follows the operands on a record's line.
pub(super) struct Suffix {
    /// `@4`
    pub(super) abbrev_id: u32,
    /// `wide [1, 2] for 0x1f`: the operands as they are stored, and the digest of the narrowed ones.
    pub(super) wide: Option<(Vec<u64>, u64)>,
    pub(super) stored: Option<StoredBits>,
    /// `#3`, and where it stands.
    pub(super) label: Option<(u32, Range<usize>)>,
}

pub(super) fn suffix(cursor: &mut Cursor<'_>) -> Parsed<Suffix> {
    let abbrev_id = after("@", cursor, number)?.unwrap_or(UNABBREVIATED);
    let wide = after("wide", cursor, |cursor| {
        Ok((list(cursor, number)?, cursor.expect("for").and_then(|()| number(cursor))?))
    })?;
    let stored = stored(cursor)?;
    let start = cursor.token_start();
    let label = after("#", cursor, number)?.map(|number| (number, start..cursor.offset()));
    cursor.expect_line_end().and(Ok(Suffix { abbrev_id, wide, stored, label }))
}

/// A number that changes with any of a record's operands.
pub(super) fn digest_of(operands: &[u64]) -> u64 {
    crate::patch::digest(&Vec::from_iter(operands.iter().flat_map(|it| it.to_le_bytes())))
}

/// Splits off the text of a typed record, which ends at `@` or `#`, at a comment or with its line.
pub(super) fn record<'t>(cursor: &mut Cursor<'t>) -> Cursor<'t> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let is_inside = |&&byte: &&u8| {
        is_quoted ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        byte != b'\n' && (is_quoted || !b"@#;\r".contains(&byte))
    };
    let length = cursor.rest().iter().take_while(is_inside).count();
    cursor.split_off(length)
}
