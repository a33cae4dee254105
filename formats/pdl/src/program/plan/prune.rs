//! Removing redundant instructions. A jump to a removed one goes to the next one that is kept.

use opcodec::reflect::{Draft, Reflect};
use opcodec::schema::Kind;
use opcodec::{Buffer, Encoder};

use crate::bytecode::{Address, Mem, Op};
use crate::error::Result;
use crate::program::constants::Constants;

/// An instruction that some path reaches.
pub(super) struct Reached<'p> {
    pub(super) op: Op<'p>,
    pub(super) start: u32,
    pub(super) end: u32,
    pub(super) is_needed: bool,
}

/// MLIR emits `IsNotNull` before it tests an entity. Our tests fail on null anyway, so that check
/// is redundant if the next test has the same slot and the same failure target.
pub(super) fn drop_null_tests_that_the_next_test_makes(
    code: &mut [Reached<'_>],
    constants: &Constants,
) {
    let mut next = None;
    for Reached { op, end, is_needed, .. } in code.iter_mut().rev().filter(|it| it.is_needed) {
        match *op {
            Op::IsNotNull { entity, yes, no }
                if yes.number() == Some(*end) && next == Some((entity, no)) =>
            {
                *is_needed = false;
            }
            _ => next = on_null(op, constants),
        }
    }
}

/// The slot that `op` tests, and where it goes if that is null.
fn on_null(op: &Op<'_>, constants: &Constants) -> Option<(Mem, Address)> {
    match *op {
        Op::AreEqual { left, right, no, .. } => constants.get(right).and(Some((left, no))),
        Op::CheckOperandCount { op, no, .. }
        | Op::CheckOperationName { op, no, .. }
        | Op::CheckResultCount { op, no, .. } => Some((op, no)),
        Op::SwitchAttribute { attribute: subject, default, .. }
        | Op::SwitchOperationName { op: subject, default, .. } => Some((subject, default)),
        _ => None,
    }
}

/// Encodes the needed instructions. Also returns the map from old addresses to new ones.
pub(super) fn encode(
    code: &[Reached<'_>],
    constants: &Constants,
) -> Result<(Vec<u8>, impl Fn(u32) -> u32)> {
    let kept: Vec<_> = code.iter().filter(|it| it.is_needed).collect();
    let mut starts = vec![0];
    kept.iter().for_each(|it| starts.push(starts[starts.len() - 1] + it.end - it.start));
    let old_starts: Vec<_> = kept.iter().map(|it| it.start).collect();
    let moved = move |old| starts[old_starts.partition_point(|&start| start < old)];

    let (mut encoder, mut draft) =
        (Encoder::new(Buffer::new(), constants.layout.clone()), Draft::new());
    for Reached { op, .. } in kept {
        encoder.push(&op.map_numbers(&mut draft, |slot, number| match slot.kind {
            Kind::Target(_) => moved(number as u32).into(),
            _ => number,
        })?)?;
    }
    Ok((encoder.into_bytes(), moved))
}
