//! The lists of constructors and destructors.

use foldhash::HashMap;

use super::lacks;
use crate::error::Result;
use crate::{Global, GlobalId, GlobalKind, Module, Type, TypeId, Value};

/// In 3.0, each entry is a priority and a `void ()*`, with no data of its own.
pub(super) fn shorten(module: &mut Module, id: GlobalId) -> Result {
    let is_list = matches!(module[id].name.reserved(), Some("global_ctors" | "global_dtors"));
    let (GlobalKind::Variable(variable), true) = (&module[id].kind, is_list) else { return Ok(()) };
    let entries = variable.initializer.map_or(&[][..], |list| module.constants.operands(list));
    let entries: Vec<_> =
        entries.iter().map(|&it| module.constants.operands(it).to_vec()).collect();
    let procedure = module.types.function(TypeId::VOID, &[]);
    let pointer = module.types.add(Type::Pointer { pointee: Some(procedure), address_space: 0 });
    let pair = module.types.structure(&[TypeId::I32, pointer]);
    let mut pairs = Vec::new();
    let mut guarded = HashMap::default();
    for entry in entries {
        let [priority, function, ref data @ ..] = *entry else { continue };
        module.expect(module.constant_type(priority), TypeId::I32)?;
        if let Some(Value::Global(owner)) = data.first().map(|&it| module.without_casts(it)) {
            // The linker discards an entry with its owner, but 3.0 keeps that of each module.
            let function = module.without_casts(function);
            let runs_once = is_unique(&module[owner])
                || *guarded.entry(function).or_insert_with(|| has_guard(module, function));
            lacks!(!runs_once, "way to run the initializer of @{} only once", module.label(owner))?;
            module.dropped.note("data of a constructor or destructor");
        }
        pairs.push(module.aggregate(pair, [priority, function]));
    }
    let list = module.array_of(pair, pairs);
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
