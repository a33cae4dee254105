//! Other spellings of instructions, and pseudo-instructions.
//!
//! Each becomes a variant of a hidden enum, which is parsed and printed as any set is.

use std::fmt::Write;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{DeriveInput, Error, Expr, LitStr, Member, Result, Type, parse_quote};

use super::Item;
use crate::errors::Errors;
use crate::parse::spelling::{Entry, Spelling};
use crate::parse::{Field, Input};
use crate::types::free_names;

/// The name of the hidden enum.
pub(crate) const ENUM: &str = "__Spelled";

pub(crate) struct Spelled<'a> {
    /// The variant that it spells. A pseudo-instruction has none.
    pub(crate) variant: Option<usize>,
    /// Its text, with each mention named by its place.
    text: LitStr,
    /// What each `{...}` of the text shows. One operand can be shown twice.
    pub(crate) mentions: Vec<Mention<'a>>,
    /// The value of each field that the text does not show.
    pub(crate) fixed: Vec<(usize, &'a Expr)>,
    /// What the operands in the text must meet.
    pub(crate) require: Option<&'a Expr>,
    /// What the instruction must meet to be listed in this way.
    pub(crate) when: Option<&'a Expr>,
    pub(crate) expand: Option<&'a Expr>,
    pub(crate) is_optional: bool,
}

pub(crate) struct Mention<'a> {
    pub(crate) name: String,
    pub(crate) origin: Origin<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    Field(usize, &'a Field<'a>),
    /// An operand that only the text has.
    Own(&'a Entry),
}

/// A field as an expression names it.
pub(crate) fn name_of(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => format!("_{}", index.index),
    }
}

pub(crate) fn resolve<'a>(input: &'a Input, errors: &mut Errors) -> Vec<Spelled<'a>> {
    let of_variants = input.variants.iter().enumerate().flat_map(|(index, variant)| {
        variant.attrs.spelling.iter().map(move |it| spelled(it, Some(index), &variant.fields))
    });
    let all = of_variants.chain(input.attrs.pseudo.iter().map(|it| spelled(it, None, &[])));
    all.filter_map(|it| it.map_err(|error| errors.push(error)).ok()).collect()
}

fn spelled<'a>(
    source: &'a Spelling,
    variant: Option<usize>,
    fields: &'a [Field],
) -> Result<Spelled<'a>> {
    let (text, mentions) = mentions(source, fields)?;
    let (fixed, require, when, expand, is_optional) = Default::default();
    let mut spelled =
        Spelled { variant, text, mentions, fixed, require, when, expand, is_optional };
    source.entries.iter().try_for_each(|entry| spelled.add(entry, fields))?;
    let at_text = |message: String| Err(Error::new(source.text.span(), message));
    for (index, field) in fields.iter().enumerate() {
        if !spelled.shows(index) && !spelled.fixed.iter().any(|it| it.0 == index) {
            let name = name_of(&field.member);
            return at_text(format!("this leaves out `{name}`; show it, or add `{name} = value`"));
        }
    }
    if variant.is_none() && spelled.expand.is_none() {
        return at_text(
            "add `expand = [...]`, with the instructions that it stands for".to_owned(),
        );
    }
    Ok(spelled)
}

impl<'a> Spelled<'a> {
    fn shows(&self, field: usize) -> bool {
        self.mentions
            .iter()
            .any(|it| matches!(it.origin, Origin::Field(index, _) if index == field))
    }

    fn add(&mut self, entry: &'a Entry, fields: &[Field]) -> Result<()> {
        let name = entry.name.unraw().to_string();
        let field = fields.iter().position(|field| name_of(&field.member) == name);
        let refuse = |message: String| Err(Error::new(entry.name.span(), message));
        let is_pseudo = self.variant.is_none();
        match (&*name, field, &entry.ty, &entry.value) {
            (_, Some(_), Some(_), _) => {
                return refuse(format!("`{name}` is a field; remove its type, or rename it"));
            }
            (_, _, Some(_), _) if self.mentions.iter().any(|it| it.name == name) => {}
            (_, _, Some(_), _) => {
                return refuse(format!("the text must show it; add `{{{name}}}`"));
            }
            (_, Some(index), _, _)
                if self.shows(index) || self.fixed.iter().any(|it| it.0 == index) =>
            {
                return refuse(format!("`{name}` is shown or has a value already; remove one"));
            }
            (_, Some(index), _, Some(value)) => self.fixed.push((index, value)),
            ("optional", _, _, None) => self.is_optional = true,
            ("require", _, _, Some(value)) if self.require.is_none() => self.require = Some(value),
            ("when", _, _, Some(value)) if !is_pseudo && self.when.is_none() => {
                self.when = Some(value)
            }
            ("expand", _, _, Some(value)) if is_pseudo && self.expand.is_none() => {
                self.expand = Some(value)
            }
            _ => {
                let own =
                    if is_pseudo { "`expand = ...`" } else { "`field = value`, `when = ...`" };
                return refuse(format!(
                    "write `operand: Type`, {own}, `require = ...` or `optional`, each once"
                ));
            }
        }
        Ok(())
    }

    fn declaration(&self, index: usize) -> TokenStream {
        let (text, span) = (self.text.value(), self.text.span());
        let (name, operands) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
        let (name, ident) = (LitStr::new(name, span), variant_ident(index));
        let operands =
            (!operands.is_empty()).then(|| LitStr::new(operands.trim(), span)).into_iter();
        let fields = self.mentions.iter().enumerate().map(|(place, mention)| {
            let (ident, name) =
                (mention_ident(place), mention.name.strip_prefix('_').unwrap_or(&mention.name));
            let (keys, ty) = (mention.origin.keys(), mention.origin.ty());
            quote!(#[op(name = #name)] #keys #ident: #ty)
        });
        quote!(#[op(name = #name #(, text = #operands)*)] #ident { #(#fields),* })
    }
}

impl Origin<'_> {
    pub(crate) fn ty(&self) -> Option<&Type> {
        match self {
            Self::Field(_, field) => Some(field.ty),
            Self::Own(entry) => entry.ty.as_ref(),
        }
    }

    /// The attributes that a template reads. The others are copied once the enum is lowered.
    fn keys(&self) -> TokenStream {
        match self {
            Self::Field(_, Field { attrs, .. }) => {
                let default =
                    attrs.default.as_deref().filter(|_| attrs.versions.is_none()).into_iter();
                quote!(#(#[op(default = #default)])*)
            }
            Self::Own(Entry { attributes, .. }) => quote!(#(#attributes)*),
        }
    }
}

pub(crate) fn variant_ident(index: usize) -> Ident {
    format_ident!("S{index}")
}

pub(crate) fn mention_ident(place: usize) -> Ident {
    format_ident!("__m{place}")
}

/// The text with a name of its own for each mention, and what those show.
fn mentions<'a>(source: &'a Spelling, fields: &'a [Field]) -> Result<(LitStr, Vec<Mention<'a>>)> {
    let (written, span) = (source.text.value(), source.text.span());
    let (mut rest, mut text, mut mentions) = (&*written, String::new(), Vec::new());
    while let Some((before, after)) = rest.split_once('{') {
        text.extend([before, "{"]);
        if let Some(after) = after.strip_prefix('{') {
            text.push('{');
            rest = after;
            continue;
        }
        let name;
        (name, rest) = after.split_at(after.find(['?', '}']).unwrap_or(0));
        if !name.is_empty() {
            let _ = write!(text, "{}", mention_ident(mentions.len()));
            mentions.push(mention(name, source, fields, span)?);
        }
    }
    Ok((LitStr::new(&(text + rest), span), mentions))
}

fn mention<'a>(
    name: &str,
    source: &'a Spelling,
    fields: &'a [Field],
    span: Span,
) -> Result<Mention<'a>> {
    let name = if name.parse::<u16>().is_ok() { format!("_{name}") } else { name.to_owned() };
    let field = fields.iter().enumerate().find(|(_, field)| name_of(&field.member) == name);
    let own = source.entries.iter().find(|it| it.ty.is_some() && it.name.unraw() == name);
    match field.map(|(index, field)| Origin::Field(index, field)).or(own.map(Origin::Own)) {
        Some(origin) => Ok(Mention { name, origin }),
        None => Err(Error::new(span, format!("there is no operand `{name}`; add `{name}: Type`"))),
    }
}

/// The hidden enum, if the set needs one.
pub(crate) fn declaration(input: &Input, spellings: &[Spelled]) -> Option<DeriveInput> {
    if spellings.is_empty() {
        return None;
    }
    let variants = spellings.iter().enumerate().map(|(index, it)| it.declaration(index));
    let types = spellings.iter().flat_map(|it| &it.mentions).map(|it| it.origin.ty());
    let types = quote!(#(#types)*).to_string();
    let lifetimes = input.item.generics.lifetimes().map(|it| &it.lifetime);
    let lifetimes = lifetimes.filter(|it| types.contains(&it.to_string()));
    let (name, syntax) = (format_ident!("{ENUM}"), input.attrs.syntax.as_deref().into_iter());
    Some(parse_quote! {
        #[op(format = __rt::Bytes #(, syntax = #syntax)*)]
        enum #name<#(#lifetimes),*> { #(#variants),* }
    })
}

/// The model of the hidden enum, whose fields are shown as those of the `set` are.
pub(crate) fn lower<'a>(
    input: &'a Input,
    spellings: &[Spelled],
    set: &Item<'a>,
    errors: &mut Errors,
) -> Item<'a> {
    let mut item = super::lower(input, errors);
    item.conventions = set.conventions;
    for (variant, spelled) in item.variants.iter_mut().zip(spellings) {
        variant.is_optional = spelled.is_optional;
        for (field, mention) in variant.fields.iter_mut().zip(&spelled.mentions) {
            if let (Some(owner), Origin::Field(index, _)) = (spelled.variant, mention.origin) {
                let own = &set.variants[owner].fields[index];
                (field.role, field.spelling, field.signless_bits) =
                    (own.role, own.spelling, own.signless_bits);
            }
        }
    }
    item
}

/// Each name in `expr` that `find` knows, with what it gives.
pub(crate) fn names_in<T>(expr: &Expr, find: impl Fn(&str) -> Option<T>) -> Vec<(Ident, T)> {
    let found = |name: Ident| find(&name.unraw().to_string()).map(|it| (name, it));
    free_names(expr).into_iter().filter_map(found).collect()
}
