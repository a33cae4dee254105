//! Constant expressions that are now only instructions.

use std::borrow::Cow;

use foldhash::HashMap;

use super::Allowance;
use crate::error::Result;
use crate::walk::Walk;
use crate::{
    BinaryOpcode, BlockId, Builder, CastOpcode, Constant, ConstantId, Expression, InstructionId,
    MetadataId, MetadataItem, Module, Op, Type, Value,
};

fn is_gone(module: &Module, id: ConstantId) -> bool {
    use CastOpcode::{AddrSpaceCast, BitCast, IntToPtr, PtrToAddr, PtrToInt, Trunc};
    let Constant::Expression(expression) = &module.constants[id] else { return false };
    match expression.op {
        Op::Binary(BinaryOpcode::Add | BinaryOpcode::Sub | BinaryOpcode::Xor) => {
            !module.types.holds_integers(module.constants.type_of(id))
        }
        Op::Cast { opcode, .. } => {
            !matches!(opcode, Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast)
        }
        Op::Gep { source, .. } => matches!(module.types.lanes(source), Some((_, true))),
        op => matches!(op, Op::Binary(_) | Op::Compare(_) | Op::Select | Op::FNeg),
    }
}

/// For each constant, whether it is or holds one that is gone.
fn outdated(module: &Module) -> Vec<bool> {
    let (mut outdated, mut walk) = (vec![false; module.constants.len()], Walk::default());
    (0..outdated.len()).for_each(|index| walk.start(index));
    while let Some(index) = walk.next(|index| module.constants.parts(index)) {
        outdated[index] = is_gone(module, ConstantId::at(index))
            || module.constants.parts(index).any(|part| outdated[part]);
    }
    outdated
}

pub(super) fn raise(module: &mut Cow<'_, Module>, allowance: &mut Allowance<'_>) -> Result {
    if !(0..module.constants.len()).any(|index| is_gone(module, ConstantId::at(index))) {
        return Ok(());
    }
    let (outdated, module) = (outdated(module), module.to_mut());
    forget_in_metadata(module, &outdated);
    for function in module.globals_where(|_, it| it.body().is_some_and(|it| it.blocks().len() > 0))
    {
        let code = module.build(function)?;
        Expansion { code, outdated: &outdated, made: HashMap::default(), allowance }.run()?;
    }
    Ok(())
}

/// Metadata has no place for instructions.
fn forget_in_metadata(module: &mut Module, outdated: &[bool]) {
    for id in (0..module.metadata.len()).map(MetadataId::at) {
        if let MetadataItem::Value(Value::Constant(constant)) = module.metadata.get(id)
            && outdated.get(constant.index()) == Some(&true)
        {
            let poison = module.constants.add(module.constants.type_of(constant), Constant::Poison);
            module.metadata.set_value(id, poison);
            module.dropped.note("constant expression in metadata");
        }
    }
}

struct Expansion<'e, 'm> {
    code: Builder<'e>,
    outdated: &'e [bool],
    /// The instruction that stands for a constant in a block.
    made: HashMap<(BlockId, Value), Value>,
    allowance: &'e mut Allowance<'m>,
}

impl Expansion<'_, '_> {
    fn is_outdated(&self, value: Value) -> bool {
        matches!(value, Value::Constant(id) if self.outdated.get(id.index()) == Some(&true))
    }

    fn run(&mut self) -> Result {
        // A `phi` needs its value at the end of the block that it comes from.
        let mut incoming = HashMap::<_, Vec<_>>::default();
        let body = &self.code.body;
        for id in body.instructions().filter(|&id| matches!(body[id].op, Op::Phi(_))) {
            for (index, &[_, from]) in body.operands(id).as_chunks().0.iter().enumerate() {
                incoming.entry(from).or_default().push((id, 2 * index));
            }
        }
        for block in self.code.body.blocks() {
            self.code.block = block;
            let old = self.code.body.take_block(block);
            // Nothing can come between a call and its operand bundles.
            let mut bundles = Vec::new();
            for id in old {
                let op = self.code.body[id].op;
                if !matches!(op, Op::Phi(_) | Op::LandingPad { .. }) {
                    (0..self.code.body.operands(id).len())
                        .try_for_each(|at| self.operand(id, at))?;
                }
                if op.is_terminator() {
                    let wanted = incoming.remove(&block.into()).unwrap_or_default();
                    wanted.into_iter().try_for_each(|(phi, at)| self.operand(phi, at))?;
                }
                bundles.push(id);
                if !matches!(op, Op::Bundle(_)) {
                    bundles.drain(..).for_each(|id| self.code.body.append(block, id));
                }
            }
        }
        Ok(())
    }

    fn operand(&mut self, id: InstructionId, index: usize) -> Result {
        let (root, block) = (self.code.body.operands(id)[index], self.code.block);
        if !self.is_outdated(root) {
            return Ok(());
        }
        let mut pending = vec![(root, false)];
        while let Some((value, has_parts)) = pending.pop() {
            if self.made.contains_key(&(block, value)) {
                continue;
            }
            if has_parts {
                let made = self.instructions(value)?;
                self.made.insert((block, value), made);
                continue;
            }
            pending.push((value, true));
            let parts = self.code.module.constants.operands(value).iter().rev();
            pending.extend(parts.filter(|&&it| self.is_outdated(it)).map(|&it| (it, false)));
        }
        self.code.body.operands_mut(id)[index] = self.made[&(block, root)];
        Ok(())
    }

    /// Computes a constant whose parts have been computed.
    fn instructions(&mut self, value: Value) -> Result<Value> {
        let code = &mut self.code;
        let ty = code.module.constant_type(value);
        let present = |&part: &Value| self.made.get(&(code.block, part)).copied().unwrap_or(part);
        let mut operands =
            Vec::from_iter(code.module.constants.operands(value).iter().map(present));
        self.allowance.spend(operands.len())?;
        if let Some(Constant::Expression(expression)) = code.module.constants.get(value) {
            let Expression { mut op, flags, .. } = **expression;
            if let Op::Gep { in_range: in_range @ true, .. } = &mut op {
                *in_range = false;
                operands.truncate(operands.len() - 2);
            }
            return code.add_with(op, flags, &operands).map(Value::Instruction);
        }
        let empty = code.module.constants.add(ty, Constant::Poison);
        (0..).zip(operands).try_fold(empty, |whole, (index, member)| {
            if !matches!(code.module.types[ty], Type::Vector { .. }) {
                return code.add(Op::InsertValue, &[whole, member, Value::Index(index)]);
            }
            let lane = code.module.integer(crate::TypeId::I32, index.into());
            code.add(Op::InsertElement, &[whole, member, lane])
        })
    }
}
