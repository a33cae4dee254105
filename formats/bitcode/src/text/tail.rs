//! The operands after a record's last known field.

use std::io::Write;

use opcodec::text::{Cursor, Mistake};

use super::tokens::{list, number};
use crate::records::{FunctionRecord, Record};

/// Appends `tail` to the text of `record`.
#[cold]
pub(super) fn print_tail(record: &Record<'_>, tail: &[u64], text: &mut Vec<u8>) {
    use FunctionRecord::{Call, CallBranch, Invoke};
    let lead = match record {
        Record::Function(Call { .. } | Invoke { .. } | CallBranch { .. }) => " tail",
        _ if record.variant().is_some_and(|variant| variant.fields.is_empty()) => "",
        _ => ", tail:",
    };
    // Writing to a vector cannot fail.
    let _ = write!(text, "{lead} {tail:?}");
}

/// Reads the tail after a record's fields. It is empty if there is none.
pub(super) fn parse_tail(cursor: &mut Cursor<'_>) -> Result<Vec<u64>, Mistake> {
    let mut ahead = *cursor;
    ahead.eat(",");
    if ahead.eat("tail") {
        ahead.eat(":");
    } else if !ahead.is_at_line_end() && !ahead.rest().starts_with(b"[") {
        return Ok(Vec::new());
    }
    *cursor = ahead;
    if cursor.is_at_line_end() { Ok(Vec::new()) } else { list(cursor, number) }
}
