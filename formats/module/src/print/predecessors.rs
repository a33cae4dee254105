//! The comment that lists a block's predecessors, in the order that LLVM keeps its uses in.

use foldhash::HashMap;

use super::printer::Printer;
use super::values::Locals;
use crate::{BlockId, Constant, GlobalId, InstructionId, Op, Value};

const COMMENT_COLUMN: u64 = 50;

/// What `blockaddress` constants refer to.
#[derive(Default)]
pub(super) struct Addresses {
    pub(super) locals: HashMap<GlobalId, Locals>,
    /// For each block, the global that was the first to be printed with its address.
    pub(super) first_users: HashMap<(GlobalId, BlockId), Option<GlobalId>>,
}

/// A block, and one of its predecessors.
type Edge = (BlockId, BlockId);

impl Printer<'_> {
    pub(super) fn predecessors(&mut self, column: u64, edges: &[Edge]) {
        let spaces = COMMENT_COLUMN.saturating_sub(column).max(1) as usize;
        self.out.put_long(&[b' '; COMMENT_COLUMN as usize][..spaces]);
        self.out.put(if edges.is_empty() { "; No predecessors!" } else { "; preds = " });
        self.list(edges, |this, &(_, from)| this.value(from.into()));
    }

    /// The edges of a function, sorted by their targets. LLVM puts a new use before the others,
    /// and then sorts them if the file says how.
    pub(super) fn edges(&self, function: GlobalId) -> Vec<Edge> {
        let (body, mut edges) = (self.body, Vec::new());
        for from in body.blocks() {
            edges.extend(body.successors(from).map(|target| (target, from)));
        }
        edges.sort_unstable_by_key(|&(target, from)| (target, std::cmp::Reverse(from)));
        if !self.state.locals.has_loose_ones {
            return edges;
        }
        let mut takers = None;
        for id in (0..body.instruction_count()).map(InstructionId::at) {
            let (Op::UseOrder, [Value::Block(block), places @ ..]) =
                (body[id].op, body.operands(id))
            else {
                continue;
            };
            let own = edges.partition_point(|it| it.0 < *block)
                ..edges.partition_point(|it| it.0 <= *block);
            let (own, mut places) = (&mut edges[own], places.to_vec());
            if places.len() == own.len() + 1 {
                let takers = takers.get_or_insert_with(|| self.address_takers(function));
                let address = self.address_among(function, *block, own, takers);
                address.into_iter().for_each(|index| _ = places.remove(index));
            }
            if places.len() == own.len() {
                let mut placed = Vec::from_iter(places.into_iter().zip(own.iter().copied()));
                placed.sort_by_key(|(place, _)| *place);
                own.iter_mut().zip(placed).for_each(|(slot, (_, edge))| *slot = edge);
            }
        }
        edges
    }

    /// A block's address is a use too. It arises where LLVM first reads something that has it.
    fn address_among(
        &self,
        function: GlobalId,
        block: BlockId,
        edges: &[Edge],
        takers: &HashMap<BlockId, BlockId>,
    ) -> Option<usize> {
        match self.state.addresses.first_users.get(&(function, block)) {
            Some(&Some(user)) if user < function || self.module[user].function().is_none() => {
                Some(edges.len())
            }
            _ => takers.get(&block).map(|taker| edges.partition_point(|(_, from)| from >= taker)),
        }
    }

    /// For each block of a function, the first block there that takes its address.
    fn address_takers(&self, function: GlobalId) -> HashMap<BlockId, BlockId> {
        let (body, mut takers) = (self.body, HashMap::default());
        for taker in body.blocks() {
            for &operand in body.block(taker).flat_map(|id| body.operands(id)) {
                if let Some(Constant::Expression(expression)) = self.module.constants.get(operand)
                    && let [owner, Value::Block(block)] = *expression.operands
                    && owner == function.into()
                {
                    takers.entry(block).or_insert(taker);
                }
            }
        }
        takers
    }
}
