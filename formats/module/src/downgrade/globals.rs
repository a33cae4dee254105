//! What the release can say about variables, functions and aliases.

use super::verdicts::Verdicts;
use super::{gives_pointees, is_for, is_for_windows, lacks, layout, max_alignment, structors};
use crate::error::{Result, invalid};
use crate::release::{Feature, Release};
use crate::{
    Body, CallingConvention, CodeModel, ComdatKind, Constant, Dialect, DllStorage, Dropped,
    Function, Global, GlobalId, GlobalKind, Linkage, Module, Op, Sanitizers, ThreadLocal, TypeId,
    UnnamedAddr, Value, Variable,
};

/// `signature` is the type of the function that has the convention.
pub(super) fn check_convention(
    module: &Module,
    release: Release,
    convention: CallingConvention,
    signature: TypeId,
) -> Result {
    lacks!(!release.has_convention(convention), "calling convention {}", convention.0)?;
    let loses_result = matches!(convention.0, 14 | 15)
        && release.lacks(Feature::PreservingResults)
        && is_for(module, &["x86_64"])
        && module.types.signature(signature).is_some_and(|it| it.returns != TypeId::VOID);
    lacks!(loses_result, "way to return a value with preserve_most or preserve_all")
}

pub(super) fn lower(module: &mut Module, verdicts: &mut Verdicts<'_>) -> Result {
    let (release, ids) = (verdicts.release, module.global_ids());
    if release.lacks(Feature::StringTable) {
        module.dropped.note_if(module.source_filename.take().is_some(), "source file name");
    }
    // These ask about the comdats of other globals, which go next.
    if gives_pointees(module, release) || release.lacks(Feature::StructorData) {
        for &id in &ids {
            verdicts.record_in(&module.label(id), structors::lower(module, id, release))?;
        }
    }
    let is_old = module.dialect < Dialect::V3_2;
    let holds_masks = layout::holders_of_bit_packed(&module.types);
    let is_elf = !module.triple.is_empty() && !module.is_darwin() && !is_for_windows(module);
    let lacks_groups = is_elf && release.lacks(Feature::ElfGroups);
    for id in ids {
        if module.intrinsic(id.into()).is_some() && module[id].is_declaration() {
            continue;
        }
        let (by_type, by_alias) =
            (check_type(module, release, id, &holds_masks), check_alias(module, release, id));
        let (global, dropped) = (&mut module.globals[id.index()], &mut module.dropped);
        if lacks_groups
            && global.comdat.take_if(|it| it.kind == ComdatKind::NoDeduplicate).is_some()
        {
            dropped.note("comdat that is never deduplicated");
        }
        let checks = [
            by_type,
            by_alias,
            lower_symbol(global, release, dropped),
            lower_linkage(global, release, dropped, is_old),
            lower_kind(global, release, dropped),
        ];
        for error in checks.into_iter().filter_map(Result::err) {
            verdicts.record_in(&module.label(id), Err(error))?;
        }
    }
    Ok(())
}

fn check_type(module: &Module, release: Release, id: GlobalId, holds_masks: &[bool]) -> Result {
    let (global, types) = (&module[id], &module.types);
    match &global.kind {
        GlobalKind::Function(function) => {
            let is_elsewhere = types.address_space(global.ty) != Some(0);
            lacks!(
                is_elsewhere && release.lacks(Feature::ProgramAddressSpaces),
                "function outside address space 0"
            )?;
            check_convention(module, release, function.convention, global.value_type)?;
            // fastcc, coldcc, fastcall, thiscall and the two of PTX.
            let number = function.convention.0;
            let is_variadic = types.signature(global.value_type).is_some_and(|it| it.variadic);
            lacks!(
                is_variadic
                    && matches!(number, 8 | 9 | 65 | 70..=72)
                    && release.lacks(Feature::GlobalFields),
                "variadic function with calling convention {number}"
            )
        }
        GlobalKind::Variable(variable)
            if module.dialect >= Dialect::V5 && release.lacks(Feature::PackedMasks) =>
        {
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

fn lower_symbol(global: &mut Global, release: Release, dropped: &mut Dropped) -> Result {
    let has_partition = global.partition.as_ref().is_some_and(|name| !name.is_empty());
    lacks!(has_partition && release.lacks(Feature::Partitions), "partitions")?;
    lacks!(global.alignment.0 > max_alignment(release).0, "alignment above 2^29")?;
    if release.lacks(Feature::DsoLocal) {
        dropped.note_if(
            std::mem::take(&mut global.dso_local) && !global.linkage.is_local(),
            "dso_local",
        );
    }
    if global.is_old_imported_alias && release.has(Feature::Comdats) {
        dropped.note_if(
            std::mem::replace(&mut global.dll_storage, DllStorage::Default) == DllStorage::Import,
            "dllimport of an alias",
        );
    }
    // An internal symbol differs only in that the object file lists it.
    let is_key = global.comdat.as_ref().is_some_and(|comdat| comdat.name == global.name);
    let needs_symbol = release.has(Feature::Comdats) && release.lacks(Feature::PrivateComdatKeys);
    if is_key && needs_symbol && global.linkage == Linkage::Private {
        global.linkage = Linkage::Internal;
    }
    Ok(())
}

fn lower_linkage(
    global: &mut Global,
    release: Release,
    dropped: &mut Dropped,
    is_old: bool,
) -> Result {
    if release.has(Feature::Comdats) {
        return Ok(());
    }
    lower_comdat(global, dropped, is_old)?;
    // Import and export are linkages of their own.
    let crosses_dll = global.dll_storage != DllStorage::Default;
    let is_alias = matches!(global.kind, GlobalKind::Alias(_));
    lacks!(
        crosses_dll && (global.linkage != Linkage::External || is_alias),
        "dllimport or dllexport with this linkage"
    )?;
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

fn lower_comdat(global: &mut Global, dropped: &mut Dropped, is_old: bool) -> Result {
    let Some(comdat) = global.comdat.take() else { return Ok(()) };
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
    let is_implied = is_any && global.linkage.is_weak() && (is_old || comdat.name == global.name);
    dropped.note_if(!is_implied, "comdat");
    if is_any && global.linkage == Linkage::External && !global.is_declaration() {
        global.linkage = Linkage::WeakAny;
    }
    Ok(())
}

fn lower_kind(global: &mut Global, release: Release, dropped: &mut Dropped) -> Result {
    match &mut global.kind {
        GlobalKind::Variable(variable) => lower_variable(variable, release, dropped),
        GlobalKind::Function(function) => lower_function(function, release, dropped),
        GlobalKind::Alias(_) => {
            global.linkage = match global.linkage {
                Linkage::LinkOnceAny if release.lacks(Feature::GlobalFields) => Linkage::WeakAny,
                Linkage::LinkOnceOdr if release.lacks(Feature::GlobalFields) => Linkage::WeakOdr,
                other => other,
            };
            let is_copy = global.linkage == Linkage::AvailableExternally;
            lacks!(
                is_copy && release.lacks(Feature::AvailableExternallyAliases),
                "available_externally alias"
            )
        }
        GlobalKind::IFunc(_) => lacks!(release.lacks(Feature::GlobalFields), "ifunc"),
    }
}

fn lower_variable(variable: &mut Variable, release: Release, dropped: &mut Dropped) -> Result {
    lacks!(
        variable.externally_initialized && release.lacks(Feature::GlobalFields),
        "externally_initialized"
    )?;
    let has_model = variable.code_model != CodeModel::Default;
    lacks!(has_model && release.lacks(Feature::VariableCodeModel), "code model for one variable")?;
    if release.lacks(Feature::SanitizerFields) {
        let sanitizers = std::mem::take(&mut variable.sanitizers);
        lacks!(sanitizers.memtag || sanitizers.other != 0, "memory tags")?;
        dropped.note_if(sanitizers != Sanitizers::default(), "sanitizer setting");
    }
    Ok(())
}

fn lower_function(function: &mut Function, release: Release, dropped: &mut Dropped) -> Result {
    if release.has(Feature::GlobalFields) {
        return Ok(());
    }
    lacks!(function.prefix.or(function.prologue).is_some(), "prefix or prologue data")?;
    let lands =
        |body: &Body| body.instructions().any(|id| matches!(body[id].op, Op::LandingPad { .. }));
    if !function.body.as_ref().is_some_and(lands) {
        dropped.note_if(
            function.personality.take().is_some(),
            "personality of a function with no landingpad",
        );
    } else if function.personality.is_none() {
        return Err(invalid!("it has a landingpad and no personality"));
    }
    Ok(())
}

/// An alias of 3.0 is another name for a global, under at most one cast.
fn check_alias(module: &mut Module, release: Release, id: GlobalId) -> Result {
    let (GlobalKind::Alias(target), false) = (&module[id].kind, release.has(Feature::GlobalFields))
    else {
        return Ok(());
    };
    lacks!(module[id].name.is_empty(), "alias without a name")?;
    let target = module.without_casts(*target);
    lacks!(!matches!(target, Value::Global(_)), "alias of an address that is computed")?;
    module[id].kind = GlobalKind::Alias(target);
    Ok(())
}
