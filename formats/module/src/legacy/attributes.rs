//! Attributes, as the masks of 3.0.

use foldhash::HashMap;
use opcodec_bitcode::records::{AttributeMask, SlotAndMask};

use super::hints::Sort;
use super::lacks;
use super::verdicts::Verdicts;
use crate::AttributeKind::{self, *};
use crate::attributes::{keyword, mask_flags};
use crate::error::Result;
use crate::{Attribute, Attributes, AttributesId, Dialect, GlobalKind, IndexMap, Module, Op, Slot};

/// The bits of `memory(...)` that say that some location is read. The top byte is a version.
const MEMORY_READS: u64 = 0x55_5555_5555_5555;
const MEMORY_WRITES: u64 = MEMORY_READS << 1;

/// Whether 3.0 has this attribute without a value, at this slot.
#[rustfmt::skip]
fn is_flag(kind: AttributeKind, slot: Slot) -> bool {
    match kind {
        ZExt | SExt | InReg | StructRet | NoAlias | ByVal | Nest | NoCapture => slot != Slot::FUNCTION,
        NoReturn | NoUnwind | ReadNone | ReadOnly | NoInline | AlwaysInline | OptimizeForSize
        | StackProtect | StackProtectReq | NoRedZone | NoImplicitFloat | Naked | InlineHint
        | ReturnsTwice | UwTable => slot == Slot::FUNCTION,
        _ => false,
    }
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
            _ => mask_flags(&mut mask.flags)
                .for_each(|(is_set, kind)| *is_set |= attribute.kind() == Some(kind)),
        }
        masks.push(SlotAndMask { slot, mask });
    }
    // The reader of 3.0 wants rising slots, which puts the function's last.
    masks.sort_by_key(|entry| entry.slot.0);
    masks
}

/// The attributes of a list that are about the whole function.
pub(super) fn of_function(
    all: &Attributes,
    list: Option<AttributesId>,
) -> impl Iterator<Item = &Attribute> {
    all.iter(list).filter(|(slot, _)| *slot == Slot::FUNCTION).map(|(_, attribute)| attribute)
}

/// The value of a function's string attribute.
pub(super) fn text<'a>(
    all: &'a Attributes,
    list: Option<AttributesId>,
    key: &str,
) -> Option<&'a str> {
    of_function(all, list).find_map(|attribute| match attribute {
        Attribute::Text(own, Some(value)) if *own == key => {
            Some(str::from_utf8(value).unwrap_or("?"))
        }
        _ => None,
    })
}

pub(super) fn only_reads(all: &Attributes, list: Option<AttributesId>) -> bool {
    of_function(all, list).any(|attribute| match *attribute {
        Attribute::Integer(Memory, effects) => effects & MEMORY_WRITES == 0,
        _ => matches!(attribute.kind(), Some(ReadNone | ReadOnly)),
    })
}

/// What the attributes of one slot need to know about each other.
struct Neighbours {
    slot: Slot,
    is_by_value: bool,
    stack_alignment: u64,
    /// 3.0 deletes a call that only reads, even if it would never return.
    may_be_deleted: bool,
}

/// What a list becomes.
#[derive(Default)]
struct Lowered<'a> {
    kept: Vec<(Slot, Attribute)>,
    lost: Vec<&'a Attribute>,
    checks: Vec<Result>,
}

impl<'a> Lowered<'a> {
    fn new(module: &'a Module, list: Option<AttributesId>) -> Self {
        let mut all: Vec<_> = module.attributes.iter(list).collect();
        all.sort_by_key(|(slot, _)| slot.0);
        let mut lowered = Self::default();
        for group in all.chunk_by(|left, right| left.0 == right.0) {
            let has = |kind| group.iter().any(|(_, it)| it.kind() == Some(kind));
            let stack_alignment = group.iter().find_map(|(_, it)| match **it {
                Attribute::Integer(StackAlignment, bytes) => Some(bytes),
                _ => None,
            });
            let neighbours = Neighbours {
                slot: group[0].0,
                is_by_value: has(ByVal),
                stack_alignment: stack_alignment.unwrap_or(16),
                may_be_deleted: has(WillReturn) || module.dialect < Dialect::V5,
            };
            let ways: Vec<_> =
                [StructRet, ByVal, Nest, InReg].into_iter().filter(|&it| has(it)).collect();
            if let [first, second, ..] = *ways {
                let (first, second) = (keyword(first), keyword(second));
                lowered.checks.push(lacks!(true, "{first} together with {second}"));
            }
            for &(slot, attribute) in group {
                match equivalent(attribute, &neighbours) {
                    Ok(Some(old)) => lowered.kept.push((slot, old)),
                    // The pointer's type says it now.
                    Ok(None) if attribute.kind() == Some(ElementType) => {}
                    Ok(None) => lowered.lost.push(attribute),
                    Err(error) => lowered.checks.push(Err(error)),
                }
            }
        }
        lowered
    }
}

/// The attribute that 3.0 has for this one, if any.
fn equivalent(attribute: &Attribute, neighbours: &Neighbours) -> Result<Option<Attribute>> {
    let slot = neighbours.slot;
    let kind = match *attribute {
        // This is what clang 3.0 made of `force_align_arg_pointer`.
        Attribute::Text(ref key, _) if *key == "stackrealign" => {
            return Ok(Some(Attribute::Integer(StackAlignment, neighbours.stack_alignment)));
        }
        Attribute::Integer(Alignment, bytes) if neighbours.is_by_value => {
            lacks!(
                bytes > 1 << 15 || !bytes.is_power_of_two(),
                "byval with an alignment of {bytes}"
            )?;
            return Ok(Some(attribute.clone()));
        }
        Attribute::Integer(StackAlignment, bytes) => {
            lacks!(slot != Slot::FUNCTION, "alignstack on a parameter")?;
            lacks!(bytes > 64 || !bytes.is_power_of_two(), "alignstack({bytes})")?;
            return Ok(Some(attribute.clone()));
        }
        Attribute::Integer(Memory, effects) if effects & MEMORY_WRITES == 0 => {
            if effects & MEMORY_READS == 0 { ReadNone } else { ReadOnly }
        }
        Attribute::Integer(Captures, 0) => NoCapture,
        Attribute::Flag(StackProtectStrong) => StackProtectReq,
        _ => attribute.kind().unwrap_or(Other(0)),
    };
    if matches!(kind, ReadNone | ReadOnly) && !neighbours.may_be_deleted {
        return Ok(None);
    }
    lacks!(kind == StructRet && slot != Slot(1), "sret on any parameter but the first")?;
    Ok(is_flag(kind, slot).then_some(Attribute::Flag(kind)))
}

/// Counts the hints that each list loses, and refuses the rest at the first use of the list.
pub(super) fn judge(module: &mut Module, verdicts: &mut Verdicts<'_>) -> Result {
    // For each list, and whether it is on an intrinsic: how often it is used, and where first.
    let mut uses = IndexMap::default();
    for (id, global) in module.globals() {
        let mut count = |key, call| uses.entry(key).or_insert((0, id, call)).0 += 1;
        // The attributes of an intrinsic follow from its name.
        count((global.attributes.filter(|_| module.intrinsic(id.into()).is_none()), false), None);
        let Some(body) = global.body() else { continue };
        for id in body.instructions() {
            if let (Op::Call(call), &[callee, ..]) = (body[id].op, body.operands(id)) {
                count((call.attributes, module.intrinsic(callee).is_some()), Some((body, id)));
            }
        }
    }
    let mut dropped = module.dropped.clone();
    for ((list, is_of_intrinsic), (count, global, call)) in uses {
        let Lowered { lost, mut checks, .. } = Lowered::new(module, list);
        for attribute in lost {
            let label = match (attribute, attribute.kind()) {
                (Attribute::Text(key, value), _) => {
                    let value = value.as_ref().map(ToString::to_string).unwrap_or_default();
                    verdicts.may_drop(Sort::StringAttribute, &key.to_string(), &value)
                }
                // It becomes an argument.
                (_, Some(Alignment)) if is_of_intrinsic => continue,
                (_, kind) => {
                    verdicts.may_drop(Sort::Attribute, &kind.map(keyword).unwrap_or_default(), "")
                }
            };
            checks.push(label.map(|label| dropped.add(&label, count)));
        }
        for mut error in checks.into_iter().filter_map(Result::err) {
            if let Some((body, id)) = call {
                error = error.about(module.describe(body, id));
            }
            verdicts.record_in(&module.label(global), Err(error))?;
        }
    }
    module.dropped = dropped;
    Ok(())
}

/// Leaves what 3.0 has, of lists that [`judge`] has passed.
pub(super) fn lower(module: &mut Module) -> Result {
    let mut lists = HashMap::default();
    let mut lowered = |module: &mut Module, list| {
        *lists.entry(list).or_insert_with(|| {
            let kept = Lowered::new(module, list).kept;
            module.attributes.add(kept)
        })
    };
    for id in module.global_ids() {
        let list = lowered(module, module[id].attributes);
        module[id].attributes = list.filter(|_| matches!(module[id].kind, GlobalKind::Function(_)));
        if module[id].body().is_some() {
            let mut code = module.build(id)?;
            for id in code.body.instructions().collect::<Vec<_>>() {
                if let Op::Call(call) = &mut code.body[id].op {
                    call.attributes = lowered(code.module, call.attributes);
                }
            }
        }
    }
    Ok(())
}
