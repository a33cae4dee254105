//! The operands of debug information nodes.

use opcodec::{Bits, Codec, Error, Fixed, List, Operand, Reader, Writer};

use super::codecs::{Packed, SignLast};
use super::{MetadataId, Nullable};
use crate::bitstream::Words;

/// An operand of a node: other metadata, or null.
pub type Link = Nullable<MetadataId>;

/// The first operand of a node whose layout has changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Bits)]
pub struct Versioned {
    pub distinct: bool,
    #[op(with = Fixed<2>)]
    pub version: u8,
}

/// The first operand of most types.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Bits)]
pub struct TypeHeader {
    pub distinct: bool,
    pub size_is_metadata: bool,
}

/// The first operand of a composite or subroutine type.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Bits)]
pub struct CompositeHeader {
    pub distinct: bool,
    /// Before 3.9, types could be referred to by name.
    pub no_old_references: bool,
    pub size_is_metadata: bool,
}

/// The first operand of an enumerator.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Bits)]
pub struct EnumeratorHeader {
    pub distinct: bool,
    pub unsigned: bool,
    pub any_width: bool,
}

/// The first operand of a subprogram.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Bits)]
pub struct SubprogramHeader {
    pub distinct: bool,
    pub has_unit: bool,
    pub has_subprogram_flags: bool,
}

/// The first operand of a namespace.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Bits)]
pub struct NamespaceHeader {
    pub distinct: bool,
    pub export_symbols: bool,
}

/// The first operand of a local variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Bits)]
pub struct LocalHeader {
    pub distinct: bool,
    pub has_alignment: bool,
}

/// The first operand of a label.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Bits)]
pub struct LabelHeader {
    pub distinct: bool,
    pub artificial: bool,
}

/// A size or offset in bits. The node's first operand decides the variant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Words, context = bool, select = u8::from(*cx))]
pub enum Quantity {
    Number(u64),
    Metadata(Link),
}

/// The bounds of a subrange. Its version decides the variant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Words, context = u8, select = *cx)]
pub enum Bounds {
    /// Up to 6.
    Numbers {
        count: i64,
        #[op(with = ZigZag)]
        lower: i64,
    },
    /// From 7 to 10.
    Counted {
        count: Link,
        #[op(with = ZigZag)]
        lower: i64,
    },
    /// From 11 on.
    Nodes { count: Link, lower: Link, upper: Link, stride: Link },
}

/// An enumerator's name and value. Its first operand decides the variant.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(stream = Words, context = bool, select = u8::from(*cx))]
pub enum Enumerator<'a> {
    /// Up to 10.
    Narrow {
        #[op(with = ZigZag)]
        value: i64,
        name: Link,
    },
    /// An integer of `width` bits, lowest word first.
    AnyWidth {
        width: u32,
        name: Link,
        #[op(with = SignLast)]
        words: List<'a, i64>,
    },
}

/// A numerator or denominator of a fixed-point type.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(stream = Words)]
pub struct Factor<'a> {
    /// Its bits, and then the number of its words.
    #[op(with = Packed)]
    pub size: [u32; 2],
    /// Lowest first.
    #[op(len = size[1], with = SignLast)]
    pub words: List<'a, i64>,
}

/// Twice the value, with all bits inverted if it is negative.
enum ZigZag {}

impl<C> Codec<'_, i64, Words, C> for ZigZag {
    fn decode(reader: &mut Reader<'_, Words>, _: &C) -> Result<i64, Error> {
        reader.read(64).map(|stored| (stored >> 1) as i64 ^ -((stored & 1) as i64))
    }

    fn encode(value: &i64, writer: &mut Writer<'_, Words>, _: &C) -> Result<(), Error> {
        writer.write((value << 1 ^ value >> 63) as u64, 64)
    }
}
