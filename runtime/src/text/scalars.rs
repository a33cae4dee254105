//! Numbers and strings from their text.

use core::str::FromStr;

use super::cursor::{Cursor, is_word_byte};
use super::diagnostics::Mistake;
use crate::reflect::Draft;
use crate::schema::Kind;

pub(super) fn parse(kind: Kind, cursor: &mut Cursor<'_>, draft: &mut Draft) -> Result<(), Mistake> {
    let start = cursor.token_start();
    match kind {
        Kind::Bool if cursor.eat("true") => draft.number(1),
        Kind::Bool if cursor.eat("false") => draft.number(0),
        Kind::Bool => return Err(cursor.expected("`true` or `false`")),
        Kind::Float { bits } if cursor.eat("NaN(") => {
            parse(Kind::Unsigned { bits }, cursor, draft)?;
            cursor.expect(")")?;
        }
        Kind::Float { bits: 32 } => draft.number(float(cursor, f32::is_infinite)?.to_bits().into()),
        Kind::Float { .. } => draft.number(float(cursor, f64::is_infinite)?.to_bits()),
        Kind::Text | Kind::Bytes => draft.bytes(&cursor.string()?),
        Kind::Unsigned { bits: 128 } | Kind::Signed { bits: 128 } => {
            let recorded = draft.scalar(kind, cursor.wide_integer()?);
            recorded.map_err(|error| Mistake::new(start..cursor.offset(), error))?;
        }
        _ => {
            let recorded = draft.integer(kind, cursor.integer()?);
            recorded.map_err(|error| Mistake::new(start..cursor.offset(), error))?;
        }
    }
    Ok(())
}

fn float<F: FromStr + Copy>(
    cursor: &mut Cursor<'_>,
    is_infinite: fn(F) -> bool,
) -> Result<F, Mistake> {
    let (before, start, rest) = (*cursor, cursor.token_start(), cursor.rest());
    // A sign can stand at the start, and in the exponent.
    let pairs = b"e".iter().chain(rest).zip(rest);
    let length = pairs.take_while(|&(last, &byte)| {
        is_word_byte(byte) || byte == b'.' || (b"+-".contains(&byte) && b"eE".contains(last))
    });
    let token = cursor.take(length.count());
    match str::from_utf8(token).ok().and_then(|token| token.parse().ok()) {
        Some(value) if is_infinite(value) && token.iter().any(u8::is_ascii_digit) => {
            Err(Mistake::new(start..cursor.offset(), "the number is too large for its type"))
        }
        value => value.ok_or_else(|| before.expected("a number")),
    }
}
