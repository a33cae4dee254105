//! The item with every default and number settled. All generated code comes from this.

mod field;
mod names;
mod numbering;
pub(crate) mod pattern;
mod selection;
mod shape;
mod snippet;
pub(crate) mod spelled;
mod template;

use std::cell::OnceCell;

use darling::util::Flag;
use proc_macro2::Ident;
use quote::format_ident;
use syn::ext::IdentExt;
use syn::{Attribute, DeriveInput, Expr, Type, parse_quote};

pub(crate) use self::field::{
    Alignment, Element, Field, Fold, Length, Link, Presence, Source, Storage, Versions,
};
pub(crate) use self::numbering::{ALL_VERSIONS, Constants, Encoding};
use self::pattern::Pattern;
pub(crate) use self::selection::{Arm, Case, NO_CASE, Selector};
pub(crate) use self::shape::Shape;
pub(crate) use self::snippet::Snippet;
pub(crate) use self::template::Piece;
use crate::errors::Errors;
use crate::parse::{self, Alias, Derive, Input};
use crate::types::is_generic_named;

pub(crate) struct Item<'a> {
    pub(crate) source: &'a DeriveInput,
    pub(crate) doc: String,
    /// The path of the runtime crate.
    pub(crate) runtime: Type,
    pub(crate) class: Class,
    pub(crate) is_enum: bool,
    pub(crate) context: Option<&'a Type>,
    /// The only stream that an operand works on.
    pub(crate) stream: Option<&'a Type>,
    /// The codec that takes the place of an operand's derived one.
    pub(crate) codec: Option<&'a Type>,
    pub(crate) selector: Selector<'a>,
    pub(crate) own_display: bool,
    pub(crate) variants: Vec<Variant<'a>>,
    pub(crate) constants: Constants,
    pub(crate) shapes: Vec<Shape>,
    pub(crate) big_endian: bool,
    /// The bytes that a file starts with.
    pub(crate) magic: Option<&'a Expr>,
    /// Whether one of its fields makes `context`, so that it needs none from outside.
    pub(crate) sets_version: bool,
    pub(crate) defined_once: bool,
    pub(crate) conventions: Option<&'a Expr>,
    /// Whether an error's path names its fields. Other operands spend no code on that.
    pub(crate) is_structure: bool,
}

pub(crate) enum Class {
    Instructions(Box<Set>),
    Enum { tag: Type },
    Mask { codec: Type },
    Group { prefix: String },
}

pub(crate) struct Set {
    pub(crate) format: Type,
    pub(crate) opcodes: Ident,
    pub(crate) visitor: Option<Ident>,
    pub(crate) builder: Option<Ident>,
    pub(crate) handler: Option<Ident>,
    pub(crate) syntax: Ident,
    /// The type of the constants that variants carry.
    pub(crate) data: Option<Type>,
    /// The instruction that fills the gap before an aligned one.
    pub(crate) fill: Option<Expr>,
}

pub(crate) struct Variant<'a> {
    pub(crate) ident: &'a Ident,
    methods: OnceCell<names::Methods>,
    pub(crate) name: String,
    /// Whether another variant of the same version has its name.
    pub(crate) shares_name: bool,
    /// Whether it is a spelling that a directive turns on.
    pub(crate) is_optional: bool,
    pub(crate) aliases: Vec<String>,
    pub(crate) doc: &'a str,
    pub(crate) attributes: &'a [Attribute],
    /// The first that applies and fits is written. A catch-all has none, unless it has a pattern.
    pub(crate) encodings: Vec<Encoding>,
    pub(crate) rank: i128,
    pub(crate) require: Option<Snippet<'a>>,
    /// The units of padding after the operands.
    pub(crate) pad: Option<Snippet<'a>>,
    pub(crate) align: Option<u64>,
    pub(crate) terminator: bool,
    pub(crate) labelled: bool,
    pub(crate) unknown: bool,
    pub(crate) fallback: bool,
    pub(crate) data: Option<&'a Expr>,
    pub(crate) then: Option<Snippet<'a>>,
    pub(crate) template: Option<Vec<Piece>>,
    pub(crate) fields: Vec<Field<'a>>,
}

impl Item<'_> {
    pub(crate) fn catch_all(&self) -> Option<(usize, &Variant<'_>)> {
        self.variants.iter().enumerate().find(|(_, variant)| variant.unknown)
    }

    /// The expression of a `select` key.
    pub(crate) fn select(&self) -> Option<&Snippet<'_>> {
        if let Selector::Computed(select) = &self.selector { Some(select) } else { None }
    }

    /// The item's one variant, if it is a group that stores its fields in their own ways and no more.
    pub(crate) fn plain_group(&self) -> Option<&Variant<'_>> {
        let (Class::Group { .. }, None, [group]) = (&self.class, self.codec, &*self.variants)
        else {
            return None;
        };
        let has_rules = group.require.is_some() || group.pad.is_some() || self.magic.is_some();
        (!has_rules && group.is_natural()).then_some(group)
    }

    pub(crate) fn encodings(&self) -> impl Iterator<Item = &Encoding> {
        self.variants.iter().flat_map(|variant| &variant.encodings)
    }

    pub(crate) fn names_constants(&self) -> bool {
        !self.constants.bases.is_empty()
    }

    /// What its numbers are called in an error.
    pub(crate) fn noun(&self) -> &'static str {
        if matches!(self.class, Class::Instructions(_)) { "opcode" } else { "value" }
    }

    pub(crate) fn is_versioned(&self) -> bool {
        self.encodings().any(|each| !each.is_permanent())
    }
}

impl Variant<'_> {
    pub(crate) fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.encodings.iter().flat_map(|encoding| &encoding.pattern)
    }

    pub(crate) fn has_patterns(&self) -> bool {
        self.patterns().next().is_some()
    }

    /// Whether its fields follow one another, each in its type's own encoding.
    pub(crate) fn is_natural(&self) -> bool {
        !self.has_patterns() && self.fields.iter().all(Field::is_natural)
    }

    pub(crate) fn fold(&self) -> Option<(usize, &Fold<'_>)> {
        self.fields.iter().enumerate().find_map(|(index, field)| match &field.source {
            Source::Folded(fold) => Some((index, fold)),
            _ => None,
        })
    }

    pub(crate) fn methods(&self) -> &names::Methods {
        self.methods.get_or_init(|| names::Methods::of(self.ident))
    }
}

pub(crate) fn lower<'a>(input: &'a Input, errors: &mut Errors) -> Item<'a> {
    let attrs = &input.attrs;
    let mut variants: Vec<_> =
        input.variants.iter().map(|each| variant(input, each, errors)).collect();
    let mut constants = Constants::default();
    if input.is_enum() || input.derive == Derive::Instruction {
        constants = numbering::assign(input, &mut variants, errors);
    }
    if input.is_patterned {
        for (source, variant) in input.variants.iter().zip(&mut variants) {
            pattern::attach(input, source, variant, errors);
        }
        pattern::check_overlaps(input, &mut variants, errors);
    }
    numbering::check_conditions(input, &variants, errors);
    variants.iter_mut().for_each(narrow_signless_fields);
    if input.item.ident != spelled::ENUM {
        names::check(input, &mut variants, errors);
    }
    if errors.count() > 0 {
        // The check of the constants would repeat mistakes that are already reported.
        constants.bases.clear();
        variants.iter_mut().for_each(|variant| variant.encodings.retain(|it| it.base.is_none()));
    }
    let is_structure = is_structure(input, &variants);
    Item {
        source: input.item,
        doc: parse::doc(&input.item.attrs),
        runtime: attrs.runtime.as_deref().cloned().unwrap_or_else(|| parse_quote!(::opcodec)),
        class: class(input, errors),
        is_enum: input.is_enum(),
        context: attrs.context.as_deref(),
        stream: attrs.stream.as_deref(),
        codec: attrs.with.as_deref(),
        selector: match attrs.select.as_deref() {
            _ if input.is_patterned => Selector::Patterns,
            Some(expr) => Selector::Computed(Snippet::of_context(expr)),
            None => Selector::Stored,
        },
        own_display: attrs.own_display.is_present(),
        magic: attrs.magic.as_deref(),
        sets_version: input.sets_version,
        defined_once: attrs.defined_once.is_present(),
        conventions: attrs.conventions.as_deref(),
        big_endian: pattern::is_big_endian(input),
        is_structure,
        shapes: shape::group(&variants, is_structure),
        variants,
        constants,
    }
}

/// A pattern can store fewer bits than a field's type has.
fn narrow_signless_fields(variant: &mut Variant) {
    for index in 0..variant.fields.len() {
        let slots = variant.patterns().flat_map(|pattern| &pattern.slots);
        let slices = slots.filter(|slot| slot.field == index).flat_map(|slot| match &slot.held {
            pattern::Held::Bits { slices, .. } => &slices[..],
            _ => &[],
        });
        let width = slices.map(|slice| (slice.low + slice.width) as u8).max();
        let bits = &mut variant.fields[index].signless_bits;
        *bits = bits.map(|whole| width.unwrap_or(whole));
    }
}

fn is_structure(input: &Input, variants: &[Variant]) -> bool {
    let mut stored = variants.iter().flat_map(|it| &it.fields).filter_map(Field::storage);
    let has_parts = stored.any(|Storage { size, versions, wrapped, .. }| {
        let is_a = |name: &&str| is_generic_named(wrapped.inner, name);
        size.is_some()
            || versions.is_some()
            || wrapped.is_boxed
            || ["Vec", "Table", "Body"].iter().any(is_a)
    });
    let has_link = variants.iter().flat_map(|it| &it.fields).any(|field| field.link.is_some());
    input.derive == Derive::Operand && (has_parts || has_link || input.attrs.magic.is_some())
}

fn class(input: &Input, errors: &mut Errors) -> Class {
    let attrs = &input.attrs;
    if input.derive == Derive::Instruction {
        let [opcodes, visitor, builder, handler] = names::generated(input, errors);
        // A set that its context selects stands only inside another.
        let unless =
            |flag: Flag, name| (!flag.is_present() && attrs.select.is_none()).then_some(name);
        return Class::Instructions(Box::new(Set {
            format: attrs.format.as_deref().cloned().unwrap_or_else(|| parse_quote!(__rt::Bytes)),
            opcodes,
            data: attrs.data.as_deref().cloned(),
            fill: attrs.fill.as_deref().cloned(),
            visitor: unless(attrs.no_visitor, visitor),
            builder: unless(attrs.no_builder, builder),
            handler: unless(attrs.no_handler, handler),
            syntax: attrs.syntax.as_deref().cloned().unwrap_or_else(|| format_ident!("Commas")),
        }));
    }
    match attrs.mask.as_deref() {
        _ if input.is_enum() => {
            Class::Enum { tag: attrs.tag.as_deref().cloned().unwrap_or_else(|| default_tag(input)) }
        }
        Some(codec) => Class::Mask { codec: codec.clone() },
        None => Class::Group { prefix: attrs.prefix.as_deref().cloned().unwrap_or_default() },
    }
}

/// The width of the enum's `repr`, or else a byte.
fn default_tag(input: &Input) -> Type {
    let reprs = input.item.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
    let words = reprs.flat_map(crate::types::free_names).map(|word| word.to_string());
    let mut widths = words.filter_map(|word| word.strip_prefix(['u', 'i'])?.parse::<u32>().ok());
    let tag = format_ident!("u{}", widths.next().unwrap_or(8).min(64));
    parse_quote!(__p::#tag)
}

fn variant<'a>(input: &Input, source: &'a parse::Variant, errors: &mut Errors) -> Variant<'a> {
    let attrs = &source.attrs;
    let alias_name = |alias: &parse::Key<Alias>| match &alias.value {
        Alias::Name(name) => Some(name.clone()),
        Alias::Code(_) => None,
    };
    let all = source.fields.len();
    let mut rule = |expr: Option<&'a Expr>| {
        let snippet = Snippet::new(expr?, &source.fields, all, errors);
        field::require_context(input, [&snippet], errors);
        Some(snippet)
    };
    let unranked = if attrs.unknown.is_present() { i128::MIN } else { 0 };
    let mut variant = Variant {
        rank: attrs.rank.as_deref().copied().unwrap_or(unranked),
        require: rule(attrs.require.as_deref()),
        pad: rule(attrs.pad.as_deref()),
        align: attrs.align.as_deref().copied(),
        ident: source.ident,
        methods: OnceCell::new(),
        name: match &attrs.name {
            Some(name) => template::split_name(input, name).0.to_owned(),
            None => source.ident.unraw().to_string(),
        },
        shares_name: false,
        is_optional: false,
        aliases: attrs.alias.iter().filter_map(alias_name).collect(),
        doc: &source.doc,
        attributes: source.attributes,
        encodings: Vec::new(),
        terminator: attrs.terminator.is_present(),
        labelled: attrs.labelled.is_present(),
        unknown: attrs.unknown.is_present(),
        data: attrs.data.as_deref(),
        fallback: attrs.fallback.is_present(),
        template: template::lower(input, source, errors),
        fields: field::lower(input, source, errors),
        then: attrs.then.as_deref().map(|expr| Snippet::new(expr, &source.fields, all, errors)),
    };
    let storages = variant.fields.iter().filter_map(Field::storage);
    let snippets = storages.flat_map(Storage::snippets).chain(&variant.require).chain(&variant.pad);
    let mentioned: Vec<_> = snippets.flat_map(|it| &it.fields).map(|&(_, index)| index).collect();
    for index in mentioned {
        variant.fields[index].is_read_back = true;
    }
    variant
}
