//! A mask: its bits, then the parameters of those that are set.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;

use super::scope::{Scope, local};
use super::storage;
use crate::model::{Source, Variant};

pub(super) fn known_bits(flags: &Variant) -> u64 {
    flags.fields.iter().filter_map(|field| field.bit).fold(0, |bits, bit| bits | 1 << bit)
}

/// The bits of the flags that the fields' variables refer to.
fn flag_bits(flags: &Variant) -> TokenStream {
    let bits = flags.fields.iter().enumerate().filter_map(|(index, field)| {
        let (name, bit) = (local(index), field.bit?);
        Some(match field.source {
            Source::Flag => quote!((*#name as __p::u64) << #bit),
            _ => quote!((#name.is_some() as __p::u64) << #bit),
        })
    });
    quote!((0 #(| #bits)*))
}

/// The `Result` of the field that keeps unknown bits, if there is one.
fn unknown_bits(flags: &Variant) -> Option<TokenStream> {
    let index = flags.fields.iter().position(|field| matches!(field.source, Source::Number))?;
    let (name, ty) = (local(index), flags.fields[index].ty);
    Some(quote!(__p::number::<#ty>(#name)))
}

pub(super) fn visited_bits(flags: &Variant) -> TokenStream {
    let (set, known) = (flag_bits(flags), known_bits(flags));
    let unknown = unknown_bits(flags).into_iter();
    quote!(#set #(| #unknown.unwrap_or(0) & !#known)*)
}

pub(super) fn decode(scope: &Scope, codec: &Type) -> TokenStream {
    let flags = &scope.item.variants[0];
    let (known, is_closed) = (known_bits(flags), unknown_bits(flags).is_none());
    let name = scope.name();
    let (fields, value) = (storage::decode_fields(scope, flags), scope.with_locals(flags));
    quote! {
        let __bits: __p::u64 = <#codec as __rt::IntCodec>::read(__operands)?;
        let __number = __bits & !#known;
        if __number != 0 && (#is_closed || __operands.is_strict()) {
            return __p::Err(__p::unknown_bits(#name, __number));
        }
        #fields
        __p::Ok(#value)
    }
}

pub(super) fn encode(scope: &Scope, codec: &Type) -> TokenStream {
    let flags = &scope.item.variants[0];
    let (pattern, set, known) = (scope.with_locals(flags), flag_bits(flags), known_bits(flags));
    let unknown = unknown_bits(flags).map_or(quote!(0), |unknown| quote!(#unknown?));
    let fields = storage::encode_fields(scope, flags);
    quote! {
        let #pattern = self;
        let __unknown: __p::u64 = #unknown;
        if __unknown & #known != 0 {
            return __p::Err(__p::not_unknown(__unknown & #known));
        }
        <#codec as __rt::IntCodec>::write(__writer, &(#set | __unknown))?;
        #fields
        __p::Ok(())
    }
}
