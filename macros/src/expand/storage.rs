//! Reading and writing the fields of one variant.
//!
//! The code sees `__operands` or `__writer`, `__cx`, and for a field that a number holds, `__number`.

use proc_macro2::{Literal, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::numbers;
use super::scope::{Scope, literal, local};
use crate::model::{
    Class, Element, Field, Fold, Length, Presence, Snippet, Source, Storage, Variant,
};

/// What the variables of the fields hold.
#[derive(Clone, Copy)]
pub(super) enum Locals {
    Values,
    References,
}

/// Gives an expression the names that it mentions, with `cx` as its context.
pub(super) fn bindings(snippet: &Snippet, locals: Locals, cx: &TokenStream) -> TokenStream {
    let names = &snippet.cx;
    let mut bindings = quote!(#(let #names = #cx;)*);
    for (name, index) in &snippet.fields {
        let field = local(*index);
        bindings.extend(match locals {
            Locals::Values => quote!(let #name = __p::Clone::clone(&#field);),
            Locals::References => quote!(let #name = __p::Clone::clone(#field);),
        });
    }
    bindings
}

fn element_codec(element: &Element) -> TokenStream {
    match element {
        Element::Natural => quote!(__rt::Natural),
        Element::With(codec) => quote!(#codec),
        Element::Nested => quote!(__p::Nested),
    }
}

/// The type and trait whose `decode` and `encode` handle the field.
fn codec(scope: &Scope, storage: &Storage) -> TokenStream {
    let Scope { input, stream, .. } = scope;
    let (ty, span) = (storage.ty, storage.ty.span());
    let element = match storage.element {
        Element::Natural => quote_spanned!(span=> __rt::Natural),
        Element::Nested => quote_spanned!(span=> __p::Nested),
        Element::With(codec) => quote!(#codec),
    };
    let trailing = matches!(storage.presence, Presence::Trailing);
    let codec = match &storage.length {
        None if matches!(storage.element, Element::Natural) && !trailing => {
            return quote!(<#ty as __rt::Operand<#input, #stream, _>>);
        }
        None => element,
        Some(Length::Counted(count)) => quote_spanned!(span=> __p::Counted<#count, #element>),
        Some(Length::Given(_)) => quote_spanned!(span=> __p::Given<#element>),
        Some(Length::Rest) => quote_spanned!(span=> __p::ToEnd<#element>),
    };
    if trailing {
        quote_spanned!(span=> <__p::Trailing<#codec> as __rt::Codec<#input, __p::Option<#ty>, #stream, _>>)
    } else {
        quote_spanned!(span=> <#codec as __rt::Codec<#input, #ty, #stream, _>>)
    }
}

/// The bound that a generic field needs, unless an expression of unknown type is its context.
pub(super) fn bound(scope: &Scope, storage: &Storage) -> Option<TokenStream> {
    let Scope { input, stream, context, .. } = scope;
    let (ty, element) = (storage.ty, element_codec(&storage.element));
    Some(match (&storage.length, &storage.element) {
        _ if storage.context.is_some() => return None,
        (Some(_), _) => quote!(#ty: __p::Sequence<#input, #element, #stream, ()>),
        (None, Element::Natural) => quote!(#ty: __rt::Operand<#input, #stream, #context>),
        (None, _) => quote!(#element: __rt::Codec<#input, #ty, #stream, #context>),
    })
}

/// The context argument of the field's codec.
fn context(scope: &Scope, storage: &Storage, index: usize) -> TokenStream {
    let context = match (&storage.context, &storage.length) {
        (Some(Snippet { expr, .. }), _) => quote!(&(#expr)),
        (None, Some(_)) => quote!(&()),
        (None, None) => quote!(__cx),
    };
    let Some(Length::Given(Snippet { expr, .. })) = &storage.length else { return context };
    let length = attempt(scope, quote_spanned!(expr.span()=> __p::number(&(#expr))), index);
    quote!(&(#length, #context))
}

/// The value of a `Result`, or else a return that blames the field at `index`.
pub(super) fn attempt(scope: &Scope, result: TokenStream, index: usize) -> TokenStream {
    if !matches!(scope.item.class, Class::Instructions(_)) {
        return quote!(#result?);
    }
    let index = literal(index);
    quote! {
        match #result {
            __p::Ok(__value) => __value,
            __p::Err(__error) => return __p::Err(__error.__in_operand(#index)),
        }
    }
}

fn with_bindings(storage: &Storage, locals: Locals, code: TokenStream) -> TokenStream {
    let cx = quote!(__cx);
    let bindings = storage.snippets().map(|snippet| bindings(snippet, locals, &cx));
    quote!({ #(#bindings)* #code })
}

/// Statements that decode each field into its variable.
pub(super) fn decode_fields(scope: &Scope, variant: &Variant) -> TokenStream {
    let statement = |(index, field): (usize, &Field)| {
        let ty = field.ty;
        let from = |number| attempt(scope, quote!(__p::field_from::<#ty>(#number)), index);
        let value = match &field.source {
            Source::Stream(storage) => decode(scope, storage, index),
            Source::Number => from(quote!(__number as __p::i128)),
            Source::Flag => {
                let bit = field.bit;
                quote!(__bits >> #bit & 1 != 0)
            }
            Source::Folded(Fold { first, count, escape }) => {
                let (offset, first) =
                    (numbers::offset(scope, variant), Literal::i128_suffixed(*first));
                let held = from(quote!(__offset as __p::i128 + #first));
                let stored = escape.iter().map(|storage| decode(scope, storage, index));
                quote!(match #offset { #(#count => #stored,)* __offset => #held })
            }
        };
        let name = local(index);
        quote!(let #name = #value;)
    };
    variant.fields.iter().enumerate().map(statement).collect()
}

fn decode(scope: &Scope, storage: &Storage, index: usize) -> TokenStream {
    let (codec, context) = (codec(scope, storage), context(scope, storage, index));
    let value = attempt(scope, quote!(#codec::decode(__operands, #context)), index);
    let only_if = |condition| quote!(if #condition { __p::Some(#value) } else { __p::None });
    let code = match &storage.presence {
        Presence::Always | Presence::Trailing => value.clone(),
        Presence::When(Snippet { expr, .. }) => only_if(quote!((#expr))),
        Presence::Flag(bit) => only_if(quote!(__bits >> #bit & 1 != 0)),
    };
    with_bindings(storage, Locals::Values, code)
}

/// Statements that encode the fields that their variables refer to.
pub(super) fn encode_fields(scope: &Scope, variant: &Variant) -> TokenStream {
    let statement = |(index, field): (usize, &Field)| match &field.source {
        Source::Stream(storage) => encode(scope, storage, index),
        Source::Folded(Fold { first, count, escape: Some(storage) }) => {
            let (name, stored) = (local(index), encode(scope, storage, index));
            quote!(if __p::fold(#name, #first, #count).is_none() #stored)
        }
        _ => TokenStream::new(),
    };
    variant.fields.iter().enumerate().map(statement).collect()
}

fn encode(scope: &Scope, storage: &Storage, index: usize) -> TokenStream {
    let (name, codec, context) =
        (local(index), codec(scope, storage), context(scope, storage, index));
    let write = attempt(scope, quote!(#codec::encode(#name, __writer, #context)), index);
    let code = match &storage.presence {
        Presence::Always | Presence::Trailing => quote!(#write;),
        Presence::When(Snippet { expr, .. }) => {
            let present = attempt(scope, quote!(__p::present_when(#expr, #name)), index);
            quote!(if let __p::Some(#name) = (#present) { #write; })
        }
        Presence::Flag(_) => quote!(if let __p::Some(#name) = #name { #write; }),
    };
    with_bindings(storage, Locals::References, code)
}

/// Statements that change `__cx` as the variant says, if it says anything.
pub(super) fn update(variant: &Variant, locals: Locals) -> Option<TokenStream> {
    let mut statements = TokenStream::new();
    for (index, field) in variant.fields.iter().enumerate() {
        let Some(storage) = field.storage().filter(|storage| storage.updates_context()) else {
            continue;
        };
        let name = local(index);
        let nested = match locals {
            Locals::Values => quote!(&#name),
            Locals::References => quote!(#name),
        };
        let pattern = match storage.presence {
            Presence::Always => quote!(__nested),
            _ => quote!(__p::Some(__nested)),
        };
        statements.extend(quote! {
            match #nested {
                #pattern => __rt::Instruction::update(__nested, __cx),
                _ => {}
            }
        });
    }
    if let Some(then) = &variant.then {
        let (bindings, expr) = (bindings(then, locals, &quote!(&mut *__cx)), then.expr);
        statements.extend(quote!(#bindings let () = #expr;));
    }
    (!statements.is_empty()).then_some(statements)
}
