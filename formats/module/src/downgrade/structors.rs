//! The lists of constructors and destructors.

use foldhash::HashMap;

use super::lacks;
use crate::error::Result;
use crate::release::{Feature, Release};
use crate::{Global, GlobalId, GlobalKind, Module, Type, TypeId, Value};

/// Gives each entry a `void ()*`. In 3.0 it has no data of its own.
pub(super) fn lower(module: &mut Module, id: GlobalId, release: Release) -> Result {
    let is_list = matches!(module[id].name.reserved(), Some("global_ctors" | "global_dtors"));
    let (GlobalKind::Variable(variable), true) = (&module[id].kind, is_list) else { return Ok(()) };
    let entries = variable.initializer.map_or(&[][..], |list| module.constants.operands(list));
    let entries: Vec<_> =
        entries.iter().map(|&it| module.constants.operands(it).to_vec()).collect();
    let procedure = module.types.function(TypeId::VOID, &[]);
    let address_space = module.layout_address_space('P');
    let pointer = module.types.add(Type::Pointer { pointee: Some(procedure), address_space });
    let fields = [TypeId::I32, pointer, module.types.pointer()];
    let count = if release.has(Feature::StructorData) { 3 } else { 2 };
    let (ty, null) = (module.types.structure(&fields[..count]), module.null(fields[2]));
    let mut typed = Vec::new();
    let mut guarded = HashMap::default();
    for entry in entries {
        let [priority, function, ref data @ ..] = *entry else { continue };
        module.expect(module.constant_type(priority), TypeId::I32)?;
        let data = data.first().copied().unwrap_or(null);
        if let Value::Global(owner) = module.without_casts(data)
            && release.lacks(Feature::StructorData)
        {
            // The linker discards an entry with its owner, but 3.0 keeps that of each module.
            let function = module.without_casts(function);
            let runs_once = is_unique(&module[owner])
                || *guarded.entry(function).or_insert_with(|| has_guard(module, function));
            lacks!(!runs_once, "way to run the initializer of @{} only once", module.label(owner))?;
            module.dropped.note("data of a constructor or destructor");
        }
        typed.push(module.aggregate(ty, &[priority, function, data][..count]));
    }
    let list = module.array_of(ty, typed);
    module[id].value_type = module.constant_type(list);
    module[id].operands_mut().for_each(|initializer| *initializer = list);
    Ok(())
}

fn is_unique(global: &Global) -> bool {
    !global.is_declaration() && !global.linkage.is_weak() && global.comdat.is_none()
}

/// Whether the function tests a guard variable of the Itanium ABI, and so does its work once.
fn has_guard(module: &Module, function: Value) -> bool {
    let Value::Global(function) = function else { return false };
    let is_guard = |&operand: &Value| match module.without_casts(operand) {
        Value::Global(id) => module[id].name.starts_with(b"_ZGV"),
        _ => false,
    };
    let body = module[function].body();
    body.is_some_and(|body| body.instructions().any(|id| body.operands(id).iter().any(is_guard)))
}
