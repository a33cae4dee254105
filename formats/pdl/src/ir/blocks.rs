//! Block reachability, and the order in which MLIR erases nested ops.

use foldhash::HashSet;
use opcodec::graph::post_order;

use super::{Arenas, Block, Operation};

impl Arenas {
    fn successors_of(&self, block: Block) -> impl Iterator<Item = Block> {
        let extra = self[block].last.and_then(|last| self.extra(last));
        extra.into_iter().flat_map(|extra| extra.successors.iter().copied())
    }

    /// MLIR erases the last region first, a block after its successors, and the last op first.
    pub(super) fn children_to_erase(&self, op: Operation, ops: &mut Vec<Operation>) {
        let mut seen = HashSet::default();
        for &start in self.regions(op).iter().rev().flatten() {
            for block in post_order(start, |at| self.successors_of(at), |at| seen.insert(at)) {
                let first = ops.len();
                ops.extend(self.ops_in(block));
                ops[first..].reverse();
            }
        }
    }

    /// Erases the unreachable blocks inside `op`, at any depth.
    pub(super) fn erase_unreachable_blocks(&mut self, op: Operation) -> bool {
        let Some(extra) = self.links[op.index()].extra else { return false };
        let mut changed = false;
        for index in 0..self[extra].regions.len() {
            if let Some(kept) = self.reachable_part(self[extra].regions[index].clone()) {
                self[extra].regions[index] = kept;
                changed = true;
            }
        }
        let holders: Vec<_> =
            self.children(op).filter(|&op| !self.regions(op).is_empty()).collect();
        holders.into_iter().fold(changed, |changed, op| self.erase_unreachable_blocks(op) | changed)
    }

    /// Erases a region's unreachable blocks, and returns the remaining ones if it had any to erase.
    /// Nothing is erased if one of their values is used elsewhere, which only happens in invalid
    /// IR.
    fn reachable_part(&mut self, region: Vec<Block>) -> Option<Vec<Block>> {
        let [entry, _, ..] = region[..] else { return None };
        let mut seen = HashSet::default();
        post_order(entry, |at| self.successors_of(at), |at| seen.insert(at));
        let (kept, lost): (Vec<_>, Vec<_>) = region.iter().partition(|&block| seen.contains(block));
        let ops: Vec<_> = lost.iter().flat_map(|&block| self.ops_in(block)).collect();
        if lost.is_empty() || !self.erase_if_unused(&ops, &lost) {
            return None;
        }
        lost.into_iter().for_each(|block| self[block].is_erased = true);
        Some(kept)
    }
}
