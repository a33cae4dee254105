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
/// its bits in a string. A body is its bytes and its context. A compact format gets tuples, with variants by index.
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
        let is_readable = serializer.is_human_readable();
        let node = Recording { stored: self.stored(), is_readable }.read(T::KIND);
        node.ok_or_else(|| S::Error::custom("a label cannot be serialized"))?.serialize(serializer)
    }
}

/// The name of a variant. Of several that share one, as versions can, the second is `name#2`.
pub(super) fn key_of(schema: &'static Schema, index: usize) -> Cow<'static, str> {
    let name = crate::schema::variant_at(schema, index).key;
    match schema.variants.iter().take(index).filter(|earlier| earlier.key == name).count() {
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
    Unsigned128(u128),
    Signed128(i128),
    F32(f32),
    F64(f64),
    Text(Cow<'a, str>),
    Bytes(&'a [u8]),
    Optional(Option<alloc::boxed::Box<Self>>),
    List(Vec<Self>),
    Tuple(Vec<Self>),
    Map(Vec<(Cow<'static, str>, Self)>),
}

/// What is left of a recorded value, and whether it goes to a format that people read.
struct Recording<'a> {
    stored: Stored<'a>,
    is_readable: bool,
}

impl<'a> Recording<'a> {
    fn read(&mut self, kind: Kind) -> Option<Node<'a>> {
        match kind {
            Kind::Recursive(inner) => self.read(inner()),
            Kind::Body(body) => {
                self.stored.unsigned().and(self.stored.unsigned())?;
                let parts =
                    [Kind::Bytes, Kind::Optional(&body.context)].map(|part| self.read(part));
                parts.into_iter().collect::<Option<_>>().map(Node::Tuple)
            }
            Kind::Text | Kind::Bytes => {
                let bytes = self.stored.bytes()?;
                let is_text = self.is_readable && matches!(kind, Kind::Text);
                let text = str::from_utf8(bytes).ok().filter(|_| is_text);
                Some(text.map_or(Node::Bytes(bytes), |text| Node::Text(text.into())))
            }
            Kind::Unsigned { bits: 128 } => self.stored.wide().map(Node::Unsigned128),
            Kind::Signed { bits: 128 } => {
                self.stored.wide().map(|bits| Node::Signed128(bits as i128))
            }
            _ => self.after_number(kind),
        }
    }

    /// A value whose recording starts with a number.
    fn after_number(&mut self, kind: Kind) -> Option<Node<'a>> {
        let number = self.stored.unsigned()?;
        let (single, double) = (f32::from_bits(number as u32), f64::from_bits(number));
        Some(match kind {
            Kind::Bool => Node::Bool(number != 0),
            Kind::Signed { .. } => Node::Signed(number as i64),
            Kind::Float { bits: 32 } if single.is_finite() || !self.is_readable => {
                Node::F32(single)
            }
            Kind::Float { bits: 64 } if double.is_finite() || !self.is_readable => {
                Node::F64(double)
            }
            Kind::Float { .. } => Node::Text(format!("{number:#x}").into()),
            Kind::Target(_) if number != 0 => return None,
            Kind::Target(addressing) if addressing.signed => {
                Node::Signed(self.stored.unsigned()? as i64)
            }
            Kind::Target(_) => Node::Unsigned(self.stored.unsigned()?),
            Kind::Optional(_) if number == 0 => Node::Optional(None),
            Kind::Optional(inner) => Node::Optional(Some(self.read(*inner)?.into())),
            Kind::List(element) | Kind::Array { element, .. } => {
                Node::List((0..number).map(|_| self.read(*element)).collect::<Option<_>>()?)
            }
            Kind::Derived(schema) => self.derived(schema, number as usize)?,
            _ => Node::Unsigned(number),
        })
    }

    fn derived(&mut self, schema: &'static Schema, index: usize) -> Option<Node<'a>> {
        let variant = schema.variants.get(index)?;
        if schema.class == Class::Mask {
            return self.mask(schema, variant.fields);
        }
        let fields = variant.fields.iter().map(|field| self.read(field.kind));
        let mut fields: Vec<_> = fields.collect::<Option<_>>()?;
        let body = match fields.len() {
            1.. if self.is_readable && !is_tuple(variant) => Node::Map(
                variant.fields.iter().map(|field| field.name.into()).zip(fields).collect(),
            ),
            1 => fields.pop()?,
            _ => Node::Tuple(fields),
        };
        Some(match schema.class {
            Class::Group { .. } => body,
            _ if !self.is_readable => Node::Tuple([Node::Unsigned(index as u64), body].into()),
            _ if variant.fields.is_empty() => Node::Text(key_of(schema, index)),
            _ => Node::Map([(key_of(schema, index), body)].into()),
        })
    }

    fn mask(&mut self, schema: &'static Schema, fields: &'static [Field]) -> Option<Node<'a>> {
        let bits = self.stored.unsigned()?;
        let (mut entries, unknown) = (Vec::new(), unknown_bits(schema, bits));
        for field in fields {
            let value = match (field.bit, field.kind) {
                (Some(_), Kind::Optional(_)) if self.stored.unsigned()? == 0 => continue,
                (Some(_), Kind::Optional(kind)) => self.read(*kind)?,
                (Some(bit), _) if self.is_readable && bits >> bit & 1 != 0 => Node::Bool(true),
                (None, _) if self.is_readable && unknown != 0 => Node::Unsigned(unknown),
                _ => continue,
            };
            entries.push((field.name.into(), value));
        }
        if self.is_readable {
            return Some(Node::Map(entries));
        }
        let parameters = Node::Tuple(entries.into_iter().map(|(_, value)| value).collect());
        Some(Node::Tuple([Node::Unsigned(bits), parameters].into()))
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Bool(value) => value.serialize(serializer),
            Self::Unsigned(value) => value.serialize(serializer),
            Self::Signed(value) => value.serialize(serializer),
            Self::Unsigned128(value) => value.serialize(serializer),
            Self::Signed128(value) => value.serialize(serializer),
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
