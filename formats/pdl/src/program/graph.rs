//! The control flow of the matcher and of each rewriter.

use std::collections::{BTreeMap, BTreeSet};

use opcodec::graph::Graph;
use opcodec::text::Listing;

use super::Program;
use super::file::Pdl;
use super::listing::Syntax;
use crate::bytecode::Op;

impl Program {
    /// The graphs called `matcher` and `rewriters`. A block's id is its address.
    ///
    /// ```
    /// # let patterns = include_str!("../../tests/data/double_negation.mlir");
    /// let [matcher, rewriters] = opcodec_pdl::Program::compile(patterns)?.graphs();
    /// assert!(matcher.blocks.len() > 2 && rewriters.blocks[0].name == "R0");
    /// # Ok::<(), opcodec_pdl::Error>(())
    /// ```
    pub fn graphs(&self) -> [Graph; 2] {
        // A `Continue` names no address: it goes back to the nearest loop of its level.
        let (mut loops, mut back_edges) = (BTreeMap::new(), Vec::new());
        for (address, op) in self.matcher() {
            match op {
                Op::ForEach { level, .. } => _ = loops.insert(level, u64::from(address)),
                Op::Continue { level } => {
                    back_edges.extend(loops.get(&level).map(|head| (u64::from(address), *head)));
                }
                _ => {}
            }
        }
        let heads: BTreeSet<_> = back_edges.iter().map(|(_, head)| *head).collect();
        let with_heads =
            heads.into_iter().zip(0..).fold(Listing::new(), |style, (head, number)| {
                style.label(head, format!("loop{number}"))
            });
        let graphs = with_heads.file_graphs(&Pdl::of(&self.parts), &mut Syntax::of(&self.parts));
        let graphs = graphs.ok().and_then(|graphs| graphs.try_into().ok());
        let [mut matcher, rewriters]: [Graph; 2] =
            graphs.expect("the verifier has decoded both bodies");
        for (address, head) in back_edges {
            let after = matcher.blocks.partition_point(|block| block.id <= address);
            matcher.blocks[after - 1].add_edge(head, "continue");
        }
        [matcher, rewriters]
    }
}
