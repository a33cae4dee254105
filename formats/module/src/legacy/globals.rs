//! What 3.0 can say about variables, functions and aliases.

use super::lacks;
use crate::error::Result;
use crate::{
    Alignment, CallingConvention, CodeModel, ComdatKind, DllStorage, Dropped, Global, GlobalId,
    GlobalKind, Linkage, Module, Op, Sanitizers, ThreadLocal, UnnamedAddr,
};

/// 2^29 bytes.
pub(super) const MAX_ALIGNMENT: Alignment = Alignment(30);

/// SPIR's two, 75 and 76, came later. They only mark kernels, and 3.0 passes their numbers on.
pub(super) fn check_convention(CallingConvention(number): CallingConvention) -> Result {
    lacks(!matches!(number, 0 | 8..=10 | 64..=76), format_args!("calling convention {number}"))
}

pub(super) fn lower(module: &mut Module) -> Result {
    module.dropped.note_if(module.source_filename.take().is_some(), "source file name");
    let is_old = module.dialect < crate::Dialect::V3_2;
    for id in module.globals().map(|(id, _)| id).collect::<Vec<_>>() {
        if module.intrinsic(id.into()).is_some() && module[id].is_declaration() {
            continue;
        }
        let space = module.types.address_space(module[id].ty);
        let (global, dropped) = (&mut module.globals[id.index()], &mut module.dropped);
        lacks(global.function().is_some() && space != Some(0), "function outside address space 0")
            .and_then(|()| lower_linkage(global, dropped, is_old))
            .and_then(|()| lower_kind(global, dropped))
            .and_then(|()| check_alias(module, id))
            .map_err(|error| error.in_global(module.label(id)))?;
    }
    Ok(())
}

fn lower_linkage(global: &mut Global, dropped: &mut Dropped, is_old: bool) -> Result {
    lacks(global.partition.as_ref().is_some_and(|name| !name.is_empty()), "partitions")?;
    lacks(global.alignment.0 > MAX_ALIGNMENT.0, "alignment above 2^29")?;
    if let Some(comdat) = global.comdat.take() {
        let is_any = comdat.kind == ComdatKind::Any;
        lacks(
            !is_any && comdat.kind != ComdatKind::NoDeduplicate,
            "comdat that the linker picks by size or content",
        )?;
        // In 3.0, each weak definition is in a comdat of its own name.
        let is_implied =
            is_any && global.linkage.is_weak() && (is_old || comdat.name == global.name);
        dropped.note_if(!is_implied, "comdat");
        if is_any && global.linkage == Linkage::External && !global.is_declaration() {
            global.linkage = Linkage::WeakAny;
        }
    }
    // Import and export are linkages of their own.
    let crosses_dll = global.dll_storage != DllStorage::Default;
    let is_alias = matches!(global.kind, GlobalKind::Alias(_));
    lacks(
        crosses_dll && (global.linkage != Linkage::External || is_alias),
        "dllimport or dllexport with this linkage",
    )?;
    dropped
        .note_if(std::mem::take(&mut global.dso_local) && !global.linkage.is_local(), "dso_local");
    if global.unnamed_addr == UnnamedAddr::Local
        || is_alias && global.unnamed_addr != UnnamedAddr::No
    {
        dropped.note(if is_alias { "unnamed_addr of an alias" } else { "local_unnamed_addr" });
        global.unnamed_addr = UnnamedAddr::No;
    }
    if !matches!(global.thread_local, ThreadLocal::No | ThreadLocal::GeneralDynamic) {
        dropped.note("model of a thread-local variable");
        global.thread_local = ThreadLocal::GeneralDynamic;
    }
    Ok(())
}

fn lower_kind(global: &mut Global, dropped: &mut Dropped) -> Result {
    match &mut global.kind {
        GlobalKind::Variable(variable) => {
            lacks(variable.externally_initialized, "externally_initialized")?;
            lacks(variable.code_model != CodeModel::Default, "code model for one variable")?;
            dropped.note_if(
                std::mem::take(&mut variable.sanitizers) != Sanitizers::default(),
                "sanitizer setting",
            );
        }
        GlobalKind::Function(function) => {
            check_convention(function.convention)?;
            lacks(function.prefix.or(function.prologue).is_some(), "prefix or prologue data")?;
            let lands = |body: &crate::Body| {
                body.instructions().any(|id| matches!(body[id].op, Op::LandingPad { .. }))
            };
            if !function.body.as_ref().is_some_and(lands) {
                dropped.note_if(
                    function.personality.take().is_some(),
                    "personality of a function with no landingpad",
                );
            } else if function.personality.is_none() {
                return Err(crate::error::invalid!("it has a landingpad and no personality"));
            }
        }
        GlobalKind::Alias(_) => {
            global.linkage = match global.linkage {
                Linkage::LinkOnceAny => Linkage::WeakAny,
                Linkage::LinkOnceOdr => Linkage::WeakOdr,
                other => other,
            };
            lacks(global.linkage == Linkage::AvailableExternally, "available_externally alias")?;
        }
        GlobalKind::IFunc(_) => lacks(true, "ifunc")?,
    }
    Ok(())
}

/// An alias of 3.0 is another name for a global, under at most one cast.
fn check_alias(module: &mut Module, id: GlobalId) -> Result {
    let GlobalKind::Alias(target) = module[id].kind else { return Ok(()) };
    let target = module.without_casts(target);
    lacks(!matches!(target, crate::Value::Global(_)), "alias of an address that is computed")?;
    module[id].kind = GlobalKind::Alias(target);
    Ok(())
}
