//! The constant that describes the item.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::scope::{Header, Scope};
use super::{checks, constants, described};
use crate::model::{Class, Encoding, Field, Piece, Variant};

/// Defines `Self::__OPCODEC_SCHEMA`, and with it the checks that need the type checker.
pub(super) fn define(scope: &Scope, checks: &[TokenStream]) -> TokenStream {
    let mut lists = FieldLists::default();
    let schema = schema(scope, &mut lists);
    let (outside, value) = if scope.is_generic() {
        (TokenStream::new(), quote!({ #(const { #checks };)* &#schema }))
    } else {
        // A constant would be copied into each crate that uses it.
        let lists = lists.definitions;
        let outside = quote! {
            #(const _: () = { #checks };)*
            #lists
            static __SCHEMA: __rt::schema::Schema = #schema;
        };
        (outside, quote!(&__SCHEMA))
    };
    let (Header { params, bounds }, ty) = (scope.value_header(), &scope.ty);
    quote! {
        use __p::Undescribed as _;
        use __rt::schema::{self as __s, Encoding as __Encoding, Field as __Field, Variant as __Variant};
        #outside
        impl #params #ty #bounds {
            const __OPCODEC_SCHEMA: &'static __rt::schema::Schema = #value;
        }
    }
}

fn schema(scope: &Scope, lists: &mut FieldLists) -> TokenStream {
    let item = scope.item;
    let class = match &item.class {
        Class::Instructions(set) => {
            let syntax = &set.syntax;
            quote!(Instructions(__rt::schema::Syntax::#syntax))
        }
        Class::Enum { .. } => quote!(Enum),
        Class::Mask { .. } => quote!(Mask),
        Class::Group { prefix } => quote!(Group { prefix: #prefix }),
    };
    let (name, doc) = (scope.name(), &item.doc);
    let variants = item.variants.iter().map(|each| variant(each, lists.name(scope, &each.fields)));
    let (selected, open_ended) = (item.select().is_some(), checks::is_open_ended(scope));
    let storage = described::item(scope);
    let conventions = item.conventions.into_iter();
    let spellings = scope.has_spellings().then(|| quote!(.__spelled(__Spelled::__OPCODEC_SCHEMA)));
    quote! {
        __rt::schema::Schema::__new(
            #name, #doc, __rt::schema::Class::#class, &[#(#variants),*], #selected, #open_ended,
        ) #storage #(.__following(&const { #conventions }))* #spellings
    }
}

fn variant(variant: &Variant, fields: TokenStream) -> TokenStream {
    let Variant { name, doc, aliases, terminator, unknown, .. } = variant;
    let encodings = variant.encodings.iter().map(encoding);
    let template = variant.template.iter().map(|pieces| {
        let pieces = pieces.iter().map(|piece| match piece {
            Piece::Text(text) => quote!(Text(#text)),
            Piece::Field(index) => quote!(Field(#index)),
            Piece::Optional(lead, index) => quote!(Optional(#lead, #index)),
            Piece::Mark(text) => quote!(Mark(#text)),
            Piece::NameEnd => quote!(NameEnd),
        });
        quote!(.__template(&[#(__rt::schema::Piece::#pieces),*]))
    });
    let rules = described::rules(variant);
    let labelled = variant.labelled.then(|| quote!(.__labelled()));
    let key = variant.shares_name.then(|| variant.ident.unraw().to_string()).into_iter();
    let optional = variant.is_optional.then(|| quote!(.__optional()));
    let plain = quote! {
        __Variant::__new(#name, #doc, #fields, &[#(#encodings),*]) #(#template)* #labelled #rules
        #(.__keyed(#key))* #optional
    };
    if aliases.is_empty() && !terminator && !unknown {
        return plain;
    }
    quote!(#plain.__with(&[#(#aliases),*], #terminator, #unknown))
}

fn encoding(encoding: &Encoding) -> TokenStream {
    let Encoding { codes, versions, .. } = encoding;
    let [first, last] = constants::ends(encoding);
    let pattern = encoding.pattern.as_ref().map(|pattern| &pattern.text).into_iter();
    let pattern = quote!(#(.__pattern(#pattern))*);
    if encoding.is_permanent() && codes.start() == codes.end() {
        return quote!(__Encoding::__always(#first) #pattern);
    }
    let (since, until) = (versions.start(), versions.end());
    quote!(__Encoding::__new(#first, #last, #since, #until) #pattern)
}

fn field(scope: &Scope, field: &Field) -> TokenStream {
    let Field { name, doc, aliases, .. } = field;
    let kind = scope.kind(field);
    let role = field.role.map_or(quote!(__p::None), |role| {
        let role = format_ident!("{role}");
        quote!(__p::Some(__rt::schema::Role::#role))
    });
    let flag = field.bit.map(|bit| quote!(.__flag(#bit, &[#(#aliases),*])));
    let spelling = field.spelling.map(|spelling| {
        let spelling = format_ident!("{spelling}");
        quote!(.__spelled(__rt::schema::Spelling::#spelling))
    });
    let storage = described::field(scope, field);
    let text = text_keys(scope, field);
    let read_back = field.is_read_back.then(|| quote!(.__read_back()));
    quote!(__Field::__new(#name, #doc, #kind, #role) #flag #spelling #storage #read_back #text)
}

/// The calls that tell the assembler more of a field.
fn text_keys(scope: &Scope, field: &Field) -> TokenStream {
    let (signless, ty) = (field.signless_bits.into_iter(), scope.field_in_constant(field.ty));
    let default = field.text_default.map(|default| {
        let message = "only an integer, a newtype of one, a `bool` or an enum can be left out of a \
                       text; remove `default`, or add `versions`";
        let kind = scope.kind(field);
        let check = checks::require(quote!(__p::can_have_default(#kind)), default.span(), message);
        quote!(.__default({ #check; || __p::default_number::<#ty>(&#default) }))
    });
    quote!(#(.__signless(#signless))* #default)
}

/// Lists of fields, each defined once for all the variants that have it.
#[derive(Default)]
struct FieldLists {
    indices: HashMap<String, usize>,
    definitions: TokenStream,
}

impl FieldLists {
    fn name(&mut self, scope: &Scope, fields: &[Field]) -> TokenStream {
        let each = fields.iter().map(|each| field(scope, each));
        if scope.is_generic() || fields.is_empty() {
            return quote!(&[#(#each),*]);
        }
        let describe =
            |field @ Field { name, doc, ty, role, spelling, is_read_back, .. }: &Field| {
                let (kind, storage) = (scope.kind(field), described::field(scope, field));
                let text = text_keys(scope, field);
                format!(
                    "{name} {doc:?} {} {role:?} {spelling:?} {is_read_back};",
                    quote!(#ty #kind #storage #text)
                )
            };
        let fresh = self.indices.len();
        let index = *self.indices.entry(fields.iter().map(describe).collect()).or_insert(fresh);
        let name = format_ident!("__FIELDS_{index}");
        if index == fresh {
            self.definitions.extend(quote!(const #name: &[__Field] = &[#(#each),*];));
        }
        quote!(#name)
    }
}
