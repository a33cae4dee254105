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
use crate::error::{Result, bail, ensure};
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
        let longest =
            [inputs.len(), outputs.len(), self.mentions.len()].into_iter().max().unwrap_or(0);
        ensure!(longest <= MAX_LIST, "it has a list of {longest}, and the limit is {MAX_LIST}");
        let is_new = match &self.node.step {
            Step::ApplyConstraint { negated, results, .. } => *negated || !results.is_empty(),
            step => matches!(step, Step::CreateRange(_)),
        };
        ensure!(
            !is_new || self.layout.version == Version::Llvm22,
            "the bytecode of LLVM 15 cannot express it"
        );
        let done = self.test(code).or_else(|| self.switch(code)).or_else(|| self.getter(code));
        match done.or_else(|| self.action(code)).or_else(|| self.control(code)) {
            Some(()) => Ok(()),
            None => bail!("there is no instruction for it"),
        }
    }

    fn test(&self, code: &mut Code) -> Option<()> {
        let [yes, no] =
            <[_; 2]>::try_from(&self.node.successors[..]).ok()?.map(|block| self.labels[block.0]);
        match self.node.step {
            Step::ApplyConstraint { negated, .. } => {
                let results = self.results();
                let tail = ConstraintTail { negated, results: List::new(&results) };
                let tail = (self.layout.version == Version::Llvm22).then_some(tail);
                let args = self.list(&self.node.inputs);
                code.apply_constraint(ConstraintId(self.entry()), &args, tail, yes, no)
            }
            Step::AreEqual => match self.tagged(self.node.inputs[0]) {
                Input { kind, at } if kind.is_range() => {
                    code.are_ranges_equal(kind, at, self.input(1), yes, no)
                }
                Input { at, .. } => code.are_equal(at, self.input(1), yes, no),
            },
            Step::CheckAttribute(_) | Step::CheckType(_) => {
                code.are_equal(self.input(0), self.constant(0), yes, no)
            }
            Step::CheckOperandCount { count, at_least } => {
                code.check_operand_count(self.input(0), count, at_least, yes, no)
            }
            Step::CheckOperationName(_) => {
                code.check_operation_name(self.input(0), self.constant(0), yes, no)
            }
            Step::CheckResultCount { count, at_least } => {
                code.check_result_count(self.input(0), count, at_least, yes, no)
            }
            Step::CheckTypes(_) => code.check_types(self.input(0), self.constant(0), yes, no),
            Step::IsNotNull => code.is_not_null(self.input(0), yes, no),
            _ => return None,
        };
        Some(())
    }

    fn switch(&self, code: &mut Code) -> Option<()> {
        let targets: Vec<Address> =
            self.node.successors.iter().map(|block| self.labels[block.0].into()).collect();
        let (&default, targets) = targets.split_first()?;
        let subject = self.places[self.node.inputs.first()?.index].0;
        match self.node.step {
            Step::SwitchAttribute(_) => {
                code.switch_attribute(subject, self.constant(0), default, targets)
            }
            Step::SwitchOperandCount(_) => {
                code.switch_operand_count(subject, self.constant(0), default, targets)
            }
            Step::SwitchOperationName(_) => {
                let names: Vec<_> = (0..targets.len()).map(|index| self.constant(index)).collect();
                code.switch_operation_name(subject, &names, default, targets)
            }
            Step::SwitchResultCount(_) => {
                code.switch_result_count(subject, self.constant(0), default, targets)
            }
            Step::SwitchType(_) => code.switch_type(subject, self.constant(0), default, targets),
            Step::SwitchTypes(_) => code.switch_types(subject, self.constant(0), default, targets),
            _ => return None,
        };
        Some(())
    }

    fn getter(&self, code: &mut Code) -> Option<()> {
        let (&input, &output) = self.node.inputs.first().zip(self.node.outputs.first())?;
        let (from, (to, store)) = (self.input(0), self.places[output.index]);
        let group_store = if output.sort == Sort::Value { Store::NONE } else { store };
        match (&self.node.step, output.sort) {
            (&Step::Extract(index), Sort::Operation) => code.extract_op(from, index, to),
            (&Step::Extract(index), Sort::Type) => code.extract_type(from, index, to),
            (&Step::Extract(index), _) => code.extract_value(from, index, to),
            (Step::GetAttribute(_), _) => code.get_attribute(to, from, self.constant(0)),
            (Step::GetAttributeType, _) => code.get_attribute_type(to, from),
            (Step::GetDefiningOp, _) => code.get_defining_op(to, self.tagged(input)),
            (&Step::GetOperand(index), _) => code.get_operand(index, from, to),
            (Step::GetOperands { group, .. }, _) => {
                code.get_operands(group.unwrap_or(ALL_GROUPS), from, group_store, to)
            }
            (&Step::GetResult(index), _) => code.get_result(index, from, to),
            (Step::GetResults { group, .. }, _) => {
                code.get_results(group.unwrap_or(ALL_GROUPS), from, group_store, to)
            }
            (Step::GetUsers, _) => code.get_users(to, store, self.tagged(input)),
            (Step::GetValueType, Sort::Type) => code.get_value_type(to, from),
            (Step::GetValueType, _) => code.get_value_range_types(to, store, from),
            _ => return None,
        };
        Some(())
    }

    fn action(&self, code: &mut Code) -> Option<()> {
        let (inputs, output) = (&self.node.inputs, || self.places[self.node.outputs[0].index]);
        match self.node.step {
            Step::ApplyRewrite { .. } => {
                code.apply_rewrite(RewriteId(self.entry()), &self.list(inputs), &self.results())
            }
            Step::CreateOperation { infer, .. } => {
                let of =
                    |element| self.list(inputs.iter().filter(|var| var.sort.element() == element));
                let keyed = |(value, key): (Input, usize)| Keyed {
                    key: self.constant(key),
                    attribute: value.at,
                };
                let attributes: Vec<_> =
                    of(Sort::Attribute).into_iter().zip(1..).map(keyed).collect();
                let types = of(Sort::Type);
                let types = (!infer).then(|| List::new(&types));
                let operands = of(Sort::Value);
                code.create_operation(output().0, self.constant(0), &operands, &attributes, types)
            }
            Step::CreateRange(Kind::TypeRange) => {
                code.create_dynamic_type_range(output().0, output().1, &self.list(inputs))
            }
            Step::CreateRange(_) => {
                code.create_dynamic_value_range(output().0, output().1, &self.list(inputs))
            }
            Step::CreateTypes(_) => {
                code.create_constant_type_range(output().0, output().1, self.constant(0))
            }
            Step::Erase => code.erase_op(self.input(0)),
            Step::Replace => code.replace_op(self.input(0), &self.list(&inputs[1..])),
            _ => return None,
        };
        Some(())
    }

    fn control(&self, code: &mut Code) -> Option<()> {
        let Node { step, inputs, outputs, successors, .. } = self.node;
        let next = || self.labels[successors[0].0];
        match step {
            Step::Branch => code.branch(next()),
            Step::Continue => code.continue_(self.depth - 1),
            Step::Finalize => code.finalize(),
            Step::ForEach => {
                let Input { kind, at } = self.tagged(outputs[0]);
                code.for_each(self.places[inputs[0].index].1, at, kind, self.depth, next())
            }
            Step::RecordMatch(found) => {
                let (args, ops) = inputs.split_at(inputs.len() - found.matched_ops);
                let ops: Vec<_> = ops.iter().map(|op| self.places[op.index].0).collect();
                code.record_match(self.entry(), next(), &ops, &self.list(args))
            }
            _ => return None,
        };
        Some(())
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
