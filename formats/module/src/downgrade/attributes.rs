//! Attributes, in the forms that the release has.

use foldhash::HashMap;

use super::verdicts::Verdicts;
use super::{WITHOUT_C_LIBRARY, is_for, lacks, max_alignment};
use crate::AttributeKind::{self, *};
use crate::attributes::keyword;
use crate::error::Result;
use crate::memory::Effects;
use crate::release::{Feature, Release, Sort};
use crate::{
    Attribute, Attributes, AttributesId, Dialect, IndexMap, Module, Name, Op, Slot, TypeId,
};

/// The value of a function's string attribute.
pub(super) fn text<'a>(
    all: &'a Attributes,
    list: Option<AttributesId>,
    key: &str,
) -> Option<&'a str> {
    all.at(list, Slot::FUNCTION).find_map(|attribute| match attribute {
        Attribute::Text(own, Some(value)) if *own == key => {
            Some(str::from_utf8(value).unwrap_or("?"))
        }
        _ => None,
    })
}

pub(super) fn only_reads(all: &Attributes, list: Option<AttributesId>) -> bool {
    all.at(list, Slot::FUNCTION).any(|attribute| match *attribute {
        Attribute::Integer(Memory, effects) => Effects::of_memory(effects).only_reads(),
        _ => matches!(attribute.kind(), Some(ReadNone | ReadOnly)),
    })
}

/// What the attributes of one slot need to know about each other.
struct Neighbours {
    slot: Slot,
    is_by_value: bool,
    stack_alignment: u64,
    /// An old release deletes a call that only reads, even if it would never return.
    may_say_read_only: bool,
}

/// What a list becomes.
struct Lowered<'a> {
    release: Release,
    has_c_library: bool,
    is_nvptx: bool,
    kept: Vec<(Slot, Attribute)>,
    lost: Vec<&'a Attribute>,
    checks: Vec<Result>,
}

impl<'a> Lowered<'a> {
    fn new(module: &'a Module, release: Release, list: Option<AttributesId>) -> Self {
        let mut all: Vec<_> = module.attributes.iter(list).collect();
        all.sort_by_key(|(slot, _)| slot.0);
        let mut lowered = Self {
            release,
            has_c_library: !is_for(module, WITHOUT_C_LIBRARY),
            is_nvptx: is_for(module, &["nvptx"]),
            kept: Vec::new(),
            lost: Vec::new(),
            checks: Vec::new(),
        };
        for group in all.chunk_by(|left, right| left.0 == right.0) {
            let (slot, has) =
                (group[0].0, |kind| group.iter().any(|(_, it)| it.kind() == Some(kind)));
            let stack_alignment = group.iter().find_map(|(_, it)| match **it {
                Attribute::Integer(StackAlignment, bytes) => Some(bytes),
                _ => None,
            });
            let neighbours = Neighbours {
                slot,
                is_by_value: has(ByVal),
                stack_alignment: stack_alignment.unwrap_or(16),
                may_say_read_only: slot != Slot::FUNCTION
                    || has(WillReturn)
                    || module.dialect < Dialect::V5
                    || release.has(Feature::EndlessCalls),
            };
            let ways: Vec<_> =
                [StructRet, ByVal, Nest, InReg].into_iter().filter(|&it| has(it)).collect();
            if let [first, second, ..] = *ways {
                let (first, second) = (keyword(first), keyword(second));
                let is_refused = release.lacks(Feature::AttributeGroups);
                lowered.checks.push(lacks!(is_refused, "{first} together with {second}"));
            }
            for &(_, attribute) in group {
                match lowered.keep(attribute, &neighbours) {
                    Ok(true) => {}
                    Ok(false) => lowered.lost.push(attribute),
                    Err(error) => lowered.checks.push(Err(error)),
                }
            }
        }
        lowered
    }

    /// Keeps what the release has for `attribute`, and tells whether that is all of it.
    fn keep(&mut self, attribute: &Attribute, neighbours: &Neighbours) -> Result<bool> {
        let (release, slot) = (self.release, neighbours.slot);
        let has_masks = release.lacks(Feature::AttributeGroups);
        let old = match *attribute {
            // This is what clang 3.0 made of `force_align_arg_pointer`.
            Attribute::Text(ref key, _) if *key == "stackrealign" && has_masks => {
                Attribute::Integer(StackAlignment, neighbours.stack_alignment)
            }
            // Without a C library there is nothing for an optimizer to get wrong.
            Attribute::Text(ref key, _)
                if key.starts_with(b"no-builtin") && !self.has_c_library && !has_masks =>
            {
                attribute.clone()
            }
            // This is what CUDA's `-ftz` was.
            Attribute::Text(ref key, Some(ref mode))
                if *key == "denormal-fp-math-f32"
                    && mode.starts_with(b"preserve-sign")
                    && self.is_nvptx
                    && !has_masks
                    && !release.knows(Sort::StringAttribute, "denormal-fp-math-f32", "") =>
            {
                Attribute::Text("nvptx-f32ftz".into(), Some("true".into()))
            }
            Attribute::Text(ref key, ref value) => {
                let known = string_attribute(release, key, value.as_ref());
                return Ok(known.map(|it| self.kept.push((slot, it))).is_some());
            }
            Attribute::Integer(Alignment, bytes) => return self.keep_alignment(bytes, neighbours),
            Attribute::Integer(StackAlignment, bytes) => {
                let is_known =
                    slot == Slot::FUNCTION || release.has(Feature::ParameterStackAlignment);
                lacks!(!is_known, "alignstack on a parameter")?;
                lacks!(
                    has_masks && (bytes > 64 || !bytes.is_power_of_two()),
                    "alignstack({bytes})"
                )?;
                attribute.clone()
            }
            Attribute::Integer(Memory, stored) if release.has(Feature::MemoryEffects) => {
                Attribute::Integer(Memory, Effects::of_memory(stored).memory(release))
            }
            Attribute::Integer(Memory, stored) => return Ok(self.keep_effects(stored, neighbours)),
            Attribute::Integer(Captures, 0) if release.lacks(Feature::Captures) => {
                Attribute::Flag(NoCapture)
            }
            Attribute::Integer(Captures, _) if release.lacks(Feature::Captures) => {
                return Ok(false);
            }
            Attribute::Integer(UwTable, _) if release.lacks(Feature::UnwindTableKinds) => {
                Attribute::Flag(UwTable)
            }
            Attribute::Flag(StackProtectStrong) if has_masks => Attribute::Flag(StackProtectReq),
            Attribute::Flag(ReadNone | ReadOnly) if !neighbours.may_say_read_only => {
                return Ok(false);
            }
            Attribute::Flag(NullPointerIsValid)
                if !release.has_attribute(NullPointerIsValid, slot) =>
            {
                let (key, value) = ("null-pointer-is-valid".into(), Some("true".into()));
                return self.keep(&Attribute::Text(key, value), neighbours);
            }
            // The pointer's type says it now.
            Attribute::Type(ElementType, _) if release.lacks(Feature::OpaquePointers) => {
                return Ok(true);
            }
            Attribute::Type(kind, _) if needs_no_type(release, kind) => Attribute::Flag(kind),
            _ => attribute.clone(),
        };
        let is_late = old.kind() == Some(StructRet) && slot != Slot(1);
        lacks!(has_masks && is_late, "sret on any parameter but the first")?;
        let is_known = old.kind().is_none_or(|kind| release.has_attribute(kind, slot));
        self.kept.extend(is_known.then_some((slot, old)));
        Ok(is_known)
    }

    fn keep_alignment(&mut self, bytes: u64, neighbours: &Neighbours) -> Result<bool> {
        let has_masks = self.release.lacks(Feature::AttributeGroups);
        let most = if has_masks { 1 << 15 } else { 1 << (max_alignment(self.release).0 - 1) };
        let fits = bytes <= most && bytes.is_power_of_two();
        lacks!(neighbours.is_by_value && !fits, "byval with an alignment of {bytes}")?;
        let is_kept = fits && (neighbours.is_by_value || !has_masks);
        self.kept
            .extend(is_kept.then_some((neighbours.slot, Attribute::Integer(Alignment, bytes))));
        Ok(is_kept)
    }

    fn keep_effects(&mut self, stored: u64, neighbours: &Neighbours) -> bool {
        let (effects, mut said) = (Effects::of_memory(stored), Effects::ANY);
        for kind in effects.flags() {
            let is_safe = neighbours.may_say_read_only || !matches!(kind, ReadNone | ReadOnly);
            if is_safe && self.release.has_attribute(kind, neighbours.slot) {
                self.kept.push((neighbours.slot, Attribute::Flag(kind)));
                said = said.within(Effects::of_flag(kind).unwrap_or(said));
            }
        }
        said == effects
    }
}

/// Whether the release takes the type of such an argument from its pointer.
fn needs_no_type(release: Release, kind: AttributeKind) -> bool {
    match kind {
        ByVal => release.lacks(Feature::TypedByVal),
        StructRet => release.lacks(Feature::TypedStructRet),
        InAlloca => release.lacks(Feature::TypedInAlloca),
        _ => false,
    }
}

/// The attribute itself, or its older spelling, if the release knows one.
fn string_attribute(release: Release, key: &Name, value: Option<&Name>) -> Option<Attribute> {
    let (name, stated) = (key.to_string(), value.map(Name::to_string).unwrap_or_default());
    if name == "branch-target-enforcement" && release.knows(Sort::StringAttribute, &name, "") {
        let value = release.lacks(Feature::BareBranchProtection).then(|| "true".into());
        return (stated != "false").then(|| Attribute::Text(key.clone(), value));
    }
    if release.knows(Sort::StringAttribute, &name, &stated) {
        return Some(Attribute::Text(key.clone(), value.cloned()));
    }
    let (name, value) = match (&*name, &*stated) {
        ("frame-pointer", "non-leaf-no-reserve" | "reserved") => ("frame-pointer", "non-leaf"),
        ("frame-pointer", "non-leaf") => ("no-frame-pointer-elim-non-leaf", ""),
        ("frame-pointer", "all") => ("no-frame-pointer-elim", "true"),
        ("frame-pointer", "none") => ("no-frame-pointer-elim", "false"),
        _ => return None,
    };
    string_attribute(release, &name.into(), (!value.is_empty()).then(|| value.into()).as_ref())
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
        let Lowered { lost, mut checks, .. } = Lowered::new(module, verdicts.release, list);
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

/// Leaves what the release has, of lists that [`judge`] has passed. `new_types` is by old type.
pub(super) fn lower(module: &mut Module, release: Release, new_types: &[TypeId]) -> Result {
    let mut lists = HashMap::default();
    let mut lowered = |module: &mut Module, list| {
        *lists.entry(list).or_insert_with(|| {
            let mut kept = Lowered::new(module, release, list).kept;
            for (_, attribute) in &mut kept {
                if let Attribute::Type(_, ty) = attribute {
                    *ty = new_types[ty.index()];
                }
            }
            module.attributes.add(kept)
        })
    };
    for id in module.global_ids() {
        let has_place = module[id].function().is_some() || release.has(Feature::AttributeGroups);
        module[id].attributes = lowered(module, module[id].attributes).filter(|_| has_place);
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
