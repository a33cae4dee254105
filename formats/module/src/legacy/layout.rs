//! The data layout, and the padding that keeps structs as they were.

use foldhash::HashMap;

use super::lacks;
use crate::error::Result;
use crate::walk::Walk;
use crate::{Module, Type, TypeId};

/// Leaves the specifiers that 3.0 knows. It would take `p270:32:32` for the size of all pointers.
pub(super) fn lower(module: &mut Module) -> Result {
    let (mut kept, mut lost) = (Vec::new(), Vec::new());
    for part in module.layout_parts() {
        let fields: Vec<_> = part.split(':').collect();
        let (letter, number) = fields[0].split_at_checked(1).unwrap_or_default();
        match (letter, number) {
            ("p", "" | "0") => {
                let is_partly_address = fields.get(4).is_some_and(|index| *index != fields[1]);
                lacks(
                    is_partly_address,
                    format_args!("pointers whose index is narrower than they are: {part}"),
                )?;
                kept.push([&["p"], &fields[1..fields.len().min(4)]].concat().join(":"));
            }
            ("a", "") => kept.push(part.replacen('a', "a0", 1)),
            ("e" | "E" | "i" | "v" | "f" | "a" | "s" | "S" | "n", _) if fields[0] != "ni" => {
                kept.push(part.to_owned())
            }
            _ => lost.push(format!("data layout {part}")),
        }
    }
    lost.iter().for_each(|what| module.dropped.note(what));
    module.data_layout = kept.join("-").as_str().into();
    Ok(())
}

/// How a type lies in memory, in bytes.
#[derive(Clone, Copy)]
struct Extent {
    size: u64,
    alignment: u64,
    /// As the code generators of 3.0 have it, which align no integer more than `i64`.
    old_alignment: u64,
}

/// For each struct that 3.0 would lay out more tightly, the bytes to add before each field and
/// after the last.
pub(super) fn padding(module: &Module) -> HashMap<TypeId, Vec<u64>> {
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
    let Some(wide) = stated("i128").filter(|&wide| wide > narrow) else { return padding };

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
    let (mut extents, mut walk) = (vec![plain(0, 1); types.iter().len()], Walk::default());
    (0..extents.len()).for_each(|index| walk.start(index));
    let held = |index| {
        let ty = &types[TypeId::at(index)];
        ty.parts()
            .filter(move |_| matches!(ty, Type::Array { .. } | Type::Struct { .. }))
            .map(TypeId::index)
    };
    while let Some(index) = walk.next(held) {
        extents[index] = match types[TypeId::at(index)] {
            Type::Integer(width @ 65..) => {
                Extent { old_alignment: narrow, ..plain(width.div_ceil(8).into(), wide) }
            }
            Type::Integer(33..) => plain(8, narrow),
            Type::Integer(width) => number('i', width.max(8).next_power_of_two().into()),
            Type::Float(kind) => number('f', kind.bits().into()),
            Type::X86Mmx => number('v', 64),
            Type::Pointer { .. } => plain(
                (module.pointer_bits(0) / 8).into(),
                stated("p").or(stated("p0")).unwrap_or(8),
            ),
            Type::Vector { length, element, .. } => number(
                'v',
                u64::from(length)
                    * u64::from(types.scalar_bits(element).unwrap_or(module.pointer_bits(0))),
            ),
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
                    padding.insert(TypeId::at(index), gaps);
                }
                extent
            }
            _ => continue,
        };
    }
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
