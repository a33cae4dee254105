//! Branches that are long only because they, or others like them, are long.
//!
//! Each such branch is in the shortest form for its distance, but with a label an assembler would
//! shorten them all at once. Only their numbers give the same code.

use alloc::string::String;

use super::listing::Labels;
use super::{Listing, assemble};
use crate::builder::GUESSES;
use crate::reflect::{Draft, Reflect, Slot, record_changed};
use crate::schema::Kind;
use crate::set::{Decoder, Instruction, InstructionSet, StreamOfSet};
use crate::stream::{Reader, Writer};

type Code<'c, I> = Reader<'c, StreamOfSet<I>>;

/// Whether a listing that has `labels` in its branches assembles to `code`.
pub(super) fn labels_keep_layout<I: InstructionSet>(
    code: Code<'_, I>,
    context: &impl Fn() -> I::Start,
    labels: &Labels,
) -> bool {
    if labels.is_empty() || code.position() != 0 || !has_long_branch::<I>(code, context()) {
        return true;
    }
    let mut text = String::new();
    if Listing::new().write_lines::<I>(code, context, [labels; 2], &mut (), &mut text).is_err() {
        return true;
    }
    assemble::<I>(text.as_bytes(), context, &mut ()).is_ok_and(|again| {
        let again: Code<'_, I> = Reader::new(&again.bytes);
        again.units().take(code.remaining() as usize).eq(code.units())
    })
}

/// Whether any branch could have another size with a nearer target.
fn has_long_branch<I: InstructionSet>(code: Code<'_, I>, context: I::Start) -> bool {
    let is_target = |slot: Slot| matches!(slot.kind, Kind::Target(_));
    let (mut decoder, mut draft) = (Decoder::<I::Op<'_>>::new(code, context), Draft::new());
    loop {
        let (start, mut is_branch) = (decoder.position(), false);
        let Some(Ok(op)) = decoder.next() else { return false };
        op.for_each_number(|slot, _| is_branch |= is_target(slot));
        let end_with = |guess| {
            record_changed(&op, &mut draft, |slot, it| if is_target(slot) { guess } else { it })
                .ok()?;
            let (near, mut counter) =
                (draft.finish_with(I::__rebuild_op).ok()?, Writer::counting_from(start));
            near.encode_to(&mut counter, decoder.context()).ok().map(|()| counter.position())
        };
        if is_branch && GUESSES.into_iter().filter_map(end_with).min() != Some(decoder.position()) {
            return true;
        }
    }
}
