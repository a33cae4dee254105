//! Where each field's value comes from, and how it is stored.

use std::ops::RangeInclusive;

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Member, Type};

use super::Snippet;
use super::numbering::version_range;
use crate::errors::Errors;
use crate::parse::{self, Input, Key};
use crate::types::{
    Unwrapped, holds_directly, inside_option, inside_view, is_generic_named, is_list,
    names_context, unwrapped,
};

pub(crate) struct Field<'a> {
    pub(crate) member: &'a Member,
    pub(crate) ty: &'a Type,
    pub(crate) name: String,
    pub(crate) aliases: Vec<&'a str>,
    pub(crate) doc: &'a str,
    pub(crate) role: Option<&'static str>,
    pub(crate) spelling: Option<&'static str>,
    /// The bit of a mask's flag.
    pub(crate) bit: Option<u8>,
    /// The token that decides the bit.
    pub(crate) bit_span: Span,
    pub(crate) source: Source<'a>,
    /// Whether an expression reads it while its variant is being decoded.
    pub(crate) is_read_back: bool,
    pub(crate) link: Option<Link>,
    /// If it is `signless`: the bits that a pattern gives it, or more than any type has.
    pub(crate) signless_bits: Option<u8>,
    /// Its value where a text leaves it out.
    pub(crate) text_default: Option<&'a Expr>,
}

/// What a field is to the rest of its file.
pub(crate) enum Link {
    Table,
    /// Its targets are positions in the body at this index.
    Within(u16),
    Key,
    FileVersion(RangeInclusive<u32>),
}

pub(crate) enum Source<'a> {
    Stream(Storage<'a>),
    /// The number of a catch-all, or the unknown bits of a mask.
    Number,
    Folded(Fold<'a>),
    /// A flag with no parameter.
    Flag,
    /// The variant's patterns hold it.
    Pattern,
}

/// The values that a variant's opcodes hold, one each.
pub(crate) struct Fold<'a> {
    pub(crate) first: i128,
    pub(crate) count: u64,
    /// How other values are stored, after one more opcode.
    pub(crate) escape: Option<Storage<'a>>,
}

pub(crate) struct Storage<'a> {
    pub(crate) presence: Presence<'a>,
    /// The field's type, without the `Option` that `presence` accounts for.
    pub(crate) ty: &'a Type,
    pub(crate) wrapped: Unwrapped<'a>,
    /// The type inside it, if it is a `View`.
    pub(crate) viewed: Option<&'a Type>,
    pub(crate) length: Option<Length<'a>>,
    /// The codec of the value, or of each element if there is a `length`.
    pub(crate) element: Element<'a>,
    /// The context for that codec.
    pub(crate) context: Option<Snippet<'a>>,
    pub(crate) alignment: Option<Alignment<'a>>,
    /// The codec of the length that goes before it.
    pub(crate) size: Option<&'a Type>,
    pub(crate) order: Option<&'a Type>,
    pub(crate) versions: Option<Versions<'a>>,
    /// Whether it is a list whose elements can hold the item.
    pub(crate) is_recursive: bool,
}

/// The versions that store a field, and its value in the others.
pub(crate) struct Versions<'a> {
    pub(crate) range: RangeInclusive<u32>,
    pub(crate) default: Option<Snippet<'a>>,
}

/// Padding before a field, up to a multiple of `units` past `origin`.
pub(crate) struct Alignment<'a> {
    pub(crate) units: u64,
    pub(crate) origin: Option<Snippet<'a>>,
}

pub(crate) enum Presence<'a> {
    Always,
    Trailing,
    When(Snippet<'a>),
    Flag(u8),
}

pub(crate) enum Length<'a> {
    Counted(&'a Type),
    Given(Snippet<'a>),
    Ended(u8),
    Rest,
}

pub(crate) enum Element<'a> {
    Natural,
    With(&'a Type),
    Nested,
}

impl Field<'_> {
    /// Whether it is in its type's own encoding, with no attribute that changes it.
    pub(crate) fn is_natural(&self) -> bool {
        matches!(
            self.source,
            Source::Stream(Storage {
                presence: Presence::Always,
                viewed: None,
                length: None,
                element: Element::Natural,
                context: None,
                alignment: None,
                size: None,
                order: None,
                versions: None,
                ..
            })
        ) && self.link.is_none()
            && self.storage().is_some_and(Storage::has_outer_context)
    }

    pub(crate) fn storage(&self) -> Option<&Storage<'_>> {
        match &self.source {
            Source::Stream(storage) => Some(storage),
            Source::Folded(fold) => fold.escape.as_ref(),
            Source::Number | Source::Flag | Source::Pattern => None,
        }
    }
}

impl Storage<'_> {
    pub(crate) fn snippets(&self) -> impl Iterator<Item = &Snippet<'_>> {
        let condition =
            if let Presence::When(snippet) = &self.presence { Some(snippet) } else { None };
        let length =
            if let Some(Length::Given(snippet)) = &self.length { Some(snippet) } else { None };
        let origin = self.alignment.as_ref().and_then(|alignment| alignment.origin.as_ref());
        let default = self.versions.as_ref().and_then(|versions| versions.default.as_ref());
        [condition, length, self.context.as_ref(), origin, default].into_iter().flatten()
    }

    /// Whether this is a nested instruction whose `then` changes the outer context.
    pub(crate) fn updates_context(&self) -> bool {
        matches!(self.element, Element::Nested) && self.has_outer_context()
    }

    /// Whether its codec gets the context of the item. A list or a view would have to keep that.
    pub(crate) fn has_outer_context(&self) -> bool {
        let is_body_without = names_context(self.wrapped.inner, "Body") == Some(false);
        self.context.is_none() && self.length.is_none() && self.viewed.is_none() && !is_body_without
    }
}

pub(super) fn lower<'a>(
    input: &Input,
    variant: &'a parse::Variant,
    errors: &mut Errors,
) -> Vec<Field<'a>> {
    if input.is_mask() {
        check_conditions(&variant.fields, errors);
    }
    let mut next_bit = 0;
    let lower_one = |(index, field): (usize, &'a parse::Field)| {
        let attrs = &field.attrs;
        let keeps_number = if input.is_mask() {
            attrs.unknown.is_present()
        } else {
            index == 0
                && variant.attrs.unknown.is_present()
                && input.attrs.select.is_none()
                && !input.is_patterned
        };
        let bit =
            (input.is_mask() && !keeps_number).then(|| take_bit(field, &mut next_bit, errors));
        let stored = storage(input, &variant.fields, index, bit, errors);
        require_context(input, stored.snippets(), errors);
        let source = match attrs.fold.as_deref() {
            _ if keeps_number => Source::Number,
            _ if bit.is_some() && inside_option(field.ty).is_none() => Source::Flag,
            Some(range) => Source::Folded(fold(range, attrs.escape.is_present().then_some(stored))),
            None => Source::Stream(stored),
        };
        let roles = [
            (attrs.def, "Def"),
            (attrs.use_, "Use"),
            (attrs.type_, "Type"),
            (attrs.target, "Target"),
            (attrs.address, "Address"),
        ];
        Field {
            member: &field.member,
            ty: field.ty,
            name: attrs.name.as_deref().cloned().unwrap_or_else(|| default_name(&field.member)),
            aliases: attrs.alias.iter().map(|alias| alias.as_str()).collect(),
            doc: &field.doc,
            role: roles.into_iter().find(|(flag, _)| flag.is_present()).map(|(_, role)| role),
            spelling: super::template::spelling(field, errors),
            bit,
            bit_span: bit_span(field),
            source,
            is_read_back: false,
            link: link(field, &variant.fields, errors),
            signless_bits: attrs.signless.is_present().then_some(u8::MAX),
            text_default: attrs.default.as_deref().filter(|_| attrs.versions.is_none()),
        }
    };
    variant.fields.iter().enumerate().map(lower_one).collect()
}

fn link(field: &parse::Field, fields: &[parse::Field], errors: &mut Errors) -> Option<Link> {
    let attrs = &field.attrs;
    if let Some(versions) = &attrs.file_version {
        return Some(Link::FileVersion(version_range(versions, errors)));
    }
    if let Some(name) = attrs.within.as_deref() {
        let index = fields.iter().position(|it| it.member == Member::Named(name.clone()))?;
        return Some(Link::Within(index as u16));
    }
    let is_table = is_generic_named(inside_option(field.ty).unwrap_or(field.ty), "Table");
    is_table.then_some(Link::Table).or(attrs.key.is_present().then_some(Link::Key))
}

/// Refuses a flag whose bit would be another in a build without the `#[cfg]` flag before it.
fn check_conditions(fields: &[parse::Field], errors: &mut Errors) {
    let flags: Vec<_> = fields.iter().filter(|field| !field.attrs.unknown.is_present()).collect();
    for (flag, next) in flags.iter().zip(flags.iter().skip(1)) {
        if flag.cfg.is_some() && next.attrs.bit.is_none() && !next.damaged {
            let (name, moved) = (default_name(&flag.member), default_name(&next.member));
            let message = format!(
                "`{moved}` would have another bit in a build without `{name}`; give `{moved}` a \
                 `bit`, or move `{name}` to the end"
            );
            errors.on(flag.cfg, message);
        }
    }
}

fn default_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

fn bit_span(field: &parse::Field) -> Span {
    field.attrs.bit.as_ref().map_or_else(|| field.ty.span(), |bit| bit.span)
}

/// Flags are declared from the lowest bit up, because their parameters are stored in that order.
fn take_bit(field: &parse::Field, next: &mut u64, errors: &mut Errors) -> u8 {
    let (bit, span) = (field.attrs.bit.as_deref().copied().unwrap_or(*next), bit_span(field));
    if bit >= 64 {
        errors.at(span, format!("bit {bit} is past the end of any mask; use 0 to 63"));
        return 0;
    }
    if bit < *next {
        let last = *next - 1;
        errors.at(
            span,
            format!("bit {bit} follows bit {last}; give each flag a higher bit than the last"),
        );
    }
    *next = bit + 1;
    bit as u8
}

fn fold<'a>(range: &parse::Numbers, escape: Option<Storage<'a>>) -> Fold<'a> {
    let first = range.first.unwrap_or(0);
    let count = range.last.unwrap_or(first) - first + 1;
    Fold { first, count: u64::try_from(count).unwrap_or(u64::MAX), escape }
}

fn storage<'a>(
    input: &Input,
    fields: &'a [parse::Field],
    index: usize,
    bit: Option<u8>,
    errors: &mut Errors,
) -> Storage<'a> {
    let parse::Field { attrs, ty, .. } = &fields[index];
    let mut snippet =
        |expr: Option<&'a Key<Expr>>| expr.map(|expr| Snippet::new(expr, fields, index, errors));
    let whole = attrs.whole.is_present();
    let (presence, ty) = match (inside_option(ty), snippet(attrs.when.as_ref()), bit) {
        (Some(inner), _, Some(bit)) => (Presence::Flag(bit), inner),
        (Some(inner), Some(condition), _) => (Presence::When(condition), inner),
        (Some(inner), None, _) if !whole => (Presence::Trailing, inner),
        _ => (Presence::Always, *ty),
    };
    let wrapped = match unwrapped(ty) {
        _ if whole => Unwrapped { inner: ty, kept_widths: 0, is_boxed: false },
        wrapped => wrapped,
    };
    let runs_to_end =
        attrs.rest.is_present() || attrs.each.is_some() || (is_list(wrapped.inner) && !whole);
    let length = match (attrs.count.as_deref(), snippet(attrs.len.as_ref())) {
        (Some(codec), _) => Some(Length::Counted(codec)),
        (_, Some(length)) => Some(Length::Given(length)),
        _ if let Some(&end) = attrs.end.as_deref() => Some(Length::Ended(end as u8)),
        _ => runs_to_end.then_some(Length::Rest),
    };
    let element = match attrs.with.as_deref() {
        Some(codec) => Element::With(codec),
        None if attrs.nested.is_present() => Element::Nested,
        None => Element::Natural,
    };
    let context = snippet(attrs.each.as_ref().or(attrs.context.as_ref()));
    let origin = snippet(attrs.origin.as_ref());
    let alignment = attrs.align.as_deref().map(|&units| Alignment { units, origin });
    let viewed = inside_view(ty).filter(|_| attrs.view.is_present());
    let default = snippet(attrs.default.as_ref());
    let versions = attrs.versions.as_ref().map(|range| version_range(range, errors));
    let holds_item = attrs.recursive.is_present() || holds_directly(ty, &input.item.ident);
    Storage {
        presence,
        ty,
        wrapped,
        viewed,
        length,
        element,
        context,
        alignment,
        size: attrs.size.as_deref(),
        order: attrs.order.as_deref(),
        versions: versions.map(|range| Versions { range, default }),
        is_recursive: holds_item && is_list(inside_option(ty).unwrap_or(ty)),
    }
}

pub(super) fn require_context<'s>(
    input: &Input,
    snippets: impl IntoIterator<Item = &'s Snippet<'s>>,
    errors: &mut Errors,
) {
    if input.attrs.context.is_some() || input.damaged {
        return;
    }
    for cx in snippets.into_iter().flat_map(|snippet| &snippet.cx) {
        errors.on(cx, "there is no context; add `#[op(context = Type)]` to the enum or struct");
    }
}
