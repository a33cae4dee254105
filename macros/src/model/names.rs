//! Names must tell variants, methods and fields apart.

use std::collections::HashMap;

use proc_macro2::{Ident, Span};
use quote::format_ident;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::Variant;
use super::numbering::overlap;
use crate::errors::Errors;
use crate::parse::{self, Alias, Derive, Input};

pub(super) fn check(input: &Input, variants: &mut [Variant], errors: &mut Errors) {
    let mut names = HashMap::<&str, Vec<(usize, Span)>>::new();
    let mut sharing = Vec::new();
    let mut methods = HashMap::new();
    for (index, (variant, source)) in variants.iter().zip(&input.variants).enumerate() {
        for (name, span) in names_of(variant, source) {
            let owners = names.entry(name).or_default();
            let rivals = || owners.iter().filter(|(owner, _)| coexist(&variants[*owner], variant));
            if let Some(&(owner, first)) =
                rivals().find(|it| read_alike(input, variants, [it.0, index]))
            {
                clash(name, &variants[owner].ident.to_string(), [first, span], errors);
            }
            let namesakes =
                rivals().filter(|it| variants[it.0].name == name && variant.name == name);
            sharing.extend(namesakes.flat_map(|it| [it.0, index]));
            owners.push((index, span));
        }
        if input.derive == Derive::Instruction
            && let Some(owner) = methods.insert(&variant.methods().visitor, variant.ident)
        {
            let method = &variant.methods().visitor;
            errors.on(
                variant.ident,
                format!("`{owner}` has the method `{method}` too; rename one variant"),
            );
        }
        fields(variant, source, errors);
    }
    sharing.into_iter().for_each(|index| variants[index].shares_name = true);
}

/// Whether the assembler could never prefer the second of two variants that have one name.
fn read_alike(input: &Input, variants: &[Variant], [first, second]: [usize; 2]) -> bool {
    let (left, right) = (&variants[first], &variants[second]);
    let has_operands = !left.fields.is_empty() || left.template.is_some();
    let is_stored_alike = super::shape::key(first, left) == super::shape::key(second, right);
    let is_bare_name = input.derive == Derive::Operand && !has_operands && right.fields.is_empty();
    left.template == right.template && (is_stored_alike || is_bare_name)
}

/// The names of a set's opcode enum, and of its visitor, builder and handler traits.
pub(super) fn generated(input: &Input, errors: &mut Errors) -> [Ident; 4] {
    const OWNERS: [&str; 4] = ["opcode enum", "visitor trait", "builder trait", "handler trait"];
    let (set, attrs) = (&input.item.ident, &input.attrs);
    let given =
        [&attrs.opcodes, &attrs.visitor, &attrs.builder, &attrs.handler].map(Option::as_deref);
    let defaults = ["Code", "Visitor", "Builder", "Handler"]
        .map(|suffix| Ident::new(&format!("{}{suffix}", set.unraw()), Span::call_site()));
    let names = [0, 1, 2, 3].map(|index| given[index].unwrap_or(&defaults[index]).clone());
    let clash = given.into_iter().enumerate().find_map(|(index, name)| match name? {
        name if name == set => Some((name, "set")),
        name => {
            Some((name, OWNERS[(0..4).find(|&other| other != index && names[other] == *name)?]))
        }
    });
    let Some((name, owner)) = clash else { return names };
    errors.on(name, format!("`{name}` is the name of the {owner}; choose another"));
    defaults
}

/// A variant's method in each generated trait.
pub(crate) struct Methods {
    pub(crate) visitor: Ident,
    pub(crate) handler: Ident,
    pub(crate) builder: Ident,
}

impl Methods {
    pub(super) fn of(variant: &Ident) -> Self {
        let name = heck::ToSnakeCase::to_snake_case(&*variant.unraw().to_string());
        let handler = as_method(&name);
        let builder = match &*name {
            // An inherent method of `Builder` would hide the variant's.
            "distance" | "finish_or_replace" => format_ident!("{name}_"),
            _ => handler.clone(),
        };
        Self { visitor: format_ident!("visit_{name}"), handler, builder }
    }
}

/// A keyword or a reserved name gets a `_` after it.
fn as_method(name: &str) -> Ident {
    const TAKEN: &str = "emit new_label bind_label label_here finish finish_in into try_into gen";
    let is_free = syn::parse_str::<Ident>(name).is_ok() && !TAKEN.split(' ').any(|it| it == name);
    match name.chars().next() {
        _ if is_free => format_ident!("{name}"),
        Some(first) if first.is_alphabetic() => format_ident!("{name}_"),
        _ => format_ident!("_{name}_"),
    }
}

fn names_of<'a>(
    variant: &'a Variant,
    source: &'a parse::Variant,
) -> impl Iterator<Item = (&'a str, Span)> {
    let span = source.attrs.name.as_ref().map_or(source.ident.span(), |name| name.span);
    let aliases = source.attrs.alias.iter().filter_map(|alias| match &alias.value {
        Alias::Name(name) => Some((name.as_str(), alias.span)),
        Alias::Code(_) => None,
    });
    [(variant.name.as_str(), span)].into_iter().chain(aliases)
}

/// Variants that share no version can share a name, as two layouts of one instruction do.
fn coexist(left: &Variant, right: &Variant) -> bool {
    let shares = |mine: &super::Encoding| {
        right.encodings.iter().any(|theirs| overlap(&mine.versions, &theirs.versions))
    };
    // A variant whose number is a mistake has no encodings, yet surely meets a permanent one.
    let mut encodings = left.encodings.iter().chain(&right.encodings);
    encodings.any(super::Encoding::is_permanent)
        || left.unknown
        || right.unknown
        || left.encodings.iter().any(shares)
}

fn fields(variant: &Variant, source: &parse::Variant, errors: &mut Errors) {
    if !source.fields.iter().any(|field| field.keys.has_any(&["name", "alias"])) {
        return;
    }
    let mut owners = HashMap::new();
    for (field, source) in variant.fields.iter().zip(&source.fields) {
        let span = source.attrs.name.as_ref().map_or(source.member.span(), |name| name.span);
        let aliases = source.attrs.alias.iter().map(|alias| (alias.as_str(), alias.span));
        for (name, span) in [(field.name.as_str(), span)].into_iter().chain(aliases) {
            if let Some((owner, first)) = owners.insert(name, (field.member, span)) {
                clash(name, &quote::quote!(#owner).to_string(), [first, span], errors);
            }
        }
    }
}

fn clash(name: &str, owner: &str, [first, second]: [Span; 2], errors: &mut Errors) {
    errors.at(second, format!("the name `{name}` is already used by `{owner}`; choose another"));
    errors.at(first, format!("`{owner}` takes the name `{name}` here"));
}
