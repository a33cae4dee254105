//! Constant assertions for the keys and types that files are made of.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;
use syn::spanned::Spanned;

use super::checks::{is_checkable, require};
use super::scope::Scope;
use crate::model::{Class, Field, Link, Storage};
use crate::types::{is_generic_named, kept_in_input, leaves};

pub(super) fn all(scope: &Scope) -> Vec<TokenStream> {
    let fields = scope.shapes().flat_map(|(_, variant)| &variant.fields);
    let stored = fields.filter_map(|field| Some((field, field.storage()?)));
    let checks = stored.flat_map(|(field, storage)| {
        let meaning =
            is_checkable(scope, storage).then(|| meaning(scope, field, storage)).flatten();
        [whole_bytes(scope, storage), meaning]
    });
    let mut seen = HashSet::new();
    checks.flatten().filter(|check| seen.insert(check.to_string())).collect()
}

/// What needs whole bytes cannot be in a stream of bits. Where the stream is a parameter, the codec
/// itself says so.
fn whole_bytes(scope: &Scope, storage: &Storage) -> Option<TokenStream> {
    let stream = match &scope.item.class {
        Class::Instructions(set) => {
            let format = scope.in_constant(&set.format);
            Some(quote!(<#format as __rt::Format>::Stream))
        }
        _ => scope.item.stream.map(|stream| scope.in_constant(stream)),
    };
    let mut checks = TokenStream::new();
    let mut check = |fits: TokenStream, at: &Type, message: &str| {
        checks.extend(require(fits, at.span(), message));
    };
    let body = leaves(storage.ty).into_iter().find(|leaf| is_generic_named(leaf.ty, "Body"));
    if let Some(stream) = stream {
        let bits = quote!(<#stream as __rt::Stream>::UNIT_BITS);
        if let Some(body) = &body {
            let message =
                "a stream of bits cannot hold a `Body`; use a `nested` list with a `count`";
            check(quote!((#bits > 1)), body.ty, message);
        } else if let Some(size) = storage.size {
            let message =
                "`size` needs a stream of whole bytes; in one of bits, use `count` or `len`";
            check(quote!((#bits > 1)), size, message);
        }
        if let Some(order) = storage.order {
            check(quote!((#bits > 1)), order, "a stream of bits has no byte order; remove `order`");
        }
        if storage.wrapped.kept_widths > 0 {
            let message = "`KeptWidth` needs a stream of bytes; use the type inside it";
            check(quote!((#bits == 8)), storage.ty, message);
        }
    }
    if let Some(body) = body {
        let ty = scope.field_in_constant(body.ty);
        let message =
            "a `Body` cannot hold a set whose stream is of bits; use `&[u8]`, and decode that";
        check(quote!((<#ty as __p::Code>::UNIT_BITS > 1)), body.ty, message);
    }
    (!checks.is_empty()).then_some(checks)
}

/// The field's type must be one that its keys can apply to.
fn meaning(scope: &Scope, field: &Field, storage: &Storage) -> Option<TokenStream> {
    let (fits, message) = match field.link {
        _ if scope.item.defined_once => (
            quote!(__rt::schema::Kind::is_integer),
            "`defined_once` is for a newtype of an integer; use one here, or remove the key",
        ),
        Some(Link::Within(_)) => (
            quote!(__p::may_have_target),
            "`within` is for a field that holds targets; give its type an `Abs`, or remove the key",
        ),
        _ => {
            let kept = kept_in_input(field.ty).filter(|kept| !leaves(kept).is_empty())?;
            let ty = scope.field_in_constant(storage.wrapped.inner);
            let message = "this holds a `Body`, which a `List` or a `View` cannot; use a `Vec`";
            let fits = quote!(!__p::holds_body(<#ty as __rt::Value>::KIND));
            return Some(require(fits, kept.span(), message));
        }
    };
    let kind = scope.kind(field);
    Some(require(quote!(#fits(#kind)), field.ty.span(), message))
}
