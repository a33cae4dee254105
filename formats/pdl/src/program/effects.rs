//! What each instruction reads, writes and jumps to.

use opcodec::List;
use opcodec::reflect::Reflect;
use opcodec::schema::Kind;

use super::constants::Role;
use crate::bytecode::{ConstraintId, Input, Mem, Op, Output, RewriteId, Store};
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

/// The effects of `op`, in execution order. The verifier handles jumps, loops and matches itself.
pub(super) fn of(op: &Op<'_>) -> Vec<Effect> {
    use Effect::{
        Compare, Constant, Constraint, Read, ReadAny, ReadPart, Refuse, Rewrite, Write, WriteRange,
    };
    use Sort::{Attribute, Operation, OperationRange, Type, TypeRange, Value, ValueRange};
    match *op {
        Op::ApplyConstraint { constraint, args, tail, .. } => {
            let results = tail.unwrap_or_default().results;
            [Constraint(constraint)].into_iter().chain(reads(args)).chain(writes(results)).collect()
        }
        Op::ApplyRewrite { rewrite, args, results } => {
            [Rewrite(rewrite)].into_iter().chain(reads(args)).chain(writes(results)).collect()
        }
        Op::AreEqual { left, right, .. } => vec![Compare(left, right)],
        Op::AreRangesEqual { kind, .. } if !kind.is_range() => vec![Refuse("the kind is no range")],
        Op::AreRangesEqual { kind, left, right, .. } => {
            vec![Read(left, kind.into()), Read(right, kind.into())]
        }
        Op::CheckOperandCount { op, .. } | Op::CheckResultCount { op, .. } | Op::EraseOp { op } => {
            vec![Read(op, Operation)]
        }
        Op::CheckOperationName { op, name, .. } => {
            vec![Read(op, Operation), Constant(name, Role::OperationName)]
        }
        Op::CheckTypes { range, types, .. } => {
            vec![Read(range, TypeRange), Constant(types, Role::Types)]
        }
        Op::Branch { .. } | Op::Continue { .. } | Op::Finalize | Op::ForEach { .. } => Vec::new(),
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
        Op::IsNotNull { entity, .. } => vec![ReadAny(entity)],
        Op::RecordMatch { ops, args, .. } => {
            ops.iter().map(|op| Read(op, Operation)).chain(reads(args)).collect()
        }
        Op::ReplaceOp { op, values } => {
            spliced(values, Value).chain([Read(op, Operation)]).collect()
        }
        Op::SwitchAttribute { attribute: at, cases, .. } => {
            vec![Read(at, Attribute), Constant(cases, Role::Attributes)]
        }
        Op::SwitchOperandCount { op, cases, .. } | Op::SwitchResultCount { op, cases, .. } => {
            vec![Read(op, Operation), Constant(cases, Role::Counts)]
        }
        Op::SwitchOperationName { op, cases, .. } => {
            let names = cases.iter().map(|name| Constant(name, Role::OperationName));
            [Read(op, Operation)].into_iter().chain(names).collect()
        }
        Op::SwitchType { ty, cases, .. } => {
            vec![Read(ty, Type), Constant(cases, Role::Types)]
        }
        Op::SwitchTypes { range, cases, .. } => {
            vec![Read(range, TypeRange), Constant(cases, Role::TypeLists)]
        }
    }
}

pub(crate) fn written_slots(op: &Op<'_>) -> impl Iterator<Item = Mem> + use<> {
    of(op).into_iter().filter_map(|effect| match effect {
        Effect::Write(slot, _) | Effect::WriteRange(slot, ..) => Some(slot),
        _ => None,
    })
}

/// The jump targets of `op`, in the order of its fields.
pub(crate) fn targets(op: &Op<'_>) -> Vec<u32> {
    let mut targets = Vec::new();
    op.for_each_number(|slot, number| {
        targets.extend(matches!(slot.kind, Kind::Target(_)).then_some(number as u32));
    });
    targets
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
