//! Reads an item and its attributes into plain structs that keep their spans.

mod attributes;
pub(crate) mod pattern;
pub(crate) mod spelling;
mod split;
mod values;

use proc_macro2::{Ident, Span};
use syn::{Attribute, Data, DeriveInput, Expr, Fields, Lit, Member, Meta, Type};

pub(crate) use self::attributes::{FieldAttrs, ItemAttrs, VariantAttrs};
use self::attributes::{Level, read};
pub(crate) use self::values::{Alias, Code, FromValue, Key, Numbers};
use crate::errors::Errors;
use crate::types::is_unnamed;

/// The keys that say how a field is stored in the stream.
pub(crate) const STORAGE_KEYS: &[&str] = &[
    "with",
    "whole",
    "nested",
    "view",
    "count",
    "len",
    "rest",
    "each",
    "context",
    "when",
    "align",
    "origin",
    "end",
    "size",
    "order",
    "recursive",
    "versions",
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Derive {
    Instruction,
    Operand,
}

pub(crate) struct Input<'a> {
    pub(crate) derive: Derive,
    pub(crate) item: &'a DeriveInput,
    pub(crate) attrs: ItemAttrs,
    pub(crate) keys: Keys,
    /// Whether one of the item's attributes was unreadable, and may be one that seems missing.
    pub(crate) damaged: bool,
    pub(crate) is_patterned: bool,
    /// Whether a field has `file_version`, which makes the context in place of a `context` key.
    pub(crate) sets_version: bool,
    pub(crate) variants: Vec<Variant<'a>>,
}

/// A variant, or the body of a struct.
pub(crate) struct Variant<'a> {
    pub(crate) ident: &'a Ident,
    pub(crate) doc: String,
    pub(crate) attributes: &'a [Attribute],
    pub(crate) discriminant: Option<&'a Expr>,
    /// A `#[cfg]` that holds. The derive never sees a variant whose `cfg` does not.
    pub(crate) cfg: Option<&'a Attribute>,
    pub(crate) attrs: VariantAttrs,
    pub(crate) keys: Keys,
    pub(crate) damaged: bool,
    pub(crate) fields: Vec<Field<'a>>,
}

pub(crate) struct Field<'a> {
    pub(crate) member: Member,
    pub(crate) ty: &'a Type,
    pub(crate) doc: String,
    pub(crate) cfg: Option<&'a Attribute>,
    pub(crate) attrs: FieldAttrs,
    pub(crate) keys: Keys,
    pub(crate) damaged: bool,
}

/// The keys that an attribute list holds, in the order written.
#[derive(Default)]
pub(crate) struct Keys(Vec<(String, Span)>);

impl Keys {
    /// Those of `names` that are present.
    pub(crate) fn among(&self, names: &[&str]) -> impl Iterator<Item = (&str, Span)> {
        let keys = self.0.iter().map(|(name, span)| (name.as_str(), *span));
        keys.filter(|(name, _)| names.contains(name))
    }

    pub(crate) fn has_any(&self, names: &[&str]) -> bool {
        self.among(names).next().is_some()
    }
}

impl Input<'_> {
    pub(crate) fn is_enum(&self) -> bool {
        matches!(self.item.data, Data::Enum(_))
    }

    pub(crate) fn is_mask(&self) -> bool {
        self.derive == Derive::Operand && !self.is_enum() && self.attrs.mask.is_some()
    }
}

pub(crate) fn input<'a>(derive: Derive, item: &'a DeriveInput, errors: &mut Errors) -> Input<'a> {
    let before = errors.count();
    let mut entries = split::entries(&item.attrs, Level::Item, errors);
    let is_struct = matches!(item.data, Data::Struct(_));
    let own = entries.extract_if(.., |entry| is_struct && is_for_variant(&entry.key)).collect();
    let (mut attrs, keys): (ItemAttrs, _) = read(entries, Level::Item, errors);
    let damaged = errors.count() > before;
    let variants = match &item.data {
        Data::Struct(body) => vec![variant(&item.ident, &item.attrs, own, &body.fields, errors)],
        Data::Enum(body) => body.variants.iter().map(|each| enum_variant(each, errors)).collect(),
        Data::Union(body) => {
            errors.on(body.union_token, "a union has no encoding; use an enum or a struct");
            Vec::new()
        }
    };
    let is_patterned = attrs.bits.is_some() || variants.iter().any(has_bits);
    let mut fields = variants.iter().flat_map(|variant| &variant.fields);
    let sets_version = fields.any(|field| field.attrs.file_version.is_some());
    let implied = |value| Key { value, span: Span::call_site() };
    if sets_version {
        attrs.context.get_or_insert_with(|| implied(syn::parse_quote!(__rt::Version)));
    }
    if attrs.magic.is_some() {
        attrs.stream.get_or_insert_with(|| implied(syn::parse_quote!(__rt::Bytes)));
    }
    Input { derive, item, attrs, keys, damaged, is_patterned, sets_version, variants }
}

fn has_bits(Variant { attrs, .. }: &Variant) -> bool {
    attrs.bits.is_some() || attrs.encoding.iter().any(|encoding| encoding.bits.is_some())
}

fn is_for_variant(key: &str) -> bool {
    Level::Variant.has(key) && !Level::Item.has(key)
}

fn enum_variant<'a>(source: &'a syn::Variant, errors: &mut Errors) -> Variant<'a> {
    let before = errors.count();
    let entries = split::entries(&source.attrs, Level::Variant, errors);
    let unsplit = errors.count() > before;
    let discriminant = source.discriminant.as_ref().map(|(_, value)| value);
    let variant = variant(&source.ident, &source.attrs, entries, &source.fields, errors);
    Variant {
        discriminant,
        cfg: cfg(&source.attrs),
        damaged: unsplit || variant.damaged,
        ..variant
    }
}

fn variant<'a>(
    ident: &'a Ident,
    attributes: &'a [Attribute],
    entries: Vec<split::Entry>,
    fields: &'a Fields,
    errors: &mut Errors,
) -> Variant<'a> {
    let before = errors.count();
    let (attrs, keys) = read(entries, Level::Variant, errors);
    let damaged = errors.count() > before;
    let field = |(source, member): (&'a syn::Field, Member)| {
        let before = errors.count();
        let entries = split::entries(&source.attrs, Level::Field, errors);
        let (attrs, keys) = read(entries, Level::Field, errors);
        if is_unnamed(&source.ty) {
            errors.on(&source.ty, "a trait has no encoding; use an enum of the types that have it");
        }
        let damaged = errors.count() > before;
        Field {
            member,
            ty: &source.ty,
            doc: doc(&source.attrs),
            cfg: cfg(&source.attrs),
            attrs,
            keys,
            damaged,
        }
    };
    let fields = fields.iter().zip(fields.members()).map(field).collect();
    Variant {
        ident,
        doc: doc(attributes),
        attributes,
        discriminant: None,
        cfg: None,
        attrs,
        keys,
        damaged,
        fields,
    }
}

fn cfg(attributes: &[Attribute]) -> Option<&Attribute> {
    attributes.iter().find(|attribute| attribute.path().is_ident("cfg"))
}

/// The doc comment, without the space that follows each `///`.
pub(crate) fn doc(attributes: &[Attribute]) -> String {
    let text = |attribute: &Attribute| match &attribute.meta {
        Meta::NameValue(meta) if meta.path.is_ident("doc") => {
            match values::ungrouped(&meta.value) {
                Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
                _ => None,
            }
        }
        _ => None,
    };
    let lines: Vec<String> = attributes.iter().filter_map(text).collect();
    let lines: Vec<&str> =
        lines.iter().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    lines.join("\n").trim().to_owned()
}
