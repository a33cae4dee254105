//! Splits `#[op(...)]` into its entries. Rust's own attribute grammar has no room for `with = Vbr<6>`
//! or for a key that is a keyword.

use proc_macro2::{Ident, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Expr, MacroDelimiter, Meta, MetaList, MetaNameValue, Token, Type};

use super::attributes::Level;
use crate::errors::Errors;
use crate::types::is_unnamed;

pub(super) struct Entry {
    pub(super) key: String,
    pub(super) meta: Meta,
}

pub(super) fn entries(attributes: &[Attribute], level: Level, errors: &mut Errors) -> Vec<Entry> {
    let mut entries = Vec::new();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("op")) {
        let parsed = attribute.parse_args_with(|input: ParseStream| {
            while !input.is_empty() {
                match entry(input, level) {
                    Ok(entry) => entries.push(entry),
                    Err(error) => errors.push(error),
                }
                skip_past_comma(input)?;
            }
            Ok(())
        });
        parsed.unwrap_or_else(|error| errors.push(error));
    }
    entries
}

fn entry(input: ParseStream, level: Level) -> syn::Result<Entry> {
    let ident = Ident::parse_any(input).map_err(|error| {
        syn::Error::new(error.span(), "expected a key, as in `#[op(key)]` or `#[op(key = value)]`")
    })?;
    let key = ident.to_string();
    let path = ident.into();
    let meta = if input.peek(Token![=]) {
        let eq_token = input.parse()?;
        if input.is_empty() || input.peek(Token![,]) {
            return Err(syn::Error::new_spanned(eq_token, "expected a value after this `=`"));
        }
        Meta::NameValue(MetaNameValue { path, eq_token, value: value(input, &key, level)? })
    } else if input.peek(syn::token::Paren) {
        let content;
        let delimiter = MacroDelimiter::Paren(syn::parenthesized!(content in input));
        Meta::List(MetaList { path, delimiter, tokens: content.parse()? })
    } else {
        Meta::Path(path)
    };
    if !input.is_empty() && !input.peek(Token![,]) {
        return Err(input.error("expected `,` between two keys"));
    }
    Ok(Entry { key, meta })
}

fn value(input: ParseStream, key: &str, level: Level) -> syn::Result<Expr> {
    let is_type = match key {
        "format" | "stream" | "tag" | "mask" | "with" | "count" | "size" | "order" | "crate" => {
            true
        }
        "context" => level != Level::Field,
        "data" => level == Level::Item,
        _ => false,
    };
    if !is_type {
        return input.parse();
    }
    let span = input.span();
    let no_type = |_| syn::Error::new(span, format!("`{key}` takes a type, without quotes"));
    let ty: Type = input.parse().map_err(no_type)?;
    if is_unnamed(&ty) {
        return Err(syn::Error::new_spanned(
            ty,
            format!("`{key}` takes one type, and no trait; name the type"),
        ));
    }
    Ok(Expr::Verbatim(ty.into_token_stream()))
}

fn skip_past_comma(input: ParseStream) -> syn::Result<()> {
    while !input.is_empty() {
        if matches!(input.parse()?, TokenTree::Punct(punct) if punct.as_char() == ',') {
            break;
        }
    }
    Ok(())
}
