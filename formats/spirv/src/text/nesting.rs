//! The order of blocks in structured control flow, and how deep each lies.

use alloc::vec::Vec;

use opcodec::graph::post_order;

use super::HashMap;
use super::outline::Line;
use crate::{Id, Op};

/// The steps of indentation for the 1,023 nested constructs that the specification allows.
const DEEPEST: u16 = 2 * 1023;

#[derive(Default)]
pub(super) struct Nesting {
    /// Of the functions that have ended.
    placed: Vec<PlacedBlock>,
    /// Of the current function.
    blocks: Vec<Block>,
    /// The edges of the last instruction, if it was a merge.
    merge: Vec<Edge>,
}

pub(super) struct PlacedBlock {
    /// That of its label.
    pub(super) position: usize,
    pub(super) level: u16,
}

struct Block {
    label: Id,
    position: usize,
    /// The merge block, the continue block, and then the branch's own targets.
    edges: Vec<Edge>,
    merges: usize,
}

#[derive(Clone, Copy)]
struct Edge {
    to: Id,
    steps_in: u16,
}

impl Nesting {
    pub(super) fn learn(&mut self, line: &Line<'_, '_>) {
        let edge = |to, steps_in| Edge { to, steps_in };
        let mut edges = core::mem::take(&mut self.merge);
        let merges = edges.len();
        match *line.op {
            Op::Label { result: label } => {
                let position = line.position;
                return self.blocks.push(Block { label, position, edges: Vec::new(), merges: 0 });
            }
            Op::FunctionEnd => return self.end_function(),
            Op::SelectionMerge { merge_block, .. } => self.merge.push(edge(merge_block, 0)),
            Op::LoopMerge { merge_block, continue_target, .. } => {
                self.merge.extend([edge(merge_block, 0), edge(continue_target, 1)]);
            }
            Op::Branch { target_label } => {
                edges.push(edge(target_label, if merges == 0 { 0 } else { 2 }));
            }
            Op::BranchConditional { true_label, false_label, .. } => {
                edges.extend([edge(true_label, 2), edge(false_label, 2)]);
            }
            Op::Switch { default, cases, .. } => {
                let labels = [default].into_iter().chain(cases.iter().map(|case| case.label));
                edges.extend(labels.map(|label| edge(label, 2)));
            }
            _ => {}
        }
        // Only a block's last instruction counts, as in `spirv-dis`.
        if let Some(block) = self.blocks.last_mut() {
            (block.edges, block.merges) = (edges, merges);
        }
    }

    /// The position of the current function's first block.
    pub(super) fn first_block(&self) -> Option<usize> {
        self.blocks.first().map(|block| block.position)
    }

    /// The blocks of each function in reverse postorder, and then those that control never reaches.
    pub(super) fn finish(mut self) -> Vec<PlacedBlock> {
        self.end_function();
        self.placed
    }

    /// A block gets its level from the first edge that a search meets, which takes merges first.
    fn end_function(&mut self) {
        let blocks = core::mem::take(&mut self.blocks);
        let indices: HashMap<Id, usize> = blocks.iter().map(|block| block.label).zip(0..).collect();
        let mut levels = alloc::vec![None; blocks.len()];
        let mut is_seen = alloc::vec![false; blocks.len()];
        let successors = |index: usize| {
            let (merges, targets) = blocks[index].edges.split_at(blocks[index].merges);
            let edges = merges.iter().chain(targets.iter().rev());
            edges.filter_map(|edge| indices.get(&edge.to).copied())
        };
        let is_new = |index: usize| {
            if index >= blocks.len() || core::mem::replace(&mut is_seen[index], true) {
                return false;
            }
            let level = *levels[index].get_or_insert(0);
            for edge in &blocks[index].edges {
                if let Some(&to) = indices.get(&edge.to) {
                    levels[to].get_or_insert(DEEPEST.min(level + edge.steps_in));
                }
            }
            true
        };
        let postorder = post_order(0, successors, is_new);
        let unreached = (0..blocks.len()).filter(|index| !is_seen[*index]);
        for index in postorder.into_iter().rev().chain(unreached) {
            let level = levels[index].unwrap_or(0);
            self.placed.push(PlacedBlock { position: blocks[index].position, level });
        }
    }
}
