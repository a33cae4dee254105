//! Writing for LLVM 3.0: the module is changed until it has only what 3.0 has, and then emitted.

mod attributes;
mod emit;
mod globals;
mod hints;
mod layout;
mod lower;
mod retype;

use std::fmt::Display;

use foldhash::HashSet;
use opcodec_bitcode::bitstream::Wrapper;

use crate::error::{Result, unsupported};
use crate::{BinaryOpcode, Dialect, Module, Op, Rewrite, TypeId, Types, Value, Written};

/// Older devices read only the format of 2.7.
const FIRST_ANDROID_API: u32 = 14;
/// The version of the RenderScript compiler that wrote 3.0, and its usual level of optimization.
const ANDROID_COMPILER: (u32, u32) = (1400, 3);
/// The longest vector that is taken apart or spelled out. A short record can ask for any length.
const MAX_LANES: u32 = 4096;

pub(crate) fn write(mut module: Module, android_api: Option<u32>) -> Result<Written> {
    if let Some(api @ ..FIRST_ANDROID_API) = android_api {
        return Err(unsupported!(
            "Android reads LLVM 3.0 from API {FIRST_ANDROID_API} on, and not in API {api}"
        ));
    }
    hints::drop_metadata(&mut module);
    globals::lower(&mut module)?;
    lower::lower(&mut module)?;
    retype::retype(&mut module)?;
    attributes::lower(&mut module)?;
    layout::lower(&mut module)?;
    copy_later_indices(&mut module)?;
    module.check()?;
    narrow_exchanges(&mut module)?;
    let mut bytes = emit::emit(&module)?;
    if let Some(api) = android_api {
        bytes = Wrapper::android(api, ANDROID_COMPILER.0, ANDROID_COMPILER.1).wrap(&bytes)?;
    }
    Ok(Written { bytes, dropped: module.dropped })
}

/// 3.0 stores no type beside a vector's index, and readers since 3.5 need one for a value that is
/// defined later. A copy just before the use suits both.
fn copy_later_indices(module: &mut Module) -> Result {
    for function in module.definitions() {
        let mut earlier = HashSet::default();
        module.build(function)?.rewrite(|code, id| {
            earlier.insert(id);
            if let (Op::ExtractElement | Op::InsertElement, &[.., index @ Value::Instruction(from)]) =
                (code.body[id].op, code.body.operands(id))
                && !earlier.contains(&from)
            {
                let copy = code.binary(BinaryOpcode::Or, index, index)?;
                let last = code.body.operands(id).len() - 1;
                code.body.operands_mut(id)[last] = copy;
            }
            Ok(Rewrite::Keep)
        })?;
    }
    Ok(())
}

/// Makes each `cmpxchg` give the old value alone, as in 3.0. The module no longer checks then.
fn narrow_exchanges(module: &mut Module) -> Result {
    for function in module.definitions() {
        module.build(function)?.rewrite(|code, id| {
            if let (Op::ExtractValue, &[Value::Instruction(pair), _]) =
                (code.body[id].op, code.body.operands(id))
                && let Op::CmpXchg { .. } = code.body[pair].op
            {
                code.body[pair].ty = code.body[id].ty;
                return Ok(Rewrite::Replace(Value::Instruction(pair)));
            }
            Ok(Rewrite::Keep)
        })?;
    }
    Ok(())
}

/// Refuses `feature` if it `is_used`.
fn lacks(is_used: bool, feature: impl Display) -> Result {
    if is_used { Err(unsupported!("LLVM 3.0 has no {feature}")) } else { Ok(()) }
}

/// Whether the module's intrinsics mean what they do in 3.0.
fn is_from_3_0(module: &Module) -> bool {
    module.dialect <= Dialect::V3_0
}

fn is_for(module: &Module, processors: &[&str]) -> bool {
    processors.iter().any(|name| module.triple.starts_with(name.as_bytes()))
}

fn is_for_x86(module: &Module) -> bool {
    is_for(module, &["x86", "i386", "i486", "i586", "i686"])
}

fn check_lanes(types: &Types, ty: TypeId) -> Result {
    let Some((length, is_scalable)) = types.lanes(ty) else { return Ok(()) };
    lacks(is_scalable, format_args!("type {}", types.display(ty)))?;
    if length > MAX_LANES {
        return Err(unsupported!(
            "a vector of {length} lanes would be spelled out, and the limit is {MAX_LANES}"
        ));
    }
    Ok(())
}

/// Only where all address spaces are the same memory does `addrspacecast` keep a pointer's bits.
fn check_space_cast(module: &Module, from: TypeId, to: TypeId) -> Result {
    let is_plain = |ty| module.types.address_space(module.types.scalar(ty)) < Some(256);
    let has_one_memory = is_for_x86(module) || is_for(module, &["arm", "thumb", "aarch64"]);
    lacks(!(has_one_memory && is_plain(from) && is_plain(to)), "addrspacecast")
}
