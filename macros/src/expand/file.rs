//! What a whole file adds to a struct: its magic, its version, the path to an error, and `File`.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

use super::scope::{Header, Scope};
use crate::model::{Field, Link, Variant};

/// Statements that read and write the magic.
pub(super) fn magic(scope: &Scope) -> (TokenStream, TokenStream) {
    let (Some(_), name) = (scope.item.magic, scope.name()) else { return Default::default() };
    let magic = quote!(<Self as __rt::File>::MAGIC);
    (quote!(__p::read_magic(__operands, #magic, #name)?;), quote!(__writer.write_bytes(#magic);))
}

/// Statements that decode a field by `work`, which can leave by `?`, into the variable `name`.
pub(super) fn decoded(
    scope: &Scope,
    of: (&Variant, &Field),
    name: &Ident,
    work: TokenStream,
) -> TokenStream {
    let traced = |work| match step(scope, of) {
        Some(step) => {
            quote!(__p::traced_read(#[inline(always)] |__operands| __p::Ok(#work), __operands, __start, #step)?)
        }
        None => work,
    };
    let start = scope.item.is_structure.then(|| quote!(let __start = __operands.position();));
    let (value, version) =
        (traced(work), version(scope, of.1, quote!(&#name)).map(traced).into_iter());
    quote!(#start let #name = #value; #(let __cx = &#version;)*)
}

/// Statements that encode the field that `name` refers to by `work`.
pub(super) fn encoded(
    scope: &Scope,
    of: (&Variant, &Field),
    name: &Ident,
    work: TokenStream,
) -> TokenStream {
    let traced = |work| match step(scope, of) {
        Some(step) => {
            quote!(__p::traced(__p::attempt(#[inline(always)] || __p::Ok(#work)), #step)?)
        }
        None => work,
    };
    let (written, version) =
        (traced(work), version(scope, of.1, quote!(#name)).map(traced).into_iter());
    quote!(#written; #(let __cx = &#version;)*)
}

/// The context of later fields, if this one is the file's version.
fn version(scope: &Scope, field: &Field, value: TokenStream) -> Option<TokenStream> {
    let Some(Link::FileVersion(known)) = &field.link else { return None };
    let (first, last) = (known.start(), known.end());
    let ty = scope.field_type(field.ty);
    Some(quote!(__p::file_version::<#ty>(#value, #first, #last)?))
}

/// What the field adds to the path of an error.
fn step(scope: &Scope, (variant, field): (&Variant, &Field)) -> Option<String> {
    let is_named = !field.name.starts_with(|c: char| c.is_ascii_digit());
    let names = [scope.item.is_enum.then_some(&variant.name), is_named.then_some(&field.name)];
    scope.item.is_structure.then(|| names.iter().flatten().map(|name| format!(".{name}")).collect())
}

/// The magic as a slice, whether it is written as one or as an array.
pub(super) fn magic_bytes(magic: &Expr) -> TokenStream {
    quote_spanned!(magic.span()=> __p::magic(&(#magic)).split_at(0).1)
}

pub(super) fn implement(scope: &Scope) -> Option<TokenStream> {
    let bodies = [
        quote!(__rt::Operand::decode(__reader, &())),
        quote!(__rt::Operand::encode(self, __writer, &())),
    ];
    Some(with_bodies(scope, magic_bytes(scope.item.magic?), bodies))
}

/// The `File` impl around its magic and the bodies of two functions.
pub(super) fn with_bodies(
    scope: &Scope,
    magic: TokenStream,
    [decode, encode]: [TokenStream; 2],
) -> TokenStream {
    let (Header { params, bounds }, Scope { ty, stream, .. }) = (scope.value_header(), scope);
    let at = quote!(<Self as __rt::Reborrow>::At<'__x>);
    quote! {
        #[automatically_derived]
        impl #params __rt::File for #ty #bounds {
            type Stream = #stream;
            type Of<'__x> = #at;

            const MAGIC: &'static [__p::u8] = #magic;

            fn __decode<'__x>(__reader: &mut __rt::Reader<'__x, #stream>) -> __p::Result<Self::Of<'__x>, __rt::Error> {
                #decode
            }

            fn __encode(&self, __writer: &mut __rt::Writer<'_, #stream>) -> __p::Result<(), __rt::Error> {
                #encode
            }

            fn __rebuild_file<'__x>(__stored: &mut __p::Stored<'__x>) -> __p::Option<Self::Of<'__x>> {
                <Self as __rt::Reborrow>::__rebuild(__stored)
            }
        }
    }
}
