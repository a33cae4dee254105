//! Changes a module until it has only what an older release has.
//!
//! Each stage asks [`Release`] what to keep. The rest it lowers to something that behaves the same,
//! drops as a proven hint, or refuses.

mod android;
mod arguments;
mod attributes;
mod cpus;
mod debug;
mod globals;
mod hints;
mod kernels;
mod layout;
mod lower;
mod metadata;
mod pointees;
mod processor;
mod retype;
mod stack_slots;
mod structors;
mod verdicts;

use foldhash::HashSet;

use crate::error::{Result, unsupported};
use crate::release::{Feature, Release, Sort};
use crate::{
    BinaryOpcode, Builder, Dialect, Dropped, Flags, InstructionId, Module, Op, Rewrite, Target,
    TypeId, Types, Value,
};
pub(crate) use android::wrapper as android_wrapper;
pub(crate) use hints::reason;
use verdicts::Verdicts;

/// The longest vector that is taken apart or spelled out. A short record can ask for any length.
const MAX_LANES: u32 = 4096;
const MAX_INTEGER_BITS: u32 = (1 << 23) - 1;

// How the triples of some processors start.
const X86: &[&str] = &["x86", "i386", "i486", "i586", "i686"];
const ARM: &[&str] = &["arm-", "armeb", "armv", "thumb"];
const AARCH64: &[&str] = &["aarch64", "arm64"];
const AMD_GPUS: &[&str] = &["amdgcn", "r600"];
const WITHOUT_C_LIBRARY: &[&str] =
    &["air", "amdgcn", "bpf", "dxil", "nvptx", "ptx", "r600", "spir"];

/// `allowed` names what may be dropped although it is no hint.
pub(crate) fn lower(module: &mut Module, target: Target, allowed: &[&str]) -> Result {
    let release = target.release();
    let mut verdicts = Verdicts::new(release, allowed);
    if let Target::Android(api) = target {
        android::check(module, api, &mut verdicts)?;
    }
    kernels::lower(module, release);
    cpus::lower(module, release);
    stack_slots::lower(module, release)?;
    metadata::lower(module, &mut verdicts)?;
    let lost_expressions = debug::lower(module, release)?;
    attributes::judge(module, &mut verdicts)?;
    processor::check(module, &mut verdicts)?;
    globals::lower(module, &mut verdicts)?;
    let mut pointees = lower::lower(module, lost_expressions, &mut verdicts)?;
    arguments::lower(module, &mut verdicts)?;
    if gives_pointees(module, release) {
        pointees::infer(module, &mut pointees);
    }
    let new_types = retype::retype(module, pointees, &mut verdicts)?;
    layout::lower(module, &mut verdicts)?;
    verdicts.finish(&module.dropped)?;

    attributes::lower(module, release, &new_types)?;
    if release.lacks(Feature::PointerVectors) {
        copy_later_indices(module)?;
    }
    module.check()?;
    if release.lacks(Feature::TypedAtomics) {
        narrow_exchanges(module)?;
    }
    Ok(())
}

/// Whether the module's opaque pointers are to become typed ones.
fn gives_pointees(module: &Module, release: Release) -> bool {
    release.lacks(Feature::OpaquePointers) && !module.types.has_typed_pointers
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
    module.rewrite(|code, id| match (code.body[id].op, code.body.operands(id)) {
        (Op::ExtractValue, &[Value::Instruction(pair), _])
            if matches!(code.body[pair].op, Op::CmpXchg { .. }) =>
        {
            code.body[pair].ty = code.body[id].ty;
            Ok(Rewrite::Replace(Value::Instruction(pair)))
        }
        _ => Ok(Rewrite::Keep),
    })
}

/// Refuses a feature if it is used. The arguments after the condition name it, as for `format!`.
macro_rules! lacks {
    ($is_used:expr, $($feature:tt)*) => {
        match $is_used {
            true => Err($crate::error::refusal!("has no {}", format_args!($($feature)*))),
            false => Ok(()),
        }
    };
}
use lacks;

/// Records what concerns one instruction of the function that is being changed.
fn record_at(
    verdicts: &mut Verdicts<'_>,
    code: &Builder<'_>,
    id: InstructionId,
    outcome: Result,
) -> Result {
    let Err(error) = outcome else { return Ok(()) };
    let error = error.about(code.module.describe(&code.body, id));
    verdicts.record_in(&code.module.label(code.function), Err(error))
}

fn drop_flags(dropped: &mut Dropped, flags: Flags) {
    flags.names().for_each(|name| dropped.note(&Sort::Flag.label(name)));
}

/// Whether the module's intrinsics mean what they do in 3.0.
fn is_from_3_0(module: &Module) -> bool {
    module.dialect <= Dialect::V3_0
}

fn is_for(module: &Module, processors: &[&str]) -> bool {
    processors.iter().any(|name| module.triple.starts_with(name.as_bytes()))
}

fn is_for_windows(module: &Module) -> bool {
    module.triple_has(&["windows", "win32", "mingw", "cygwin", "uefi"])
}

fn is_opencl(module: &Module) -> bool {
    module.metadata.named.iter().any(|(name, _)| *name == "opencl.ocl.version")
}

fn check_lanes(types: &Types, ty: TypeId) -> Result {
    let Some((length, is_scalable)) = types.lanes(ty) else { return Ok(()) };
    lacks!(is_scalable, "type {}", types.display(ty))?;
    if length > MAX_LANES {
        return Err(unsupported!(
            "a vector of {length} lanes would be spelled out, and the limit is {MAX_LANES}"
        ));
    }
    Ok(())
}

fn max_alignment(release: Release) -> crate::Alignment {
    crate::Alignment(if release.has(Feature::WideAlignment) { 33 } else { 30 })
}

/// Only where all address spaces are the same memory does `addrspacecast` keep a pointer's bits.
fn check_space_cast(module: &Module, from: TypeId, to: TypeId) -> Result {
    let is_plain = |ty| module.types.address_space(module.types.scalar(ty)) < Some(256);
    let has_one_memory = [X86, ARM, AARCH64].iter().any(|names| is_for(module, names));
    lacks!(!(has_one_memory && is_plain(from) && is_plain(to)), "addrspacecast")
}
