//! Source locations, spelled so that an edit cannot change those of other instructions.
//!
//! A location has the label of its instruction, and one that is repeated is spelled in full.

use opcodec::text::push_decimal;

use crate::bitstream::Values;

/// What stands before a `DebugLocation` that the file has as `DebugLocationAgain`.
pub(super) const AGAIN: &str = "again";
const AGAIN_CODE: u64 = 33;

#[derive(Debug, Default)]
pub(super) struct LocationPrinter {
    /// The text of the open function's last location.
    last: Vec<u8>,
    /// Where the last line starts, if it is an instruction that a location would add a label to.
    pub(super) unlabelled: Option<usize>,
}

impl LocationPrinter {
    /// Notes the text of a `DebugLocation`.
    pub(super) fn remember(&mut self, location: &[u8]) {
        location.clone_into(&mut self.last);
    }

    /// Appends a `DebugLocationAgain`.
    pub(super) fn repeat(&self, text: &mut Vec<u8>) {
        if self.last.is_empty() {
            text.extend_from_slice(b"DebugLocationAgain");
        } else {
            [AGAIN.as_bytes(), b" ", &self.last].iter().for_each(|it| text.extend_from_slice(it));
        }
    }

    /// The length of the lines that can no longer change.
    #[inline]
    pub(super) fn settled_len(&self, text: &[u8]) -> usize {
        self.unlabelled.unwrap_or(text.len())
    }

    pub(super) fn drop_settled(&mut self, text: &mut Vec<u8>) {
        text.drain(..self.settled_len(text));
        self.unlabelled = self.unlabelled.and(Some(0));
    }
}

pub(super) fn label_last_line(text: &mut Vec<u8>, number: u32, has_comment: bool) {
    let comment = has_comment.then(|| text.windows(3).rposition(|it| it == b" ; ")).flatten();
    let (place, end) = (comment.unwrap_or(text.len() - 1), text.len());
    push_decimal(text, b" #", number.into());
    text[place..].rotate_left(end - place);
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
