//! Checks each type that the fields name, once. The rest of the code names them through `__Checked`,
//! which hides the errors that would follow from a mistake.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;

use super::scope::{Header, Scope, header};
use crate::model::{Field, Storage};
use crate::types::{Leaf, Reach, free_names, has_type_arguments, is_parameter, leaves};

/// The `tokens` that stand for the type `written`, as generated code names them.
pub(super) fn checked(scope: &Scope, written: &Type, tokens: impl ToTokens) -> TokenStream {
    if !scope.hides_errors || leaves(written).is_empty() {
        return tokens.into_token_stream();
    }
    always_checked(written, tokens)
}

/// The same, even for a type of Rust's own, whose codec can have a mistake.
pub(super) fn always_checked(written: &Type, tokens: impl ToTokens) -> TokenStream {
    // An error then underlines the type as it is written.
    let mut spans = written.to_token_stream().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    let close = quote_spanned!(spans.last().unwrap_or(first)=> >);
    quote_spanned!(first=> __Checked<#tokens #close)
}

pub(super) fn check(scope: &Scope) -> Option<TokenStream> {
    let fields = scope.shapes().flat_map(|(_, variant)| &variant.fields);
    let fields: Vec<_> = fields.collect();
    let all: Vec<_> = fields.iter().flat_map(|field| field_leaves(field)).collect();
    let frames: Vec<_> =
        fields.iter().filter_map(|field| field.storage()).flat_map(frame).collect();
    if all.is_empty() && frames.is_empty() {
        return None;
    }
    // A constant cannot name a parameter, and the bounds of the item see to those types.
    let is_concrete = |ty| !free_names(ty).iter().any(|name| is_parameter(scope.generics(), name));
    let distinct = |is_wanted: fn(Reach) -> bool| {
        let wanted = all.iter().filter(|leaf| is_wanted(leaf.reach) && is_concrete(leaf.ty));
        let mut seen = HashSet::new();
        let types = wanted.map(|leaf| (leaf.ty, scope.without_lifetimes(leaf.ty)));
        types.filter(|(_, ty)| seen.insert(ty.to_string())).collect::<Vec<_>>()
    };
    let operands = distinct(|_| true).into_iter().map(|(written, ty)| {
        // The mistake can be in an argument, and the error of `Value` says which.
        if has_type_arguments(written) {
            return quote!(<#ty as __rt::Value>::has_unknown);
        }
        quote!(<#ty as __p::FieldType>::OK)
    });
    let listed = distinct(|reach| reach == Reach::InList).into_iter().map(|(_, ty)| {
        let is_holder = is_holder(&ty);
        quote!(<#ty as __p::Finite<#is_holder>>::OK)
    });
    let frames = frames.iter().filter(|(ty, _)| is_concrete(ty)).map(|(ty, [bound, constant])| {
        let ty = scope.without_lifetimes(ty);
        quote!(<#ty as __rt::#bound>::#constant)
    });
    let holder = holder(scope, distinct(|reach| reach != Reach::Apart));
    let checks = quote!({ #(#operands;)* #(#listed;)* #(#frames;)* true });
    Some(quote! {
        use __p::NoHolder as _;
        const __TYPES_ARE_RIGHT: __p::bool = #checks;
        type __Checked<__T> = <__T as __p::Checked<__TYPES_ARE_RIGHT>>::Itself;
        #holder
    })
}

/// The types of `size` and `order`, each with the trait that it needs and a constant of that.
fn frame<'a>(
    storage: &Storage<'a>,
) -> impl Iterator<Item = (&'a Type, [TokenStream; 2])> + use<'a> {
    let size = storage.size.map(|ty| (ty, [quote!(IntCodec), quote!(BITS)]));
    size.into_iter().chain(storage.order.map(|ty| (ty, [quote!(ByteOrder), quote!(BIG_ENDIAN)])))
}

fn field_leaves<'a>(field: &Field<'a>) -> Vec<Leaf<'a>> {
    let mut leaves = leaves(field.ty);
    if field.storage().is_some_and(|storage| storage.is_recursive) {
        leaves.iter_mut().for_each(|leaf| leaf.reach = Reach::Apart);
    }
    leaves
}

fn is_holder(ty: &TokenStream) -> TokenStream {
    quote_spanned!(ty.span()=> { __p::Probe::<#ty>::IS_HOLDER })
}

/// The impls by which a list finds out whether the item holds itself.
fn holder(scope: &Scope, held: Vec<(&Type, TokenStream)>) -> Option<TokenStream> {
    if held.is_empty() {
        return None;
    }
    let bounds = held.iter().map(|(_, ty)| {
        let is_holder = is_holder(ty);
        quote!(__p::Held<#ty, #is_holder>: __p::Within<__N>)
    });
    let mut generics = scope.generics().clone();
    let own = header(generics.clone(), Vec::new());
    generics.params.push(syn::parse_quote!(__N));
    let (Header { params, bounds }, ty) = (header(generics, bounds.collect()), &scope.ty);
    let (own_params, own_bounds) = (own.params, own.bounds);
    Some(quote! {
        impl #own_params __p::Holder for #ty #own_bounds {}
        impl #params __p::Within<__N> for #ty #bounds {}
    })
}
