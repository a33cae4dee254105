//! Operands that are a pattern, and those that can be a field of one.

use proc_macro2::TokenStream;
use quote::quote;

use super::{read, write};
use crate::expand::scope::{Header, Scope, literal, locals};
use crate::expand::{numbers, select, storage};
use crate::model::pattern::Pattern;
use crate::model::{Class, Item, Source, Variant};

/// What becomes of extension words: a pattern's later words, and the fields that it does not name.
#[derive(Clone, Copy, PartialEq)]
enum Rest {
    InStream,
    /// They are written later.
    Deferred,
    /// There is no stream, so a variant that has any is an error.
    Refused,
}

fn has_stored_fields(variant: &Variant) -> bool {
    variant.fields.iter().any(|field| !matches!(field.source, Source::Pattern))
}

fn is_long(pattern: &Pattern) -> bool {
    pattern.words.len() > 1
}

/// Whether it can have extension words.
fn has_rest(variant: &Variant) -> bool {
    has_stored_fields(variant) || variant.patterns().any(is_long)
}

fn width(item: &Item) -> Option<u32> {
    Some(item.variants.iter().flat_map(|variant| variant.patterns()).next()?.leading_width())
}

/// The bodies of `Operand`'s two functions.
pub(in crate::expand) fn codec(scope: &Scope) -> (TokenStream, TokenStream) {
    let width = width(scope.item);
    let decode = from_word(scope, quote!(__operands.is_strict()), Rest::InStream);
    (quote!(let __word = __operands.read(#width)?; #decode), to_word(scope, Rest::InStream))
}

fn from_word(scope: &Scope, is_strict: TokenStream, rest: Rest) -> TokenStream {
    let value = select::operand(scope, is_strict, |arm| {
        let variant = scope.item.variant_of(arm);
        let pattern = variant.patterns().nth(arm.form);
        if rest == Rest::Refused && (has_stored_fields(variant) || pattern.is_some_and(is_long)) {
            let locals = locals(variant);
            return quote!(let (#(#locals,)*) = __p::Err(__p::has_no_rest())?;);
        }
        let later = pattern.filter(|it| is_long(it)).map(|pattern| {
            let widths = pattern.words[1..].iter().map(|word| word.width);
            quote!(let __words = [__word, #(__operands.read(#widths)?),*];)
        });
        let held = pattern.map(|it| read::from_words(scope, variant, it, 0..it.words.len()));
        let stored = storage::decode_fields(scope, variant);
        quote!(#later #held #stored)
    });
    quote!(let (__key, __words) = (__word, [__word]); #value)
}

/// An expression that writes `__words`, from the one at `first` on.
fn write_words(pattern: &Pattern, first: usize) -> TokenStream {
    let words = pattern.words.iter().enumerate().skip(first).map(|(index, word)| {
        let (index, width) = (literal(index), word.width);
        quote!(__writer.write(__words[#index], #width)?)
    });
    quote!(#(#words);*)
}

/// The body of a function that writes the operand to the stream, or else gives its first word.
fn to_word(scope: &Scope, rest: Rest) -> TokenStream {
    let finish = |pattern: &Pattern| match rest {
        Rest::InStream => write_words(pattern, 0),
        Rest::Refused if is_long(pattern) => quote!(__p::Err::<__p::u64, _>(__p::has_no_rest())?),
        _ => quote!(__words[0]),
    };
    let arms = scope.shapes().map(|(shape, variant)| {
        let (pattern, held) = (scope.pattern(shape), write::forms(scope, shape, finish));
        if rest == Rest::Refused && has_stored_fields(variant) {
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
    let first = to_word(scope, Rest::Deferred);
    let arms = scope.shapes().map(|(shape, variant)| {
        let (pattern, stored) = (scope.pattern(shape), storage::encode_fields(scope, variant));
        // This comes to the same form as the first word did.
        let later = variant.patterns().any(is_long).then(|| {
            let written = write::forms(scope, shape, |pattern| write_words(pattern, 1));
            quote!(let __skipped = 0; #written;)
        });
        quote!(#pattern => { #later #stored })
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
            (width, from_bits, to_word(scope, Rest::Refused))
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
