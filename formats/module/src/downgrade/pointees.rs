//! What a function's pointer parameters point to, where its uses make that plain.
//!
//! Any answer is correct, since casts are added where types differ. A good one gives a kernel the
//! signature that its source had, which Metal and NVVM go by.

use foldhash::HashMap;

use crate::{Body, CastOpcode, GlobalId, Module, Op, Type, TypeId, Value};

/// For some functions, the pointees of some slots in rising order. The result is at 0, and the parameters follow.
pub(super) type Pointees = HashMap<GlobalId, Vec<(usize, TypeId)>>;

/// A function and the position of one of its parameters.
type Parameter = (GlobalId, u32);

/// What the uses of a pointer say. Each is more telling than those before it.
#[derive(Clone, Copy, Default, PartialEq)]
enum Evidence {
    #[default]
    None,
    /// It is loaded, stored or stepped over as this one number, vector or pointer.
    Scalar(TypeId),
    /// As several, so it points to an aggregate or to bytes.
    Scalars,
    Aggregate(TypeId),
    Aggregates,
}

impl Evidence {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::None, any) | (any, Self::None) => any,
            (Self::Scalar(_) | Self::Scalars, Self::Scalar(_) | Self::Scalars) => Self::Scalars,
            (Self::Scalar(_) | Self::Scalars, whole) | (whole, Self::Scalar(_) | Self::Scalars) => {
                whole
            }
            _ => Self::Aggregates,
        }
    }
}

#[derive(Default)]
struct Inference {
    evidence: HashMap<Parameter, Evidence>,
    /// For each parameter, those that are passed on to it.
    callers: HashMap<Parameter, Vec<Parameter>>,
}

pub(super) fn infer(module: &Module, pointees: &mut Pointees) {
    let mut inference = Inference::default();
    for (id, global) in module.globals() {
        let takes_pointer = || {
            module.types[global.value_type]
                .parts()
                .skip(1)
                .any(|ty| module.types.address_space(ty).is_some())
        };
        // `main` has a signature of its own.
        if let Some(body) = global.body().filter(|_| global.name != "main" && takes_pointer()) {
            inference.read(module, id, body);
        }
    }
    let mut changed: Vec<_> = inference.evidence.keys().copied().collect();
    while let Some(callee) = changed.pop() {
        let passed = inference.evidence[&callee];
        for &caller in inference.callers.get(&callee).into_iter().flatten() {
            let known = inference.evidence.entry(caller).or_default();
            if std::mem::replace(known, known.and(passed)) != *known {
                changed.push(caller);
            }
        }
    }
    for ((function, position), evidence) in inference.evidence {
        if let Evidence::Scalar(ty) | Evidence::Aggregate(ty) = evidence {
            pointees.entry(function).or_default().push((position as usize + 1, ty));
        }
    }
    pointees.values_mut().for_each(|all| all.sort_unstable());
}

/// Where a pointer comes from.
#[derive(Clone, Copy)]
enum Origin {
    /// A parameter, moved by whole elements or by bytes.
    Parameter(u32),
    /// The stack slot in which unoptimized code keeps that parameter.
    Slot(u32),
}

impl Inference {
    fn note(&mut self, module: &Module, parameter: Parameter, ty: TypeId) {
        let evidence = match module.types[ty] {
            Type::Struct { .. } | Type::Array { .. } => Evidence::Aggregate(ty),
            Type::Integer(_) | Type::Float(_) | Type::Vector { .. } | Type::Pointer { .. } => {
                Evidence::Scalar(ty)
            }
            _ => return,
        };
        let known = self.evidence.entry(parameter).or_default();
        *known = known.and(evidence);
    }

    fn read(&mut self, module: &Module, function: GlobalId, body: &Body) {
        let mut origins = vec![None; body.instruction_count()];
        let type_of = |value| {
            module.type_in(value, module[function].value_type, body).unwrap_or(TypeId::VOID)
        };
        for id in body.instructions() {
            let origin = |value: Value| match value {
                Value::Argument(index) if module.types.address_space(type_of(value)).is_some() => {
                    Some(Origin::Parameter(index))
                }
                Value::Instruction(id) => origins[id.index()],
                _ => None,
            };
            let parameter = |value| {
                if let Some(Origin::Parameter(index)) = origin(value) { Some(index) } else { None }
            };
            let (instruction, operands) = body.with_operands(id);
            let (mut reached, mut result) = (None, None);
            match (instruction.op, operands) {
                (Op::Load(..), &[slot]) if let Some(Origin::Slot(index)) = origin(slot) => {
                    result = Some(Origin::Parameter(index))
                }
                (Op::Load(ty, _), &[pointer]) => reached = parameter(pointer).map(|it| (it, ty)),
                (Op::Store(_), &[slot, value @ Value::Argument(_)])
                    if let Some(slot) = stack_slot(body, slot, type_of(value)) =>
                {
                    let kept = parameter(value).map(Origin::Slot);
                    slot.into_iter().for_each(|id| origins[id.index()] = kept);
                }
                (Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. }, &[pointer, value, ..]) => {
                    reached = parameter(pointer).map(|it| (it, type_of(value)));
                }
                (Op::Gep { source, .. }, &[base, ref indices @ ..]) => {
                    reached =
                        parameter(base).map(|it| (it, source)).filter(|_| source != TypeId::I8);
                    result = parameter(base).map(Origin::Parameter).filter(|_| indices.len() <= 1);
                }
                (
                    Op::Cast { opcode: CastOpcode::AddrSpaceCast | CastOpcode::BitCast, .. }
                    | Op::Freeze,
                    &[value],
                ) => result = origin(value),
                (Op::Phi(_) | Op::Select, _) => {
                    result = operands.iter().find_map(|&it| parameter(it)).map(Origin::Parameter)
                }
                (Op::Call(call), &[Value::Global(callee), ref arguments @ ..])
                    if module[callee].value_type == call.function_type =>
                {
                    for (position, index) in
                        (0..).zip(arguments).filter_map(|(at, &it)| Some((at, parameter(it)?)))
                    {
                        self.callers.entry((callee, position)).or_default().push((function, index));
                    }
                }
                _ => {}
            }
            if let Some((index, ty)) = reached {
                self.note(module, (function, index), ty);
            }
            origins[id.index()] = result;
        }
    }
}

/// The `alloca` for one `ty` that `pointer` is, and `pointer` itself, which can be a cast of it.
fn stack_slot(body: &Body, pointer: Value, ty: TypeId) -> Option<[crate::InstructionId; 2]> {
    let Value::Instruction(own) = pointer else { return None };
    let slot = match (body[own].op, body.operands(own)) {
        (Op::Cast { opcode: CastOpcode::AddrSpaceCast, .. }, &[Value::Instruction(slot)]) => slot,
        _ => own,
    };
    matches!(body[slot].op, Op::Alloca { ty: held, .. } if held == ty).then_some([slot, own])
}
