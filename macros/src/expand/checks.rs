//! Constant assertions for the mistakes that need another type's constants to be seen.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::scope::{Scope, literal};
use super::{constants, file_checks, numbers};
use crate::model::{Class, Element, Field, Length, Presence, Selector, Source, Storage, Variant};

/// Blocks of statements. Each block stops at its first failure.
pub(super) fn all(scope: &Scope) -> Vec<TokenStream> {
    if scope.item.codec.is_some() {
        return Vec::new();
    }
    let mut made = HashSet::new();
    let layouts = scope.shapes().map(|(_, variant)| {
        // Only a large set, for its build time, tells of a repeated mistake just once.
        if !numbers::is_large(scope.item) {
            made.clear();
        }
        layout(scope, variant, &mut made)
    });
    let fields = scope.shapes().flat_map(|(_, variant)| &variant.fields);
    let ranges = fields.filter_map(|field| range(scope, field));
    let updates = scope.shapes().map(|(_, variant)| lost_updates(scope, variant));
    let nestings = scope.shapes().flat_map(|(_, variant)| stored(variant));
    let nestings = nestings.map(|storage| nesting(scope, storage));
    let all = layouts
        .chain(nestings)
        .chain(file_checks::all(scope))
        .chain(ranges)
        .chain(updates)
        .chain(width(scope))
        .chain(selection(scope));
    all.chain(super::pattern::checks(scope)).filter(|block| !block.is_empty()).collect()
}

/// Whether a value of the item can end only where its instruction does.
pub(super) fn is_open_ended(scope: &Scope) -> TokenStream {
    if let Class::Instructions(set) = &scope.item.class {
        let format = scope.in_constant(&set.format);
        return quote!(__p::runs_to_end(<#format as __rt::Format>::FRAMING));
    }
    let last = scope.shapes().filter_map(|(_, variant)| stored(variant).last());
    let endings = last.filter(|_| scope.item.codec.is_none()).map(|last| ending(scope, last));
    quote!(false #(| #endings.is_open())*)
}

fn stored<'a>(variant: &'a Variant) -> impl Iterator<Item = &'a Storage<'a>> {
    variant.fields.iter().filter_map(|field| field.storage())
}

fn ending(scope: &Scope, storage: &Storage) -> TokenStream {
    let ty = scope.field_in_constant(storage.wrapped.inner);
    let ending = match (&storage.length, &storage.element) {
        _ if storage.size.is_some() || storage.wrapped.is_boxed => quote!(__p::Ending::Closed),
        (Some(Length::Rest), _) => quote!(__p::Ending::Rest),
        _ if storage.is_recursive => quote!(__p::Ending::Closed),
        (_, Element::With(_)) => quote!(__p::Ending::Closed),
        (Some(_), _) => quote!(__p::Ending::of_elements(<#ty as __rt::Value>::KIND)),
        (None, _) => quote!(__p::Ending::of(<#ty as __rt::Value>::KIND)),
    };
    if matches!(storage.presence, Presence::Trailing) { quote!(#ending.trailing()) } else { ending }
}

pub(super) fn require(
    condition: TokenStream,
    span: Span,
    message: impl quote::ToTokens,
) -> TokenStream {
    let failure = quote_spanned!(span=> __p::panic!("{}", #message));
    quote!(if !#condition { #failure })
}

/// The checks of a variant's layout that are not yet `made`.
fn layout(scope: &Scope, variant: &Variant, made: &mut HashSet<String>) -> TokenStream {
    let fields: Vec<_> =
        stored(variant).map(|field| (ending(scope, field), field.ty.span())).collect();
    let mut checks = TokenStream::new();
    let mut check = |condition: TokenStream, span, message: &str| {
        if made.insert(condition.to_string()) {
            checks.extend(require(condition, span, message));
        }
    };
    for ((ending, span), (next, _)) in fields.iter().zip(fields.iter().skip(1)) {
        let message = "this operand ends only where the instruction does, so the next one cannot follow \
                       it; move it last, or give it a `count`, `len`, `size` or `when`";
        check(quote!(#ending.allows(#next)), *span, message);
    }
    if let (Class::Instructions(set), Some((ending, span))) = (&scope.item.class, fields.last()) {
        let format = scope.in_constant(&set.format);
        let message = "this operand ends only where the instruction does, and the format states no \
                       length; give it a `count`, `len`, `size` or `when`, or use a format with a length";
        check(quote!(#ending.suits(<#format as __rt::Format>::FRAMING)), *span, message);
    }
    checks
}

/// A generic item's checks are a part of its schema, so they cannot look into a field that holds it.
pub(super) fn is_checkable(scope: &Scope, storage: &Storage) -> bool {
    !scope.is_generic() || !(storage.is_recursive || storage.wrapped.is_boxed)
}

/// What a field holds must end by itself if the item cannot know it, and must not branch in a list.
fn nesting(scope: &Scope, storage: &Storage) -> TokenStream {
    let (mut checks, span) = (TokenStream::new(), storage.ty.span());
    if !is_checkable(scope, storage) {
        return checks;
    }
    let kind = || {
        let ty = scope.field_in_constant(storage.wrapped.inner);
        quote!(<#ty as __rt::Value>::KIND)
    };
    let is_natural = !matches!(storage.element, Element::With(_)) && storage.size.is_none();
    if is_natural && (storage.is_recursive || storage.wrapped.is_boxed) {
        let (kind, has_length) = (kind(), !matches!(storage.length, None | Some(Length::Rest)));
        let ending =
            if has_length || storage.is_recursive { quote!(of_elements) } else { quote!(of) };
        let message = "what this holds ends only where the input does; give this field a `size`, or \
                       give the last field of that type a `count`, `size` or `when`";
        checks.extend(require(quote!(!__p::Ending::#ending(#kind).is_open()), span, message));
    }
    if matches!(storage.element, Element::Nested) && storage.length.is_some() {
        let kind = kind();
        let message = "these instructions have branches, which a list gives no place to count from; \
                       declare a body, as in `#[op(size = u32)] Body<'a, Op>`";
        checks.extend(require(quote!(!__p::has_branch(#kind)), span, message));
    }
    checks
}

/// A nested set's `then` must reach the outer context, unless the variant has one of its own.
fn lost_updates(scope: &Scope, variant: &Variant) -> TokenStream {
    let is_set = matches!(scope.item.class, Class::Instructions(_));
    let is_lost = |storage: &&Storage| {
        let is_passed_on = is_set && storage.updates_context();
        let is_nested = matches!(storage.element, Element::Nested) && is_checkable(scope, storage);
        is_nested && !is_passed_on && variant.then.is_none()
    };
    let message = "this set has a `then`, which is not run from a list, an operand or a field with \
                   `context`; nest it as a plain field, or give this variant a `then` that does the same";
    let check = |storage: &Storage| {
        let ty = scope.field_in_constant(storage.wrapped.inner);
        require(quote!(!__p::has_then(<#ty as __rt::Value>::KIND)), storage.ty.span(), message)
    };
    stored(variant).filter(is_lost).map(check).collect()
}

/// A field that takes its value from an opcode or a mask must hold all that these can give it.
fn range(scope: &Scope, field: &Field) -> Option<TokenStream> {
    let ty = scope.field_in_constant(field.ty);
    let (values, message) = match (&field.source, &scope.item.class) {
        (Source::Folded(fold), _) => {
            let (first, last) = (fold.first, fold.first + i128::from(fold.count) - 1);
            let message = format!(
                "this type cannot hold every value from {first} to {last}; use another, or a \
                 narrower `fold`"
            );
            (quote!(#first, #last), message)
        }
        (Source::Number, Class::Mask { codec }) => {
            let codec = scope.in_constant(codec);
            let message =
                "this type cannot hold every bit of the mask; use an unsigned one as wide";
            (quote!(0, (1 << <#codec as __rt::IntCodec>::BITS) - 1), message.to_owned())
        }
        _ => return None,
    };
    Some(require(quote!(__p::holds::<#ty>(#values)), field.ty.span(), message))
}

/// The largest number must fit in what stores it, and so must the largest after each named constant.
fn width(scope: &Scope) -> Option<TokenStream> {
    let item = scope.item;
    let int_codec = |codec| {
        let codec = scope.in_constant(codec);
        quote!(<#codec as __rt::IntCodec>::BITS)
    };
    let check = |fits: TokenStream, bits: &TokenStream, (noun, number, key), span| {
        let message = quote!(__p::Message::too_wide(#noun, #number, #bits, #key).as_str());
        require(fits, span, message)
    };
    let (bits, key) = match &item.class {
        _ if !matches!(item.selector, Selector::Stored) => return None,
        Class::Group { .. } => return None,
        Class::Instructions(set) => {
            let format = scope.in_constant(&set.format);
            (quote!(<#format as __rt::Format>::OPCODE_BITS), "format")
        }
        Class::Enum { tag } => (int_codec(tag), "tag"),
        Class::Mask { codec } => {
            let mut flags = item.variants[0].fields.iter().rev();
            let (bit, span) = flags.find_map(|field| Some((field.bit?, field.bit_span)))?;
            let (bit, bits) = (literal(bit.into()), int_codec(codec));
            return Some(check(quote!((#bits > #bit)), &bits, ("bit", quote!(#bit), "mask"), span));
        }
    };
    let mut encodings: Vec<_> = item.encodings().collect();
    encodings.sort_by_key(|encoding| (encoding.base, *encoding.codes.end()));
    let largest = encodings.chunk_by(|left, right| left.base == right.base).filter_map(<[_]>::last);
    let checks = largest.map(|encoding| {
        let [_, number] = constants::ends(encoding);
        check(quote!(__p::fits(#number, #bits)), &bits, (item.noun(), number, key), encoding.span)
    });
    Some(checks.collect())
}

fn selection(scope: &Scope) -> Option<TokenStream> {
    let Class::Instructions(set) = &scope.item.class else { return None };
    scope.item.select()?;
    let format = scope.in_constant(&set.format);
    let message =
        "a set with `select` has no header that could state a length; use `ToEnd<Stream>`";
    let condition = quote!(!__p::states_length(<#format as __rt::Format>::FRAMING));
    Some(require(condition, set.format.span(), message))
}
