//! Attributes, as the masks of 3.0.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use opcodec_bitcode::records::{AttributeFlags, AttributeMask, SlotAndMask};

use super::lacks;
use crate::AttributeKind::{self, *};
use crate::error::Result;
use crate::{Attribute, Attributes, AttributesId, Dropped, GlobalKind, Module, Op, Rewrite, Slot};

/// Keys that change how a function is entered or left, or where it is put.
const BINDING_KEYS: &[&str] = &[
    "interrupt",
    "signal",
    "no_caller_saved_registers",
    "no_callee_saved_registers",
    "cmse_nonsecure_call",
    "cmse_nonsecure_entry",
    "implicit-section-name",
    "bss-section",
    "data-section",
    "rodata-section",
    "relro-section",
    "split-stack",
    "instrument-function-entry",
    "instrument-function-exit",
    "instrument-function-entry-inlined",
    "instrument-function-exit-inlined",
    "fentry-call",
    "wasm-import-module",
    "wasm-import-name",
    "wasm-export-name",
    "null-pointer-is-valid",
    "use-soft-float",
];

/// The bits of `memory(...)` that say that some location is read. The top byte is a version.
const MEMORY_READS: u64 = 0x55_5555_5555_5555;
const MEMORY_WRITES: u64 = MEMORY_READS << 1;

/// The flag of the mask that says `kind` at `slot`, if 3.0 has one.
fn flag(flags: &mut AttributeFlags, kind: AttributeKind, slot: Slot) -> Option<&mut bool> {
    Some(match (kind, slot == Slot::FUNCTION) {
        (ZExt, false) => &mut flags.zeroext,
        (SExt, false) => &mut flags.signext,
        (InReg, false) => &mut flags.inreg,
        (StructRet, false) => &mut flags.sret,
        (NoAlias, false) => &mut flags.noalias,
        (ByVal, false) => &mut flags.byval,
        (Nest, false) => &mut flags.nest,
        (NoCapture, false) => &mut flags.nocapture,
        (NoReturn, true) => &mut flags.noreturn,
        (NoUnwind, true) => &mut flags.nounwind,
        (ReadNone, true) => &mut flags.readnone,
        (ReadOnly, true) => &mut flags.readonly,
        (NoInline, true) => &mut flags.noinline,
        (AlwaysInline, true) => &mut flags.alwaysinline,
        (OptimizeForSize, true) => &mut flags.optsize,
        (StackProtect, true) => &mut flags.ssp,
        (StackProtectReq, true) => &mut flags.sspreq,
        (NoRedZone, true) => &mut flags.noredzone,
        (NoImplicitFloat, true) => &mut flags.noimplicitfloat,
        (Naked, true) => &mut flags.naked,
        (InlineHint, true) => &mut flags.inlinehint,
        (ReturnsTwice, true) => &mut flags.returns_twice,
        (UwTable, true) => &mut flags.uwtable,
        _ => return None,
    })
}

/// The masks of a list that [`lower`] has made.
pub(super) fn masks(attributes: &Attributes, list: AttributesId) -> Vec<SlotAndMask> {
    let mut masks: Vec<SlotAndMask> = Vec::new();
    for (slot, attribute) in attributes.iter(Some(list)) {
        let mut mask =
            masks.pop_if(|last| last.slot == slot).map_or(AttributeMask::default(), |it| it.mask);
        match *attribute {
            Attribute::Integer(Alignment, bytes) => mask.alignment = bytes as u16,
            Attribute::Integer(_, bytes) => mask.stack_alignment = bytes.ilog2() as u8 + 1,
            _ => attribute
                .kind()
                .and_then(|kind| flag(&mut mask.flags, kind, slot))
                .into_iter()
                .for_each(|it| *it = true),
        }
        masks.push(SlotAndMask { slot, mask });
    }
    // The reader of 3.0 wants rising slots, which puts the function's last.
    masks.sort_by_key(|entry| entry.slot.0);
    masks
}

fn name(attribute: &Attribute) -> String {
    match (attribute, attribute.kind()) {
        (Attribute::Text(key, _), _) => format!("attribute \"{key}\""),
        (_, Some(Alignment)) => "attribute align".into(),
        (_, Some(OptimizeNone)) => "attribute optnone".into(),
        (_, Some(StackProtectStrong)) => "attribute sspstrong".into(),
        (_, Some(Other(number))) => format!("attribute {number}"),
        (_, kind) => {
            kind.map(|kind| format!("attribute {kind:?}").to_lowercase()).unwrap_or_default()
        }
    }
}

/// The attribute that 3.0 has for this one, if any.
fn equivalent(
    all: &Attributes,
    list: Option<AttributesId>,
    slot: Slot,
    attribute: &Attribute,
) -> Result<Option<Attribute>> {
    let has = |slot, kind| all.find(list, slot, kind).is_some();
    let refuse_if = |is_binding| lacks(is_binding, name(attribute));
    let kind = match *attribute {
        // This is what clang 3.0 made of `force_align_arg_pointer`.
        Attribute::Text(ref key, _) if *key == "stackrealign" && !has(slot, StackAlignment) => {
            return Ok(Some(Attribute::Integer(StackAlignment, 16)));
        }
        Attribute::Text(ref key, ref value) => {
            let is_off = value.as_ref().is_some_and(|value| *value == "false");
            return refuse_if(!is_off && BINDING_KEYS.iter().any(|it| key == it)).map(|()| None);
        }
        Attribute::Integer(Alignment, bytes) if has(slot, ByVal) => {
            lacks(
                bytes > 1 << 15 || !bytes.is_power_of_two(),
                format_args!("byval with an alignment of {bytes}"),
            )?;
            return Ok(Some(attribute.clone()));
        }
        Attribute::Integer(StackAlignment, bytes) => {
            lacks(slot != Slot::FUNCTION, "alignstack on a parameter")?;
            lacks(bytes > 64 || !bytes.is_power_of_two(), format_args!("alignstack({bytes})"))?;
            return Ok(Some(attribute.clone()));
        }
        // 3.0 deletes a call that only reads, even if it would never return.
        Attribute::Integer(Memory, effects)
            if effects & MEMORY_WRITES == 0 && has(slot, WillReturn) =>
        {
            if effects & MEMORY_READS == 0 { ReadNone } else { ReadOnly }
        }
        Attribute::Integer(Captures, 0) => NoCapture,
        Attribute::Flag(StackProtectStrong) => StackProtectReq,
        _ => attribute.kind().unwrap_or(Other(0)),
    };
    refuse_if(matches!(
        kind,
        InAlloca
            | Preallocated
            | ByRef
            | SwiftSelf
            | SwiftError
            | SwiftAsync
            | NullPointerIsValid
            | StrictFp
            | Other(_)
    ))?;
    lacks(kind == StructRet && slot != Slot(1), "sret on any parameter but the first")?;
    Ok(flag(&mut AttributeFlags::default(), kind, slot).map(|_| Attribute::Flag(kind)))
}

/// Each list is lowered once, and what it loses is counted at each use.
#[derive(Default)]
struct Lists(HashMap<Option<AttributesId>, (Option<AttributesId>, Dropped)>);

impl Lists {
    fn lower(
        &mut self,
        module: &mut Module,
        list: Option<AttributesId>,
    ) -> Result<Option<AttributesId>> {
        if let Entry::Vacant(place) = self.0.entry(list) {
            let (mut kept, mut lost) = (Vec::new(), Dropped::default());
            for (slot, attribute) in module.attributes.iter(list) {
                match equivalent(&module.attributes, list, slot, attribute)? {
                    Some(old) => kept.push((slot, old)),
                    // The pointer's type says it now.
                    None if attribute.kind() == Some(ElementType) => {}
                    None => lost.note(&name(attribute)),
                }
            }
            place.insert((module.attributes.add(kept), lost));
        }
        let (lowered, lost) = &self.0[&list];
        module.dropped.merge(lost);
        Ok(*lowered)
    }
}

pub(super) fn lower(module: &mut Module) -> Result {
    let mut lists = Lists::default();
    for id in module.globals().map(|(id, _)| id).collect::<Vec<_>>() {
        let lowered = lists
            .lower(module, module[id].attributes)
            .map_err(|error| error.in_global(module.label(id)))?;
        module[id].attributes =
            lowered.filter(|_| matches!(module[id].kind, GlobalKind::Function(_)));
        if module[id].body().is_some() {
            module.build(id)?.rewrite(|code, id| {
                if let Op::Call(call) = &mut code.body[id].op {
                    call.attributes = lists.lower(code.module, call.attributes)?;
                }
                Ok(Rewrite::Keep)
            })?;
        }
    }
    Ok(())
}
