//! What 3.0 can say about variables, functions and aliases.

use super::verdicts::Verdicts;
use super::{lacks, layout, structors};
use crate::error::Result;
use crate::{
    Alignment, CallingConvention, CodeModel, ComdatKind, Constant, Dialect, DllStorage, Dropped,
    Global, GlobalId, GlobalKind, Linkage, Module, Op, Sanitizers, ThreadLocal, UnnamedAddr,
};

/// 2^29 bytes.
pub(super) const MAX_ALIGNMENT: Alignment = Alignment(30);

/// SPIR's two, 75 and 76, came later. They only mark kernels, and 3.0 passes their numbers on.
pub(super) fn check_convention(CallingConvention(number): CallingConvention) -> Result {
    lacks!(!matches!(number, 0 | 8..=10 | 64..=76), "calling convention {number}")
}

pub(super) fn lower(module: &mut Module, verdicts: &mut Verdicts<'_>) -> Result {
    module.dropped.note_if(module.source_filename.take().is_some(), "source file name");
    let is_old = module.dialect < Dialect::V3_2;
    let ids = module.global_ids();
    // These ask about the comdats of other globals, which go next.
    for &id in &ids {
        verdicts.record_in(&module.label(id), structors::shorten(module, id))?;
    }
    let holds_masks = layout::holders_of_bit_packed(&module.types);
    for id in ids {
        if module.intrinsic(id.into()).is_some() && module[id].is_declaration() {
            continue;
        }
        let checks = [
            check_type(module, id, &holds_masks),
            check_alias(module, id),
            lower_linkage(&mut module.globals[id.index()], &mut module.dropped, is_old),
            lower_kind(&mut module.globals[id.index()], &mut module.dropped),
        ];
        for error in checks.into_iter().filter_map(Result::err) {
            verdicts.record_in(&module.label(id), Err(error))?;
        }
    }
    Ok(())
}

fn check_type(module: &Module, id: GlobalId, holds_masks: &[bool]) -> Result {
    let (global, types) = (&module[id], &module.types);
    match &global.kind {
        GlobalKind::Function(function) => {
            lacks!(types.address_space(global.ty) != Some(0), "function outside address space 0")?;
            // fastcc, coldcc, fastcall, thiscall and the two of PTX.
            let number = function.convention.0;
            let is_variadic = types.signature(global.value_type).is_some_and(|it| it.variadic);
            lacks!(
                is_variadic && matches!(number, 8 | 9 | 65 | 70..=72),
                "variadic function with calling convention {number}"
            )
        }
        GlobalKind::Variable(variable) if module.dialect >= Dialect::V5 => {
            let initializer = variable.initializer.and_then(|it| module.constants.get(it));
            let is_blank = matches!(
                initializer,
                None | Some(Constant::Null | Constant::Undef | Constant::Poison)
            );
            lacks!(
                !is_blank && holds_masks[global.value_type.index()],
                "way to initialize a vector whose lanes are not whole bytes"
            )
        }
        _ => Ok(()),
    }
}

fn lower_linkage(global: &mut Global, dropped: &mut Dropped, is_old: bool) -> Result {
    lacks!(global.partition.as_ref().is_some_and(|name| !name.is_empty()), "partitions")?;
    lacks!(global.alignment.0 > MAX_ALIGNMENT.0, "alignment above 2^29")?;
    if let Some(comdat) = global.comdat.take() {
        let is_any = comdat.kind == ComdatKind::Any;
        lacks!(
            !is_any && comdat.kind != ComdatKind::NoDeduplicate,
            "comdat that the linker picks by size or content"
        )?;
        // Each copy would stay, and whatever reads the section would find them all.
        let is_local_data = global.linkage.is_local() && global.function().is_none();
        lacks!(
            is_any && is_local_data && global.section.is_some(),
            "comdat to discard a local variable in a section of its own"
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
    lacks!(
        crosses_dll && (global.linkage != Linkage::External || is_alias),
        "dllimport or dllexport with this linkage"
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
            lacks!(variable.externally_initialized, "externally_initialized")?;
            lacks!(variable.code_model != CodeModel::Default, "code model for one variable")?;
            lacks!(variable.sanitizers.memtag || variable.sanitizers.other != 0, "memory tags")?;
            dropped.note_if(
                std::mem::take(&mut variable.sanitizers) != Sanitizers::default(),
                "sanitizer setting",
            );
        }
        GlobalKind::Function(function) => {
            check_convention(function.convention)?;
            lacks!(function.prefix.or(function.prologue).is_some(), "prefix or prologue data")?;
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
            lacks!(global.linkage == Linkage::AvailableExternally, "available_externally alias")?;
        }
        GlobalKind::IFunc(_) => lacks!(true, "ifunc")?,
    }
    Ok(())
}

/// An alias of 3.0 is another name for a global, under at most one cast.
fn check_alias(module: &mut Module, id: GlobalId) -> Result {
    let GlobalKind::Alias(target) = module[id].kind else { return Ok(()) };
    lacks!(module[id].name.is_empty(), "alias without a name")?;
    let target = module.without_casts(target);
    lacks!(!matches!(target, crate::Value::Global(_)), "alias of an address that is computed")?;
    module[id].kind = GlobalKind::Alias(target);
    Ok(())
}
