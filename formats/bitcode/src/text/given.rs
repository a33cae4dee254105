//! Block ids and record codes, spelled with the names that the stream's BLOCKINFO gives them.
//!
//! A name that is no plain word, or is that of one of the IR's blocks, stands in quotes.

use opcodec::Str;
use opcodec::text::{Cursor, Mistake, Printer, push_decimal};

use super::tokens;
use crate::BlockKind;
use crate::bitstream::NameTable;

pub(super) fn print(table: Option<&NameTable>, number: u64, text: &mut Vec<u8>) {
    match table.and_then(|table| table.own_name(number)) {
        None => push_decimal(text, b"", number),
        Some(name) if is_plain(name) => text.extend_from_slice(name),
        Some(name) => {
            let mut quoted = String::new();
            Printer::default().print(&Str::new(name), &mut (), &mut quoted);
            text.extend_from_slice(quoted.as_bytes());
        }
    }
}

fn is_plain(name: &[u8]) -> bool {
    name.first().is_some_and(u8::is_ascii_alphabetic)
        && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !BlockKind::NAMED.iter().any(|kind| kind.name().as_bytes() == name)
}

/// A name of the IR's or of BLOCKINFO's, or an id.
pub(super) fn block_id(table: &NameTable, cursor: &mut Cursor<'_>) -> Result<u32, Mistake> {
    let mut ahead = *cursor;
    let is_reserved = BlockKind::NAMED.iter().any(|kind| { ahead }.eat(kind.name()));
    match name(&mut ahead)?.and_then(|name| u32::try_from(table.number(&name)?).ok()) {
        Some(id) if !is_reserved => {
            *cursor = ahead;
            Ok(id)
        }
        _ => tokens::block_id(cursor),
    }
}

/// The code of an untyped record. It is `None` for a name that `table` lacks.
pub(super) fn code(
    table: Option<&NameTable>,
    cursor: &mut Cursor<'_>,
) -> Result<Option<u64>, Mistake> {
    match name(cursor)? {
        Some(name) => Ok(table.and_then(|table| table.number(&name))),
        None => tokens::number(cursor).map(Some),
    }
}

fn name(cursor: &mut Cursor<'_>) -> Result<Option<Vec<u8>>, Mistake> {
    match cursor.rest() {
        [b'"', ..] | [b'b', b'"', ..] => cursor.string().map(Some),
        [first, ..] if first.is_ascii_alphabetic() => Ok(Some(cursor.word().to_vec())),
        _ => Ok(None),
    }
}
