//! The keys that only the assembler and the listing read.

use super::refuse;
use crate::errors::Errors;
use crate::parse::{Derive, Field, Input};
use crate::types::{free_names, is_primitive};

pub(super) fn all(input: &Input, errors: &mut Errors) {
    let generics = &input.item.generics;
    let why = match input.derive {
        Derive::Operand => Some("is for `#[derive(Instruction)]`; remove it"),
        _ if generics.params.len() > generics.lifetimes().count() => {
            Some("cannot be used in a set with type or constant parameters; remove it")
        }
        _ => None,
    };
    if let Some(why) = why {
        refuse(&input.keys, &["pseudo"], why, errors);
        input.variants.iter().for_each(|it| refuse(&it.keys, &["spelling"], why, errors));
    }
    if input.derive == Derive::Operand && input.attrs.magic.is_none() && !input.damaged {
        refuse(&input.keys, &["conventions"], "is for a set or a file; move it there", errors);
    }
    for variant in &input.variants {
        variant.fields.iter().for_each(|it| field(it, &variant.fields, errors));
    }
}

fn field(Field { attrs, keys, ty, .. }: &Field, all: &[Field], errors: &mut Errors) {
    if is_primitive(ty) {
        refuse(keys, &["address"], "is for an `Abs` or a `Rel`; use one, or remove it", errors);
    }
    let names =
        attrs.default.iter().filter(|_| attrs.versions.is_none()).flat_map(|it| free_names(&**it));
    for name in names {
        if name == "cx" || all.iter().any(|it| it.member == syn::Member::Named(name.clone())) {
            errors.on(name, "a text's default is a constant; write one, or add `versions = 2..`");
        }
    }
}
