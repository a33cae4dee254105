//! The lines of a module, with the blocks of each function in another order.

use alloc::vec::Vec;

use opcodec::Error;

use super::nesting::PlacedBlock;
use super::outline::{Line, each_line};
use crate::{Module, NumberType, Op};

/// A line that waits for the end of its function, since instructions decode only in their own order.
struct Held<'a> {
    op: Op<'a>,
    position: usize,
    words: &'a [[u8; 4]],
    literal_type: NumberType,
}

/// As [`each_line`], with blocks in the `order` that the outline of this module has.
pub(super) fn each_line_reordered<E: From<Error>>(
    module: &Module<'_>,
    mut order: &[PlacedBlock],
    take: &mut dyn FnMut(&Line<'_, '_>) -> Result<(), E>,
) -> Result<(), E> {
    let mut held = Vec::new();
    let outcome = each_line(module, |line| {
        if let Op::FunctionEnd = line.op {
            release(&core::mem::take(&mut held), &mut order, take)?;
        }
        if held.is_empty() && !is_label(line.op) {
            return take(line);
        }
        let Line { op, position, words, literal_type } = *line;
        held.push(Held { op: *op, position, words, literal_type });
        Ok(())
    });
    outcome.and(release(&held, &mut order, take))
}

/// Gives `take` the lines of one function's blocks, and removes those blocks from `order`.
fn release<E>(
    held: &[Held<'_>],
    order: &mut &[PlacedBlock],
    take: &mut dyn FnMut(&Line<'_, '_>) -> Result<(), E>,
) -> Result<(), E> {
    let blocks: Vec<_> = held.chunk_by(|_, next| !is_label(&next.op)).collect();
    for placed in order.split_off(..blocks.len()).expect("the outline has every block") {
        let index = blocks.partition_point(|block| block[0].position < placed.position);
        for &Held { ref op, position, words, literal_type } in blocks[index] {
            take(&Line { op, position, words, literal_type })?;
        }
    }
    Ok(())
}

fn is_label(op: &Op<'_>) -> bool {
    matches!(op, Op::Label { .. })
}
