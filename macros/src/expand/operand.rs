//! `Operand`, and `Integer` for a newtype.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;

use super::scope::{Header, Scope, header};
use super::{file, mask, numbers, pattern, select, storage};
use crate::model::{Arm, Class, Field, Item, Selector};

pub(super) fn implement(scope: &Scope) -> TokenStream {
    let (decode, encode) = match (&scope.item.class, scope.item.codec) {
        (_, Some(codec)) => delegate(scope, codec),
        _ if let Selector::Patterns = scope.item.selector => pattern::operand::codec(scope),
        (Class::Enum { tag }, _) => (decode_enum(scope, tag), encode_enum(scope, tag)),
        (Class::Mask { codec }, _) => (mask::decode(scope, codec), mask::encode(scope, codec)),
        _ => group(scope),
    };
    let (operand, integer) =
        (with_bodies(scope, decode, encode, plain_units(scope)), integer(scope));
    let bit_field = pattern::operand::bit_field(scope);
    let file = file::implement(scope);
    quote!(#operand #integer #bit_field #file)
}

/// The `Operand` impl around the bodies of its two functions.
pub(super) fn with_bodies(
    scope: &Scope,
    decode: TokenStream,
    encode: TokenStream,
    plain: Option<TokenStream>,
) -> TokenStream {
    let Scope { item, ty, input, stream, .. } = scope;
    let mut extra = Vec::new();
    if item.stream.is_none() {
        extra.push(quote!(__S: __rt::Stream));
    }
    // An operand with no context of its own works in any, and hides it from its fields.
    let (context, hide) = item.context.filter(|_| !item.sets_version).map_or_else(
        || {
            extra.push(quote!(__C));
            let own =
                if item.sets_version { quote!(__rt::Version(__p::u32::MAX)) } else { quote!(()) };
            (quote!(__C), quote!(let __cx = &#own;))
        },
        |context| (quote!(#context), TokenStream::new()),
    );
    let Header { params, bounds } = scope.codec_header(&extra);
    let inline = match item.class {
        _ if is_bulky(item) => quote!(#[inline(never)]),
        // Most of a mask's work goes away where its value is not used.
        Class::Mask { .. } => quote!(#[inline(always)]),
        _ => quote!(#[inline]),
    };
    quote! {
        #[automatically_derived]
        impl #params __rt::Operand<#input, #stream, #context> for #ty #bounds {
            #plain

            #inline
            fn decode(
                __operands: &mut __rt::Reader<#input, #stream>,
                __cx: &#context,
            ) -> __p::Result<Self, __rt::Error> {
                #hide
                #decode
            }

            #inline
            fn encode(
                &self,
                __writer: &mut __rt::Writer<'_, #stream>,
                __cx: &#context,
            ) -> __p::Result<(), __rt::Error> {
                #hide
                #encode
            }
        }
    }
}

/// Whether a copy of the operand's code in each instruction would cost more than a call does.
fn is_bulky(item: &Item) -> bool {
    let fields: usize =
        item.shapes.iter().map(|shape| item.variants[shape.0[0]].fields.len()).sum();
    item.codec.is_none() && (fields > 8 || numbers::is_large(item))
}

/// A group is plain if all its fields are.
fn plain_units(scope: &Scope) -> Option<TokenStream> {
    let units = storage::plain_units(scope, scope.item.plain_group()?)?;
    Some(quote!(const __PLAIN_UNITS: __p::u64 = __p::plain_units(#units);))
}

fn delegate(scope: &Scope, codec: &Type) -> (TokenStream, TokenStream) {
    let Scope { input, stream, context, .. } = scope;
    let codec = quote!(<#codec as __rt::Codec<#input, Self, #stream, #context>>);
    (quote!(#codec::decode(__operands, __cx)), quote!(#codec::encode(self, __writer, __cx)))
}

fn group(scope: &Scope) -> (TokenStream, TokenStream) {
    let group = &scope.item.variants[0];
    let value = scope.with_locals(group);
    let (decode, encode) =
        (storage::decode_fields(scope, group), storage::encode_fields(scope, group));
    let (read_magic, write_magic) = file::magic(scope);
    (
        quote!(#read_magic #decode __p::Ok(#value)),
        quote!(let #value = self; #write_magic #encode __p::Ok(())),
    )
}

fn decode_enum(scope: &Scope, tag: &Type) -> TokenStream {
    let item = scope.item;
    let read = quote!(<#tag as __rt::IntCodec>::read(__operands));
    let key = item.select().map_or(read, numbers::selected);
    let fields = |arm: &Arm| storage::decode_fields(scope, item.variant_of(arm));
    let value = select::operand(scope, quote!(__operands.is_strict()), fields);
    quote!(let __key: __p::u64 = #key?; #value)
}

fn encode_enum(scope: &Scope, tag: &Type) -> TokenStream {
    let number = numbers::number_of_self(scope);
    let is_stored = scope.item.select().is_none();
    let write = is_stored.then(|| quote!(<#tag as __rt::IntCodec>::write(__writer, &__number)?;));
    let with_fields = scope.shapes().filter(|(_, variant)| {
        !variant.fields.is_empty() || variant.require.is_some() || variant.pad.is_some()
    });
    let arms = with_fields.map(|(shape, variant)| {
        let (pattern, fields) = (scope.pattern(shape), storage::encode_fields(scope, variant));
        quote!(#pattern => { #fields })
    });
    quote! {
        let __number: __p::Result<__p::u64, __rt::Error> = { #number };
        let __number = __number?;
        #write
        match self { #(#arms)* _ => {} }
        __p::Ok(())
    }
}

/// The bound has a lifetime that it does not use, which lets it be false for a newtype of another type.
pub(super) fn integer(scope: &Scope) -> Option<TokenStream> {
    let (Class::Group { .. }, [group]) = (&scope.item.class, &*scope.item.variants) else {
        return None;
    };
    let [Field { ty: inner, member, .. }] = &*group.fields else { return None };
    // An integer codec would pass over these rules.
    if group.has_patterns() || group.require.is_some() || scope.item.is_structure {
        return None;
    }
    let bound = quote!(for<'__x> #inner: __rt::Integer);
    let (Header { params, bounds }, ty) =
        (header(scope.generics().clone(), vec![bound]), &scope.ty);
    Some(quote! {
        #[automatically_derived]
        impl #params __rt::Integer for #ty #bounds {
            const BITS: __p::u32 = <#inner as __rt::Integer>::BITS;
            const SIGNED: __p::bool = <#inner as __rt::Integer>::SIGNED;
            const __IS_TARGET: __p::bool = <#inner as __rt::Integer>::__IS_TARGET;

            #[inline]
            fn to_i128(&self) -> __p::i128 {
                __rt::Integer::to_i128(&self.#member)
            }

            #[inline]
            fn from_i128(__value: __p::i128) -> __p::Option<Self> {
                __p::Some(Self { #member: __rt::Integer::from_i128(__value)? })
            }
        }
    })
}
