//! The operations of `!DIExpression` that each release has.

use crate::release::Release;

const FRAGMENT: u64 = 0x1000;

/// The first release with this operation of DWARF or of LLVM's own, and the number of its operands.
fn operation(code: u64) -> (u8, usize) {
    match code {
        // deref, swap, xderef, minus, plus, stack_value; constu, plus_uconst
        0x06 | 0x16 | 0x18 | 0x1c | 0x22 | 0x9f => (5, 0),
        0x10 | 0x23 => (5, 1),
        FRAGMENT => (5, 2),
        // mul; dup, and, div, mod, not, or, the shifts, xor, lit0
        0x1e => (6, 0),
        0x12 | 0x1a | 0x1b | 0x1d | 0x20 | 0x21 | 0x24..=0x27 | 0x30 => (7, 0),
        // deref_size, tag_offset; convert
        0x94 | 0x1002 => (9, 1),
        0x1001 => (9, 2),
        // reg; breg, regx, entry_value; bregx
        0x50..=0x6f => (10, 0),
        0x70..=0x90 | 0x1003 => (10, 1),
        0x92 => (10, 2),
        // push_object_address; over, implicit_pointer; consts; arg
        0x97 => (11, 0),
        0x14 | 0x1004 => (12, 0),
        0x11 => (12, 1),
        0x1005 => (13, 1),
        // the comparisons; extract_bits
        0x29..=0x2e => (17, 0),
        0x1006 | 0x1007 => (19, 2),
        _ => (22, 0),
    }
}

/// If the release lacks one of an expression's operations, the fragment that the expression is for.
pub(super) fn rest(release: Release, mut elements: &[u64]) -> Option<&[u64]> {
    let mut is_known = true;
    while let Some(&code) = elements.first().filter(|&&code| code != FRAGMENT) {
        let (since, operands) = operation(code);
        is_known &= release.reaches(since);
        elements = elements.get(1 + operands..).unwrap_or_default();
    }
    (!is_known).then_some(elements)
}
