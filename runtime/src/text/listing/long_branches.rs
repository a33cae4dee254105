//! Branches that are long only because they, or others like them, are long.
//!
//! Each such branch is in the shortest form for its distance, but with a label an assembler would
//! shorten them all at once. Only their numbers give the same code.

use alloc::vec::Vec;

use super::code::{Code, Reassembly};
use super::lister::Aiming;
use crate::builder::{Binding, Builder, GUESSES, with_labels};
use crate::operand::{AnyTarget, Label, Place};
use crate::reflect::flow::for_each_placed;
use crate::reflect::{Draft, Reflect, Slot, record_changed};
use crate::schema::Kind;
use crate::set::{Decoder, Instruction, InstructionSet};
use crate::stream::{Reader, Stored, Writer};

/// Whether a listing whose branches have these labels assembles to `code`.
pub(super) fn labels_keep_layout<I: InstructionSet>(
    code: Code<'_, I>,
    context: &dyn Fn() -> I::Start,
    aiming: &Aiming,
) -> bool {
    if aiming.labels.is_empty() || !has_long_branch::<I>(code, context()) {
        return true;
    }
    let Some(mut builder) = as_listed::<I>(code, context, aiming) else { return true };
    builder.lay_out(context).is_ok_and(|again| {
        let again: Code<'_, I> = Reader::new(&again.bytes);
        again.units().take(code.remaining() as usize).eq(code.units())
    })
}

/// What an assembler would make of the listing, if all of `code` decodes.
fn as_listed<I: InstructionSet>(
    code: Code<'_, I>,
    context: &dyn Fn() -> I::Start,
    aiming: &Aiming,
) -> Option<Builder<I>> {
    let decoder = || Decoder::<I::Op<'_>>::new(code, context());
    let starts = super::code::starts(decoder(), |_, _| {});
    let mut builder = Builder::with_labels(0, (0..starts.len()).map(Binding::Once).collect());
    let label = |target: AnyTarget, at: Place| {
        let position = target
            .resolve(at)
            .filter(|it| aiming.can_name(target) && aiming.labels.contains_key(it));
        let index = position.and_then(|position| starts.binary_search(&position).ok());
        Ok(index.map(|index| Label { builder: 0, index: index as u32 }))
    };
    let (mut reassembly, mut rest) = (Reassembly::<I>::new(context()), code);
    let listed = for_each_placed(decoder(), |op, at| {
        let Ok(units) = rest.split(at.size()) else { return };
        if !reassembly.gives(op, units) {
            return builder.record_units(&Vec::from_iter(units.units()));
        }
        let labelled = with_labels(op, at, label).ok().flatten();
        match labelled.as_deref().and_then(|it| I::__rebuild_op(&mut Stored::new(it))) {
            Some(labelled) => builder.record(&labelled),
            None => builder.record(op),
        };
    });
    listed.ok().and(Some(builder))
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
