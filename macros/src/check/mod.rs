//! The rules that tie attributes together. Rules about numbers are in `model`, which settles them.

mod field;
mod file;
mod text;

use syn::Data;

use crate::errors::Errors;
use crate::parse::{Derive, Input, Key, Keys, Variant};

/// Variants and fields are counted in 16 bits, of which one value means "none".
const MOST_MEMBERS: usize = u16::MAX as usize;

const NUMBERING_KEYS: &[&str] = &["code", "versions", "encoding"];

pub(crate) fn input(input: &Input, errors: &mut Errors) {
    item_keys(input, errors);
    item_body(input, errors);
    file::item(input, errors);
    text::all(input, errors);
    for variant in &input.variants {
        variant_keys(input, variant, errors);
        field::all(input, variant, errors);
        file::fields(input, variant, errors);
    }
    catch_all(input, errors);
    patterns(input, errors);
}

/// A writer reads its own bits back at their position modulo this.
const MOST_ALIGNMENT: u64 = 1 << 16;

fn alignment(align: Option<&Key<u64>>, errors: &mut Errors) {
    if let Some(align) = align.filter(|it| !it.is_power_of_two() || it.value > MOST_ALIGNMENT) {
        errors.at(align.span, format!("use a power of two from 1 to {MOST_ALIGNMENT}"));
    }
}

fn patterns(input: &Input, errors: &mut Errors) {
    if input.is_patterned {
        let why = "cannot be used with patterns, which say how it is stored; remove it";
        refuse(&input.keys, &["select", "tag", "mask", "with"], why, errors);
    }
    let mut names = Vec::new();
    for (name, _) in input.attrs.layout.iter().flat_map(|layouts| &layouts.0) {
        if names.contains(&name) {
            errors.on(name, "another layout has this name; rename one");
        }
        names.push(name);
    }
    for Variant { keys, damaged, .. } in &input.variants {
        if input.is_patterned {
            refuse(keys, &["fallback"], "cannot be used with patterns; remove it", errors);
        } else if !damaged && !input.damaged {
            refuse(keys, &["rank"], "orders patterns that overlap; add `bits`", errors);
        }
    }
}

/// Reports each of `names` that is present, with `why` after its name.
fn refuse(keys: &Keys, names: &[&str], why: &str, errors: &mut Errors) {
    for (key, span) in keys.among(names) {
        errors.at(span, format!("`{key}` {why}"));
    }
}

/// Reports all but the first of `names` that are present.
fn at_most_one(keys: &Keys, names: &[&str], errors: &mut Errors) {
    let mut present = keys.among(names);
    let Some((first, _)) = present.next() else { return };
    for (key, span) in present.filter(|(key, _)| *key != first) {
        errors.at(span, format!("`{key}` cannot be used with `{first}`; remove one"));
    }
}

fn item_keys(input: &Input, errors: &mut Errors) {
    let Input { keys, attrs, .. } = input;
    if input.derive == Derive::Instruction {
        let why = "is for `#[derive(Operand)]`; remove it";
        refuse(keys, &["stream", "tag", "mask", "prefix", "with"], why, errors);
        at_most_one(keys, &["visitor", "no_visitor"], errors);
        at_most_one(keys, &["builder", "no_builder"], errors);
        at_most_one(keys, &["handler", "no_handler"], errors);
        if attrs.format.is_none() && !input.damaged {
            let message =
                "an instruction set needs a format; add `#[op(format = Bytes)]` or another";
            errors.on(&input.item.ident, message);
        }
    } else {
        let why = "is for `#[derive(Instruction)]`; remove it";
        refuse(keys, &["format", "opcodes", "visitor", "syntax", "data", "fill"], why, errors);
        refuse(
            keys,
            &["builder", "handler", "no_visitor", "no_builder", "no_handler"],
            why,
            errors,
        );
        if input.is_enum() {
            refuse(keys, &["mask", "prefix"], "is for a struct; remove it", errors);
            at_most_one(keys, &["tag", "select", "with"], errors);
        } else {
            refuse(keys, &["tag"], "is for an enum; remove it", errors);
            at_most_one(keys, &["mask", "prefix"], errors);
            at_most_one(keys, &["mask", "with"], errors);
        }
    }
    if !input.is_enum() {
        refuse(keys, &["select", "reserved"], "is for an enum; remove it", errors);
        if input.derive == Derive::Instruction {
            refuse(keys, &["data"], "is for an enum; use a constant", errors);
        }
    }
    if let Some(syntax) =
        attrs.syntax.as_ref().filter(|s| s.value != "Commas" && s.value != "Assignment")
    {
        errors.at(syntax.span, "unknown syntax; use `Commas` or `Assignment`");
    }
    if attrs.context.is_none() && !input.damaged {
        refuse(keys, &["select"], NEEDS_CONTEXT, errors);
    }
}

const NEEDS_CONTEXT: &str = "needs a context; add `#[op(context = Type)]` to the enum or struct";

fn item_body(input: &Input, errors: &mut Errors) {
    let name = &input.item.ident;
    if matches!(&input.item.data, Data::Enum(body) if body.variants.is_empty()) {
        errors.on(name, "an enum with no variants has no encoding; add one");
    }
    if input.variants.len() > MOST_MEMBERS {
        errors.on(name, format!("the limit is {MOST_MEMBERS} variants; nest some in another set"));
    }
    for variant in &input.variants {
        if variant.fields.len() > MOST_MEMBERS {
            errors.on(variant.ident, format!("the limit is {MOST_MEMBERS} fields; use a list"));
        }
    }
}

fn variant_keys(input: &Input, variant: &Variant, errors: &mut Errors) {
    let Variant { keys, attrs, .. } = variant;
    alignment(attrs.align.as_ref(), errors);
    if input.is_mask() || input.attrs.with.is_some() {
        let why = "has no effect with `mask` or `with` on the type; remove it";
        refuse(keys, &["require", "pad"], why, errors);
    }
    if input.derive == Derive::Operand {
        let why = "is for `#[derive(Instruction)]`; remove it";
        refuse(keys, &["terminator", "then", "fallback", "data", "align"], why, errors);
    } else if input.attrs.data.is_none() && !input.damaged {
        refuse(keys, &["data"], "needs a type; add `#[op(data = Type)]` to the enum", errors);
    }
    if input.derive == Derive::Operand && !input.is_enum() {
        let why = "is for a variant or an instruction; remove it";
        return refuse(
            keys,
            &["code", "name", "alias", "versions", "encoding", "unknown"],
            why,
            errors,
        );
    }
    if input.attrs.context.is_none() && !input.damaged {
        refuse(keys, &["versions", "encoding"], NEEDS_CONTEXT, errors);
        if input.derive == Derive::Instruction {
            refuse(keys, &["then"], NEEDS_CONTEXT, errors);
        }
    }
    if !attrs.encoding.is_empty() {
        refuse(
            keys,
            &["code", "versions"],
            "belongs inside `encoding(...)`; move it there",
            errors,
        );
    }
    if variant.discriminant.is_some() {
        let why = "repeats the number that the discriminant gives; remove one";
        refuse(keys, &["code"], why, errors);
    }
}

fn catch_all(input: &Input, errors: &mut Errors) {
    let mut first = None;
    for variant in &input.variants {
        let Variant { keys, attrs, .. } = variant;
        if !attrs.unknown.is_present() {
            if input.derive == Derive::Instruction && !variant.damaged {
                refuse(keys, &["fallback"], "is for the catch-all; add `unknown`", errors);
            }
            continue;
        }
        if !input.is_enum() {
            if input.derive == Derive::Instruction {
                refuse(keys, &["unknown"], "is for a variant of an enum; remove it", errors);
            }
            continue;
        }
        let first = *first.get_or_insert(variant.ident);
        if first != variant.ident {
            refuse(keys, &["unknown"], &format!("is already on `{first}`; remove one"), errors);
        }
        let why = "does not apply to the catch-all, which takes every free number; remove it";
        refuse(keys, NUMBERING_KEYS, why, errors);
        refuse(keys, &["alias"], why, errors);
        if input.attrs.select.is_some() {
            refuse(keys, &["fallback"], "cannot be used with `select`; remove it", errors);
        } else if variant.fields.is_empty() && !input.is_patterned {
            let message =
                "the catch-all must keep the number; give it an integer as its first field";
            errors.on(variant.ident, message);
        }
        if input.item.generics.type_params().next().is_some() {
            refuse(keys, &["fallback"], "cannot be used with type parameters; remove it", errors);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// These items are too large for a file among the compile-error tests.
    #[test]
    fn members_past_the_limit_are_refused() {
        let errors_of = |source: String| {
            let (item, mut errors) = (syn::parse_str(&source).unwrap(), Errors::default());
            input(&crate::parse::input(Derive::Operand, &item, &mut errors), &mut errors);
            errors.into_tokens().unwrap_or_default().to_string()
        };
        let members = "A,".repeat(65_536);
        assert!(errors_of(format!("enum E {{ {members} }}")).contains("limit is 65535 variants"));
        assert!(errors_of(format!("struct S({members});")).contains("limit is 65535 fields"));
    }
}
