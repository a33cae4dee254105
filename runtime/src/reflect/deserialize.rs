//! A value from serde's data model, in the forms that `serialize` writes.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Unexpected, Visitor,
};

use super::Draft;
use super::serialize::{is_tuple, key_of};
use crate::operand::Str;
use crate::reflect::{Owned, Reborrow, Scalar, Value};
use crate::schema::{Class, Field, Kind, Schema, Variant, flags_of, variant_at};

/// It reads what `Serialize` writes. Named fields can come in any order, and an absent one can be
/// left out.
impl<'de, T: Value + Reborrow> Deserialize<'de> for Owned<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut draft = Draft::new();
        Seed(&mut draft, Shape::Value(T::KIND)).deserialize(deserializer)?;
        Self::from_draft(draft).map_err(D::Error::custom)
    }
}

#[derive(Clone, Copy)]
enum Shape {
    Value(Kind),
    Fields(&'static Variant),
    /// The parameters of the flags that these bits set.
    Parameters(&'static Schema, u64),
}

struct Seed<'d>(&'d mut Draft, Shape);

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        let is_readable = input.is_human_readable();
        match self.1 {
            Shape::Fields(variant) if is_readable && !is_tuple(variant) => {
                input.deserialize_map(self)
            }
            Shape::Fields(Variant { fields: [only], .. }) => {
                Seed(self.0, Shape::Value(only.kind)).deserialize(input)
            }
            Shape::Fields(variant) => input.deserialize_tuple(variant.fields.len(), self),
            Shape::Parameters(schema, bits) => {
                let set = flags_of(schema).filter(|(_, bit)| bits & bit != 0);
                let given = set.filter(|(flag, _)| matches!(flag.kind, Kind::Optional(_)));
                input.deserialize_tuple(given.count(), self)
            }
            Shape::Value(Kind::Derived(schema @ Schema { class: Class::Group { .. }, .. })) => {
                self.0.number(0);
                Seed(self.0, Shape::Fields(variant_at(schema, 0))).deserialize(input)
            }
            Shape::Value(Kind::Recursive(inner)) => {
                let read =
                    self.0.deeper(|draft| Seed(draft, Shape::Value(inner())).deserialize(input));
                read.map_err(D::Error::custom)?
            }
            Shape::Value(Kind::Unsigned { bits: 128 }) => input.deserialize_u128(self),
            Shape::Value(Kind::Signed { bits: 128 }) => input.deserialize_i128(self),
            Shape::Value(Kind::Body(_)) => input.deserialize_tuple(2, self),
            Shape::Value(Kind::Optional(_)) => input.deserialize_option(self),
            Shape::Value(Kind::List(_) | Kind::Array { .. }) => input.deserialize_seq(self),
            Shape::Value(_) if is_readable => input.deserialize_any(self),
            Shape::Value(Kind::Derived(_)) => input.deserialize_tuple(2, self),
            Shape::Value(Kind::Bool) => input.deserialize_bool(self),
            Shape::Value(Kind::Float { bits: 32 }) => input.deserialize_f32(self),
            Shape::Value(Kind::Float { .. }) => input.deserialize_f64(self),
            Shape::Value(Kind::Text | Kind::Bytes) => input.deserialize_seq(self),
            Shape::Value(Kind::Signed { .. }) => input.deserialize_i64(self),
            Shape::Value(Kind::Target(addressing)) if addressing.signed => {
                input.deserialize_i64(self)
            }
            Shape::Value(_) => input.deserialize_u64(self),
        }
    }
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.1 {
            Shape::Fields(variant) => write!(f, "the operands of `{}`", variant.name),
            Shape::Parameters(schema, _) | Shape::Value(Kind::Derived(schema)) => {
                write!(f, "a value of `{}`", schema.name)
            }
            Shape::Value(Kind::Array { length, .. }) => write!(f, "{length} elements"),
            Shape::Value(Kind::List(_) | Kind::Bytes) => f.write_str("a list"),
            Shape::Value(Kind::Body(_)) => f.write_str("the bytes of a body and its context"),
            Shape::Value(Kind::Text) => f.write_str("a string"),
            Shape::Value(Kind::Bool) => f.write_str("a boolean"),
            Shape::Value(_) => f.write_str("a number"),
        }
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        self.scalar(Scalar::Bool(value))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        match self.1 {
            Shape::Value(Kind::Float { .. }) => self.visit_f64(value as f64),
            _ => self.scalar(Scalar::Unsigned(value)),
        }
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        match self.1 {
            Shape::Value(Kind::Float { .. }) => self.visit_f64(value as f64),
            _ => self.scalar(Scalar::Signed(value)),
        }
    }

    fn visit_u128<E: Error>(self, value: u128) -> Result<(), E> {
        self.scalar(Scalar::Unsigned128(value))
    }

    fn visit_i128<E: Error>(self, value: i128) -> Result<(), E> {
        self.scalar(Scalar::Signed128(value))
    }

    fn visit_f32<E: Error>(self, value: f32) -> Result<(), E> {
        match self.1 {
            Shape::Value(Kind::Float { bits: 32 }) => self.scalar(Scalar::F32(value)),
            _ => self.scalar(Scalar::F64(value.into())),
        }
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        match self.1 {
            Shape::Value(Kind::Float { bits: 32 }) => self.scalar(Scalar::F32(value as f32)),
            _ => self.scalar(Scalar::F64(value)),
        }
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        let bits = text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
        match (self.1, bits) {
            (Shape::Value(Kind::Float { bits }), Some(value)) => {
                self.0.integer(Kind::Unsigned { bits }, value.into()).map_err(E::custom)
            }
            (Shape::Value(Kind::Derived(schema)), _) if schema.class != Class::Mask => {
                match self.0.variant(schema, index_of(schema, text)?).map_err(E::custom)?.fields {
                    [] => Ok(()),
                    _ => Err(E::custom(format_args!("`{text}` needs its operands"))),
                }
            }
            (Shape::Value(Kind::Text), _) => self.scalar(Scalar::Text(text.into())),
            _ => Err(E::invalid_type(Unexpected::Str(text), &self)),
        }
    }

    fn visit_none<E: Error>(self) -> Result<(), E> {
        self.0.number(0);
        Ok(())
    }

    fn visit_some<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        let Shape::Value(Kind::Optional(inner)) = self.1 else {
            return Err(D::Error::invalid_type(Unexpected::Option, &self));
        };
        self.0.number(1);
        Seed(self.0, Shape::Value(*inner)).deserialize(input)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let too_short = || A::Error::custom("an operand is missing");
        let mut next = |draft: &mut Draft, shape| items.next_element_seed(Seed(draft, shape));
        match self.1 {
            Shape::Fields(variant) => variant.fields.iter().try_for_each(|field| {
                next(self.0, Shape::Value(field.kind))?.ok_or_else(too_short)
            }),
            Shape::Parameters(schema, bits) => {
                self.0.mask(schema, bits, A::Error::custom, |draft, _, kind| {
                    next(draft, Shape::Value(kind))?.ok_or_else(too_short)
                })
            }
            Shape::Value(kind @ (Kind::List(element) | Kind::Array { element, .. })) => {
                let (start, mut count) = (self.0.open_list(), 0);
                while next(self.0, Shape::Value(*element))?.is_some() {
                    count += 1;
                }
                self.0.close_list(start, count);
                let is_wrong = matches!(kind, Kind::Array { length, .. } if length != count);
                if is_wrong { Err(A::Error::invalid_length(count, &self)) } else { Ok(()) }
            }
            Shape::Value(Kind::Body(body)) => {
                self.0.start_body();
                let mut parts = [Kind::Bytes, Kind::Optional(&body.context)].into_iter();
                parts.try_for_each(|part| next(self.0, Shape::Value(part))?.ok_or_else(too_short))
            }
            Shape::Value(Kind::Derived(schema)) => {
                let number: u64 = items.next_element()?.ok_or_else(too_short)?;
                let rest = if schema.class == Class::Mask {
                    self.0.number(0);
                    Shape::Parameters(schema, number)
                } else {
                    let index = number.try_into().unwrap_or(usize::MAX);
                    Shape::Fields(self.0.variant(schema, index).map_err(A::Error::custom)?)
                };
                items.next_element_seed(Seed(self.0, rest))?.ok_or_else(too_short)
            }
            Shape::Value(kind) => {
                let bytes = core::iter::from_fn(|| items.next_element::<u8>().transpose());
                let bytes = bytes.collect::<Result<Vec<_>, _>>()?;
                match kind {
                    Kind::Text => self.scalar(Scalar::Text(Str::new(&bytes))),
                    _ => self.scalar(Scalar::Bytes(&bytes)),
                }
            }
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        match self.1 {
            Shape::Fields(variant) => named_fields(self.0, variant, entries),
            Shape::Value(Kind::Derived(schema)) if schema.class == Class::Mask => {
                named_flags(self.0, schema, entries)
            }
            Shape::Value(Kind::Derived(schema)) => {
                let key: String =
                    entries.next_key()?.ok_or_else(|| A::Error::invalid_length(0, &self))?;
                let variant =
                    self.0.variant(schema, index_of(schema, &key)?).map_err(A::Error::custom)?;
                entries.next_value_seed(Seed(self.0, Shape::Fields(variant)))
            }
            _ => Err(A::Error::invalid_type(Unexpected::Map, &self)),
        }
    }
}

impl Seed<'_> {
    fn scalar<E: Error>(self, scalar: Scalar<'_>) -> Result<(), E> {
        match self.1 {
            Shape::Value(kind) if !matches!(kind, Kind::Derived(_)) => {
                self.0.scalar(kind, scalar).map_err(E::custom)
            }
            _ => Err(E::invalid_type(Unexpected::Other("a plain value"), &self)),
        }
    }
}

fn index_of<E: Error>(schema: &'static Schema, key: &str) -> Result<usize, E> {
    let is_named = |(index, variant): (usize, &Variant)| {
        (key.starts_with(variant.key) && key_of(schema, index) == key)
            || variant.aliases.contains(&key)
    };
    let found = schema.variants.iter().enumerate().position(is_named);
    found.ok_or_else(|| E::custom(format_args!("`{}` has no variant {key:?}", schema.name)))
}

/// Reads each entry's value with `read`, into a draft at the index of its field.
fn by_field<'de, A: MapAccess<'de>>(
    variant: &'static Variant,
    depth: u8,
    mut entries: A,
    mut read: impl FnMut(&mut A, &'static Field, &mut Draft) -> Result<(), A::Error>,
) -> Result<Vec<Option<Draft>>, A::Error> {
    let mut parts: Vec<_> = variant.fields.iter().map(|_| None).collect();
    while let Some(key) = entries.next_key::<String>()? {
        let found = variant.fields.iter().zip(&mut parts).find(|(field, _)| field.name == key);
        let unknown = || A::Error::custom(format_args!("`{}` has no field {key:?}", variant.name));
        match found.ok_or_else(unknown)? {
            (field, Some(_)) => return Err(A::Error::duplicate_field(field.name)),
            (field, part) => {
                read(&mut entries, field, part.insert(Draft { depth, ..Draft::new() }))?
            }
        }
    }
    Ok(parts)
}

fn named_fields<'de, A: MapAccess<'de>>(
    draft: &mut Draft,
    variant: &'static Variant,
    entries: A,
) -> Result<(), A::Error> {
    let parts = by_field(variant, draft.depth, entries, |entries, field, part| {
        entries.next_value_seed(Seed(part, Shape::Value(field.kind)))
    })?;
    for (field, part) in variant.fields.iter().zip(&parts) {
        match (part, field.kind) {
            (Some(part), _) => draft.append(part),
            (None, Kind::Optional(_)) => draft.number(0),
            (None, _) => return Err(A::Error::missing_field(field.name)),
        }
    }
    Ok(())
}

fn named_flags<'de, A: MapAccess<'de>>(
    draft: &mut Draft,
    schema: &'static Schema,
    entries: A,
) -> Result<(), A::Error> {
    let (flags, mut bits) = (variant_at(schema, 0), 0);
    let parts = by_field(flags, draft.depth, entries, |entries, flag, part| {
        bits |= match (flag.bit, flag.kind) {
            (Some(bit), Kind::Optional(kind)) => {
                entries.next_value_seed(Seed(part, Shape::Value(*kind))).and(Ok(1 << bit))?
            }
            (Some(bit), _) => u64::from(entries.next_value::<bool>()?) << bit,
            (None, _) => entries.next_value()?,
        };
        Ok(())
    })?;
    draft.number(0);
    draft.mask(schema, bits, A::Error::custom, |draft, flag, _| {
        let given = flags.fields.iter().zip(&parts).find(|(field, _)| field.bit == flag.bit);
        let part = given.and_then(|(_, part)| part.as_ref());
        part.map(|part| draft.append(part)).ok_or_else(|| A::Error::missing_field(flag.name))
    })
}
