//! What a field's type holds, past the wrappers that store nothing.

use std::collections::HashSet;
use std::prelude::rust_2024::*;

use super::address;
use crate::schema::{Field, Kind, Schema, Variant, field_at, variant_at};

/// The `T` of a `KeptWidth<T>`.
pub(super) fn inside_kept_width(kind: Kind) -> Option<Kind> {
    let Kind::Derived(schema) = kind else { return None };
    schema.is_kept_width().then(|| field_at(variant_at(schema, 0), 0).kind)
}

/// The type inside any `Box` or `KeptWidth`.
pub(super) fn unwrapped(kind: Kind) -> Kind {
    match kind {
        Kind::Recursive(inner) => unwrapped(inner()),
        _ => inside_kept_width(kind).map_or(kind, unwrapped),
    }
}

/// The type inside those, and inside any `Option`, list or array.
pub(super) fn core_of(kind: Kind) -> Kind {
    match unwrapped(kind) {
        outer @ (Kind::Optional(_) | Kind::List(_) | Kind::Array { .. }) => {
            core_of(outer.innermost())
        }
        core => core,
    }
}

/// The field's derived type, or the set of its body.
pub(super) fn derived_in(field: &Field) -> Option<&'static Schema> {
    core_of(field.kind).schema_within()
}

/// Whether `test` holds for `variant`, or for one of any type inside it, short of a body.
pub(super) fn any_inside(
    schema: &Schema,
    variant: &Variant,
    test: impl Fn(&Schema, &Variant) -> bool,
) -> bool {
    let (mut open, mut seen) = (std::vec![(schema, variant)], HashSet::new());
    while let Some((schema, variant)) = open.pop() {
        if test(schema, variant) {
            return true;
        }
        for field in variant.fields {
            if let Kind::Derived(inner) = core_of(field.kind)
                && seen.insert(address(inner))
            {
                open.extend(inner.variants.iter().map(|variant| (inner, variant)));
            }
        }
    }
    false
}
