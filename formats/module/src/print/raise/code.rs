//! Instructions whose form has changed.

use std::borrow::Cow;

use crate::error::Result;
use crate::{
    Body, Builder, Call, CallKind, CastOpcode, Constant, InlineAsm, InstructionId, Module, Op,
    Rewrite, Type, TypeId, Types,
};

/// What a `bitcast` to another address space gives. Up to 3.3 there was no cast for that.
pub(in crate::print) fn bit_cast_between_spaces(
    types: &Types,
    op: Op,
    from: TypeId,
) -> Option<TypeId> {
    let Op::Cast { opcode: CastOpcode::BitCast, to } = op else { return None };
    (types.address_space(from)? != types.address_space(to)?).then_some(to)
}

enum Old {
    BitCast(TypeId),
    /// Up to 14, `callbr` takes the address of each indirect target as an argument too.
    Branch(Call, InlineAsm),
    /// A marker that has since got an operand, and is ignored without one.
    AttachedCall,
}

fn old(module: &Module, function_type: TypeId, body: &Body, id: InstructionId) -> Option<Old> {
    match (body[id].op, body.operands(id)) {
        (op @ Op::Cast { .. }, &[value]) => {
            let from = module.type_in(value, function_type, body)?;
            bit_cast_between_spaces(&module.types, op, from).map(Old::BitCast)
        }
        (Op::Call(call), [callee, rest @ ..]) if call.kind == CallKind::Branch => {
            let Constant::InlineAsm(asm) = module.constants.get(*callee)? else { return None };
            let count = module.types.signature(call.function_type)?.parameters.len();
            let is_old = (1..=count).contains(&rest.len().checked_sub(count + 1)?);
            (is_old && !asm.constraints.contains(&b'!')).then(|| Old::Branch(call, (**asm).clone()))
        }
        (Op::Bundle(tag), []) => (*module.bundle_tags.get(tag as usize)?
            == "clang.arc.attachedcall")
            .then_some(Old::AttachedCall),
        _ => None,
    }
}

pub(super) fn raise(module: &mut Cow<'_, Module>) -> Result {
    let outdated = module.globals_where(|_, global| {
        let is_old = |body, id| old(module, global.value_type, body, id).is_some();
        global.body().is_some_and(|body| body.instructions().any(|id| is_old(body, id)))
    });
    for function in outdated {
        let function_type = module[function].value_type;
        module.to_mut().build(function)?.rewrite(|code, id| {
            match old(code.module, function_type, &code.body, id) {
                Some(Old::BitCast(to)) => {
                    let bits =
                        code.cast(CastOpcode::PtrToInt, code.body.operands(id)[0], TypeId::I64)?;
                    code.body[id].op = Op::Cast { opcode: CastOpcode::IntToPtr, to };
                    code.body.set_operands(id, &[bits]);
                }
                Some(Old::Branch(call, asm)) => drop_addresses(code, id, call, asm),
                Some(Old::AttachedCall) => {
                    code.module
                        .dropped
                        .note("operand bundle \"clang.arc.attachedcall\" with no function");
                    return Ok(Rewrite::Remove);
                }
                None => {}
            }
            Ok(Rewrite::Keep)
        })?;
    }
    Ok(())
}

fn drop_addresses(code: &mut Builder<'_>, id: InstructionId, call: Call, asm: InlineAsm) {
    let mut ty = code.module.types[call.function_type].clone();
    let Type::Function { parameters, .. } = &mut ty else { return };
    let mut operands = code.body.operands(id).to_vec();
    let kept = parameters.len() - (operands.len() - parameters.len() - 2);
    operands.drain(1 + kept..1 + parameters.len());
    *parameters = parameters[..kept].into();
    let function_type = code.module.types.add(ty);
    let mut arguments = 0;
    let constraints = asm.constraints.split(|&byte| byte == b',').map(|constraint| {
        let has_argument =
            constraint.starts_with(b"=*") || !matches!(constraint, [] | [b'=' | b'~', ..]);
        arguments += usize::from(has_argument);
        [if has_argument && arguments > kept { &b"!"[..] } else { b"" }, constraint].concat()
    });
    let constraints = Vec::from_iter(constraints).join(&b',')[..].into();
    let asm = Constant::InlineAsm(Box::new(InlineAsm { function_type, constraints, ..asm }));
    let pointer = code.module.types.pointer_to(function_type, 0);
    operands[0] = code.module.constants.add(pointer, asm);
    code.body[id].op = Op::Call(Call { function_type, ..call });
    code.body.set_operands(id, &operands);
}
