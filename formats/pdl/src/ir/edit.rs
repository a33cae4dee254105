//! Adding and removing ops, values and uses.

use foldhash::HashSet;

use super::{
    Arenas, Block, BlockData, Extra, ExtraData, Links, OpData, Operation, Span, Use, UseData,
    Value, ValueData,
};
use crate::syntax::{Attribute, Name, Type};

impl Arenas {
    pub(super) fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        Block::at(self.blocks.len() - 1)
    }

    pub(super) fn add_value(
        &mut self,
        ty: Type,
        op: Option<Operation>,
        block: Option<Block>,
    ) -> Value {
        self.values.push(ValueData { ty, op, first_use: None, block });
        Value::at(self.values.len() - 1)
    }

    /// Adds an op that is in no block yet.
    pub(super) fn add_op(
        &mut self,
        name: Name,
        operands: &[Value],
        types: &[Type],
        [properties, attributes]: [Attribute; 2],
    ) -> Operation {
        let op = Operation::at(self.ops.len());
        self.ops.push(OpData {
            name,
            operands: Span::new(self.uses.len(), operands.len()),
            results: Span::new(self.values.len(), types.len()),
            properties,
            attributes,
            block: None,
        });
        self.links.push(Links::default());
        for &value in operands {
            self.uses.push(UseData { value, op, previous: None, next: None });
            self.link_use(Use::at(self.uses.len() - 1), value);
        }
        for &ty in types {
            self.add_value(ty, Some(op), None);
        }
        op
    }

    pub(super) fn set_extra(&mut self, op: Operation, extra: ExtraData) {
        for &block in extra.regions.iter().flatten() {
            self[block].parent = Some(op);
        }
        self.links[op.index()].extra = Some(Extra::at(self.extras.len()));
        self.extras.push(extra);
    }

    /// Puts `op` before `next`, or at the end of `block`.
    pub(super) fn insert(&mut self, op: Operation, block: Block, next: Option<Operation>) {
        let previous = self.link_before(block, next).replace(op);
        *self.link_after(block, previous) = Some(op);
        let links = &mut self.links[op.index()];
        (links.previous, links.next, links.last_block) = (previous, next, Some(block));
        self[op].block = Some(block);
    }

    /// Takes `op` out of its block, and its operands out of their use lists.
    pub(super) fn erase(&mut self, op: Operation) {
        let Some(block) = self[op].block.take() else { return };
        let Links { previous, next, extra, .. } = self.links[op.index()];
        *self.link_after(block, previous) = next;
        *self.link_before(block, next) = previous;
        self[op].operands.range().for_each(|operand| self.unlink_use(Use::at(operand)));
        let regions = extra.map(|extra| std::mem::take(&mut self[extra].regions));
        regions.into_iter().flatten().flatten().for_each(|block| self[block].is_erased = true);
    }

    /// Erases `ops` with all that they hold, unless something else uses a value of theirs or an
    /// argument of `blocks`.
    pub(super) fn erase_if_unused(&mut self, ops: &[Operation], blocks: &[Block]) -> bool {
        let mut all = ops.to_vec();
        all.extend(ops.iter().flat_map(|&op| self.descendants(op)));
        let doomed: HashSet<_> = all.iter().copied().collect();
        let blocks = all.iter().flat_map(|&op| self.blocks_of(op)).chain(blocks.iter().copied());
        let spans = all.iter().map(|&op| self[op].results);
        let spans = spans.chain(blocks.map(|block| self[block].arguments));
        let mut users = spans.flat_map(Span::range).flat_map(|value| self.users(Value::at(value)));
        let is_unused = users.all(|user| doomed.contains(&user));
        drop(users);
        if is_unused {
            all.into_iter().for_each(|op| self.erase(op));
        }
        is_unused
    }

    /// Moves each use from the front of one list to the front of the other, as MLIR does.
    pub(super) fn replace_uses(&mut self, old: Value, new: Value) {
        let mut rest = self[old].first_use.take();
        while let Some(moved) = rest {
            rest = self[moved].next;
            self.link_use(moved, new);
        }
    }

    fn link_after(&mut self, block: Block, op: Option<Operation>) -> &mut Option<Operation> {
        match op {
            Some(op) => &mut self.links[op.index()].next,
            None => &mut self[block].first,
        }
    }

    fn link_before(&mut self, block: Block, op: Option<Operation>) -> &mut Option<Operation> {
        match op {
            Some(op) => &mut self.links[op.index()].previous,
            None => &mut self[block].last,
        }
    }

    fn link_use(&mut self, at: Use, value: Value) {
        let next = self[value].first_use.replace(at);
        self[at] = UseData { value, op: self[at].op, previous: None, next };
        if let Some(next) = next {
            self[next].previous = Some(at);
        }
    }

    fn unlink_use(&mut self, at: Use) {
        let UseData { value, previous, next, .. } = self[at];
        match previous {
            Some(previous) => self[previous].next = next,
            None => self[value].first_use = next,
        }
        if let Some(next) = next {
            self[next].previous = previous;
        }
    }
}
