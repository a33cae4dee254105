//! The data layout, and the padding that keeps structs as they were.

use foldhash::{HashMap, HashSet};

use super::verdicts::Verdicts;
use super::{AARCH64, AMD_GPUS, X86, is_for, lacks};
use crate::error::Result;
use crate::release::{Feature, Release, Sort};
use crate::{Dialect, FloatKind, Module, Type, TypeId, Types};

/// Leaves the specifiers that the release knows.
pub(super) fn lower(module: &mut Module, verdicts: &mut Verdicts<'_>) -> Result {
    let has_stack_space = is_for(module, AMD_GPUS) && module.layout_address_space('A') != 0;
    let is_misread = has_stack_space && verdicts.lacks(Feature::AmdGpuSpaces);
    verdicts.record(lacks!(is_misread, "address spaces that AMD's GPUs have today"))?;
    let (mut kept, mut lost) = (Vec::new(), Vec::new());
    for part in module.layout_parts() {
        match specifier(module, verdicts.release, part) {
            Ok(Some(part)) => kept.push(part),
            Ok(None) => lost.push(part.escape_debug().to_string()),
            Err(error) => verdicts.record(Err(error))?,
        }
    }
    let has_defaults = module.dialect > Dialect::V3_1 && !module.data_layout.is_empty();
    if has_defaults && verdicts.lacks(Feature::LayoutDefaults) {
        add_defaults(&module.types, &mut kept);
    }
    for part in lost {
        let label = verdicts.may_drop(Sort::Layout, &part, "");
        verdicts.record(label.map(|label| module.dropped.note(&label)))?;
    }
    module.data_layout = kept.join("-").as_str().into();
    Ok(())
}

/// One part of a layout as the release spells it, if it has it.
fn specifier(module: &Module, release: Release, part: &str) -> Result<Option<String>> {
    let fields: Vec<_> = part.split(':').collect();
    let is_old = release.lacks(Feature::LayoutDefaults);
    Ok(match fields[0].split_at_checked(1).unwrap_or_default() {
        // 3.0 would take `p270:32:32` for the size of all pointers.
        ("p", space) if !matches!(space, "" | "0") && release.lacks(Feature::AddressSpaces) => None,
        ("p", space) => {
            let has_flags = space.starts_with(char::is_alphabetic);
            lacks!(has_flags && release.lacks(Feature::PointerLayoutFlags), "data layout {part}")?;
            if release.has(Feature::IndexWidths) {
                return Ok(Some(part.to_owned()));
            }
            let is_partly_address = fields.get(4).is_some_and(|index| *index != fields[1]);
            lacks!(is_partly_address, "pointers whose index is narrower than they are: {part}")?;
            let name = if space == "0" { "p" } else { fields[0] };
            Some([&[name], &fields[1..fields.len().min(4)]].concat().join(":"))
        }
        ("a", "") if is_old => Some(part.replacen('a', "a0", 1)),
        // Only later releases compile for AArch64, and they take the `_` before each symbol
        // from here. 3.0 passes over a letter that it does not know.
        ("m", "") if part == "m:o" && is_for(module, AARCH64) => Some(part.to_owned()),
        _ => release.knows(Sort::Layout, part, "").then(|| part.to_owned()),
    })
}

/// States what goes without saying today. 3.0 assumes big-endian, and fails on a wide float that
/// has no alignment.
fn add_defaults(types: &Types, parts: &mut Vec<String>) {
    if !parts.iter().any(|part| part == "e" || part == "E") {
        parts.insert(0, "e".to_owned());
    }
    for bits in [80, 128] {
        let is_float = |kind: FloatKind| kind.bits() == bits;
        let is_used =
            types.iter().any(|(_, ty)| matches!(*ty, Type::Float(kind) if is_float(kind)));
        let start = format!("f{bits}:");
        if is_used && !parts.iter().any(|part| part.starts_with(&start)) {
            parts.push(start + "128:128");
        }
    }
}

/// The address spaces whose pointers have no stable bits, as those of a moving collector.
pub(super) fn non_integral_spaces(module: &Module) -> HashSet<u32> {
    let lists = module.layout_parts().filter_map(|part| part.strip_prefix("ni:"));
    lists.flat_map(|list| list.split(':')).filter_map(|number| number.parse().ok()).collect()
}

/// Whether it is a vector whose lanes are not whole bytes.
pub(super) fn is_bit_packed(types: &Types, ty: TypeId) -> bool {
    types.lanes(ty).is_some() && types.scalar_bits(ty).is_some_and(|width| width % 8 != 0)
}

/// For each type, whether it is or holds such a vector.
pub(super) fn holders_of_bit_packed(types: &Types) -> Vec<bool> {
    types.holders(|ty| is_bit_packed(types, ty))
}

/// For each type, how many registers of 64 bits its integers and pointers take.
pub(super) fn general_registers(types: &Types) -> Vec<u64> {
    types.bottom_up(|id, counts: &[u64]| match types[id] {
        Type::Integer(width) => width.div_ceil(64).into(),
        Type::Pointer { .. } => 1,
        Type::Array { length, element } => counts[element.index()].saturating_mul(length),
        ref ty => ty.members().fold(0, |sum, member| counts[member.index()].saturating_add(sum)),
    })
}

/// How a type lies in memory, in bytes.
#[derive(Clone, Copy, Default)]
struct Extent {
    size: u64,
    alignment: u64,
    /// As old code generators have it, which align no integer more than `i64`.
    old_alignment: u64,
}

/// Whether the release's code generator aligns `i128` as the module's layout says.
fn aligns_i128(module: &Module, release: Release) -> bool {
    release.has(match () {
        () if is_for(module, X86) => Feature::AlignedI128OnX86,
        () if is_for(module, &["mips", "powerpc", "ppc", "sparc", "wasm"]) => {
            Feature::AlignedI128Elsewhere
        }
        () if is_for(module, &["nvptx"]) => Feature::AlignedI128OnNvptx,
        () => Feature::LayoutDefaults,
    })
}

/// For each struct that the release would lay out more tightly, the bytes to add before each field and
/// after the last.
pub(super) fn padding(module: &Module, release: Release) -> HashMap<TypeId, Vec<u64>> {
    let stated: HashMap<&str, u64> = (module.layout_parts())
        .filter_map(|part| {
            let mut fields = part.split(':');
            let key = fields.next()?;
            let bits: u64 = fields.nth(key.starts_with('p').into())?.parse().ok()?;
            Some((key, (bits / 8).max(1)))
        })
        .collect();
    let stated = |key: &str| stated.get(key).copied();
    let (narrow, mut padding) = (stated("i64").unwrap_or(4), HashMap::default());
    let Some(wide) = stated("i128").filter(|&wide| wide > narrow && !aligns_i128(module, release))
    else {
        return padding;
    };

    let plain = |bytes: u64, alignment| Extent {
        size: round(bytes, alignment),
        alignment,
        old_alignment: alignment,
    };
    let number = |letter, bits: u64| {
        let bytes = bits.div_ceil(8);
        plain(bytes, stated(&format!("{letter}{bits}")).unwrap_or(bytes.next_power_of_two()))
    };
    let types = &module.types;
    types.bottom_up(|id, extents: &[Extent]| match types[id] {
        Type::Integer(width @ 65..) => {
            Extent { old_alignment: narrow, ..plain(width.div_ceil(8).into(), wide) }
        }
        Type::Integer(33..) => plain(8, narrow),
        Type::Integer(width) => number('i', width.max(8).next_power_of_two().into()),
        Type::Float(kind) => number('f', kind.bits().into()),
        Type::X86Mmx => number('v', 64),
        Type::Pointer { .. } => {
            plain((module.pointer_bits(0) / 8).into(), stated("p").or(stated("p0")).unwrap_or(8))
        }
        Type::Vector { length, element, .. } => {
            let lane = types.scalar_bits(element).unwrap_or(module.pointer_bits(0));
            number('v', u64::from(length) * u64::from(lane))
        }
        Type::Array { length, element } => {
            let element = extents[element.index()];
            Extent { size: element.size.saturating_mul(length), ..element }
        }
        Type::Struct { ref fields, packed: true, .. } => plain(
            fields.iter().fold(0, |sum, field| extents[field.index()].size.saturating_add(sum)),
            1,
        ),
        Type::Struct { ref fields, ref name, .. } => {
            let (extent, gaps) = lay_out(fields.iter().map(|field| extents[field.index()]));
            // The pair that `cmpxchg` and the overflow intrinsics give must keep its form.
            let is_result = name.is_none() && matches!(**fields, [_, TypeId::I1]);
            if gaps.iter().any(|&gap| gap > 0) && !is_result {
                padding.insert(id, gaps);
            }
            extent
        }
        _ => plain(0, 1),
    });
    padding
}

fn round(size: u64, alignment: u64) -> u64 {
    size.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
}

fn lay_out(fields: impl Iterator<Item = Extent>) -> (Extent, Vec<u64>) {
    let (mut whole, mut gaps) = (Extent { size: 0, alignment: 1, old_alignment: 1 }, Vec::new());
    let mut align = |end: u64, next: Extent| {
        let start = round(end, next.alignment);
        gaps.push(if start == round(end, next.old_alignment) { 0 } else { start - end });
        start
    };
    for field in fields {
        whole.size = align(whole.size, field).saturating_add(field.size);
        whole.alignment = whole.alignment.max(field.alignment);
        whole.old_alignment = whole.old_alignment.max(field.old_alignment);
    }
    whole.size = align(whole.size, whole);
    (whole, gaps)
}
