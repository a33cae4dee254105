//! `require`, `pad` and `align`. With values for locals it decodes, and with references it encodes.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use super::described;
use super::storage::{Locals, bindings};
use crate::model::{Alignment, Snippet, Storage, Variant};

/// The stream, and the function that handles its padding.
fn padding(locals: Locals) -> (TokenStream, TokenStream) {
    match locals {
        Locals::Values => (quote!(__operands), quote!(__p::read_padding)),
        Locals::References => (quote!(__writer), quote!(__p::write_padding)),
    }
}

/// The `Result` of the position of `stream`, for an alignment to `units`.
fn position(stream: &TokenStream, units: u64, locals: Locals) -> TokenStream {
    match locals {
        Locals::Values => quote!(#stream.__position_to_align(#units)),
        Locals::References => quote!(__p::Ok::<_, __rt::Error>(#stream.position())),
    }
}

fn number(Snippet { expr, .. }: &Snippet) -> TokenStream {
    quote_spanned!(expr.span()=> __p::number(&(#expr)))
}

/// A `Result` for each rule that applies once the fields are known.
pub(super) fn after_fields(variant: &Variant, locals: Locals) -> impl Iterator<Item = TokenStream> {
    let cx = quote!(__cx);
    let require = variant.require.as_ref().map(|condition| {
        let (bindings, expr) = (bindings(condition, locals, &cx), condition.expr);
        let text = described::text(expr.to_token_stream());
        quote!(({ #bindings __p::require(#expr, #text) }))
    });
    let pad = variant.pad.as_ref().map(|units| {
        let (bindings, units, (stream, pad)) =
            (bindings(units, locals, &cx), number(units), padding(locals));
        quote!(({ #bindings #units.and_then(|__units| #pad(#stream, __units)) }))
    });
    require.into_iter().chain(pad)
}

/// The `Result` of checking that an instruction may start here.
pub(super) fn at_start(variant: &Variant, locals: Locals) -> Option<TokenStream> {
    let (units, (stream, _)) = (variant.align?, padding(locals));
    let stream = if matches!(locals, Locals::Values) { quote!(__reader) } else { stream };
    let position = position(&stream, units, locals);
    Some(quote!(__p::check_aligned(#position, #units)))
}

/// `call`, after the padding that its field asks for.
pub(super) fn aligned(storage: &Storage, locals: Locals, call: TokenStream) -> TokenStream {
    let Some(Alignment { units, origin }) = &storage.alignment else { return call };
    let origin = origin.as_ref().map(number).map_or(quote!(0), |origin| quote!(#origin?));
    let (stream, pad) = padding(locals);
    let position = position(&stream, *units, locals);
    quote!(({
        let __gap = __p::gap(#position?, #units, #origin);
        #pad(#stream, __gap)?;
        #call
    }))
}
