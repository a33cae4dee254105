//! From a spelling to the instructions that it stands for, and back.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

use super::scope::{Scope, local};
use super::{described, schema, value};
use crate::model::spelled::{Origin, Spelled, mention_ident, name_of, names_in, variant_ident};
use crate::model::{Item, Variant};
use crate::parse::spelling::Entry;

/// The hidden enum, with its schema. It is never stored, so it has no codec.
pub(super) fn declare(item: &Item) -> TokenStream {
    let scope = Scope { hides_errors: false, ..Scope::new(item) };
    let variants = item.variants.iter().map(|Variant { ident, fields, .. }| {
        let (members, types) = (fields.iter().map(|it| it.member), fields.iter().map(|it| it.ty));
        quote!(#ident { #(#members: #types),* })
    });
    let (ty, schema, value) = (&scope.ty, schema::define(&scope, &[]), value::implement(&scope));
    quote! {
        enum #ty { #(#variants),* }
        const _: () = { #schema #value };
    }
}

/// The methods of `Instruction` for a set that has spellings.
pub(super) fn methods(scope: &Scope) -> TokenStream {
    let all = || scope.spellings.iter().enumerate();
    let expansions = all().map(|(index, spelled)| expansion(scope, index, spelled));
    let offers = scope.item.variants.iter().enumerate().filter_map(|(owner, variant)| {
        let own = all().filter(|(_, it)| it.variant == Some(owner));
        let offers: Vec<_> = own.filter_map(|(index, it)| offer(variant, index, it)).collect();
        let pattern = scope.with_locals(variant);
        (!offers.is_empty()).then(|| quote!(#pattern => { #(#offers)* }))
    });
    let input = &scope.input;
    quote! {
        fn __spellings<__V: __p::SpellingVisitor>(&self, __visitor: &mut __V) -> __p::bool {
            match self { #(#offers)* _ => {} }
            false
        }

        fn __expand(
            __recording: &mut __p::Stored<#input>,
            __emit: &mut dyn __p::FnMut(Self) -> __p::Result<(), __rt::Error>,
        ) -> __p::Result<(), __rt::Error> {
            let __spelled = <__Spelled as __rt::Reborrow>::__rebuild(__recording);
            match __spelled.ok_or_else(__p::no_spelling)? { #(#expansions)* }
            __p::Ok(())
        }
    }
}

/// The spelling with a variable for each mention: a pattern and an expression alike.
fn with_mentions(index: usize, spelled: &Spelled) -> TokenStream {
    let (ident, mentions) = (variant_ident(index), (0..spelled.mentions.len()).map(mention_ident));
    quote!(__Spelled::#ident { #(#mentions),* })
}

fn first_mention(spelled: &Spelled, name: &str) -> Option<usize> {
    spelled.mentions.iter().position(|it| it.name == name)
}

/// An expression over the operands that the text shows.
fn over_mentions(spelled: &Spelled, expr: &Expr) -> TokenStream {
    let names = names_in(expr, |name| first_mention(spelled, name).map(mention_ident));
    let (names, values): (Vec<_>, Vec<_>) = names.into_iter().unzip();
    quote!({ #(let #names = __p::Clone::clone(&#values);)* #expr })
}

/// An expression over the instruction's fields.
fn over_fields(variant: &Variant, expr: &Expr) -> TokenStream {
    let find = |name: &str| variant.fields.iter().position(|it| name_of(it.member) == name);
    let (names, values): (Vec<_>, Vec<_>) =
        names_in(expr, |it| find(it).map(local)).into_iter().unzip();
    quote!({ #(let #names = __p::Clone::clone(#values);)* #expr })
}

fn expansion(scope: &Scope, index: usize, spelled: &Spelled) -> TokenStream {
    let repeats = spelled.mentions.iter().enumerate().filter_map(|(place, mention)| {
        let first = first_mention(spelled, &mention.name).filter(|&first| first != place)?;
        let (first, again) = (mention_ident(first), mention_ident(place));
        let condition = format!("both `{}` are the same", mention.name);
        Some(quote!(__p::spelling_requires(#first == #again, #condition)?;))
    });
    let fields = spelled.variant.map_or(&[][..], |owner| &scope.item.variants[owner].fields);
    let constants = spelled.mentions.iter().enumerate().filter_map(|(place, mention)| {
        let Origin::Own(Entry { value: Some(value), .. }) = mention.origin else { return None };
        let used = names_in(value, |name| fields.iter().find(|it| name_of(it.member) == name));
        let (given, text) = (mention_ident(place), described::text(value.to_token_stream()));
        let condition = format!("{} == {text}", mention.name);
        used.is_empty().then(|| quote!(__p::spelling_requires(#given == #value, #condition)?;))
    });
    let require = spelled.require.map(|expr| {
        let (holds, text) = (over_mentions(spelled, expr), described::text(expr.to_token_stream()));
        quote!(__p::spelling_requires(#holds, #text)?;)
    });
    let emit = match (spelled.variant, spelled.expand) {
        (Some(owner), _) => instruction(scope, &scope.item.variants[owner], spelled),
        (_, expr) => {
            let all = expr.map(|expr| over_mentions(spelled, expr));
            quote_spanned!(expr.span()=> for __op in #all { __emit(__op)?; })
        }
    };
    let pattern = with_mentions(index, spelled);
    quote!(#pattern => { #(#repeats)* #(#constants)* #require #emit })
}

fn instruction(scope: &Scope, variant: &Variant, spelled: &Spelled) -> TokenStream {
    let fixed = spelled.fixed.iter().map(|&(field, expr)| {
        let (name, ty, value) =
            (local(field), variant.fields[field].ty, over_mentions(spelled, expr));
        quote!(let #name: #ty = #value;)
    });
    let shown = variant.fields.iter().enumerate().filter_map(|(field, it)| {
        let (name, mention) =
            (local(field), mention_ident(first_mention(spelled, &name_of(it.member))?));
        Some(quote!(let #name = #mention;))
    });
    let op = scope.with_locals(variant);
    quote!(#(#fixed)* #(#shown)* __emit(#op)?;)
}

/// Shows the visitor the spelling, if that gives the instruction back. One with an operand that nothing
/// computes is only assembled.
fn offer(variant: &Variant, index: usize, spelled: &Spelled) -> Option<TokenStream> {
    let mention = |(place, origin): (usize, Origin)| {
        let value = match origin {
            Origin::Field(field, _) => {
                let field = local(field);
                quote!(__p::Clone::clone(#field))
            }
            Origin::Own(entry) => over_fields(variant, entry.value.as_ref()?),
        };
        let (name, ty) = (mention_ident(place), origin.ty());
        Some(quote!(let #name: #ty = #value;))
    };
    let mentions = spelled.mentions.iter().map(|it| it.origin).enumerate().map(mention);
    let mentions: Vec<_> = mentions.collect::<Option<_>>()?;
    let when = spelled.when.map_or(quote!(true), |expr| over_fields(variant, expr));
    let require = spelled.require.map(|expr| over_mentions(spelled, expr)).into_iter();
    let fixed = spelled.fixed.iter().map(|&(field, expr)| {
        let (name, ty, value) =
            (local(field), variant.fields[field].ty, over_mentions(spelled, expr));
        quote_spanned!(expr.span()=> <#ty as __p::PartialEq>::eq(#name, &#value))
    });
    let (value, is_optional) = (with_mentions(index, spelled), spelled.is_optional);
    Some(quote! {
        if (#when) {
            #(#mentions)*
            if true #(&& #require)* #(&& #fixed)* && __visitor.visit(&#value, #is_optional) {
                return true;
            }
        }
    })
}
