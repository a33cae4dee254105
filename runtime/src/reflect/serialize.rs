//! A value in serde's data model. `deserialize` reads the same forms.

use alloc::borrow::Cow;
use alloc::format;
use alloc::vec::Vec;

use serde::ser::{Error, Serialize, SerializeTuple, Serializer};

use crate::reflect::{Owned, Value};
use crate::schema::{Class, Field, Kind, Schema, Variant, unknown_bits};
use crate::stream::Stored;

/// In a format that people read, it has the shape that serde's derive gives. A mask is a map of the
/// flags that are set, a string that is not UTF-8 is its bytes, and a float that is not finite is
/// its bits in a string. A compact format gets tuples, with variants by index.
///
/// ```
/// use opcodec::{Bytes, Instruction, Owned};
///
/// #[derive(Debug, PartialEq, Instruction)]
/// #[op(format = Bytes)]
/// enum Op<'a> { Nop, Print { times: u8, text: &'a str } }
///
/// let program = [Op::Nop, Op::Print { times: 2, text: "hi" }].map(|op| Owned::new(&op));
/// let json = serde_json::to_string(&program)?;
/// assert_eq!(json, r#"["Nop",{"Print":{"times":2,"text":"hi"}}]"#);
/// assert_eq!(serde_json::from_str::<Vec<Owned<Op>>>(&json)?, program);
/// # Ok::<(), serde_json::Error>(())
/// ```
impl<T: Value> Serialize for Owned<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let node = Node::read(T::KIND, &mut self.stored(), serializer.is_human_readable());
        node.ok_or_else(|| S::Error::custom("a label cannot be serialized"))?.serialize(serializer)
    }
}

/// The name of a variant. Of several that share one, as versions can, the second is `name#2`.
pub(super) fn key_of(schema: &'static Schema, index: usize) -> Cow<'static, str> {
    let name = crate::schema::variant_at(schema, index).name;
    match schema.variants.iter().take(index).filter(|earlier| earlier.name == name).count() {
        0 => name.into(),
        earlier => format!("{name}#{}", earlier + 1).into(),
    }
}

pub(super) fn is_tuple(variant: &Variant) -> bool {
    variant.fields.first().is_none_or(|first| first.name == "0")
}

enum Node<'a> {
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    F32(f32),
    F64(f64),
    Text(Cow<'a, str>),
    Bytes(&'a [u8]),
    Optional(Option<alloc::boxed::Box<Self>>),
    List(Vec<Self>),
    Tuple(Vec<Self>),
    Map(Vec<(Cow<'static, str>, Self)>),
}

impl<'a> Node<'a> {
    fn read(kind: Kind, stored: &mut Stored<'a>, is_readable: bool) -> Option<Self> {
        if let Kind::Text | Kind::Bytes = kind {
            let bytes = stored.bytes()?;
            let text =
                str::from_utf8(bytes).ok().filter(|_| is_readable && matches!(kind, Kind::Text));
            return Some(text.map_or(Self::Bytes(bytes), |text| Self::Text(text.into())));
        }
        let number = stored.unsigned()?;
        let (single, double) = (f32::from_bits(number as u32), f64::from_bits(number));
        Some(match kind {
            Kind::Bool => Self::Bool(number != 0),
            Kind::Signed { .. } => Self::Signed(number as i64),
            Kind::Float { bits: 32 } if single.is_finite() || !is_readable => Self::F32(single),
            Kind::Float { bits: 64 } if double.is_finite() || !is_readable => Self::F64(double),
            Kind::Float { .. } => Self::Text(format!("{number:#x}").into()),
            Kind::Target(_) if number != 0 => return None,
            Kind::Target(addressing) if addressing.signed => {
                Self::Signed(stored.unsigned()? as i64)
            }
            Kind::Target(_) => Self::Unsigned(stored.unsigned()?),
            Kind::Optional(_) if number == 0 => Self::Optional(None),
            Kind::Optional(inner) => {
                Self::Optional(Some(Self::read(*inner, stored, is_readable)?.into()))
            }
            Kind::List(element) | Kind::Array { element, .. } => {
                let elements = (0..number).map(|_| Self::read(*element, stored, is_readable));
                Self::List(elements.collect::<Option<_>>()?)
            }
            Kind::Derived(schema) => Self::derived(schema, number as usize, stored, is_readable)?,
            _ => Self::Unsigned(number),
        })
    }

    fn derived(
        schema: &'static Schema,
        index: usize,
        stored: &mut Stored<'a>,
        is_readable: bool,
    ) -> Option<Self> {
        let variant = schema.variants.get(index)?;
        if schema.class == Class::Mask {
            return Self::mask(schema, variant.fields, stored, is_readable);
        }
        let fields = variant.fields.iter().map(|field| Self::read(field.kind, stored, is_readable));
        let mut fields: Vec<_> = fields.collect::<Option<_>>()?;
        let body = match fields.len() {
            1.. if is_readable && !is_tuple(variant) => Self::Map(
                variant.fields.iter().map(|field| field.name.into()).zip(fields).collect(),
            ),
            1 => fields.pop()?,
            _ => Self::Tuple(fields),
        };
        Some(match schema.class {
            Class::Group { .. } => body,
            _ if !is_readable => Self::Tuple([Self::Unsigned(index as u64), body].into()),
            _ if variant.fields.is_empty() => Self::Text(key_of(schema, index)),
            _ => Self::Map([(key_of(schema, index), body)].into()),
        })
    }

    fn mask(
        schema: &'static Schema,
        fields: &'static [Field],
        stored: &mut Stored<'a>,
        is_readable: bool,
    ) -> Option<Self> {
        let bits = stored.unsigned()?;
        let (mut entries, unknown) = (Vec::new(), unknown_bits(schema, bits));
        for field in fields {
            let value = match (field.bit, field.kind) {
                (Some(_), Kind::Optional(_)) if stored.unsigned()? == 0 => continue,
                (Some(_), Kind::Optional(kind)) => Self::read(*kind, stored, is_readable)?,
                (Some(bit), _) if is_readable && bits >> bit & 1 != 0 => Self::Bool(true),
                (None, _) if is_readable && unknown != 0 => Self::Unsigned(unknown),
                _ => continue,
            };
            entries.push((field.name.into(), value));
        }
        if is_readable {
            return Some(Self::Map(entries));
        }
        let parameters = Self::Tuple(entries.into_iter().map(|(_, value)| value).collect());
        Some(Self::Tuple([Self::Unsigned(bits), parameters].into()))
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Bool(value) => value.serialize(serializer),
            Self::Unsigned(value) => value.serialize(serializer),
            Self::Signed(value) => value.serialize(serializer),
            Self::F32(value) => value.serialize(serializer),
            Self::F64(value) => value.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::Bytes(bytes) => bytes.serialize(serializer),
            Self::Optional(value) => value.serialize(serializer),
            Self::List(elements) => elements.serialize(serializer),
            Self::Map(entries) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
            }
            Self::Tuple(parts) => {
                let mut tuple = serializer.serialize_tuple(parts.len())?;
                parts.iter().try_for_each(|part| tuple.serialize_element(part))?;
                tuple.end()
            }
        }
    }
}
