//! The versions that types tell apart.

use std::ops::RangeInclusive;
use std::prelude::rust_2024::*;

use super::kinds::core_of;
use crate::schema::{Field, Kind, Link, Schema, Variant, reachable};

pub(super) const ALL_VERSIONS: [u32; 2] = [0, u32::MAX];

/// The first and the last version that store the field.
pub(super) fn of_field(field: &Field) -> [u32; 2] {
    field.storage.versions.map_or(ALL_VERSIONS, |versions| [versions.since, versions.until])
}

/// The ranges of the variant's numbers and fields that leave out some version.
pub(super) fn partial_ranges(variant: &Variant) -> impl Iterator<Item = [u32; 2]> {
    let of_numbers = variant.encodings.iter().map(|it| [*it.versions.start(), *it.versions.end()]);
    of_numbers.chain(variant.fields.iter().map(of_field)).filter(|range| *range != ALL_VERSIONS)
}

/// Whether any variant or field within `schema` is for some versions only.
pub(super) fn differ_within(schema: &'static Schema) -> bool {
    let mut variants = reachable(schema).into_iter().flat_map(|schema| schema.variants);
    variants.any(|variant| partial_ranges(variant).next().is_some())
}

/// Whether the field gives its type the context that it has itself.
pub(super) fn passes_context_on(field: &Field) -> bool {
    field.storage.context == Some("*cx")
}

fn fields_within(schema: &'static Schema) -> impl Iterator<Item = &'static Field> {
    reachable(schema).into_iter().flat_map(|schema| schema.variants).flat_map(|it| it.fields)
}

/// What each `file_version` within `schema` allows, from the outside in.
pub(super) fn known_to(schema: &'static Schema) -> impl Iterator<Item = RangeInclusive<u32>> {
    fields_within(schema).filter_map(|field| match field.link {
        Some(&Link::FileVersion { first, last }) => Some(first..=last),
        _ => None,
    })
}

/// The versions of a file, if it is certain that each `versions` in it is compared with those.
pub(super) fn ruling(file: &'static Schema) -> Option<RangeInclusive<u32>> {
    let has_own_versions = |field: &Field| {
        let keeps_other_context = matches!(
            core_of(field.kind),
            Kind::Body(body) if !matches!(body.context, Kind::Unsigned { bits: 32 })
        );
        let has_other_context = field.storage.context.is_some() && !passes_context_on(field);
        (keeps_other_context || has_other_context)
            && field.kind.schema_within().is_some_and(differ_within)
    };
    let mut known = known_to(file);
    known.next().filter(|_| known.next().is_none() && !fields_within(file).any(has_own_versions))
}
