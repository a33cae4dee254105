//! What a type's own tokens show.

use proc_macro2::{Group, Ident, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{GenericArgument, Generics, PathArguments, Type};

fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(paren) => ungrouped(&paren.elem),
        _ => ty,
    }
}

/// Whether it is `dyn Trait`, `impl Trait` or `Trait +`, alone or behind references.
pub(crate) fn is_unnamed(ty: &Type) -> bool {
    match ty {
        Type::Reference(reference) => is_unnamed(&reference.elem),
        Type::Group(group) => is_unnamed(&group.elem),
        _ => matches!(ty, Type::TraitObject(_) | Type::ImplTrait(_)),
    }
}

/// The type arguments of a type written as `name<..>`.
fn arguments_of<'a>(ty: &'a Type, name: &str) -> impl Iterator<Item = &'a Type> + use<'a> {
    let last = if let Type::Path(path) = ungrouped(ty) { path.path.segments.last() } else { None };
    // Comparing a name asks the compiler for its text, so that comes last.
    let arguments = last.and_then(|last| match &last.arguments {
        PathArguments::AngleBracketed(arguments) if last.ident == name => Some(&arguments.args),
        _ => None,
    });
    arguments.into_iter().flatten().filter_map(|argument| match argument {
        GenericArgument::Type(argument) => Some(argument),
        _ => None,
    })
}

pub(crate) fn inside_option(ty: &Type) -> Option<&Type> {
    arguments_of(ty, "Option").next()
}

pub(crate) fn inside_view(ty: &Type) -> Option<&Type> {
    arguments_of(ty, "View").next()
}

pub(crate) fn inside_list(ty: &Type) -> Option<&Type> {
    let in_table = arguments_of(ty, "Table").skip(1);
    arguments_of(ty, "List").chain(arguments_of(ty, "Vec")).chain(in_table).next()
}

/// The type inside a `List` or a `View`, which is decoded again at each use.
pub(crate) fn kept_in_input(field: &Type) -> Option<&Type> {
    let ty = stored_type(field);
    arguments_of(ty, "List").next().or(inside_view(ty))
}

pub(crate) fn table_index(ty: &Type) -> Option<&Type> {
    arguments_of(ty, "Table").next()
}

pub(crate) fn is_list(ty: &Type) -> bool {
    inside_list(ty).is_some()
}

/// Whether it is written as `name<T, ..>`.
pub(crate) fn is_generic_named(ty: &Type, name: &str) -> bool {
    arguments_of(ty, name).next().is_some()
}

/// A type without the wrappers that attributes see through.
#[derive(Clone, Copy)]
pub(crate) struct Unwrapped<'a> {
    pub(crate) inner: &'a Type,
    /// How many `KeptWidth` lie around it. A second is for the number after the field's `size`.
    pub(crate) kept_widths: u8,
    pub(crate) is_boxed: bool,
}

pub(crate) fn unwrapped(ty: &Type) -> Unwrapped<'_> {
    let kept = arguments_of(ty, "KeptWidth").next();
    let second = kept.and_then(|kept| arguments_of(kept, "KeptWidth").next());
    let kept_widths = u8::from(kept.is_some()) + u8::from(second.is_some());
    let value = second.or(kept).unwrap_or(ty);
    let boxed = arguments_of(value, "Box").next();
    Unwrapped { inner: boxed.unwrap_or(value), kept_widths, is_boxed: boxed.is_some() }
}

/// The type that a field's keys apply to.
pub(crate) fn stored_type(field: &Type) -> &Type {
    unwrapped(inside_option(field).unwrap_or(field)).inner
}

/// Whether the type holds the one called `name`, other than inside a `Box` or a `Body`.
pub(crate) fn holds_directly(ty: &Type, name: &Ident) -> bool {
    match ungrouped(ty) {
        Type::Array(array) => holds_directly(&array.elem, name),
        Type::Path(path) if let Some(last) = path.path.segments.last() => {
            let own = last.ident.to_string();
            let is_itself = path.path.segments.len() == 1 && last.ident == *name;
            let mut arguments = arguments_of(ty, &own);
            is_itself
                || own != "Box" && own != "Body" && arguments.any(|it| holds_directly(it, name))
        }
        other => free_names(other).contains(name),
    }
}

/// A type that is not one of Rust's own or a container, somewhere in the type of a field.
pub(crate) struct Leaf<'a> {
    pub(crate) ty: &'a Type,
    pub(crate) reach: Reach,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    Inline,
    /// In a list or a `View`, through which Rust lets types hold each other.
    InList,
    /// The schema of what holds it does not need its own.
    Apart,
}

pub(crate) fn leaves(ty: &Type) -> Vec<Leaf<'_>> {
    let mut leaves = Vec::new();
    collect_leaves(ty, Reach::Inline, &mut leaves);
    leaves
}

fn collect_leaves<'a>(ty: &'a Type, reach: Reach, leaves: &mut Vec<Leaf<'a>>) {
    if let Type::Path(path) = ty
        && path.path.get_ident().is_some()
    {
        return leaves.extend((!is_primitive(ty)).then_some(Leaf { ty, reach }));
    }
    let inside = |name| arguments_of(ty, name).next();
    if let Some(index) = table_index(ty) {
        collect_leaves(index, Reach::Apart, leaves);
    }
    let (inner, step) = match ungrouped(ty) {
        Type::Array(array) => (&*array.elem, Reach::Inline),
        Type::Path(_) if is_primitive(ty) => return,
        Type::Reference(to) if is_text_or_bytes(&to.elem) => return,
        _ if let Some(inner) = inside_option(ty).or(inside("KeptWidth")) => (inner, Reach::Inline),
        _ if let Some(inner) = inside_list(ty).or(inside_view(ty)) => (inner, Reach::InList),
        _ if let Some(inner) = inside("Box") => (inner, Reach::Apart),
        _ => return leaves.push(Leaf { ty, reach }),
    };
    collect_leaves(inner, reach.max(step), leaves);
}

fn is_text_or_bytes(ty: &Type) -> bool {
    is_named(ty, &["str"]) || matches!(ty, Type::Slice(slice) if is_named(&slice.elem, &["u8"]))
}

pub(crate) fn has_type_arguments(ty: &Type) -> bool {
    let Type::Path(path) = ungrouped(ty) else { return false };
    path.path.segments.last().is_some_and(|last| is_generic_named(ty, &last.ident.to_string()))
}

/// Whether `name` is a type or a constant among the `generics`.
pub(crate) fn is_parameter(generics: &Generics, name: &Ident) -> bool {
    generics.type_params().any(|param| param.ident == *name)
        || generics.const_params().any(|param| param.ident == *name)
}

/// Whether the type `name` has a context other than `()`, as `List<'a, T, u8>` has. It is `None`
/// for any other type.
pub(crate) fn names_context(ty: &Type, name: &str) -> Option<bool> {
    let mut arguments = arguments_of(ty, name);
    arguments.next()?;
    Some(arguments.any(|it| !matches!(ungrouped(it), Type::Tuple(unit) if unit.elems.is_empty())))
}

fn is_named(ty: &Type, names: &[&str]) -> bool {
    let Type::Path(path) = ungrouped(ty) else { return false };
    path.path.segments.last().is_some_and(|last| names.contains(&last.ident.to_string().as_str()))
}

pub(crate) fn is_bool(ty: &Type) -> bool {
    is_named(ty, &["bool"])
}

pub(crate) fn is_primitive(ty: &Type) -> bool {
    is_named(
        ty,
        &[
            "bool", "u8", "u16", "u32", "u64", "u128", "i8", "i16", "i32", "i64", "i128", "f32",
            "f64",
        ],
    )
}

/// The identifiers that stand alone or start a path: not fields, methods or later segments.
pub(crate) fn free_names(tokens: impl ToTokens) -> Vec<Ident> {
    let mut names = Vec::new();
    collect_free_names(tokens.into_token_stream(), &mut names);
    names
}

fn collect_free_names(tokens: TokenStream, names: &mut Vec<Ident>) {
    let mut operator = String::new();
    let mut joined = false;
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Punct(punct) => {
                if !joined {
                    operator.clear();
                }
                operator.push(punct.as_char());
                joined = punct.spacing() == Spacing::Joint;
                continue;
            }
            TokenTree::Group(group) => collect_free_names(group.stream(), names),
            TokenTree::Ident(name) => {
                let is_member = operator.ends_with(['.', '\'']) && !operator.ends_with("..");
                let is_label = matches!(
                    tokens.peek(),
                    Some(TokenTree::Punct(next)) if next.as_char() == ':' && next.spacing() == Spacing::Alone
                );
                if !is_member && !is_label && !operator.ends_with("::") {
                    names.push(name);
                }
            }
            TokenTree::Literal(_) => {}
        }
        operator.clear();
    }
}

/// The tokens with `'static` in place of each of the `lifetimes`.
pub(crate) fn with_static_lifetimes(tokens: TokenStream, lifetimes: &[&Ident]) -> TokenStream {
    let mut after_tick = false;
    let replace = |token| {
        let is_tick = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        let is_lifetime = std::mem::replace(&mut after_tick, is_tick);
        match token {
            TokenTree::Ident(name) if is_lifetime && lifetimes.contains(&&name) => {
                Ident::new("static", name.span()).into()
            }
            TokenTree::Group(group) => {
                let inner = with_static_lifetimes(group.stream(), lifetimes);
                let mut replaced = Group::new(group.delimiter(), inner);
                replaced.set_span(group.span());
                replaced.into()
            }
            other => other,
        }
    };
    tokens.into_iter().map(replace).collect()
}

#[cfg(test)]
mod tests {
    use quote::quote;

    use super::*;

    #[test]
    fn free_names_leave_out_members_labels_and_path_tails() {
        let names = free_names(quote!(cx.width(a)?.b + (c..d).len() + E::f(G { h: i, j })));
        let names: Vec<_> = names.iter().map(Ident::to_string).collect();
        assert_eq!(names, ["cx", "a", "c", "d", "E", "G", "i", "j"]);
    }

    #[test]
    fn only_the_named_lifetimes_become_static() {
        let a = Ident::new("a", proc_macro2::Span::call_site());
        let replaced = with_static_lifetimes(quote!([List<'a, a::T<'b>>; 2]), &[&a]);
        assert_eq!(replaced.to_string(), quote!([List<'static, a::T<'b>>; 2]).to_string());
    }
}
