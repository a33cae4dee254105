//! The rules for what whole files are made of: headers, bodies, tables and types that hold themselves.

use syn::{Expr, ExprLit, Lit};

use super::{NEEDS_CONTEXT, at_most_one, refuse};
use crate::errors::Errors;
use crate::parse::{Derive, Field, Input, Variant};
use crate::types::{
    free_names, holds_directly, inside_list, inside_option, is_generic_named, is_list,
    is_primitive, kept_in_input, names_context, stored_type, table_index, unwrapped,
};

const FOR_A_GROUP: &str =
    "is for a struct with `#[derive(Operand)]` and no `mask`, `bits` or `with`; move it to one";

fn is_group(input: &Input) -> bool {
    let is_plain = !input.is_patterned && !input.keys.has_any(&["mask", "with"]);
    input.derive == Derive::Operand && !input.is_enum() && is_plain
}

fn has_named_fields(variant: &Variant) -> bool {
    variant.fields.iter().all(|field| matches!(field.member, syn::Member::Named(_)))
}

pub(super) fn item(input: &Input, errors: &mut Errors) {
    let (keys, generics) = (&input.keys, &input.item.generics);
    let Some(group) = input.variants.first().filter(|_| is_group(input)) else {
        return refuse(keys, &["magic", "defined_once"], FOR_A_GROUP, errors);
    };
    if group.fields.len() != 1 {
        let why = "is for a newtype of an integer, such as `struct Value(u32)`; move it there";
        refuse(keys, &["defined_once"], why, errors);
    }
    if input.sets_version {
        let why = "cannot be used with `file_version`, which makes the context; remove it";
        refuse(keys, &["context"], why, errors);
    }
    let Some(magic) = &input.attrs.magic else { return };
    if matches!(&magic.value, Expr::Lit(ExprLit { lit, .. }) if !matches!(lit, Lit::ByteStr(_))) {
        errors.at(magic.span, "a magic is bytes; write it as `b\"VM\"` or `[0x56, 0x4d]`");
    }
    if !input.sets_version {
        let why = "cannot be used with `magic`, as nothing comes before a file; give `context` to \
                   the fields that need one";
        refuse(keys, &["context"], why, errors);
    }
    let why = "has no effect on a file, which is listed with a line for each field; remove it";
    refuse(keys, &["prefix"], why, errors);
    refuse(&group.keys, &["text"], why, errors);
    if generics.params.len() > generics.lifetimes().count() {
        refuse(keys, &["magic"], "cannot be used with type parameters; remove them", errors);
    }
    if !has_named_fields(group) {
        let why = "makes a file, whose listing names each field; give the fields names";
        refuse(keys, &["magic"], why, errors);
    }
}

pub(super) fn fields(input: &Input, variant: &Variant, errors: &mut Errors) {
    for field in &variant.fields {
        let keys = &field.keys;
        if is_group(input) {
            side_table(variant, field, errors);
        } else {
            refuse(keys, &["file_version", "within", "key"], FOR_A_GROUP, errors);
        }
        at_most_one(keys, &["file_version", "within", "key"], errors);
        if input.attrs.context.is_none() && !input.damaged {
            refuse(keys, &["versions"], NEEDS_CONTEXT, errors);
        }
        if let Some(end) = field.attrs.end.as_ref().filter(|end| end.value > 0xff) {
            errors.at(end.span, "an end is one byte; use a number from 0 to 255");
        }
        containers(field, errors);
        recursion(input, field, errors);
    }
    before_version(variant, errors);
    for key in ["file_version", "key"] {
        for second in variant.fields.iter().filter(|field| field.keys.has_any(&[key])).skip(1) {
            refuse(&second.keys, &[key], "is already on another field; remove one", errors);
        }
    }
}

/// The version is the context only of the fields that follow it.
fn before_version(variant: &Variant, errors: &mut Errors) {
    let last = variant.fields.iter().position(|field| field.attrs.file_version.is_some());
    let why = "needs the file's version, which is not read yet; move it after the `file_version`";
    for Field { ty, keys, attrs, .. } in &variant.fields[..last.map_or(0, |last| last + 1)] {
        refuse(keys, &["versions"], why, errors);
        let expressions = [&attrs.len, &attrs.when, &attrs.each, &attrs.context, &attrs.origin];
        let names = expressions.into_iter().flatten().flat_map(|expr| free_names(&expr.value));
        for cx in names.filter(|name| name == "cx") {
            errors.on(cx, format!("this field {why}"));
        }
        if names_context(stored_type(ty), "Body") == Some(true) && attrs.context.is_none() {
            errors.on(ty, format!("this field {why}"));
        }
    }
}

fn side_table(variant: &Variant, field: &Field, errors: &mut Errors) {
    let Some(name) = &field.attrs.within else { return };
    let is_it = |other: &&Field| other.member == syn::Member::Named(name.value.clone());
    let body = variant.fields.iter().find(is_it);
    if !body.is_some_and(|body| is_generic_named(body.ty, "Body")) {
        errors.at(name.span, "name a field of this struct whose type is a `Body`");
    }
}

fn containers(Field { ty, keys, .. }: &Field, errors: &mut Errors) {
    let wrapped = unwrapped(inside_option(ty).unwrap_or(ty));
    if is_generic_named(wrapped.inner, "Body") {
        let why = "does not apply to a `Body`; give its length with `size = u32` or the like";
        refuse(keys, &["count", "len", "rest", "end", "each", "nested"], why, errors);
    }
    if wrapped.kept_widths > 1 && !keys.has_any(&["size", "whole"]) {
        errors
            .on(ty, "a second `KeptWidth` is for the number after a `size`; add one, or remove it");
    }
    let lists_tables = inside_list(wrapped.inner).and_then(table_index).is_some();
    let index = table_index(wrapped.inner);
    if lists_tables || index.is_some() && (wrapped.kept_widths > 0 || wrapped.is_boxed) {
        errors.on(ty, "a `Table` is a field by itself; put it in a struct, and wrap that");
    }
    if let Some(index) = index {
        if is_primitive(index) {
            errors.on(index, "a table's index needs a type of its own, as in `struct Name(u32)`");
        }
        let why = "cannot be on a `Table`; use a `Vec`";
        refuse(keys, &["file_version", "within", "key"], why, errors);
    }
    if kept_in_input(ty).is_some_and(|it| is_generic_named(it, "Body")) {
        errors.on(ty, "a `List` or a `View` cannot hold a `Body`; use a `Vec`");
    }
}

fn recursion(input: &Input, Field { ty, keys, .. }: &Field, errors: &mut Errors) {
    let name = &input.item.ident;
    let is_bare_list = is_list(inside_option(ty).unwrap_or(ty));
    if free_names(ty).iter().any(|used| used == "Self") {
        errors.on(ty, format!("write `{name}` in place of `Self`"));
    } else if holds_directly(ty, name) && !is_bare_list {
        errors.on(ty, "a type can hold itself only in a `Box`, a list or a `Body`; use one");
    } else if !is_bare_list && !is_list(stored_type(ty)) {
        let why = "is for a `Vec` or a `List`; a `Box` and a `Body` need none, so remove it";
        refuse(keys, &["recursive"], why, errors);
    } else if !is_bare_list {
        refuse(keys, &["recursive"], "is for a list that nothing wraps; unwrap it", errors);
    }
}
