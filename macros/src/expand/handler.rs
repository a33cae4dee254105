//! The trait with a handler for each variant, and the steps that call them.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;

use super::decode::{Decoder, Sink};
use super::scope::{Header, Scope, literal};
use super::select;
use super::visitor::{distinct, lints, method_doc, parameter};
use crate::model::{Selector, Set};

pub(super) fn declare(scope: &Scope, set: &Set) -> Option<TokenStream> {
    let name = set.handler.as_ref()?;
    let (visibility, runtime) = (&scope.item.source.vis, &scope.item.runtime);
    let (generics, lints) = (scope.generics(), lints());
    let bounds = &generics.where_clause;
    let doc = format!(
        "A handler for each variant of `{}`, which `Interpret` calls.",
        scope.ident.unraw()
    );
    let methods = distinct(scope).map(|variant| {
        let names = variant.fields.iter().map(parameter);
        let types = variant.fields.iter().map(|field| field.ty);
        let (name, doc) = (&variant.methods().handler, method_doc(scope, variant, "Runs"));
        quote! {
            #doc
            fn #name(&mut self, _: #runtime::Place, #(#names: #types),*)
                -> #runtime::__private::Result<#runtime::Flow<Self::Output>, Self::Error>;
        }
    });
    Some(quote! {
        #[doc = #doc]
        #lints
        #visibility trait #name #generics #bounds {
            /// What a handler stops with.
            type Output;
            /// What a handler fails with.
            type Error;

            #(#methods)*
        }
    })
}

/// The bodies of `__find_step` and `__handle`.
#[derive(Default)]
pub(super) struct Steps {
    pub(super) find: TokenStream,
    pub(super) handle: TokenStream,
}

/// The `Interpret` impl around its bodies.
pub(super) fn with_body(scope: &Scope, set: &Set, steps: Steps) -> Option<TokenStream> {
    let Steps { find, handle } = steps;
    let Scope { ty, input, stream, context, .. } = scope;
    let (name, arguments) = (set.handler.as_ref()?, scope.generics().split_for_impl().1);
    let Header { params, bounds } = scope.codec_header(&[quote!(__H: #name #arguments)]);
    // A copy of a decision tree in each step would grow with the square of the set.
    let has_tree =
        matches!(scope.item.selector, Selector::Patterns) && !select::has_byte_keys(scope.item);
    let inline = if has_tree { quote!(#[inline]) } else { quote!(#[inline(always)]) };
    Some(quote! {
        #[automatically_derived]
        impl #params __rt::Interpret<#input, __H> for #ty #bounds {
            type Output = __H::Output;
            type Error = __H::Error;

            #inline
            fn __find_step<__T: __p::Steps>(
                __reader: &__rt::Reader<#input, #stream>,
                __cx: &#context,
            ) -> __p::Option<__p::Step<__T>> { #find }

            #[inline(always)]
            fn __handle<const __CASE: __p::u16>(
                __reader: &mut __rt::Reader<#input, #stream>,
                mut __access: __p::Access<'_, #context>,
                __handlers: &mut __H,
            ) -> __p::Option<__p::Result<__rt::Flow<__H::Output>, __H::Error>> { #handle }
        }
    })
}

pub(super) fn steps(scope: &Scope, set: &Set) -> Steps {
    if set.handler.is_none() {
        return Steps::default();
    }
    let decoder = Decoder { scope, set, sink: Sink::Handler };
    let arms = select::known_arms(scope.item).map(|arm| {
        let (cases, leaf) = (select::cases(&arm), decoder.leaf(&arm));
        quote!(#cases => #leaf)
    });
    let catch_all = decoder.catch_all();
    let handle = quote! {
        let __start = __reader.position();
        match __CASE { #(#arms)* __p::OTHER_CASE => { #catch_all } _ => {} }
        __p::None
    };
    Steps { find: find(scope, set), handle: quote!(let __case = __CASE; #handle) }
}

fn find(scope: &Scope, set: &Set) -> TokenStream {
    let item = scope.item;
    let (count, key, case) =
        (select::case_count(item), select::key(scope, set), select::case(item));
    let look_up = |table: TokenStream, place: TokenStream| {
        let cases = (0..count).map(literal);
        quote! {
            let __table: &[__p::Step<__T>] = &const {
                let __steps: [__p::Step<__T>; #count] = [#(__T::step::<#cases>),*];
                #table
            };
            let __key = #key.ok()?;
            __table.get(#place).copied()
        }
    };
    let by_case = || look_up(quote!(__steps), quote!(#case as __p::usize));
    if !select::has_byte_keys(item) {
        return by_case();
    }
    // A key of one byte then needs no bounds check.
    let table = quote! {
        let (mut __table, mut __key) = ([__p::other_step::<__T> as _; 256], 0);
        while __key < 256 {
            let __case = __case_of(__key as __p::u64, 0) as __p::usize;
            if __case < #count { __table[__key] = __steps[__case]; }
            __key += 1;
        }
        __table
    };
    let by_key = look_up(table, quote!(if __key < 256 { __key as __p::usize } else { 256 }));
    if !item.names_constants() {
        return by_key;
    }
    let by_case = by_case();
    quote!(if const { __HIGHEST < 256 } { #by_key } else { #by_case })
}
