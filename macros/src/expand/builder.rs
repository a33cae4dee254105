//! The trait that gives a builder a method for each variant.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;

use super::scope::{Header, Scope, header};
use super::visitor::{distinct, lints, method_doc, parameter};
use crate::model::{Field, Set, Variant};
use crate::types::is_primitive;

pub(super) fn declare(scope: &Scope, set: &Set) -> Option<TokenStream> {
    let name = set.builder.as_ref()?;
    let (visibility, runtime, ty) = (&scope.item.source.vis, &scope.item.runtime, &scope.ty);
    let generics = scope.generics();
    let arguments = generics.split_for_impl().1;
    let borrow_nothing: Vec<_> = generics
        .type_params()
        .map(|syn::TypeParam { ident, .. }| quote!(#ident: 'static))
        .collect();
    let own_bounds = header(generics.clone(), borrow_nothing.clone()).bounds;
    let emit = quote!(#runtime::__private::Emit<#ty>);
    let mut with_builder = generics.clone();
    with_builder.params.push(syn::parse_quote!(__B: #emit));
    let Header { params, bounds } = header(with_builder, borrow_nothing);
    let doc = format!("A `Builder`'s method for each variant of `{}`.", scope.ident.unraw());
    let (methods, lints) = (distinct(scope).map(|variant| method(scope, variant)), lints());
    Some(quote! {
        #[doc = #doc]
        #lints
        #visibility trait #name #generics: #emit #own_bounds { #(#methods)* }

        #[automatically_derived]
        #lints
        impl #params #name #arguments for __B #bounds {}
    })
}

fn method(scope: &Scope, variant: &Variant) -> TokenStream {
    let (runtime, path) = (&scope.item.runtime, scope.path(variant));
    let argument = |field: &Field| {
        let (name, ty, member) = (parameter(field), field.ty, field.member);
        // Nothing converts to a number, and a generic parameter is slow to check.
        if is_primitive(ty) {
            return (quote!(#name: #ty), quote!(#member: #name));
        }
        let converted = quote!(#runtime::IntoOperand::into_operand(#name));
        (quote!(#name: impl #runtime::IntoOperand<#ty>), quote!(#member: #converted))
    };
    let (parameters, values): (Vec<_>, Vec<_>) = variant.fields.iter().map(argument).unzip();
    let (name, doc) = (&variant.methods().builder, method_doc(scope, variant, "Appends"));
    quote! {
        #doc
        #[inline]
        fn #name(&mut self, #(#parameters),*) -> &mut Self {
            Self::__emit(self, #path { #(#values),* })
        }
    }
}
