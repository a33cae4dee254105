//! The codec of a field: the runtime's codecs, composed as its keys say.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::field_types::always_checked;
use super::scope::Scope;
use crate::model::{Element, Length, Presence, Snippet, Storage};

/// The codec of a field that is present, unless that is its type's own.
fn composed(storage: &Storage) -> Option<TokenStream> {
    let span = storage.ty.span();
    let or_natural =
        |codec: Option<_>| codec.unwrap_or_else(|| quote_spanned!(span=> __rt::Natural));
    let mut codec = match storage.element {
        Element::Natural => None,
        Element::Nested => Some(quote_spanned!(span=> __p::Nested)),
        Element::With(codec) => Some(quote!(#codec)),
    };
    let mut wrap = |name: TokenStream, before: TokenStream| {
        let inner = or_natural(codec.take());
        codec = Some(quote_spanned!(span=> __p::#name<#before #inner>));
    };
    if storage.is_recursive {
        wrap(quote!(Deeper), quote!());
    }
    match &storage.length {
        None if storage.viewed.is_some() => wrap(quote!(Viewed), quote!()),
        None => {}
        Some(Length::Counted(count)) => wrap(quote!(Counted), quote!(#count,)),
        Some(Length::Given(_)) => wrap(quote!(Given), quote!()),
        Some(Length::Ended(end)) => wrap(quote!(Ended), quote!(#end,)),
        Some(Length::Rest) => wrap(quote!(Remaining), quote!()),
    }
    if storage.wrapped.is_boxed {
        wrap(quote!(Boxed), quote!());
    }
    if storage.wrapped.kept_widths > 1 {
        wrap(quote!(KeepsWidth), quote!());
    }
    if let Some(size) = storage.size {
        wrap(quote!(WithSize), quote!(#size,));
    }
    if storage.wrapped.kept_widths > 0 {
        wrap(quote!(KeepsWidth), quote!());
    }
    if let Some(order) = storage.order {
        wrap(quote!(InOrder), quote!(#order,));
    }
    codec
}

/// The type and trait whose `decode` and `encode` handle the field.
pub(super) fn of(scope: &Scope, storage: &Storage) -> TokenStream {
    let Scope { input, stream, .. } = scope;
    let (ty, span) = (storage.ty, storage.ty.span());
    let is_framed = storage.size.is_some() || storage.order.is_some();
    let ty = if is_framed { always_checked(ty, ty) } else { scope.field_type(ty) };
    // A context that is spelled out makes a mismatch an error at the field.
    let context = if storage.has_outer_context() { scope.context.clone() } else { quote!(_) };
    match (composed(storage), &storage.presence) {
        (codec, Presence::Trailing) => {
            let codec = codec.unwrap_or_else(|| quote_spanned!(span=> __rt::Natural));
            quote_spanned!(span=> <__p::Trailing<#codec> as __rt::Codec<#input, __p::Option<#ty>, #stream, #context>>)
        }
        (Some(codec), _) => {
            quote_spanned!(span=> <#codec as __rt::Codec<#input, #ty, #stream, #context>>)
        }
        (None, _) => quote!(<#ty as __rt::Operand<#input, #stream, #context>>),
    }
}

/// The bound that a generic field needs, unless an expression of unknown type is its context.
pub(super) fn bound(scope: &Scope, storage: &Storage) -> Option<TokenStream> {
    let (Scope { input, stream, .. }, ty) = (scope, storage.ty);
    let context = if storage.has_outer_context() { scope.context.clone() } else { quote!(()) };
    let is_bare = storage.size.is_none() && storage.order.is_none() && storage.wrapped.inner == ty;
    let element = match storage.element {
        Element::Natural => quote!(__rt::Natural),
        Element::With(codec) => quote!(#codec),
        Element::Nested => quote!(__p::Nested),
    };
    Some(match (&storage.length, &storage.element, composed(storage)) {
        _ if storage.context.is_some() => return None,
        (Some(_), ..) if is_bare => quote!(#ty: __p::Sequence<#input, #element, #stream, ()>),
        (Some(Length::Given(_)), ..) => return None,
        (None, Element::Nested, _) if is_bare && storage.viewed.is_none() => quote! {
            #ty: __rt::Instruction<#input, Context = #context, Format: __rt::Format<Stream = #stream>>
        },
        (.., Some(codec)) => quote!(#codec: __rt::Codec<#input, #ty, #stream, #context>),
        (.., None) => quote!(#ty: __rt::Operand<#input, #stream, #context>),
    })
}

/// The context argument of the field's codec.
pub(super) fn context(storage: &Storage) -> TokenStream {
    let context = match &storage.context {
        Some(Snippet { expr, .. }) => quote!(&(#expr)),
        None if storage.has_outer_context() => quote!(__cx),
        None => quote!(&()),
    };
    let Some(Length::Given(Snippet { expr, .. })) = &storage.length else { return context };
    let length = quote_spanned!(expr.span()=> __p::number(&(#expr)));
    quote!(&(#length?, #context))
}
