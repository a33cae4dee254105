//! LEB128 that is written in as many bytes as it was read from.

use core::marker::PhantomData;

use super::{Codec, Natural, Operand};
use crate::error::Error;
use crate::reflect::{OperandVisitor, Reborrow, Value};
use crate::schema::{
    Class, Coding, Field, Kind, Piece, Schema, Tag, Variant, field_at, variant_at,
};
use crate::stream::{Reader, Stored, Stream, Writer};

const NO_LEB: Error = Error::invalid(
    "it has a width to keep, but starts with no LEB128 number that can have spare bytes",
);

/// A value, and the width of the LEB128 number that it starts with: itself, its `count` or its `size`.
///
/// Linkers pad such numbers so that they can patch them. The field's keys apply to the `T`. Text has
/// the width after a `~`. On a field with both keys, a `KeptWidth<KeptWidth<T>>` keeps both widths: the
/// outer that of the `size`, and the inner that of the `count`.
///
/// ```
/// use opcodec::{Bytes, Instruction, KeptWidth, Uleb};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// struct Call(#[op(with = Uleb)] KeptWidth<u32>);
///
/// let Call(mut callee) = Call::decode(&[0, 0x83, 0x80, 0])?;
/// assert_eq!(Call(callee).to_string(), "Call 3~3");
/// callee.value = 4;
/// assert_eq!(Call::encode_all([Call(callee), Call(4.into())])?, [0, 0x84, 0x80, 0, 0, 4]);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct KeptWidth<T> {
    /// The value.
    pub value: T,
    /// The least bytes that the number takes. It is `None` for a number that had no spare ones.
    pub width: Option<u8>,
}

impl<T> From<T> for KeptWidth<T> {
    #[inline]
    fn from(value: T) -> Self {
        Self { value, width: None }
    }
}

/// The width of the number that `bytes` start with, if it has a spare byte.
#[inline(always)]
fn padded_width(bytes: &[u8], is_signed: bool) -> Option<u8> {
    let [0x80..=0xff, later @ ..] = bytes else { return None };
    let width = 2 + later.iter().position(|&byte| byte < 0x80)?;
    let &[.., before, last] = bytes.get(..width)? else { return None };
    let sign = if is_signed && before & 0x40 != 0 { 0x7f } else { 0 };
    (last == sign && width <= 10).then_some(width as u8)
}

const fn is_signed(kind: Kind) -> bool {
    match (kind.inside_newtype(), kind) {
        (Some(inner), _) => is_signed(inner),
        (_, Kind::Target(addressing)) => addressing.signed,
        _ => matches!(kind, Kind::Signed { .. }),
    }
}

/// The codec of a [`KeptWidth`], around the codec `E` of its value.
pub struct KeepsWidth<E>(PhantomData<E>);

impl<'a, E: Codec<'a, T, S, C>, T: Value, S: Stream, C> Codec<'a, KeptWidth<T>, S, C>
    for KeepsWidth<E>
{
    #[inline(always)]
    fn decode(reader: &mut Reader<'a, S>, cx: &C) -> Result<KeptWidth<T>, Error> {
        const { assert!(S::UNIT_BITS == 8, "`KeptWidth` needs a stream of bytes") };
        let before = reader.peek_bytes();
        let value = E::decode(reader, cx)?;
        let own = before.get(..before.len() - reader.peek_bytes().len()).unwrap_or_default();
        Ok(KeptWidth { value, width: padded_width(own, const { is_signed(T::KIND) }) })
    }

    #[inline]
    fn encode(kept: &KeptWidth<T>, writer: &mut Writer<'_, S>, cx: &C) -> Result<(), Error> {
        let Some(width) = kept.width else { return E::encode(&kept.value, writer, cx) };
        let start = writer.position();
        writer.kept_width = width;
        let written = E::encode(&kept.value, writer, cx);
        let is_unused = core::mem::take(&mut writer.kept_width) != 0;
        written?;
        let is_elsewhere = writer.read_back(start).is_some_and(|written| {
            written
                .peek_bytes()
                .iter()
                .take(width.saturating_sub(1).into())
                .any(|&byte| byte < 0x80)
        });
        if is_unused || is_elsewhere { Err(NO_LEB) } else { Ok(()) }
    }
}

impl<'a, T: Operand<'a, S, C>, S: Stream, C> Operand<'a, S, C> for KeptWidth<T> {
    #[inline(always)]
    fn decode(reader: &mut Reader<'a, S>, cx: &C) -> Result<Self, Error> {
        KeepsWidth::<Natural>::decode(reader, cx)
    }

    #[inline]
    fn encode(&self, writer: &mut Writer<'_, S>, cx: &C) -> Result<(), Error> {
        KeepsWidth::<Natural>::encode(self, writer, cx)
    }
}

impl<T: Value> KeptWidth<T> {
    const FIELDS: &'static [Field] = &[
        Field::__new("value", "", T::KIND, None),
        Field::__new("width", "", <Option<u8>>::KIND, None),
    ];
    const VARIANTS: &'static [Variant] = &[Variant::__new("KeptWidth", "", Self::FIELDS, &[])
        .__template(&[Piece::Field(0), Piece::Optional("~", 1)])];
    const SCHEMA: &'static Schema = &Schema::__new(
        "KeptWidth",
        "A value, and the width of the LEB128 number that it starts with.",
        Class::Group { prefix: "" },
        Self::VARIANTS,
        false,
        T::KIND.is_open_ended(),
    )
    .__stored(Tag::Codec(Coding::KeptWidth), None);
}

impl<T: Value> Value for KeptWidth<T> {
    const KIND: Kind = Kind::Derived(Self::SCHEMA);

    #[inline]
    fn visit<V: OperandVisitor>(&self, visitor: &mut V) -> Result<(), V::Error> {
        let group = variant_at(Self::SCHEMA, 0);
        visitor.enter(Self::SCHEMA, 0)?;
        visitor.field(field_at(group, 0), &self.value)?;
        visitor.field(field_at(group, 1), &self.width)?;
        visitor.leave(Self::SCHEMA)
    }
}

impl<T: Reborrow> Reborrow for KeptWidth<T> {
    type At<'x> = KeptWidth<T::At<'x>>;

    fn __rebuild<'x>(stored: &mut Stored<'x>) -> Option<Self::At<'x>> {
        stored.unsigned()?;
        Some(KeptWidth { value: T::__rebuild(stored)?, width: <Option<u8>>::__rebuild(stored)? })
    }
}
