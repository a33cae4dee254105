//! Encoding an instruction: its header, its operands, and then its effect on the context.

use proc_macro2::TokenStream;
use quote::quote;

use super::scope::Scope;
use super::storage::{self, Locals};
use super::{numbers, pattern, rules};
use crate::model::{Selector, Set};

/// The body of `__encode`, given `__writer` and `__access`.
pub(super) fn entry(scope: &Scope, Set { format, .. }: &Set) -> TokenStream {
    let (item, input) = (scope.item, &scope.input);
    let number = numbers::number_of_self(scope);
    let number = quote! {
        let __number: __p::Result<__p::u64, __rt::Error> = { #number };
        let __number = __number?;
    };
    let (number, header) = match item.selector {
        Selector::Stored => (number, quote!(__p::Some(__number))),
        Selector::Computed(_) => (number, quote!(__p::None)),
        Selector::Patterns => (quote!(), quote!(__p::None)),
    };
    let aligned = scope.shapes().filter_map(|(shape, variant)| {
        let (check, pattern) =
            (rules::at_start(variant, Locals::References)?, scope.pattern(shape));
        Some(quote!(if let #pattern = self { #check?; }))
    });
    let (operands, fallback) = (operands(scope), check_fallback(scope));
    quote! {
        let (__cx, __start) = (__access.get(), __writer.position());
        #number
        #(#aligned)*
        let __fits = __p::write_framed::<#format>(__writer, #header, #[inline(always)] |__window, __skipped| {
            __p::Ok(#operands)
        })?;
        #fallback
        if let (true, __p::Some(__cx)) = (__fits, __access.get_mut()) {
            <Self as __rt::Instruction<#input>>::update(self, __cx);
        }
        __p::Ok(__fits)
    }
}

/// A `match` that writes all but the header to `__window`, and gives the offset of the end.
fn operands(scope: &Scope) -> TokenStream {
    let arms = scope.shapes().map(|(shape, variant)| {
        let held = variant.has_patterns().then(|| pattern::write_fields(scope, shape));
        let (pattern, fields) = (scope.pattern(shape), storage::encode_fields(scope, variant));
        // With a writer for each arm, a call that is not inlined slows only its own.
        quote!(#pattern => {
            let __writer = &mut __window.__reborrow();
            #held;
            #fields
            __writer.__offset()
        })
    });
    quote!(match self { #(#arms)* })
}

fn check_fallback(scope: &Scope) -> Option<TokenStream> {
    let (_, variant) = scope.item.catch_all().filter(|(_, variant)| variant.fallback)?;
    let (ident, path, version) = (scope.ident, scope.path(variant), numbers::version(scope.item));
    let constants = scope.generics().const_params().map(|param| &param.ident);
    Some(quote! {
        if let #path { .. } = self {
            __p::cold_path();
            if __index_of(__number, #version) != __p::NO_VARIANT {
                __p::check_fallback(__writer, __start, __number, |__written| {
                    __p::reads_as_unknown::<#ident<#(#constants),*>>(__written, __cx)
                })?;
            }
        }
    })
}
