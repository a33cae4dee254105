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

/// `schema` and each derived type that it can hold, in bodies too.
#[cfg(any(feature = "text", feature = "verify", feature = "reference"))]
pub(crate) fn reachable(schema: &'static Schema) -> alloc::vec::Vec<&'static Schema> {
    let (mut found, mut seen) = (alloc::vec![schema], alloc::collections::BTreeSet::new());
    seen.insert(core::ptr::from_ref(schema));
    let mut next = 0;
    while let Some(&outer) = found.get(next) {
        let fields = outer.variants.iter().flat_map(|variant| variant.fields);
        let inner = fields.filter_map(|field| field.kind.schema_within());
        found.extend(inner.filter(|&inner| seen.insert(core::ptr::from_ref(inner))));
        next += 1;
    }
    found
}
