//! The values of `spelling(...)` and `pseudo(...)`.

use darling::FromMeta;
use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Expr, LitStr, Meta, Token, Type};

/// A line of assembly with `{operand}` in it, and what ties it to instructions.
pub(crate) struct Spelling {
    pub(crate) text: LitStr,
    pub(crate) entries: Vec<Entry>,
}

/// `name`, `name = value`, `name: Type` or `name: Type = value`.
pub(crate) struct Entry {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) name: Ident,
    pub(crate) ty: Option<Type>,
    pub(crate) value: Option<Expr>,
}

impl FromMeta for Spelling {
    fn from_meta(meta: &Meta) -> darling::Result<Self> {
        let Meta::List(list) = meta else { return Err(Error::new_spanned(meta, NO_TEXT).into()) };
        Ok(list.parse_args()?)
    }
}

const NO_TEXT: &str = "start with the text in quotes, as in `spelling(\"mv {rd}, {rs}\", imm = 0)`";

impl Parse for Spelling {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let text = input.parse().map_err(|error| Error::new(error.span(), NO_TEXT))?;
        let mut entries = Vec::new();
        while !input.is_empty() {
            input.parse::<Token![,]>()?;
            if !input.is_empty() {
                entries.push(input.parse()?);
            }
        }
        Ok(Self { text, entries })
    }
}

impl Parse for Entry {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (attributes, name) = (Attribute::parse_outer(input)?, Ident::parse_any(input)?);
        let ty = input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()?;
        let value = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
        Ok(Self { attributes, name, ty, value })
    }
}
