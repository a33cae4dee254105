//! Raises what no current LLVM reads to what has replaced it.
//!
//! A module of 2.x first becomes one of 3.0, which keeps its typed pointers. For LLVM 5 and later, its
//! intrinsics then get their present names and parameters.

mod debug;
mod exceptions;
mod generic;
mod layout;
mod present;
mod site;
mod vectors;

use std::borrow::Cow;

use crate::error::Result;
use crate::release::{Feature, Release};
use crate::{CastOpcode, Dialect, Module, Op, Rewrite, TypeId};
pub(crate) use present::widen_constructors;
use site::Site;

/// The module with nothing that is too old for `release`.
pub(crate) fn for_release(original: &Module, release: Release) -> Result<Cow<'_, Module>> {
    let mut module = Cow::Borrowed(original);
    if debug::is_outdated(&module) {
        let count = module.to_mut().strip_debug_info();
        module.to_mut().dropped.add("debug information from before 3.7", count);
    }
    if module.dialect < Dialect::V3_2 {
        exceptions::raise(module.to_mut())?;
    }
    if module.dialect < Dialect::V3_0 {
        let module = module.to_mut();
        site::rewrite(module, raise_to_3_0)?;
        module.dialect = Dialect::V3_0;
        if release.has(Feature::UnknownIntrinsics) {
            site::rewrite(module, present::raise)?;
            widen_constructors(module);
            layout::drop_stack_objects(module);
        }
    }
    if release.has(Feature::NaturalBytes) {
        layout::align_bytes(&mut module, release)?;
    }
    Ok(module)
}

fn raise_to_3_0(site: &mut Site<'_, '_>) -> Result<Rewrite> {
    match (site.op, site.arguments) {
        (Op::Malloc(ty), &[count]) => {
            let module = &mut *site.code.module;
            let (size, pointer) =
                (module.types.integer(module.pointer_bits(0)), module.types.pointer());
            let (null, one) = (module.null(site.result), module.integer(TypeId::I32, 1));
            let end = site.code.gep(ty, null, &[one])?;
            let each = site.code.cast(CastOpcode::PtrToInt, end, size)?;
            let count = site.code.resize(count, size, false)?;
            let bytes = site.code.binary(crate::BinaryOpcode::Mul, each, count)?;
            let memory = site.call_library("malloc", pointer, &[bytes])?;
            site.code.cast(CastOpcode::BitCast, memory, site.result).map(Rewrite::Replace)
        }
        (Op::Free, &[memory]) => {
            let pointer = site.code.module.types.pointer();
            let memory = site.code.cast(CastOpcode::BitCast, memory, pointer)?;
            site.call_library("free", TypeId::VOID, &[memory]).map(|_| Rewrite::Remove)
        }
        _ => match site.name.split('.').collect::<Vec<_>>()[..] {
            ["arm", "neon", operation, ..] => vectors::neon(site, operation),
            ["x86", _, ref operation @ ..] => vectors::sse(site, operation),
            ref words => generic::raise(site, words),
        },
    }
}
