//! The trait with a method for each variant.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Expr, ExprLit, Lit, Member, Meta};

use super::opcode;
use super::scope::Scope;
use crate::model::{Field, Set, Variant};

/// The trait with the item's own parameters as its arguments.
pub(super) fn bound(scope: &Scope, set: &Set) -> Option<TokenStream> {
    let (name, arguments) = (set.visitor.as_ref()?, scope.generics().split_for_impl().1);
    Some(quote!(#name #arguments))
}

pub(super) fn declare(scope: &Scope, set: &Set) -> Option<TokenStream> {
    let (visibility, name, runtime) =
        (&scope.item.source.vis, set.visitor.as_ref()?, &scope.item.runtime);
    let private = quote!(#runtime::__private);
    let (generics, opcode) = (scope.generics(), opcode::of_instruction(scope, set, &private));
    let bounds = &generics.where_clause;
    let doc =
        format!("A method for each variant of `{}`, which `Dispatch` calls.", scope.ident.unraw());
    let has_catch_all = scope.item.catch_all().is_some();
    let lints = lints();
    let methods = distinct(scope).map(|variant| {
        let (opcodes, ident) = (&set.opcodes, variant.ident);
        let opcode = match (variant.unknown, has_catch_all) {
            (true, _) => quote!(#private::None),
            (false, true) => quote!(#private::Some(#opcodes::#ident)),
            (false, false) => quote!(#opcodes::#ident),
        };
        method(scope, variant, &opcode)
    });
    Some(quote! {
        #[doc = #doc]
        #lints
        #visibility trait #name #generics #bounds {
            /// What each method returns.
            type Output;

            #[doc(hidden)]
            const __ONLY_METHODS: #private::Option<&'static [#private::u32]> = #private::None;

            /// Stands in for each method that is not implemented.
            fn otherwise(&mut self, opcode: #opcode) -> Self::Output;

            #(#methods)*
        }
    })
}

/// Two variants with one method are a mistake that is already reported.
pub(super) fn distinct<'a>(scope: &'a Scope) -> impl Iterator<Item = &'a Variant<'a>> {
    let mut names = HashSet::new();
    scope.item.variants.iter().filter(move |variant| names.insert(&variant.methods().visitor))
}

/// The name of a method's parameter for the field.
pub(super) fn parameter(field: &Field) -> Ident {
    match field.member {
        Member::Named(name) => name.clone(),
        Member::Unnamed(index) => format_ident!("_{}", index.index),
    }
}

/// The doc comment of a variant's method: the variant's own, or else what the method `does`.
pub(super) fn method_doc(scope: &Scope, variant: &Variant, does: &str) -> TokenStream {
    let own = variant.attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(meta) if meta.path.is_ident("doc") => Some(match &meta.value {
            // In a trait, a link to `Self` would lead elsewhere.
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => {
                let text = text.value().replace("Self::", &format!("{}::", scope.ident));
                quote!(#[doc = #text])
            }
            other => quote!(#[doc = #other]),
        }),
        _ => None,
    });
    let (own, plain): (TokenStream, _) = (own.collect(), format!("{does} `{}`.", variant.name));
    // Rustdoc strips the indentation that all lines share, so no line can be added to a user's.
    if own.is_empty() { quote!(#[doc = #plain]) } else { own }
}

/// The `allow` attribute of a generated trait.
pub(super) fn lints() -> TokenStream {
    quote! {
        #[allow(
            unused, deprecated, nonstandard_style, unreachable_pub, unused_lifetimes,
            single_use_lifetimes, private_interfaces, clippy::all, clippy::pedantic, clippy::nursery,
            clippy::restriction, rustdoc::all
        )]
    }
}

fn method(scope: &Scope, variant: &Variant, opcode: &TokenStream) -> TokenStream {
    let names = variant.fields.iter().map(parameter);
    let types = variant.fields.iter().map(|field| field.ty);
    let (name, doc) =
        (&variant.methods().visitor, method_doc(scope, variant, "Receives the operands of"));
    quote! {
        #doc
        #[inline]
        fn #name(&mut self, #(#names: #types),*) -> Self::Output {
            Self::otherwise(self, #opcode)
        }
    }
}
