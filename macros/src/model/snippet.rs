//! A user's expression in an attribute, and the names that it takes from around it.

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::{Expr, Member};

use crate::errors::Errors;
use crate::parse::Field;
use crate::types::free_names;

/// The identifiers are the expression's own tokens, so that binding them works inside `macro_rules!`.
pub(crate) struct Snippet<'a> {
    pub(crate) expr: &'a Expr,
    pub(crate) cx: Vec<Ident>,
    /// Each mention of a field, with the field's index.
    pub(crate) fields: Vec<(Ident, usize)>,
}

impl<'a> Snippet<'a> {
    /// An expression that can see the context and the first `visible` of `fields`.
    pub(super) fn new(
        expr: &'a Expr,
        fields: &[Field],
        visible: usize,
        errors: &mut Errors,
    ) -> Self {
        let mut snippet = Self { expr, cx: Vec::new(), fields: Vec::new() };
        for name in free_names(expr) {
            match fields.iter().position(|field| is_named(&field.member, &name)) {
                Some(index) if index < visible => snippet.fields.push((name, index)),
                _ if name == "cx" => snippet.cx.push(name),
                Some(_) => {
                    let message = format!("`{name}` is not decoded yet; move it before this field");
                    errors.on(&name, message);
                }
                None => {}
            }
        }
        snippet
    }

    /// An expression that can see only the context.
    pub(super) fn of_context(expr: &'a Expr) -> Self {
        Self::new(expr, &[], 0, &mut Errors::default())
    }
}

fn is_named(member: &Member, name: &Ident) -> bool {
    match member {
        Member::Named(field) => field.unraw() == name.unraw(),
        Member::Unnamed(index) => *name == format!("_{}", index.index),
    }
}
