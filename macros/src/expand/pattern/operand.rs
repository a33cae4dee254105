//! Operands that are a pattern, and those that can be a field of one.

use proc_macro2::TokenStream;
use quote::quote;

use super::{read, write};
use crate::expand::scope::{Header, Scope, locals};
use crate::expand::{numbers, select, storage};
use crate::model::{Class, Item, Source, Variant};

/// What becomes of the fields that a variant's pattern does not name.
#[derive(Clone, Copy, PartialEq)]
enum Rest {
    InStream,
    /// They are written later.
    Deferred,
    /// There is no stream, so a variant that has any is an error.
    Refused,
}

fn has_rest(variant: &Variant) -> bool {
    variant.fields.iter().any(|field| !matches!(field.source, Source::Pattern))
}

fn width(item: &Item) -> Option<u32> {
    Some(item.variants.iter().flat_map(|variant| variant.patterns()).next()?.width())
}

/// The bodies of `Operand`'s two functions.
pub(in crate::expand) fn codec(scope: &Scope) -> (TokenStream, TokenStream) {
    let width = width(scope.item);
    let decode = from_word(scope, quote!(__operands.is_strict()), Rest::InStream);
    let encode = to_word(scope, quote!(__writer.write(__words[0], #width)?), Rest::InStream);
    (quote!(let __word = __operands.read(#width)?; #decode), encode)
}

fn from_word(scope: &Scope, is_strict: TokenStream, rest: Rest) -> TokenStream {
    let value = select::operand(scope, is_strict, |arm| {
        let variant = scope.item.variant_of(arm);
        let held = variant.patterns().nth(arm.form).map(|it| read::from_words(scope, variant, it));
        if rest == Rest::Refused && has_rest(variant) {
            let locals = locals(variant);
            return quote!(let (#(#locals,)*) = __p::Err(__p::has_no_rest())?;);
        }
        let stored = storage::decode_fields(scope, variant);
        quote!(#held #stored)
    });
    quote!(let (__key, __words) = (__word, [__word]); #value)
}

fn to_word(scope: &Scope, finish: TokenStream, rest: Rest) -> TokenStream {
    let arms = scope.shapes().map(|(shape, variant)| {
        let (pattern, held) =
            (scope.pattern(shape), write::forms(scope, shape, |_| finish.clone()));
        if rest == Rest::Refused && has_rest(variant) {
            return quote!(#pattern => __p::Err(__p::has_no_rest()),);
        }
        let stored = (rest != Rest::Deferred).then(|| storage::encode_fields(scope, variant));
        quote!(#pattern => { let __written = #held; #stored __p::Ok(__written) })
    });
    quote!(let __skipped = 0; match self { #(#arms)* })
}

/// The methods of `BitField` for the fields that follow an instruction's pattern.
fn rest(scope: &Scope) -> TokenStream {
    let input = &scope.input;
    let read = from_word(scope, quote!(__operands.is_strict()), Rest::InStream);
    let first = to_word(scope, quote!(__words[0]), Rest::Deferred);
    let arms = scope.shapes().map(|(shape, variant)| {
        let (pattern, stored) = (scope.pattern(shape), storage::encode_fields(scope, variant));
        quote!(#pattern => { #stored })
    });
    quote! {
        #[inline]
        fn __read<#input, __S: __rt::Stream>(
            __word: __p::u64,
            _: __p::u32,
            __operands: &mut __rt::Reader<#input, __S>,
        ) -> __p::Result<Self, __rt::Error> {
            let __cx = &();
            #read
        }

        #[inline]
        fn __first_bits(&self, __width: __p::u32) -> __p::Result<__p::u64, __rt::Error> {
            let __word: __p::Result<__p::u64, __rt::Error> = { #first };
            __rt::BitField::to_bits(&__word?, __width)
        }

        #[inline]
        fn __write_rest<#input, __S: __rt::Stream>(
            &self,
            __writer: &mut __rt::Writer<'_, __S>,
        ) -> __p::Result<(), __rt::Error> {
            let __cx = &();
            match self { #(#arms)* }
            __p::Ok(())
        }
    }
}

/// `BitField`, for an operand with patterns and for a small enum with no fields.
pub(in crate::expand) fn bit_field(scope: &Scope) -> Option<TokenStream> {
    let item = scope.item;
    let mut fields = item.variants.iter().flat_map(|variant| &variant.fields);
    let is_plain = item.context.is_none() && item.codec.is_none() && !scope.is_generic();
    if !is_plain
        || item.variants.iter().any(|variant| {
            variant.pad.is_some() || (variant.require.is_some() && !variant.has_patterns())
        })
    {
        return None;
    }
    let has_rest = item.variants.iter().any(has_rest);
    let (most, from_bits, to_bits) = match (width(item), &item.class) {
        (Some(width), _) if !has_rest || item.stream.is_none() => {
            let from_bits = from_word(scope, quote!(false), Rest::Refused);
            (width, from_bits, to_word(scope, quote!(__words[0]), Rest::Refused))
        }
        (None, Class::Enum { .. }) if !numbers::is_large(item) && fields.next().is_none() => {
            (64, from_word(scope, quote!(false), Rest::Refused), numbers::number_of_self(scope))
        }
        _ => return None,
    };
    let (Header { params, bounds }, ty) = (scope.value_header(), &scope.ty);
    let rest = has_rest.then(|| rest(scope));
    Some(quote! {
        #[automatically_derived]
        impl #params __rt::BitField for #ty #bounds {
            const MOST_BITS: __p::u32 = #most;

            #rest

            #[inline]
            fn from_bits(__word: __p::u64, _: __p::u32) -> __p::Result<Self, __rt::Error> { #from_bits }

            #[inline]
            fn to_bits(&self, __width: __p::u32) -> __p::Result<__p::u64, __rt::Error> {
                let __word: __p::Result<__p::u64, __rt::Error> = { #to_bits };
                __rt::BitField::to_bits(&__word?, __width)
            }
        }
    })
}
