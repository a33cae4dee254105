//! The rules for a variant's fields.

use super::{at_most_one, refuse};
use crate::errors::Errors;
use crate::parse::{Derive, Field, Input, STORAGE_KEYS, Variant};
use crate::types::{
    inside_option, inside_view, is_bool, is_list, is_primitive, names_context, stored_type,
};

const LENGTH_KEYS: &[&str] = &["count", "len", "rest", "end"];
const FOLD_KEYS: &[&str] = &["fold", "escape"];

pub(super) fn all(input: &Input, variant: &Variant, errors: &mut Errors) {
    let holds_number =
        variant.attrs.unknown.is_present() && input.attrs.select.is_none() && !input.is_patterned;
    for (index, field) in variant.fields.iter().enumerate() {
        at_most_one(&field.keys, &["def", "use", "type", "target", "address"], errors);
        if input.is_mask() {
            flag(field, errors);
        } else {
            let why =
                "is for a flag of a mask; remove it, or add `#[op(mask = u32)]` to the struct";
            refuse(&field.keys, &["bit", "alias", "unknown"], why, errors);
        }
        if input.attrs.with.is_some() {
            not_stored(
                field,
                "has no effect, as the type has a codec of its own; remove it",
                errors,
            );
        } else if holds_number && index == 0 {
            not_stored(
                field,
                "does not apply to the field that keeps the number; remove it",
                errors,
            );
        } else {
            storage(field, errors);
            fold(input, variant, field, errors);
        }
    }
    let mut folded = variant.fields.iter().filter(|field| field.attrs.fold.is_some()).skip(1);
    if let Some(second) = folded.next() {
        refuse(
            &second.keys,
            &["fold"],
            "is already on another field; remove one, as an opcode holds only one",
            errors,
        );
    }
    let mut unknown =
        variant.fields.iter().filter(|field| field.attrs.unknown.is_present()).skip(1);
    if let Some(second) = unknown.next().filter(|_| input.is_mask()) {
        refuse(&second.keys, &["unknown"], "is already on another field; remove one", errors);
    }
    if !input.is_mask() && input.attrs.with.is_none() {
        order(&variant.fields, errors);
    }
}

fn not_stored(field: &Field, why: &str, errors: &mut Errors) {
    refuse(&field.keys, STORAGE_KEYS, why, errors);
    refuse(&field.keys, FOLD_KEYS, why, errors);
}

fn flag(field: &Field, errors: &mut Errors) {
    if field.attrs.unknown.is_present() {
        let why = "does not apply to the field that keeps unknown bits; remove it";
        refuse(&field.keys, &["bit", "alias"], why, errors);
        refuse(&field.keys, STORAGE_KEYS, why, errors);
    } else if is_bool(field.ty) {
        refuse(
            &field.keys,
            STORAGE_KEYS,
            "does not apply to a flag with no parameter; remove it",
            errors,
        );
    } else if inside_option(field.ty).is_some() {
        let why = "does not apply to a flag; remove it";
        refuse(&field.keys, &["when", "whole", "versions"], why, errors);
    } else if !field.damaged {
        errors.on(field.ty, "a flag is a `bool`, or an `Option` of its parameter");
    }
}

fn storage(field: &Field, errors: &mut Errors) {
    let Field { keys, attrs, ty, .. } = field;
    at_most_one(keys, LENGTH_KEYS, errors);
    at_most_one(keys, &["with", "nested"], errors);
    super::alignment(attrs.align.as_ref(), errors);
    if attrs.align.is_none() && !field.damaged {
        refuse(keys, &["origin"], "says where alignment counts from; add `align = 4`", errors);
    }
    if attrs.when.is_some() && inside_option(ty).is_none() {
        errors.on(ty, "a field with `when` can be absent; make its type an `Option`");
    }
    if is_primitive(stored_type(ty)) {
        let why = "is for a list or string; remove it, or change the type";
        refuse(keys, &["count", "len", "rest", "end", "each"], why, errors);
        let why = "is for a type with `#[derive(Instruction)]`; remove it, or change the type";
        refuse(keys, &["nested"], why, errors);
    }
    kept_context(field, errors);
    if attrs.whole.is_present() {
        if attrs.with.is_none() && !field.damaged {
            refuse(keys, &["whole"], "says what `with` applies to; add `with = Codec`", errors);
        }
        let why = "cannot be used with `whole`, as the codec does it all; remove one";
        refuse(keys, &["count", "len", "rest", "end", "each"], why, errors);
    } else if is_sequence(field) {
        let why = "does not reach the elements of a list; use `each`";
        refuse(keys, &["context"], why, errors);
    }
}

/// A `List` or a `View` keeps its context, so its type must name that.
fn kept_context(Field { keys, attrs, ty, damaged, .. }: &Field, errors: &mut Errors) {
    let ty = stored_type(ty);
    let (name, key) = if attrs.view.is_present() { ("View", "context") } else { ("List", "each") };
    match (keys.has_any(&[key]), names_context(ty, name)) {
        (true, Some(false)) => {
            let fix = format!("add the type of `{key}`, as in `{name}<'a, T, u8>`");
            errors.on(ty, format!("a `{name}` keeps the context that `{key}` gives; {fix}"));
        }
        (false, Some(true)) if !damaged && !keys.has_any(&["whole", "context"]) => {
            errors.on(ty, format!("this `{name}` names a context; give it one with `{key} = ...`"));
        }
        _ => {}
    }
    if attrs.view.is_present() {
        let why = "does not apply to a `View`; remove it, or move it into the viewed type";
        refuse(keys, &["whole", "count", "len", "rest", "end", "each", "fold"], why, errors);
        if inside_view(ty).is_none() {
            errors.on(ty, "a field with `view` stays in the input; make its type `View<'a, T>`");
        }
    }
}

fn is_sequence(field: &Field) -> bool {
    field.keys.has_any(LENGTH_KEYS) || field.attrs.each.is_some() || is_list(stored_type(field.ty))
}

fn fold(input: &Input, variant: &Variant, field: &Field, errors: &mut Errors) {
    let Field { keys, attrs, .. } = field;
    let Some(range) = &attrs.fold else {
        if !field.damaged {
            refuse(
                keys,
                &["escape"],
                "follows a range of opcodes; add `fold = 0..4` or the like",
                errors,
            );
        }
        return;
    };
    let has_number = input.is_enum() || input.derive == Derive::Instruction;
    if input.is_patterned {
        let why = "cannot be used with patterns; give the field bits, or a form for each value";
        refuse(keys, &["fold"], why, errors);
    } else if !has_number || input.attrs.select.is_some() || variant.attrs.unknown.is_present() {
        refuse(
            keys,
            &["fold"],
            "needs a variant with a stored number of its own; remove it",
            errors,
        );
    }
    if range.first.is_none() || range.last.is_none() {
        errors.at(range.span, "`fold` needs both ends of its range, as in `0..4`");
    }
    if attrs.escape.is_present() {
        let why = "does not apply to a folded integer; remove it";
        refuse(
            keys,
            &["whole", "nested", "each", "when", "align", "size", "versions"],
            why,
            errors,
        );
        refuse(keys, LENGTH_KEYS, why, errors);
    } else {
        let why = "has no effect, as the opcode holds this field; remove it, or add `escape`";
        refuse(keys, STORAGE_KEYS, why, errors);
    }
}

/// What the tokens show of where a field ends. The generated constants check the other types.
#[derive(PartialEq)]
enum Ending {
    Optional,
    Rest,
    Other,
}

fn ending(field: &Field) -> Ending {
    let Field { keys, ty, .. } = field;
    if keys.has_any(&["whole", "when", "versions"]) || field.damaged {
        Ending::Other
    } else if is_sequence(field) && !keys.has_any(&["count", "len", "end", "size"]) {
        Ending::Rest
    } else if inside_option(ty).is_some() {
        Ending::Optional
    } else {
        Ending::Other
    }
}

fn order(fields: &[Field], errors: &mut Errors) {
    let is_stored = |field: &&Field| field.attrs.fold.is_none() || field.attrs.escape.is_present();
    let stored: Vec<&Field> = fields.iter().filter(is_stored).collect();
    for (field, next) in stored.iter().zip(stored.iter().skip(1)) {
        // A type's name can hide an `Option`, so only a field that is surely required counts.
        let next_is_required = ending(next) == Ending::Other && is_primitive(next.ty);
        match ending(field) {
            Ending::Rest => errors.on(
                field.ty,
                "this runs to the end of the instruction, so nothing can follow it; \
                 move it last, or add `count` or `len`",
            ),
            Ending::Optional if next_is_required => errors.on(
                field.ty,
                "this is absent only at the end of the instruction, so a required operand cannot \
                 follow it; move it last, or add `when`",
            ),
            _ => {}
        }
    }
}
