//! The parts of a data layout that LLVM 22 does not have.

use std::borrow::Cow;

use crate::error::{Result, unsupported};
use crate::walk::Walk;
use crate::{Module, Op, Type, TypeId};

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

/// DXIL aligns `i8` to 32 bits, which LLVM 22 forbids. It matters only if an `i8` is in memory.
pub(super) fn align_bytes(module: &mut Cow<'_, Module>) -> Result {
    let Some(part) = module.layout_parts().find(|part| misaligns_bytes(part)) else {
        return Ok(());
    };
    let (types, mut walk) = (&module.types, Walk::default());
    let parts = |index| {
        let ty = &types[TypeId::at(index)];
        ty.parts()
            .filter(move |_| matches!(ty, Type::Array { .. } | Type::Struct { .. }))
            .map(TypeId::index)
    };
    for (id, global) in module.globals() {
        let instructions = global
            .body()
            .into_iter()
            .flat_map(|body| body.instructions().map(move |id| (body, id)));
        let stored = instructions.filter_map(|(body, id)| match body[id].op {
            Op::Alloca { ty, .. } | Op::Gep { source: ty, .. } => Some((ty, Some((body, id)))),
            _ => None,
        });
        for (ty, instruction) in [(global.value_type, None)].into_iter().chain(stored) {
            walk.start(ty.index());
            if std::iter::from_fn(|| walk.next(parts)).any(|index| index == TypeId::I8.index()) {
                let error =
                    unsupported!("LLVM 22 cannot lay out {} with `{part}`", types.display(ty));
                let error = error.in_global(module.label(id));
                return Err(instruction
                    .map_or(error.clone(), |(body, id)| error.about(module.describe(body, id))));
            }
        }
    }
    module.to_mut().dropped.note("alignment of i8 in the data layout");
    set_parts(module.to_mut(), |part| Some(if misaligns_bytes(part) { "i8:8" } else { part }));
    Ok(())
}
