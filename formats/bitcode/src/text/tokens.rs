//! The parts of a listing's lines that are not typed records.

use opcodec::text::{Cursor, Mistake};

use super::ids::{Id, PREFIXES};
use crate::bitstream::{Abbrev, AbbrevOp, StoredBits, UNABBREVIATED};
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

/// The `%12 =` that a line can start with.
pub(super) fn defined_id(cursor: &mut Cursor<'_>) -> Parsed<Option<Id>> {
    let rest = cursor.rest();
    let is_next =
        |prefix: &&str| matches!(rest.strip_prefix(prefix.as_bytes()), Some([b'0'..=b'9', ..]));
    let Some(prefix) = PREFIXES.into_iter().find(is_next) else { return Ok(None) };
    cursor.take(prefix.len());
    let id = number(cursor)?;
    cursor.expect("=").and(Ok(Some((prefix, id))))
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
    Dialect::ALL.iter().copied().find(|dialect| dialect.name().as_bytes() == name).ok_or_else(
        || {
            let known: Vec<_> = Dialect::ALL.iter().map(|dialect| dialect.name()).collect();
            Mistake::new(
                start..cursor.offset(),
                format_args!("unknown dialect; use one of {known:?}"),
            )
        },
    )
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

/// The `stored 9 b"\x01\x01"` that any entry can end with, and the end of its line.
pub(super) fn stored(cursor: &mut Cursor<'_>) -> Parsed<Option<StoredBits>> {
    let read = |cursor: &mut Cursor<'_>| {
        Ok(StoredBits { count: number(cursor)?, bytes: cursor.string()? })
    };
    let stored = after("stored", cursor, read)?;
    cursor.expect_line_end().and(Ok(stored))
}

/// The `@4` that says which abbreviation a record has.
pub(super) fn abbrev_id(cursor: &mut Cursor<'_>) -> Parsed<u32> {
    Ok(after("@", cursor, number)?.unwrap_or(UNABBREVIATED))
}

/// Splits off the text of a typed record, which ends at `@`, at a comment or with its line.
pub(super) fn record<'t>(cursor: &mut Cursor<'t>) -> Cursor<'t> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let is_inside = |&&byte: &&u8| {
        is_quoted ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        byte != b'\n' && (is_quoted || !b"@;\r".contains(&byte))
    };
    let length = cursor.rest().iter().take_while(is_inside).count();
    cursor.split_off(length)
}
