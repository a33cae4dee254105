//! The parts of a data layout that LLVM 22 does not have.

use std::borrow::Cow;

use crate::error::{Result, unsupported};
use crate::release::Release;
use crate::{Module, Op, TypeId};

fn set_parts(module: &mut Module, change: impl Fn(&str) -> Option<&str>) {
    let parts: Vec<_> = module.layout_parts().filter_map(change).collect();
    module.data_layout = parts.join("-").as_str().into();
}

/// `s` was the alignment of objects on the stack, which nothing has read since 3.3.
pub(super) fn drop_stack_objects(module: &mut Module) {
    let count = module.layout_parts().filter(|part| part.starts_with('s')).count();
    if count > 0 {
        module.dropped.add("`s` in the data layout", count);
        set_parts(module, |part| (!part.starts_with('s')).then_some(part));
    }
}

fn misaligns_bytes(part: &str) -> bool {
    part.strip_prefix("i8:").is_some_and(|rest| rest.split(':').next() != Some("8"))
}

/// DXIL aligns `i8` to 32 bits, which later releases forbid. It matters only if an `i8` is in memory.
pub(super) fn align_bytes(module: &mut Cow<'_, Module>, release: Release) -> Result {
    let Some(part) = module.layout_parts().find(|part| misaligns_bytes(part)) else {
        return Ok(());
    };
    let holds_bytes = module.types.holders(|ty| ty == TypeId::I8);
    for (id, global) in module.globals() {
        let check = |ty: TypeId| {
            if !holds_bytes[ty.index()] {
                return Ok(());
            }
            let error = unsupported!(
                "LLVM {release} cannot lay out {} with `{part}`",
                module.types.display(ty)
            );
            Err(error.in_global(module.label(id)))
        };
        check(global.value_type)?;
        let Some(body) = global.body() else { continue };
        for id in body.instructions() {
            if let Op::Alloca { ty, .. } | Op::Gep { source: ty, .. } = body[id].op {
                check(ty).map_err(|error| error.about(module.describe(body, id)))?;
            }
        }
    }
    module.to_mut().dropped.note("alignment of i8 in the data layout");
    set_parts(module.to_mut(), |part| Some(if misaligns_bytes(part) { "i8:8" } else { part }));
    Ok(())
}
