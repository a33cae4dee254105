//! From steps to instructions, through the builder.

use opcodec::{Builder, Instruction, Label, List};

use super::function::{Node, Var};
use super::order::Order;
use super::slots::Homes;
use super::step::Step;
use super::tables::Mentions;
use crate::bytecode::{
    ALL_GROUPS, Address, ConstraintId, ConstraintTail, Input, Keyed, Kind, Layout, Mem, Op,
    OpBuilder, Output, RewriteId, Store, Version,
};
use crate::error::{Result, ensure};
use crate::sort::Sort;

/// The longest list. The count 0xffff is reserved: it asks for type inference.
const MAX_LIST: usize = 0xfffe;

pub(super) fn function(
    order: &Order<'_, '_>,
    homes: &Homes,
    mentions: &Mentions,
    layout: &Layout,
) -> Result<Vec<u8>> {
    let mut code = Op::builder();
    let labels: Vec<_> = order.places.iter().map(|_| code.new_label()).collect();
    // The sizes of memory have been checked, so every index fits.
    let mut places: Vec<_> =
        homes.of.iter().map(|&(slot, store)| (Mem(slot as u16), Store(store as u16))).collect();
    for (index, (&(block, node), mentions)) in order.nodes.iter().zip(mentions).enumerate() {
        let place = &order.places[block.0];
        if place.extent.start == index {
            code.bind_label(labels[block.0]);
        }
        let depth = place.depth as u16;
        let site = Site { node, mentions, layout, labels: &labels, places: &places, depth };
        match node.step {
            Step::CreateAttribute(_) | Step::CreateType(_) => {
                places[node.outputs[0].index].0 = site.constant(0)
            }
            _ => site.emit(&mut code).map_err(|error| order.function.blame(node, error))?,
        }
    }
    Ok(code.finish_in(layout)?.into_bytes())
}

type Code = Builder<Op<'static>>;

/// A checked step, with the tables that its operands are looked up in.
struct Site<'a> {
    node: &'a Node<'a>,
    mentions: &'a [usize],
    layout: &'a Layout,
    /// Indexed by block.
    labels: &'a [Label],
    /// Indexed by value.
    places: &'a [(Mem, Store)],
    depth: u16,
}

impl Site<'_> {
    fn emit(&self, code: &mut Code) -> Result<()> {
        let Node { inputs, outputs, .. } = self.node;
        let longest = inputs.len().max(outputs.len()).max(self.mentions.len());
        ensure!(longest <= MAX_LIST, "it has a list of {longest}, and the limit is {MAX_LIST}");
        let is_new = match &self.node.step {
            Step::ApplyConstraint { negated, results, .. } => *negated || !results.is_empty(),
            step => matches!(step, Step::CreateRange(_)),
        };
        ensure!(
            !is_new || self.layout.version == Version::Llvm22,
            "the bytecode of LLVM 15 cannot express it"
        );
        self.instruction(code);
        Ok(())
    }

    fn instruction(&self, code: &mut Code) {
        let Node { step, inputs, outputs, successors, .. } = self.node;
        let targets: Vec<Address> = successors.iter().map(|to| self.labels[to.0].into()).collect();
        // These are closures, since not every step has each of them.
        let input = || self.input(0);
        let output = || self.places[outputs[0].index].0;
        let store = || self.places[outputs[0].index].1;
        let group_store = |single| if single { Store::NONE } else { store() };
        let constant = || self.constant(0);
        let (yes, no) = (|| targets[0], || targets[1]);
        let (default, cases) = (|| targets[0], || &targets[1..]);
        match *step {
            Step::ApplyConstraint { negated, .. } => {
                let results = self.results();
                let tail = ConstraintTail { negated, results: List::new(&results) };
                let tail = (self.layout.version == Version::Llvm22).then_some(tail);
                let args = self.list(inputs);
                code.apply_constraint(ConstraintId(self.entry()), &args, tail, yes(), no())
            }
            Step::ApplyRewrite { .. } => {
                code.apply_rewrite(RewriteId(self.entry()), &self.list(inputs), &self.results())
            }
            Step::AreEqual => match self.tagged(inputs[0]).kind {
                kind if kind.is_range() => {
                    code.are_ranges_equal(kind, input(), self.input(1), yes(), no())
                }
                _ => code.are_equal(input(), self.input(1), yes(), no()),
            },
            Step::Branch => code.branch(targets[0]),
            Step::CheckAttribute(_) | Step::CheckType(_) => {
                code.are_equal(input(), constant(), yes(), no())
            }
            Step::CheckOperandCount { count, at_least } => {
                code.check_operand_count(input(), count, at_least, yes(), no())
            }
            Step::CheckOperationName(_) => {
                code.check_operation_name(input(), constant(), yes(), no())
            }
            Step::CheckResultCount { count, at_least } => {
                code.check_result_count(input(), count, at_least, yes(), no())
            }
            Step::CheckTypes(_) => code.check_types(input(), constant(), yes(), no()),
            Step::Continue => code.continue_(self.depth - 1),
            // Their users read the constant itself.
            Step::CreateAttribute(_) | Step::CreateType(_) => code,
            Step::CreateOperation { infer, .. } => {
                let of = |sort| self.list(inputs.iter().filter(|var| var.sort.element() == sort));
                let keyed =
                    |(Input { at, .. }, key)| Keyed { key: self.constant(key), attribute: at };
                let attributes: Vec<_> =
                    of(Sort::Attribute).into_iter().zip(1..).map(keyed).collect();
                let types = of(Sort::Type);
                let types = (!infer).then(|| List::new(&types));
                code.create_operation(output(), constant(), &of(Sort::Value), &attributes, types)
            }
            Step::CreateRange(Kind::TypeRange) => {
                code.create_dynamic_type_range(output(), store(), &self.list(inputs))
            }
            Step::CreateRange(_) => {
                code.create_dynamic_value_range(output(), store(), &self.list(inputs))
            }
            Step::CreateTypes(_) => code.create_constant_type_range(output(), store(), constant()),
            Step::Erase => code.erase_op(input()),
            Step::Extract(index) => match outputs[0].sort {
                Sort::Operation => code.extract_op(input(), index, output()),
                Sort::Type => code.extract_type(input(), index, output()),
                _ => code.extract_value(input(), index, output()),
            },
            Step::Finalize => code.finalize(),
            Step::ForEach => {
                let Input { kind, at } = self.tagged(outputs[0]);
                code.for_each(self.places[inputs[0].index].1, at, kind, self.depth, targets[0])
            }
            Step::GetAttribute(_) => code.get_attribute(output(), input(), constant()),
            Step::GetAttributeType => code.get_attribute_type(output(), input()),
            Step::GetDefiningOp => code.get_defining_op(output(), self.tagged(inputs[0])),
            Step::GetOperand(index) => code.get_operand(index, input(), output()),
            Step::GetOperands { group, single } => code.get_operands(
                group.unwrap_or(ALL_GROUPS),
                input(),
                group_store(single),
                output(),
            ),
            Step::GetResult(index) => code.get_result(index, input(), output()),
            Step::GetResults { group, single } => code.get_results(
                group.unwrap_or(ALL_GROUPS),
                input(),
                group_store(single),
                output(),
            ),
            Step::GetUsers => code.get_users(output(), store(), self.tagged(inputs[0])),
            Step::GetValueType if outputs[0].sort == Sort::Type => {
                code.get_value_type(output(), input())
            }
            Step::GetValueType => code.get_value_range_types(output(), store(), input()),
            Step::IsNotNull => code.is_not_null(input(), yes(), no()),
            Step::RecordMatch(ref found) => {
                let (args, ops) = inputs.split_at(inputs.len() - found.matched_ops);
                let ops: Vec<_> = ops.iter().map(|op| self.places[op.index].0).collect();
                code.record_match(self.entry(), targets[0], &ops, &self.list(args))
            }
            Step::Replace => code.replace_op(input(), &self.list(&inputs[1..])),
            Step::SwitchAttribute(_) => {
                code.switch_attribute(input(), constant(), default(), cases())
            }
            Step::SwitchOperandCount(_) => {
                code.switch_operand_count(input(), constant(), default(), cases())
            }
            Step::SwitchOperationName(_) => {
                let names: Vec<_> = (0..cases().len()).map(|index| self.constant(index)).collect();
                code.switch_operation_name(input(), &names, default(), cases())
            }
            Step::SwitchResultCount(_) => {
                code.switch_result_count(input(), constant(), default(), cases())
            }
            Step::SwitchType(_) => code.switch_type(input(), constant(), default(), cases()),
            Step::SwitchTypes(_) => code.switch_types(input(), constant(), default(), cases()),
        };
    }

    fn input(&self, index: usize) -> Mem {
        self.places[self.node.inputs[index].index].0
    }

    /// The index of the step's pattern or native function.
    fn entry(&self) -> u16 {
        self.mentions[0] as u16
    }

    fn constant(&self, index: usize) -> Mem {
        Mem(self.layout.slots + self.mentions[index] as u16)
    }

    /// An input with its kind. A range of ops has no kind, but no step that encodes a kind accepts
    /// one.
    fn tagged(&self, var: Var) -> Input {
        Input { kind: var.sort.kind().unwrap_or(Kind::Operation), at: self.places[var.index].0 }
    }

    fn list<'v>(&self, vars: impl IntoIterator<Item = &'v Var>) -> Vec<Input> {
        vars.into_iter().map(|&var| self.tagged(var)).collect()
    }

    fn results(&self) -> Vec<Output> {
        let output = |&var: &Var| {
            let Input { kind, at } = self.tagged(var);
            Output { kind, store: kind.is_range().then_some(self.places[var.index].1), at }
        };
        self.node.outputs.iter().map(output).collect()
    }
}
