//! The numbers of attributes, as words.

use crate::AttributeKind;

/// What follows the keyword of an attribute that has a number.
pub(super) fn argument(kind: AttributeKind, value: u64, is_in_set: bool) -> String {
    use AttributeKind::*;
    let (high, low) = (value >> 32, value as u32);
    let inside = match kind {
        Other(_) => return format!("=\"{value}\""),
        Alignment | StackAlignment if is_in_set => return format!("={value}"),
        Alignment => return format!(" {value}"),
        UwTable if value == 1 => "sync".into(),
        UwTable => return String::new(),
        AllocSize if low == u32::MAX => high.to_string(),
        AllocSize | VScaleRange => format!("{high},{low}"),
        AllocKind => format!("\"{}\"", set(value, ALLOCATIONS, ",")),
        NoFpClass if value == 0 => "none".into(),
        NoFpClass => set(value, FLOAT_CLASSES, " "),
        // Version 0, in the top byte, counts `errno` among the other memory.
        Memory if value >> 56 == 0 => memory(value & 0x3f | (value & 0x30) << 2),
        Memory => memory(value & 0xfff),
        Captures => captures(value >> 4 & 15, value & 15),
        _ => value.to_string(),
    };
    format!("({inside})")
}

type Masks = &'static [(u64, &'static str)];

#[rustfmt::skip]
const ALLOCATIONS: Masks = &[
    (1, "alloc"), (2, "realloc"), (4, "free"), (8, "uninitialized"), (16, "zeroed"), (32, "aligned"),
];

#[rustfmt::skip]
const FLOAT_CLASSES: Masks = &[
    (0x3ff, "all"), (3, "nan"), (1, "snan"), (2, "qnan"), (0x204, "inf"), (4, "ninf"),
    (0x200, "pinf"), (0x60, "zero"), (0x20, "nzero"), (0x40, "pzero"), (0x90, "sub"), (0x10, "nsub"),
    (0x80, "psub"), (0x108, "norm"), (8, "nnorm"), (0x100, "pnorm"),
];

const CAPTURES: Masks =
    &[(3, "address"), (1, "address_is_null"), (12, "provenance"), (4, "read_provenance")];

/// Each bit goes by the first mask that has it and is set in full.
fn set(mut bits: u64, masks: Masks, separator: &str) -> String {
    let mut words = Vec::new();
    for &(mask, word) in masks {
        if bits & mask == mask {
            bits &= !mask;
            words.push(word);
        }
    }
    words.join(separator)
}

fn captures(other: u64, returned: u64) -> String {
    let parts = |bits| if bits == 0 { "none".into() } else { set(bits, CAPTURES, ", ") };
    match other {
        _ if other == returned => parts(other),
        0 => format!("ret: {}", parts(returned)),
        _ => format!("{}, ret: {}", parts(other), parts(returned)),
    }
}

/// Each place has two bits.
pub(super) fn memory(bits: u64) -> String {
    const PLACES: [&str; 6] =
        ["argmem", "inaccessiblemem", "errnomem", "", "target_mem0", "target_mem1"];
    const ACCESSES: [&str; 4] = ["none", "read", "write", "readwrite"];
    let access = |place: usize| ACCESSES[(bits >> (2 * place) & 3) as usize];
    let other = access(3);
    let default = (other != "none" || bits == 0).then(|| other.to_owned());
    let special = (0..PLACES.len()).filter(|&place| access(place) != other);
    let special = special.map(|place| format!("{}: {}", PLACES[place], access(place)));
    Vec::from_iter(default.into_iter().chain(special)).join(", ")
}
