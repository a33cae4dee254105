//! `i128`, `fp128` and `half`, which old code generators pass otherwise than today's do.
//!
//! Functions and calls alike get types that old ones put in today's places, so it does not matter
//! which of the two is in another module.

mod floats;

use foldhash::{HashMap, HashSet};

use self::floats::{Floats, refuse_fp128, with_low_bits};
use super::verdicts::Verdicts;
use super::{ARM, X86, is_for, is_for_windows, lacks, layout, record_at};
use crate::AttributeKind::{self, ByVal, Memory, Nest, ReadNone, ReadOnly};
use crate::error::Result;
use crate::release::Feature;
use crate::{
    Alignment, Attribute, AttributesId, Builder, Call, CallKind, CastOpcode, Constant, GlobalId,
    InstructionId, Module, Op, Rewrite, Slot, Type, TypeId, Value,
};

const ALIGN_16: Alignment = Alignment(5);

#[derive(Clone, Copy, PartialEq)]
enum Abi {
    SystemV64,
    X86_32,
    Arm,
    Sparc64,
    WebAssembly,
    Other,
}

struct Rules {
    abi: Abi,
    /// Whether the module is from a release that keeps an `i128` whole, and aligns it to 16.
    aligns_i128: bool,
    /// For each type, how many general registers it takes on x86-64.
    registers: Vec<u64>,
    floats: Floats,
}

/// A call or a function's own signature, as it is written.
struct Passing {
    call: Call,
    /// The positions of the arguments that change, in order.
    changes: Vec<(usize, Change)>,
    /// The type that carries the result, if that changes.
    returns: Option<TypeId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Change {
    /// An `i128` becomes `byval`, which leaves the last register to later arguments.
    ToStack,
    /// A float becomes the low bits of this type, which goes where the float does today.
    Carried(TypeId),
}

pub(super) fn lower(module: &mut Module, verdicts: &mut Verdicts<'_>) -> Result {
    let Some(rules) = Rules::new(module, verdicts) else { return Ok(()) };
    let is_plain = |id: GlobalId| module.intrinsic(id.into()).is_none();
    for id in module.globals_where(|id, global| global.function().is_some() && is_plain(id)) {
        let outcome = rules.lower_function(module, id, verdicts);
        verdicts.record_in(&module.label(id), outcome)?;
    }
    Ok(())
}

impl Rules {
    /// `None` if nothing in the module can need a change.
    fn new(module: &Module, verdicts: &Verdicts<'_>) -> Option<Self> {
        let types = &module.types;
        let abi = match () {
            () if is_for(module, &["x86_64"]) && is_for_windows(module) => Abi::Other,
            () if is_for(module, &["x86_64"]) => Abi::SystemV64,
            () if is_for(module, X86) => Abi::X86_32,
            () if is_for(module, &["sparcv9", "sparc64"]) => Abi::Sparc64,
            () if is_for(module, &["wasm"]) => Abi::WebAssembly,
            () if is_for(module, ARM) => Abi::Arm,
            () => Abi::Other,
        };
        // The layout and the convention changed together, after pointers had become opaque.
        let is_recent =
            module.data_layout.is_empty() || module.layout_parts().any(|part| part == "i128:128");
        let passes_i128_whole = match abi {
            Abi::SystemV64 => Feature::WholeI128OnX86_64,
            Abi::Sparc64 | Abi::WebAssembly => Feature::AlignedI128Elsewhere,
            _ => Feature::WideArgumentsOnX86,
        };
        let aligns_i128 = is_recent
            && verdicts.lacks(passes_i128_whole)
            && !types.has_typed_pointers
            && types.iter().any(|(_, ty)| *ty == Type::Integer(128));
        let floats = Floats::new(module, abi, verdicts);
        (aligns_i128 || floats.has_changes()).then(|| Self {
            abi,
            aligns_i128,
            registers: layout::general_registers(types),
            floats,
        })
    }

    /// The positions of the `i128`s among the types `passed` that go on the stack today.
    fn on_stack(&self, module: &Module, call: Call, passed: &[TypeId]) -> Result<Vec<usize>> {
        let is_i128 = |ty: TypeId| module.types[ty] == Type::Integer(128);
        if !self.aligns_i128 || !passed.iter().any(|&ty| is_i128(ty)) {
            return Ok(Vec::new());
        }
        lacks!(
            self.abi == Abi::Sparc64,
            "way to pass an i128 in an even pair of SPARC's registers"
        )?;
        let fixed = module.types[call.function_type].parts().skip(1).count();
        lacks!(
            self.abi == Abi::WebAssembly && passed.iter().skip(fixed).any(|&ty| is_i128(ty)),
            "way to align an i128 among variadic arguments to 16"
        )?;
        let registers = |ty: TypeId| self.registers.get(ty.index()).copied().unwrap_or(1);
        // A result that three registers cannot hold is written through a hidden first argument.
        let returns = module.types.signature(call.function_type).map(|it| it.returns);
        let hidden = u64::from(returns.is_some_and(|ty| registers(ty) > 3));
        let mut free = match (self.abi, call.convention.0) {
            // The conventions are C's, fastcc, coldcc and stdcall.
            (Abi::SystemV64, 0 | 8 | 9) => 6 - hidden,
            (Abi::X86_32, 0 | 64) => 0,
            _ => return Ok(Vec::new()),
        };
        let elsewhere: HashSet<_> = (module.attributes.iter(call.attributes))
            .filter(|(_, attribute)| matches!(attribute.kind(), Some(ByVal | Nest)))
            .map(|(slot, _)| slot.0 as usize)
            .collect();
        let mut positions = Vec::new();
        for (position, &ty) in passed.iter().enumerate() {
            if is_i128(ty) && free < 2 {
                positions.push(position);
            } else if !elsewhere.contains(&(position + 1)) {
                free = free.saturating_sub(registers(ty));
            }
        }
        Ok(positions)
    }

    /// How to write a call with arguments of the types `passed`, if it changes.
    fn plan(
        &self,
        module: &mut Module,
        mut call: Call,
        passed: &[TypeId],
        verdicts: &Verdicts<'_>,
    ) -> Result<Option<Passing>> {
        let Type::Function { mut returns, mut parameters, variadic } =
            module.types[call.function_type].clone()
        else {
            return Err(module.unsuitable(call.function_type));
        };
        let on_stack = self.on_stack(module, call, passed)?;
        let mut changes: Vec<_> = on_stack.iter().map(|&at| (at, Change::ToStack)).collect();
        for (position, &ty) in passed.iter().enumerate() {
            let carrier = self.floats.carrier(&mut module.types, ty, None, verdicts)?;
            changes.extend(carrier.map(|it| (position, Change::Carried(it))));
        }
        let carrier = self.floats.carrier(&mut module.types, returns, Some(call.kind), verdicts)?;
        if changes.is_empty() && carrier.is_none() {
            return Ok(None);
        }

        for &(position, change) in &changes {
            if let Some(parameter) = parameters.get_mut(position) {
                *parameter = match change {
                    Change::ToStack => module.types.pointer(),
                    Change::Carried(ty) => ty,
                };
            }
        }
        returns = carrier.unwrap_or(returns);
        call.function_type = module.types.add(Type::Function { returns, parameters, variadic });
        if !on_stack.is_empty() {
            call.attributes = with_byval(module, call.attributes, &on_stack);
            if call.kind == CallKind::Tail {
                call.kind = CallKind::Plain;
            }
        }
        Ok(Some(Passing { call, changes, returns: carrier }))
    }

    fn lower_function(
        &self,
        module: &mut Module,
        id: GlobalId,
        verdicts: &mut Verdicts<'_>,
    ) -> Result {
        let Some(function) = module[id].function() else { return Ok(()) };
        let (convention, attributes) = (function.convention, module[id].attributes);
        let own = Call { convention, attributes, ..Call::new(module[id].value_type) };
        let passed: Vec<_> = module.types[own.function_type].parts().skip(1).collect();
        let passing = self.plan(module, own, &passed, verdicts);
        if let Ok(Some(Passing { call, .. })) = passing {
            (module[id].value_type, module[id].attributes) = (call.function_type, call.attributes);
        }
        // A declaration is refused where it is called.
        if module[id].is_declaration() {
            return Ok(());
        }
        let (mut changes, returns) =
            passing?.map(|it| (it.changes, it.returns)).unwrap_or_default();
        let (mut received, mut slots) = (HashMap::default(), HashMap::default());
        module.build(id)?.rewrite(|code, id| {
            // This happens once, before the first instruction.
            for (position, change) in changes.drain(..) {
                let (argument, ty) = (Value::Argument(position as u32), passed[position]);
                let value = match change {
                    Change::ToStack => code.load(ty, argument)?,
                    Change::Carried(_) => with_low_bits(code, argument, ty)?,
                };
                received.insert(argument, value);
            }
            for operand in code.body.operands_mut(id) {
                *operand = received.get(operand).copied().unwrap_or(*operand);
            }
            if let (Op::Return, &[value]) = (code.body[id].op, code.body.operands(id))
                && let Some(carrier) = returns
            {
                code.body.operands_mut(id)[0] = with_low_bits(code, value, carrier)?;
            }
            self.lower_instruction(code, id, &mut slots, verdicts)
                .or_else(|error| record_at(verdicts, code, id, Err(error)).map(|()| Rewrite::Keep))
        })
    }

    /// `slots` has the function's stack slot for an `i128` at each position.
    fn lower_instruction(
        &self,
        code: &mut Builder<'_>,
        id: InstructionId,
        slots: &mut HashMap<usize, Value>,
        verdicts: &Verdicts<'_>,
    ) -> Result<Rewrite> {
        let (op, result) = (code.body[id].op, code.body[id].ty);
        let mut operands = code.body.operands(id).to_vec();
        let types: Vec<_> = operands.iter().map(|&operand| code.type_of(operand)).collect();
        let call = match op {
            Op::Call(call) if is_function(code.module, operands[0]) => call,
            Op::Cast { opcode: CastOpcode::BitCast, .. } => return Ok(Rewrite::Keep),
            // The code generator itself calls a library for these.
            Op::Call(_) | Op::Binary(_) | Op::Compare(_) | Op::Cast { .. } | Op::VaArg(_)
                if types.iter().chain([&result]).any(|&ty| self.floats.holds_fp128(ty)) =>
            {
                return refuse_fp128(verdicts).map(|()| Rewrite::Keep);
            }
            _ => return Ok(Rewrite::Keep),
        };
        let passed = &types[1..=code.module.argument_count(call, operands.len() - 1)];
        let Some(passing) = self.plan(code.module, call, passed, verdicts)? else {
            return Ok(Rewrite::Keep);
        };
        for (position, change) in passing.changes {
            let value = operands[position + 1];
            operands[position + 1] = match change {
                Change::ToStack => to_stack(code, value, position, slots)?,
                Change::Carried(ty) => with_low_bits(code, value, ty)?,
            };
        }
        if passing.returns.is_some() {
            let carried = code.add(Op::Call(passing.call), &operands)?;
            return with_low_bits(code, carried, result).map(Rewrite::Replace);
        }
        code.body[id].op = Op::Call(passing.call);
        code.body.operands_mut(id).copy_from_slice(&operands);
        Ok(Rewrite::Keep)
    }
}

/// Whether it is neither an intrinsic nor inline assembly.
fn is_function(module: &Module, callee: Value) -> bool {
    module.intrinsic(callee).is_none()
        && !matches!(module.constants.get(callee), Some(Constant::InlineAsm(_)))
}

fn to_stack(
    code: &mut Builder<'_>,
    value: Value,
    position: usize,
    slots: &mut HashMap<usize, Value>,
) -> Result<Value> {
    let slot = match slots.get(&position) {
        Some(&slot) => slot,
        None => code.alloca(code.type_of(value))?,
    };
    if let Value::Instruction(id) = slot
        && let Op::Alloca { alignment, .. } = &mut code.body[id].op
    {
        *alignment = ALIGN_16;
    }
    slots.insert(position, slot);
    code.store(slot, value).map(|()| slot)
}

/// The list with `byval(i128) align 16` at these rising positions. It no longer promises to leave
/// memory alone, or an optimizer would delete the stores before the call.
fn with_byval(
    module: &mut Module,
    list: Option<AttributesId>,
    positions: &[usize],
) -> Option<AttributesId> {
    let mut attributes = module.attributes.to_vec(list);
    attributes.retain(|(slot, attribute)| match *slot {
        Slot::FUNCTION => !matches!(attribute.kind(), Some(Memory | ReadNone | ReadOnly)),
        Slot(number) => positions.binary_search(&(number as usize).wrapping_sub(1)).is_err(),
    });
    let i128 = module.types.integer(128);
    for &position in positions {
        let slot = Slot(position as u32 + 1);
        attributes.push((slot, Attribute::Type(ByVal, i128)));
        attributes.push((slot, Attribute::Integer(AttributeKind::Alignment, 16)));
    }
    module.attributes.add(attributes)
}
