//! What generated code calls to go between numbers, variants and the fields that numbers hold.

use crate::error::{Error, ErrorKind};
use crate::operand::{Integer, convert};

/// The index that no variant has.
pub const NO_VARIANT: u16 = u16::MAX;

/// The highest number that a [`dense_table`] can have.
pub const LAST_DENSE: u64 = u16::MAX as u64;

/// The length of the [`dense_table`] of these runs.
pub const fn dense_length(mut runs: &[[u64; 3]]) -> usize {
    let mut highest = 0;
    while let [[first, last, _], later @ ..] = runs {
        if *first <= LAST_DENSE && *last > highest {
            highest = if *last < LAST_DENSE { *last } else { LAST_DENSE };
        }
        runs = later;
    }
    highest as usize + 1
}

/// A table from number to variant, made from runs of `[first number, last number, variant]`.
#[allow(clippy::indexing_slicing, reason = "it runs at compile time")]
pub const fn dense_table<const N: usize>(runs: &[[u64; 3]]) -> [u16; N] {
    let mut table = [NO_VARIANT; N];
    let mut rest = runs;
    while let [[first, last, variant], later @ ..] = rest {
        let mut number = *first;
        while number <= *last && number <= LAST_DENSE {
            table[number as usize] = *variant as u16;
            number += 1;
        }
        rest = later;
    }
    table
}

/// The variant that a [`dense_table`] has for `number`.
#[inline]
pub const fn look_up(table: &[u16], number: u64) -> u16 {
    #[allow(clippy::indexing_slicing, reason = "`get` is not const, and the index is checked")]
    if number < table.len() as u64 { table[number as usize] } else { NO_VARIANT }
}

/// The index of the variant that has this name or alias.
pub fn find_name(names: &[&str], aliases: &[(&str, usize)], name: &str) -> Option<usize> {
    let alias = || aliases.iter().find(|(alias, _)| *alias == name).map(|&(_, index)| index);
    names.iter().position(|known| *known == name).or_else(alias)
}

/// The value of a field with a `when` attribute, if it is there exactly when the condition holds.
#[inline]
pub fn present_when<T>(condition: bool, value: &Option<T>) -> Result<Option<&T>, Error> {
    match (condition, value) {
        (true, None) => Err(Error::invalid("it must be present, as its condition holds")),
        (false, Some(_)) => {
            Err(Error::invalid("it must be absent, as its condition does not hold"))
        }
        _ => Ok(value.as_ref()),
    }
}

/// A length or a variant's number, as an attribute computed it or a catch-all holds it.
#[inline]
pub fn number<T: Integer>(value: &T) -> Result<u64, Error> {
    convert(value.to_i128())
}

/// A field's value from a number that is not stored as that field: an opcode, a tag or mask bits.
#[inline]
pub fn field_from<T: Integer>(value: i128) -> Result<T, Error> {
    convert(value)
}

/// The distance from a variant's first opcode to the one that holds `value`, if one does.
#[inline]
pub fn fold<T: Integer>(value: &T, first: i128, count: u64) -> Option<u64> {
    u64::try_from(value.to_i128() - first).ok().filter(|&offset| offset < count)
}

/// The error for a value that no opcode holds.
#[cold]
pub fn not_foldable() -> Error {
    Error::invalid("it is outside the range that the opcodes hold")
}

/// The error for a catch-all that holds a number which a variant, or a flag, has.
#[cold]
pub fn not_unknown(value: u64) -> Error {
    ErrorKind::InvalidValue { value, reason: "is known, so it cannot be written as unknown" }.into()
}

/// The error for a variant other than the one that the context selects.
#[cold]
pub fn not_selected() -> Error {
    Error::invalid("the context selects another variant")
}

/// The error for a variant that this version of its set lacks.
#[cold]
pub fn not_in_version(version: u32) -> Error {
    ErrorKind::NotInVersion { version }.into()
}

/// The error for a number that no variant of the enum `of` has.
#[cold]
#[inline]
pub fn unknown_value(of: &'static str, value: u64) -> Error {
    ErrorKind::UnknownValue { of, value }.into()
}

/// The error for bits that no flag of the mask `of` has.
#[cold]
#[inline]
pub fn unknown_bits(of: &'static str, bits: u64) -> Error {
    ErrorKind::UnknownBits { of, bits }.into()
}

/// For each variant, its shape's function and its place among that shape's variants.
#[allow(clippy::indexing_slicing, reason = "it runs at compile time")]
pub const fn by_variant<F: Copy, const N: usize>(
    shapes: &[F],
    shape_of: &[u16; N],
) -> [(F, u16); N] {
    let (mut table, mut members) = ([(shapes[0], 0); N], [0; N]);
    let mut index = 0;
    while index < N {
        let shape = shape_of[index] as usize;
        table[index] = (shapes[shape], members[shape]);
        members[shape] += 1;
        index += 1;
    }
    table
}

/// Whether each of `keys` is one of `chosen`.
#[allow(clippy::indexing_slicing, reason = "it runs at compile time")]
pub const fn among<const N: usize>(keys: &[u32; N], chosen: Option<&[u32]>) -> [bool; N] {
    let Some(mut chosen) = chosen else { return [true; N] };
    let mut found = [false; N];
    while let [key, rest @ ..] = chosen {
        let mut index = 0;
        while index < N {
            found[index] |= keys[index] == *key;
            index += 1;
        }
        chosen = rest;
    }
    found
}
