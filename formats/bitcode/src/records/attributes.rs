//! What attribute lists and groups hold.

use opcodec::{Bits, Codec, Error, ErrorKind, Fixed, List, Operand, Reader, Writer};

use super::codecs::{Packed, SignLast};
use super::text::Terminated;
use super::{AttributeKind, Text, TypeId};
use crate::bitstream::Words;

/// What attributes apply to. Parameters count from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
pub struct Slot(pub u32);

impl Slot {
    /// The returned value.
    pub const RETURN: Self = Self(0);
    /// The function itself.
    pub const FUNCTION: Self = Self(u32::MAX);
}

/// One attribute of a group.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(stream = Words, tag = u64)]
pub enum Attribute<'a> {
    /// One with no value.
    Flag(AttributeKind),
    /// One with a number.
    Integer(AttributeKind, u64),
    /// A string with no value.
    #[op(code = 3)]
    Key(#[op(with = Terminated)] Text<'a>),
    /// A string with a value.
    KeyValue(#[op(with = Terminated)] Text<'a>, #[op(with = Terminated)] Text<'a>),
    /// One that can have a type, and has none.
    WithoutType(AttributeKind),
    /// One with a type.
    Type(AttributeKind, TypeId),
    /// One with a range of integers of `width` bits.
    Range {
        kind: AttributeKind,
        width: u32,
        #[op(context = width)]
        range: Range<'a>,
    },
    /// One with `count` ranges.
    Ranges {
        kind: AttributeKind,
        count: u32,
        width: u32,
        #[op(len = count, each = width)]
        ranges: List<'a, Range<'a>, u32>,
    },
}

/// The integers from `lower` up to but not including `upper`. The context is their width.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(stream = Words, context = u32, select = u8::from(*cx > 64))]
pub enum Range<'a> {
    /// Of up to 64 bits.
    Narrow {
        #[op(with = SignLast)]
        lower: i64,
        #[op(with = SignLast)]
        upper: i64,
    },
    /// Of more, in words with the lowest first.
    Wide {
        #[op(with = Packed)]
        words: [u32; 2],
        #[op(len = words[0], with = SignLast)]
        lower: List<'a, i64>,
        #[op(len = words[1], with = SignLast)]
        upper: List<'a, i64>,
    },
}

/// The attributes of one slot, up to 3.2.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Operand)]
#[op(stream = Words)]
pub struct SlotAndMask {
    pub slot: Slot,
    #[op(with = Interleaved)]
    pub mask: AttributeMask,
}

/// An old attribute mask, with its two numbers taken out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Operand)]
#[op(stream = Bits)]
pub struct AttributeMask {
    pub flags: AttributeFlags,
    /// In bytes, or 0.
    pub alignment: u16,
    /// One more than its base-2 logarithm, or 0.
    #[op(with = Fixed<3>)]
    pub stack_alignment: u8,
}

/// The flags of an [`AttributeMask`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Operand)]
#[op(mask = u64)]
pub struct AttributeFlags {
    pub zeroext: bool,
    pub signext: bool,
    pub noreturn: bool,
    pub inreg: bool,
    pub sret: bool,
    pub nounwind: bool,
    pub noalias: bool,
    pub byval: bool,
    pub nest: bool,
    pub readnone: bool,
    pub readonly: bool,
    pub noinline: bool,
    pub alwaysinline: bool,
    pub optsize: bool,
    pub ssp: bool,
    pub sspreq: bool,
    #[op(bit = 32)]
    pub nocapture: bool,
    pub noredzone: bool,
    pub noimplicitfloat: bool,
    pub naked: bool,
    pub inlinehint: bool,
    #[op(bit = 40)]
    pub returns_twice: bool,
    pub uwtable: bool,
    pub nonlazybind: bool,
    pub sanitize_address: bool,
    pub minsize: bool,
    pub noduplicate: bool,
    pub sspstrong: bool,
    pub sanitize_thread: bool,
    pub sanitize_memory: bool,
    pub nobuiltin: bool,
    pub returned: bool,
    pub cold: bool,
    #[op(unknown)]
    pub other: u64,
}

/// The two numbers lie between the flags.
enum Interleaved {}

const ALIGNMENT_SHIFT: u32 = 16;
const STACK_SHIFT: u32 = 37;
const NUMBERS: u64 = 0xffff << ALIGNMENT_SHIFT | 7 << STACK_SHIFT;

impl Codec<'_, AttributeMask, Words> for Interleaved {
    fn decode(reader: &mut Reader<'_, Words>, _: &()) -> Result<AttributeMask, Error> {
        let word = reader.read(64)?;
        let bytes = (word & !NUMBERS).to_ne_bytes();
        let flags = Reader::<Words>::new(&bytes);
        Ok(AttributeMask {
            flags: Operand::decode(
                &mut if reader.is_strict() { flags.strict() } else { flags },
                &(),
            )?,
            alignment: (word >> ALIGNMENT_SHIFT) as u16,
            stack_alignment: (word >> STACK_SHIFT & 7) as u8,
        })
    }

    fn encode(mask: &AttributeMask, writer: &mut Writer<'_, Words>, _: &()) -> Result<(), Error> {
        let mut bytes = [0; 8];
        mask.flags.encode(&mut Writer::<Words>::new(&mut bytes), &())?;
        let (flags, stack) = (u64::from_ne_bytes(bytes), u64::from(mask.stack_alignment));
        if stack > 7 {
            return Err(ErrorKind::TooWide { value: stack, bits: 3 }.into());
        }
        if flags & NUMBERS != 0 {
            return Err(crate::error::invalid_value(flags & NUMBERS, "is bits of an alignment"));
        }
        writer
            .write(flags | u64::from(mask.alignment) << ALIGNMENT_SHIFT | stack << STACK_SHIFT, 64)
    }
}
