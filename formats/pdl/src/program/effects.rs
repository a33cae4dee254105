//! What each instruction reads, writes and jumps to.

use opcodec::List;

use super::constants::Role;
use crate::bytecode::{Address, ConstraintId, Input, Mem, Op, Output, RewriteId, Store};
use crate::sort::Sort;

#[derive(Debug, Clone, Copy)]
pub(super) enum Effect {
    Read(Mem, Sort),
    ReadAny(Mem),
    /// Both slots must hold the same sort, which must not be a range.
    Compare(Mem, Mem),
    /// Reads an input whose encoded kind must be this sort, or a range of this sort.
    ReadPart(Input, Sort),
    Constant(Mem, Role),
    Constraint(ConstraintId),
    Rewrite(RewriteId),
    Write(Mem, Sort),
    WriteRange(Mem, Sort, Store),
    Jump(Address),
    Refuse(&'static str),
}

/// Whether an instruction changes the IR, which only a rewriter may.
pub(super) fn changes_ir(op: &Op<'_>) -> bool {
    matches!(
        op,
        Op::ApplyRewrite { .. }
            | Op::CreateOperation { .. }
            | Op::EraseOp { .. }
            | Op::ReplaceOp { .. }
    )
}

/// The effects of `op`, in execution order. The verifier handles loops and matches itself.
pub(super) fn of(op: &Op<'_>) -> Vec<Effect> {
    use Effect::{
        Compare, Constant, Constraint, Jump, Read, ReadAny, ReadPart, Refuse, Rewrite, Write,
        WriteRange,
    };
    use Sort::{Attribute, Operation, OperationRange, Type, TypeRange, Value, ValueRange};
    match *op {
        Op::ApplyConstraint { constraint, args, tail, yes, no } => {
            let results = tail.unwrap_or_default().results;
            let call = [Constraint(constraint)].into_iter().chain(reads(args));
            call.chain(writes(results)).chain([Jump(yes), Jump(no)]).collect()
        }
        Op::ApplyRewrite { rewrite, args, results } => {
            [Rewrite(rewrite)].into_iter().chain(reads(args)).chain(writes(results)).collect()
        }
        Op::AreEqual { left, right, yes, no } => vec![Compare(left, right), Jump(yes), Jump(no)],
        Op::AreRangesEqual { kind, .. } if !kind.is_range() => vec![Refuse("the kind is no range")],
        Op::AreRangesEqual { kind, left, right, yes, no } => {
            vec![Read(left, kind.into()), Read(right, kind.into()), Jump(yes), Jump(no)]
        }
        Op::Branch { to } => vec![Jump(to)],
        Op::CheckOperandCount { op, yes, no, .. } | Op::CheckResultCount { op, yes, no, .. } => {
            vec![Read(op, Operation), Jump(yes), Jump(no)]
        }
        Op::CheckOperationName { op, name, yes, no } => {
            vec![Read(op, Operation), Constant(name, Role::OperationName), Jump(yes), Jump(no)]
        }
        Op::CheckTypes { range, types, yes, no } => {
            vec![Read(range, TypeRange), Constant(types, Role::Types), Jump(yes), Jump(no)]
        }
        Op::Continue { .. } | Op::Finalize | Op::ForEach { .. } => Vec::new(),
        Op::CreateOperation { op, name, operands, attributes, types } => {
            let keyed = attributes.iter();
            let keyed =
                keyed.flat_map(|it| [Constant(it.key, Role::Key), Read(it.attribute, Attribute)]);
            let inputs = spliced(operands, Value)
                .chain(keyed)
                .chain(spliced(types.unwrap_or_default(), Type));
            inputs.chain([Constant(name, Role::OperationName), Write(op, Operation)]).collect()
        }
        Op::CreateConstantTypeRange { range, store, types } => {
            vec![Constant(types, Role::Types), WriteRange(range, TypeRange, store)]
        }
        Op::CreateDynamicTypeRange { range, store, parts } => {
            spliced(parts, Type).chain([WriteRange(range, TypeRange, store)]).collect()
        }
        Op::CreateDynamicValueRange { range, store, parts } => {
            spliced(parts, Value).chain([WriteRange(range, ValueRange, store)]).collect()
        }
        Op::EraseOp { op } => vec![Read(op, Operation)],
        Op::ExtractOp { range, op, .. } => vec![Read(range, OperationRange), Write(op, Operation)],
        Op::ExtractType { range, ty, .. } => vec![Read(range, TypeRange), Write(ty, Type)],
        Op::ExtractValue { range, value, .. } => vec![Read(range, ValueRange), Write(value, Value)],
        Op::GetAttribute { attribute, op, key } => {
            vec![Read(op, Operation), Constant(key, Role::Key), Write(attribute, Attribute)]
        }
        Op::GetAttributeType { ty, attribute } => vec![Read(attribute, Attribute), Write(ty, Type)],
        Op::GetDefiningOp { op, value } => vec![ReadPart(value, Value), Write(op, Operation)],
        Op::GetOperand { op, value, .. }
        | Op::GetResult { op, value, .. }
        | Op::GetOperands { op, store: Store::NONE, values: value, .. }
        | Op::GetResults { op, store: Store::NONE, values: value, .. } => {
            vec![Read(op, Operation), Write(value, Value)]
        }
        Op::GetOperands { op, store, values, .. } | Op::GetResults { op, store, values, .. } => {
            vec![Read(op, Operation), WriteRange(values, ValueRange, store)]
        }
        Op::GetUsers { users, store, value } => {
            vec![ReadPart(value, Value), WriteRange(users, OperationRange, store)]
        }
        Op::GetValueType { ty, value } => vec![Read(value, Value), Write(ty, Type)],
        Op::GetValueRangeTypes { types, store, values } => {
            vec![Read(values, ValueRange), WriteRange(types, TypeRange, store)]
        }
        Op::IsNotNull { entity, yes, no } => vec![ReadAny(entity), Jump(yes), Jump(no)],
        Op::RecordMatch { next, ops, args, .. } => {
            let ops = ops.iter().map(|op| Read(op, Operation));
            ops.chain(reads(args)).chain([Jump(next)]).collect()
        }
        Op::ReplaceOp { op, values } => {
            spliced(values, Value).chain([Read(op, Operation)]).collect()
        }
        Op::SwitchAttribute { attribute: at, cases, default, targets } => {
            switch(Read(at, Attribute), [Constant(cases, Role::Attributes)], default, targets)
        }
        Op::SwitchOperandCount { op, cases, default, targets }
        | Op::SwitchResultCount { op, cases, default, targets } => {
            switch(Read(op, Operation), [Constant(cases, Role::Counts)], default, targets)
        }
        Op::SwitchOperationName { op, cases, default, targets } => {
            let names = cases.iter().map(|name| Constant(name, Role::OperationName));
            switch(Read(op, Operation), names, default, targets)
        }
        Op::SwitchType { ty, cases, default, targets } => {
            switch(Read(ty, Type), [Constant(cases, Role::Types)], default, targets)
        }
        Op::SwitchTypes { range, cases, default, targets } => {
            switch(Read(range, TypeRange), [Constant(cases, Role::TypeLists)], default, targets)
        }
    }
}

pub(crate) fn written_slots(op: &Op<'_>) -> impl Iterator<Item = Mem> + use<> {
    of(op).into_iter().filter_map(|effect| match effect {
        Effect::Write(slot, _) | Effect::WriteRange(slot, ..) => Some(slot),
        _ => None,
    })
}

/// The jump targets of `op`, in the order of its fields. Loops report none.
pub(crate) fn targets(op: &Op<'_>) -> impl Iterator<Item = Address> + use<> {
    of(op).into_iter().filter_map(|it| if let Effect::Jump(to) = it { Some(to) } else { None })
}

fn reads(inputs: List<'_, Input>) -> impl Iterator<Item = Effect> {
    inputs.iter().map(|input| Effect::Read(input.at, input.kind.into()))
}

fn spliced(inputs: List<'_, Input>, element: Sort) -> impl Iterator<Item = Effect> {
    inputs.iter().map(move |input| Effect::ReadPart(input, element))
}

fn writes(outputs: List<'_, Output>) -> impl Iterator<Item = Effect> {
    outputs.iter().map(|Output { kind, store, at }| match store {
        Some(store) => Effect::WriteRange(at, kind.into(), store),
        None => Effect::Write(at, kind.into()),
    })
}

fn switch(
    subject: Effect,
    cases: impl IntoIterator<Item = Effect>,
    default: Address,
    targets: List<'_, Address>,
) -> Vec<Effect> {
    let jumps = [default].into_iter().chain(targets).map(Effect::Jump);
    [subject].into_iter().chain(cases).chain(jumps).collect()
}
