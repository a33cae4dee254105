//! The names, types and generics that every output shares.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{GenericParam, Generics, Lifetime, Type, parse_quote};

use super::field_types::checked;
use super::{codec, numbers};
use crate::model::spelled::Spelled;
use crate::model::{Class, Field, Item, Shape, Variant};
use crate::types::{free_names, inside_list, inside_option, with_static_lifetimes};

pub(super) struct Scope<'a> {
    pub(super) item: &'a Item<'a>,
    pub(super) ident: &'a Ident,
    /// The item's type, with its parameters.
    pub(super) ty: TokenStream,
    /// The lifetime of the input.
    pub(super) input: Lifetime,
    pub(super) stream: TokenStream,
    /// The context that the fields see.
    pub(super) context: TokenStream,
    /// Whether a mistake in a field's type is one error. A large set would build too slowly for it.
    pub(super) hides_errors: bool,
    pub(super) spellings: &'a [Spelled<'a>],
}

/// The two parts of an `impl` that hold its parameters and bounds.
pub(super) struct Header {
    pub(super) params: TokenStream,
    pub(super) bounds: TokenStream,
}

impl<'a> Scope<'a> {
    pub(super) fn new(item: &'a Item<'a>) -> Self {
        let (ident, generics) = (&item.source.ident, &item.source.generics);
        let arguments = generics.split_for_impl().1;
        let input = generics.lifetimes().next().map(|first| first.lifetime.clone());
        let stream = match (&item.class, item.stream) {
            (Class::Instructions(set), _) => {
                let format = &set.format;
                quote!(<#format as __rt::Format>::Stream)
            }
            (_, Some(stream)) => quote!(#stream),
            (_, None) => quote!(__S),
        };
        Self {
            item,
            ident,
            ty: quote!(#ident #arguments),
            input: input.unwrap_or_else(|| Lifetime::new("'__input", Span::call_site())),
            stream,
            context: item.context.map_or(quote!(()), ToTokens::to_token_stream),
            hides_errors: !numbers::is_large(item),
            spellings: &[],
        }
    }

    pub(super) fn has_spellings(&self) -> bool {
        !self.spellings.is_empty()
    }

    pub(super) fn name(&self) -> String {
        self.ident.unraw().to_string()
    }

    pub(super) fn generics(&self) -> &Generics {
        &self.item.source.generics
    }

    /// Whether constants about the item depend on its parameters, and so must live in an `impl`.
    pub(super) fn is_generic(&self) -> bool {
        self.generics().params.iter().any(|param| !matches!(param, GenericParam::Lifetime(_)))
    }

    /// A type as a constant about the item can name it.
    pub(super) fn in_constant(&self, ty: &Type) -> TokenStream {
        if self.is_generic() { ty.to_token_stream() } else { self.without_lifetimes(ty) }
    }

    /// The same for a field's type, or a part of that.
    pub(super) fn field_in_constant(&self, ty: &Type) -> TokenStream {
        checked(self, ty, self.in_constant(ty))
    }

    /// A field's type, or a part of that, as a function names it.
    pub(super) fn field_type(&self, ty: &Type) -> TokenStream {
        checked(self, ty, ty)
    }

    pub(super) fn without_lifetimes(&self, ty: &Type) -> TokenStream {
        let lifetimes: Vec<_> =
            self.generics().lifetimes().map(|each| &each.lifetime.ident).collect();
        with_static_lifetimes(ty.to_token_stream(), &lifetimes)
    }

    /// The field's `Kind`. That of a list which holds the item names its elements by a function, since
    /// a constant cannot need itself.
    pub(super) fn kind(&self, field: &Field) -> TokenStream {
        let list = inside_option(field.ty).unwrap_or(field.ty);
        let is_recursive = field.storage().is_some_and(|storage| storage.is_recursive);
        let Some(element) = inside_list(list).filter(|_| is_recursive) else {
            let ty = self.field_in_constant(field.ty);
            return quote!(<#ty as __rt::Value>::KIND);
        };
        let element = self.field_in_constant(element);
        let kind = quote!(__rt::schema::Kind::List(&const { __p::recursive::<#element>() }));
        match inside_option(field.ty) {
            Some(_) => quote!(__rt::schema::Kind::Optional(&const { #kind })),
            None => kind,
        }
    }

    /// The header for what describes a value, and needs no stream.
    pub(super) fn value_header(&self) -> Header {
        header(self.generics().clone(), self.value_bounds())
    }

    /// The header for what decodes or encodes, with `extra` type parameters.
    pub(super) fn codec_header(&self, extra: &[TokenStream]) -> Header {
        let mut generics = self.generics().clone();
        let input = &self.input;
        if generics.lifetimes().next().is_none() {
            generics.params.insert(0, parse_quote!(#input));
        }
        generics.params.extend(extra.iter().map(|param| -> GenericParam { parse_quote!(#param) }));
        let mut bounds = self.value_bounds();
        // Everything borrows from the one input.
        for other in self.generics().lifetimes().skip(1).map(|each| &each.lifetime) {
            bounds.extend([quote!(#other: #input), quote!(#input: #other)]);
        }
        if self.item.codec.is_none() {
            let stored = self.generic_fields().filter_map(Field::storage);
            bounds.extend(stored.filter_map(|stored| codec::bound(self, stored)));
        }
        header(generics, bounds)
    }

    fn value_bounds(&self) -> Vec<TokenStream> {
        // A bound on an `Option` would say nothing of the type inside it.
        let types = self.generic_fields().map(|field| field.storage().map_or(field.ty, |it| it.ty));
        types.map(|ty| quote!(#ty: __rt::Value)).collect()
    }

    fn generic_fields(&self) -> impl Iterator<Item = &Field<'a>> {
        let params: Vec<_> = self.generics().type_params().map(|param| &param.ident).collect();
        self.shapes().flat_map(|(_, variant)| &variant.fields).filter(move |field| {
            let names = if params.is_empty() { Vec::new() } else { free_names(field.ty) };
            // A bound on a field that holds the item would need itself.
            names.iter().any(|name| params.contains(&name)) && !names.contains(self.ident)
        })
    }

    /// Each shape, with the variant that stands for it.
    pub(super) fn shapes(&self) -> impl Iterator<Item = (&'a Shape, &'a Variant<'a>)> {
        self.item.shapes.iter().map(|shape| (shape, &self.item.variants[shape.0[0]]))
    }

    pub(super) fn path(&self, variant: &Variant) -> TokenStream {
        let (item, name) = (self.ident, variant.ident);
        if self.item.is_enum { quote!(#item::#name) } else { quote!(#item) }
    }

    /// The variant with a [`local`] for each field: a pattern and an expression alike.
    pub(super) fn with_locals(&self, variant: &Variant) -> TokenStream {
        let (path, locals) = (self.path(variant), locals(variant));
        let members = variant.fields.iter().map(|field| field.member);
        quote!(#path { #(#members: #locals),* })
    }

    /// A pattern for any variant of the shape.
    pub(super) fn pattern(&self, shape: &Shape) -> TokenStream {
        let each = shape.0.iter().map(|&index| self.with_locals(&self.item.variants[index]));
        quote!(#(#each)|*)
    }
}

pub(super) fn header(mut generics: Generics, extra: Vec<TokenStream>) -> Header {
    let own = generics.where_clause.take().into_iter().flat_map(|clause| clause.predicates);
    let bounds = quote!(where #(#own,)* #(#extra,)*);
    Header { params: generics.split_for_impl().0.to_token_stream(), bounds }
}

/// The variable that holds the field at `index`.
pub(super) fn local(index: usize) -> Ident {
    format_ident!("__f{index}")
}

pub(super) fn locals(variant: &Variant) -> Vec<Ident> {
    (0..variant.fields.len()).map(local).collect()
}

pub(super) fn literal(index: usize) -> Literal {
    Literal::usize_unsuffixed(index)
}
