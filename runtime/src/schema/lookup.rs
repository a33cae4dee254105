//! Variants, fields and flags, by the indices and bits that generated code has.

use super::{Field, Kind, Schema, Variant};

/// The flags of a mask, each with its bit.
pub(crate) fn flags_of(mask: &'static Schema) -> impl Iterator<Item = (&'static Field, u64)> {
    variant_at(mask, 0).fields.iter().filter_map(|field| Some((field, 1 << field.bit?)))
}

pub(crate) fn unknown_bits(mask: &'static Schema, bits: u64) -> u64 {
    flags_of(mask).fold(bits, |bits, (_, bit)| bits & !bit)
}

/// Whether `test` holds for a variant of `schema`, or for one of any type inside that variant.
#[cfg(feature = "alloc")]
pub(crate) fn any_within(
    schema: &Schema,
    variant: &Variant,
    test: &impl Fn(&Schema, &Variant) -> bool,
) -> bool {
    test(schema, variant)
        || variant.fields.iter().any(|field| match field.kind.innermost() {
            Kind::Derived(inner) => inner.variants.iter().any(|it| any_within(inner, it, test)),
            _ => false,
        })
}

/// The variant at an index from generated code. With no panic in it, an unused lookup costs nothing.
#[inline]
pub fn variant_at(schema: &'static Schema, index: usize) -> &'static Variant {
    static MISSING: Variant = Variant::__new("", "", &[], &[]);
    schema.variants.get(index).unwrap_or(&MISSING)
}

/// The field at an index from generated code.
#[inline]
pub fn field_at(variant: &'static Variant, index: usize) -> &'static Field {
    static MISSING: Field = Field::__new("", "", Kind::Bool, None);
    variant.fields.get(index).unwrap_or(&MISSING)
}
