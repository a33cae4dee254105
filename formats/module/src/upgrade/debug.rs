//! Debug information from before 3.7, which no later release reads.

use crate::error::Result;
use crate::metadata::LOCATION;
use crate::{Attachment, Dialect, Module, Name, Op, Rewrite, Value};

fn is_debug(name: &Name) -> bool {
    name.starts_with(b"llvm.dbg.")
}

/// Whether the module has debug information, and none of it in the nodes that 3.7 brought.
pub(super) fn is_outdated(module: &Module) -> bool {
    let has_locations =
        |body: &crate::Body| body.notes.as_ref().is_some_and(|it| !it.locations.is_empty());
    module.dialect < Dialect::V5
        && module.metadata.codes().all(|code| code <= LOCATION)
        && (module.metadata.named.iter().any(|(name, _)| is_debug(name))
            || module
                .globals()
                .any(|(_, it)| is_debug(&it.name) || it.body().is_some_and(has_locations)))
}

pub(super) fn strip(module: &mut Module) -> Result {
    let mut count = module.metadata.named.extract_if(.., |(name, _)| is_debug(name)).count();
    let kind = module.metadata.kinds.get_index_of(&Name::from("dbg"));
    for function in module.definitions() {
        let mut code = module.build(function)?;
        let is_dbg = |(_, it): &mut (_, Attachment)| Some(it.kind.0 as usize) == kind;
        count += code.body.attachments.extract_if(.., is_dbg).count();
        count += code.body.remove_locations();
        code.rewrite(|code, id| match (code.body[id].op, code.body.operands(id)) {
            (op @ Op::Call(_), &[Value::Global(callee), ..])
                if is_debug(&code.module[callee].name) && !op.is_terminator() =>
            {
                count += 1;
                Ok(Rewrite::Remove)
            }
            _ => Ok(Rewrite::Keep),
        })?;
    }
    let globals = module.globals_where(|_, global| is_debug(&global.name));
    globals.iter().for_each(|&id| module.remove(id));
    module.dropped.add("debug information from before 3.7", count + globals.len());
    Ok(())
}
