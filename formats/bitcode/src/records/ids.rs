//! Ids, and the ways that instructions store them.

use opcodec::{Codec, Error, ErrorKind, Integer, Operand, Reader, Writer};

use crate::Context;
use crate::bitstream::Words;
use crate::error::invalid_value;

/// A value's absolute number: globals, then constants, then arguments and results.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Operand)]
#[op(prefix = "%")]
pub struct ValueId(#[op(use)] pub u32);

/// An index into the type table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Operand)]
#[op(prefix = "t")]
pub struct TypeId(#[op(type)] pub u32);

/// A basic block's number within its function.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Operand)]
#[op(prefix = "bb")]
pub struct BlockId(pub u32);

/// The number of a metadata string, value or node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Operand)]
#[op(prefix = "!")]
pub struct MetadataId(pub u32);

/// An id or none, stored as one more than the id, or as 0.
///
/// ```
/// use opcodec_bitcode::records::{MetadataId, Nullable};
///
/// assert_eq!(Nullable::Id(MetadataId(4)).id(), Some(MetadataId(4)));
/// assert_eq!(Nullable::<u32>::Null.id(), None);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Words, with = PlusOne)]
pub enum Nullable<T: Integer> {
    /// Nothing.
    #[op(text = "null")]
    Null,
    /// The id, which counts from 0.
    #[op(text = "{0}")]
    Id(T),
}

impl<T: Integer> Nullable<T> {
    /// The id, if there is one.
    #[inline]
    pub fn id(self) -> Option<T> {
        if let Self::Id(id) = self { Some(id) } else { None }
    }
}

enum PlusOne {}

impl<T: Integer> Codec<'_, Nullable<T>, Words> for PlusOne {
    #[inline(always)]
    fn decode(reader: &mut Reader<'_, Words>, _: &()) -> Result<Nullable<T>, Error> {
        let stored = reader.read(32)?;
        let Some(value) = stored.checked_sub(1) else { return Ok(Nullable::Null) };
        let id = T::from_i128(value.into()).ok_or(ErrorKind::TooWide { value, bits: T::BITS })?;
        Ok(Nullable::Id(id))
    }

    #[inline]
    fn encode(value: &Nullable<T>, writer: &mut Writer<'_, Words>, _: &()) -> Result<(), Error> {
        let Nullable::Id(id) = value else { return writer.write(0, 32) };
        let id = u64::try_from(id.to_i128()).unwrap_or(u64::MAX);
        writer.write(id.saturating_add(1), 32)
    }
}

/// How the next instruction stores value ids. It comes from [`Context::numbering`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Numbering {
    pub(crate) next: u32,
    pub(crate) is_relative: bool,
    /// An untyped record may have defined a value, so that no later id can be trusted.
    pub(crate) is_lost: bool,
}

impl Numbering {
    pub(crate) const FIRST: Self = Self { next: 0, is_relative: true, is_lost: false };

    /// Whether the value is not defined yet.
    #[inline]
    pub fn is_forward(self, id: ValueId) -> bool {
        id.0 >= self.next
    }

    /// Turns an absolute id into a stored one, or the other way.
    #[inline(always)]
    pub(super) fn flip(self, number: u32) -> u32 {
        if self.is_relative { self.next.wrapping_sub(number) } else { number }
    }

    /// LLVM cuts a wider operand to 32 bits. Here its record stays untyped, so that no bit is lost.
    #[inline(always)]
    pub(super) fn absolute(self, stored: u64) -> Result<u32, Error> {
        match u32::try_from(stored) {
            Ok(stored) if !self.is_lost => Ok(self.flip(stored)),
            _ => Err(ErrorKind::UnknownValue { of: "value for the operand", value: stored }.into()),
        }
    }

    #[inline(always)]
    pub(super) fn stored(self, id: u32) -> Result<u32, Error> {
        if self.is_lost {
            return Err(invalid_value(id.into(), "is a value id that follows an untyped record"));
        }
        Ok(self.flip(id))
    }
}

impl AsRef<Numbering> for Numbering {
    #[inline(always)]
    fn as_ref(&self) -> &Self {
        self
    }
}

/// A value id in an instruction: from module version 1 on, its distance back from the next id.
pub(super) enum Relative {}

impl<C: AsRef<Numbering>> Codec<'_, ValueId, Words, C> for Relative {
    #[inline(always)]
    fn decode(reader: &mut Reader<'_, Words>, cx: &C) -> Result<ValueId, Error> {
        cx.as_ref().absolute(reader.read(64)?).map(ValueId)
    }

    #[inline(always)]
    fn encode(id: &ValueId, writer: &mut Writer<'_, Words>, cx: &C) -> Result<(), Error> {
        cx.as_ref().stored(id.0)?.encode(writer, &())
    }
}

/// An instruction's operand. Its type is stored exactly if it is a forward reference.
///
/// [`Context::type_of_operand`] gives the type in either case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Words, context = Numbering, text = "{id}{ty? as }")]
pub struct TypedValue {
    /// The value.
    #[op(with = Relative)]
    pub id: ValueId,
    /// The type of a value that is not defined yet.
    #[op(when = cx.is_forward(id))]
    pub ty: Option<TypeId>,
}

/// A value that is defined already.
impl From<ValueId> for TypedValue {
    fn from(id: ValueId) -> Self {
        Self { id, ty: None }
    }
}

impl Operand<'_, Words, Context> for TypedValue {
    #[inline(always)]
    fn decode(reader: &mut Reader<'_, Words>, cx: &Context) -> Result<Self, Error> {
        Self::decode(reader, &cx.numbering())
    }

    #[inline(always)]
    fn encode(&self, writer: &mut Writer<'_, Words>, cx: &Context) -> Result<(), Error> {
        self.encode(writer, &cx.numbering())
    }
}

/// A vector's index. Before 3.5 it was always an `i32`, and had no type even if it was forward.
pub(super) enum VectorIndex {}

impl Codec<'_, TypedValue, Words, Context> for VectorIndex {
    #[inline(always)]
    fn decode(reader: &mut Reader<'_, Words>, cx: &Context) -> Result<TypedValue, Error> {
        let id = Relative::decode(reader, cx)?;
        let ty = if cx.numbering().is_forward(id) { Option::decode(reader, &())? } else { None };
        Ok(TypedValue { id, ty })
    }

    fn encode(
        index: &TypedValue,
        writer: &mut Writer<'_, Words>,
        cx: &Context,
    ) -> Result<(), Error> {
        if !cx.numbering().is_forward(index.id) {
            return index.encode(writer, cx);
        }
        Relative::encode(&index.id, writer, cx)?;
        index.ty.encode(writer, &())
    }
}

/// A type and an absolute value id, as constants and metadata store them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(text = "{value} as {ty}")]
pub struct TypeAndValue {
    /// The value's type.
    pub ty: TypeId,
    /// The value.
    pub value: ValueId,
}

/// A name in the string table that follows the module.
///
/// ```
/// use opcodec_bitcode::records::StrtabRef;
///
/// assert_eq!(StrtabRef { offset: 4, size: 4 }.get(b"putsmain"), Some(&b"main"[..]));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(text = "{size} at {offset}")]
pub struct StrtabRef {
    /// Its first byte.
    #[op(name = "name_offset")]
    pub offset: u32,
    /// Its length in bytes.
    #[op(name = "name_size")]
    pub size: u32,
}

impl StrtabRef {
    /// The name, unless it lies outside `table`.
    pub fn get(self, table: &[u8]) -> Option<&[u8]> {
        table.get(self.offset as usize..)?.get(..self.size as usize)
    }
}
