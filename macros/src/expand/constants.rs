//! Numbers that name a constant, which the compiler works out and checks.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::scope::literal;
use crate::model::{Encoding, Item};

/// One of the encoding's `codes`, as an expression or a pattern.
pub(super) fn number(encoding: &Encoding, code: u64) -> TokenStream {
    let code = Literal::u64_unsuffixed(code);
    let Some(base) = encoding.base else { return code.into_token_stream() };
    let base = format_ident!("__BASE_{base}");
    quote!(__p::Sum::<#base, #code>::NUMBER)
}

pub(super) fn ends(encoding: &Encoding) -> [TokenStream; 2] {
    [*encoding.codes.start(), *encoding.codes.end()].map(|code| number(encoding, code))
}

/// A `__BASE` for each named constant, the `__HIGHEST` number of all, and the first `__CONFLICT`.
pub(super) fn define(item: &Item) -> Option<TokenStream> {
    if !item.names_constants() {
        return None;
    }
    let bases = item.constants.bases.iter().enumerate().map(|(index, expr)| {
        let name = format_ident!("__BASE_{index}");
        let value = quote_spanned!(expr.span()=> __p::integer(#expr) as __p::i128);
        quote!(const #name: __p::i128 = #value;)
    });
    let reserved = item.constants.reserved.iter().map(|range| {
        let (first, last) = (range.start(), range.end());
        quote!(__p::Taken::reserved(#first, #last))
    });
    let taken = item.variants.iter().flat_map(|variant| {
        variant.encodings.iter().map(|encoding| taken(&variant.ident.to_string(), encoding))
    });
    let failures = (item.constants.reserved.len()..).zip(item.encodings()).map(|(index, it)| {
        let (index, message) = (literal(index), quote!(__message));
        let failure = quote_spanned!(it.span=> __p::panic!("{}", #message.as_str()));
        quote!(__p::Some((#index, #message)) => #failure,)
    });
    let (count, noun) = (item.constants.reserved.len() + item.encodings().count(), item.noun());
    Some(quote! {
        #(#bases)*
        const __TAKEN: &[__p::Taken; #count] = &[#(#reserved,)* #(#taken,)*];
        const __HIGHEST: __p::u64 = __p::highest(__TAKEN);
        const __CONFLICT: __p::Option<(__p::usize, __p::Message)> = __p::conflict(__TAKEN, #noun);
        const _: () = match &__CONFLICT { #(#failures)* _ => {} };
    })
}

fn taken(owner: &str, Encoding { base, codes, versions, .. }: &Encoding) -> TokenStream {
    let base = base.map_or(quote!(0), |base| format_ident!("__BASE_{base}").into_token_stream());
    let (first, last, since, until) =
        (codes.start(), codes.end(), versions.start(), versions.end());
    quote!(__p::Taken::new(#owner, #base, [#first, #last], [#since, #until]))
}
