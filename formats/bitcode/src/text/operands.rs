//! The operands whose text is not their number: names, and the labels of ids.

use opcodec::Slot;
use opcodec::text::{Cursor, Dialect, Mistake};

use super::labels::{Label, Labels};
use super::names::NameParser;
use super::tokens;
use crate::positions::Space;
use crate::records::TypeId;
use crate::{BlockKind, Context};

/// Reads the operands of one record.
pub(super) struct Operands<'o, 'l> {
    pub(super) names: &'o mut NameParser,
    pub(super) labels: &'o mut Labels<'l>,
    pub(super) cx: &'o Context,
    /// The record's name.
    pub(super) record: &'o [u8],
    /// The position of the last value, which in `BlockAddress` is the block's function.
    pub(super) last_value: u32,
}

impl Operands<'_, '_> {
    /// The space that an id counts in, if any. `after` is the text after it.
    fn space(&self, spelled: Space, mut after: Cursor<'_>) -> Option<Space> {
        match (self.cx.block(), self.record, spelled) {
            (Some(BlockKind::Summary | BlockKind::FullSummary), ..) | (_, b"Guid", _) => None,
            (_, b"OldNode" | b"OldLocalNode", Space::Value) => {
                after.eat("as");
                let ty = tokens::label(&mut after, Space::Type)?;
                Space::in_old_node(TypeId(self.labels.earlier(ty).unwrap_or(ty.number)), self.cx)
            }
            _ => Some(spelled),
        }
    }

    #[inline]
    fn id(&mut self, spelled: Space, cursor: &mut Cursor<'_>) -> Option<u32> {
        let start = cursor.token_start();
        let number = tokens::label(cursor, spelled)?.number;
        let Some(space) = self.space(spelled, *cursor) else { return Some(number) };
        let (label, span) = (Label { space, number }, start..cursor.offset());
        Some(match space {
            Space::Block if self.record == b"BlockAddress" => {
                self.labels.guess(label, Some(self.last_value), number, span)
            }
            Space::Value => {
                // An instruction states a value's type only in a forward reference.
                let is_forward =
                    self.cx.block() == Some(BlockKind::Function) && { *cursor }.eat("as");
                let guess = if is_forward { number.max(self.cx.next_value().0) } else { number };
                self.last_value = self.labels.position(label, guess, span);
                self.last_value
            }
            _ => self.labels.position(label, number, span),
        })
    }
}

impl Dialect for Operands<'_, '_> {
    fn parse(&mut self, slot: Slot, cursor: &mut Cursor<'_>) -> Result<Option<i128>, Mistake> {
        match slot.type_name().and_then(Space::of_type) {
            Some(space) => Ok(self.id(space, cursor).map(i128::from)),
            None => self.names.parse(slot, cursor),
        }
    }
}
