//! The order in which a function's steps are emitted.

use std::ops::Range;

use opcodec::graph::post_order;

use super::function::{Block, Function, Node, sorts_of};
use super::step::Step;
use crate::error::{Result, bail, ensure};
use crate::program::MAX_LOOP_DEPTH;
use crate::sort::Sort;

/// A function's reachable steps in the order of emission: blocks in reverse post-order, with each
/// loop's body directly after its `ForEach`.
pub(super) struct Order<'f, 'a> {
    pub(super) function: &'f Function<'a>,
    pub(super) nodes: Vec<(Block, &'f Node<'a>)>,
    /// Indexed by block.
    pub(super) places: Vec<Place>,
    pub(super) loop_levels: usize,
}

#[derive(Clone, Default)]
pub(super) struct Place {
    /// The block's range in `nodes`. If the block ends in a loop, that includes the loop's body.
    pub(super) extent: Range<usize>,
    /// The index in `nodes` of the innermost enclosing `ForEach`.
    pub(super) head: Option<usize>,
    pub(super) depth: usize,
    /// The predecessors in the same region.
    pub(super) predecessors: Vec<Block>,
    is_seen: bool,
}

impl<'f, 'a> Order<'f, 'a> {
    pub(super) fn of(function: &'f Function<'a>) -> Result<Self> {
        let takes_one_op = sorts_of(&function.arguments) == [Sort::Operation];
        ensure!(
            takes_one_op || !function.is_matcher,
            "the matcher must take one {}",
            Sort::Operation
        );
        for block in &function.blocks {
            for (index, node) in block.iter().enumerate() {
                function
                    .check(node, index + 1 == block.len())
                    .map_err(|error| function.blame(node, error))?;
            }
        }
        let places = vec![Place::default(); function.blocks.len()];
        let mut order = Self { function, nodes: Vec::new(), places, loop_levels: 0 };
        order.region(Block(0), None, 0)?;
        for index in 0..order.nodes.len() {
            let (block, node) = order.nodes[index];
            order.link(block, node).map_err(|error| function.blame(node, error))?;
        }
        Ok(order)
    }

    fn region(&mut self, entry: Block, head: Option<usize>, depth: usize) -> Result<()> {
        let function = self.function;
        let successors = |block: Block| function.blocks[block.0].last().into_iter().flat_map(exits);
        let is_new = |block: Block| !std::mem::replace(&mut self.places[block.0].is_seen, true);
        let blocks = post_order(entry, successors, is_new);
        ensure!(!blocks.is_empty(), "the body of a loop is also reached in another way");
        ensure!(depth <= MAX_LOOP_DEPTH, "loops nest deeper than the limit of {MAX_LOOP_DEPTH}");
        self.loop_levels = self.loop_levels.max(depth);
        for &block in blocks.iter().rev() {
            let (start, nodes) = (self.nodes.len(), &function.blocks[block.0]);
            let Some(last) = nodes.last() else {
                bail!("{:?} has a block with no steps", function.name)
            };
            self.nodes.extend(nodes.iter().map(|node| (block, node)));
            if last.step == Step::ForEach {
                let body = self.region(last.successors[1], Some(self.nodes.len() - 1), depth + 1);
                body.map_err(|error| error.at(last.byte_offset))?;
            }
            let place = &mut self.places[block.0];
            (place.extent, place.head, place.depth) = (start..self.nodes.len(), head, depth);
        }
        Ok(())
    }

    fn link(&mut self, block: Block, node: &Node<'_>) -> Result<()> {
        let Place { head, ref extent, .. } = self.places[block.0];
        let start = extent.start;
        ensure!(head.is_some() || node.step != Step::Continue, "it is in no loop");
        for successor in exits(node) {
            let target = &mut self.places[successor.0];
            ensure!(target.head == head, "it branches into or out of a loop");
            ensure!(
                target.extent.start > start,
                "its branch closes a cycle, so matching might never end"
            );
            target.predecessors.push(block);
        }
        Ok(())
    }
}

/// The successors in a step's own region.
fn exits(node: &Node<'_>) -> impl Iterator<Item = Block> {
    let count = if node.step == Step::ForEach { 1 } else { node.successors.len() };
    node.successors[..count].iter().copied()
}
