//! Variants whose operands are stored alike share their code, which keeps large sets quick to build.

use std::collections::HashMap;
use std::fmt::Write;

use quote::ToTokens;

use super::{Alignment, Element, Length, Presence, Snippet, Source, Storage, Variant, Versions};

/// The indices of variants that differ only in names and numbers. The first stands for them all.
pub(crate) struct Shape(pub(crate) Vec<usize>);

/// Variants that `name_themselves` in errors share nothing.
pub(super) fn group(variants: &[Variant], name_themselves: bool) -> Vec<Shape> {
    let mut shapes = Vec::new();
    let mut by_key = HashMap::new();
    for (index, variant) in variants.iter().enumerate() {
        let is_apart = name_themselves && !variant.fields.is_empty();
        let key = if is_apart { index.to_string() } else { key(index, variant) };
        let shape = *by_key.entry(key).or_insert_with(|| {
            shapes.push(Shape(Vec::new()));
            shapes.len() - 1
        });
        shapes[shape].0.push(index);
    }
    shapes
}

pub(super) fn key(index: usize, variant: &Variant) -> String {
    let mut key = String::new();
    for field in &variant.fields {
        match &field.source {
            Source::Stream(storage) if !variant.unknown => {
                add(&mut key, "\ntype", field.ty);
                add_storage(&mut key, storage);
            }
            Source::Pattern => add(&mut key, "\nheld", field.ty),
            _ => return index.to_string(),
        }
    }
    let rules =
        [("\nthen", &variant.then), ("\nrequire", &variant.require), ("\npad", &variant.pad)];
    for (label, snippet) in rules {
        snippet.iter().for_each(|snippet| add_snippet(&mut key, label, snippet));
    }
    key.extend(variant.align.map(|units| format!("\nalign {units}")));
    for encoding in &variant.encodings {
        let shape = encoding.pattern.as_ref().map(|pattern| pattern.shape());
        key.extend(shape.map(|shape| format!("\n{shape} {:?}", encoding.versions)));
    }
    if variant.unknown { index.to_string() } else { key }
}

fn add_storage(key: &mut String, storage: &Storage) {
    match &storage.presence {
        Presence::Always | Presence::Flag(_) => {}
        Presence::Trailing => key.push_str("\ntrailing"),
        Presence::When(condition) => add_snippet(key, "\nwhen", condition),
    }
    match &storage.length {
        None => {}
        Some(Length::Counted(codec)) => add(key, "\ncount", codec),
        Some(Length::Given(length)) => add_snippet(key, "\nlen", length),
        Some(Length::Ended(end)) => add(key, "\nend", end),
        Some(Length::Rest) => key.push_str("\nrest"),
    }
    match &storage.element {
        Element::Natural => {}
        Element::With(codec) => add(key, "\nwith", codec),
        Element::Nested => key.push_str("\nnested"),
    }
    if let Some(Alignment { units, origin }) = &storage.alignment {
        add(key, "\naligned", units);
        origin.iter().for_each(|origin| add_snippet(key, "\norigin", origin));
    }
    storage.size.iter().for_each(|size| add(key, "\nsize", size));
    storage.order.iter().for_each(|order| add(key, "\norder", order));
    if let Some(Versions { range, default }) = &storage.versions {
        add(key, "\nversions", format!("{range:?}"));
        default.iter().for_each(|default| add_snippet(key, "\ndefault", default));
    }
    if storage.is_recursive {
        key.push_str("\nrecursive");
    }
    if let Some(context) = &storage.context {
        add_snippet(key, "\ncontext", context);
    }
}

fn add_snippet(key: &mut String, label: &str, snippet: &Snippet) {
    add(key, label, snippet.expr);
    for (name, index) in &snippet.fields {
        let _ = write!(key, "\n{name} {index}");
    }
}

fn add(key: &mut String, label: &str, tokens: impl ToTokens) {
    let _ = write!(key, "{label} {}", tokens.into_token_stream());
}
