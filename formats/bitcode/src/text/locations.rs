//! Source locations, spelled so that an edit cannot change those of other instructions.
//!
//! A location has the label of its instruction, and one that is repeated is spelled in full.

use crate::bitstream::Values;
use crate::records::{FunctionRecord, Record};

/// What stands before a `DebugLocation` that the file has as `DebugLocationAgain`.
pub(super) const AGAIN: &str = "again";
const AGAIN_CODE: u64 = 33;

#[derive(Debug, Default)]
pub(super) struct LocationPrinter {
    /// The text of the open function's last location.
    last: String,
    /// Where the last line starts, if it is an instruction that a location would add a label to.
    pub(super) unlabelled: Option<usize>,
}

impl LocationPrinter {
    /// Appends a `DebugLocation` or a `DebugLocationAgain`.
    pub(super) fn print(&mut self, record: &Record<'_>, tail: &[u64], text: &mut String) {
        match record {
            Record::Function(FunctionRecord::DebugLocation { .. }) => {
                self.last.clear();
                record.print(tail, &mut (), &mut self.last);
                text.push_str(&self.last);
            }
            _ if self.last.is_empty() => text.push_str("DebugLocationAgain"),
            _ => text.extend([AGAIN, " ", &self.last]),
        }
    }

    /// The length of the lines that can no longer change.
    #[inline]
    pub(super) fn settled_len(&self, text: &str) -> usize {
        self.unlabelled.unwrap_or(text.len())
    }

    pub(super) fn drop_settled(&mut self, text: &mut String) {
        text.drain(..self.settled_len(text));
        self.unlabelled = self.unlabelled.and(Some(0));
    }
}

pub(super) fn label_last_line(text: &mut String, number: u32, has_comment: bool) {
    let comment = has_comment.then(|| text.rfind(" ; ")).flatten();
    let end = comment.unwrap_or(text.len() - 1);
    text.insert_str(end, " #");
    text.insert_str(end + 2, itoa::Buffer::new().format(number));
}

/// The operands of the open function's last location.
#[derive(Debug, Default)]
pub(super) struct LastLocation(Vec<u64>);

impl LastLocation {
    pub(super) fn forget(&mut self) {
        self.0.clear();
    }

    /// The record to write for `location`. One that `may_repeat` is short if it equals the last.
    pub(super) fn shorten<'v>(&mut self, location: Values<'v>, may_repeat: bool) -> Values<'v> {
        if may_repeat && self.0 == location.operands {
            return Values { code: AGAIN_CODE, operands: &[], blob: None };
        }
        location.operands.clone_into(&mut self.0);
        location
    }
}
