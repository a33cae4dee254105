//! The flags and operand bundles of `call`, `invoke` and `callbr`.

use opcodec::{Bits, Codec, Error, Fixed, Operand, Reader, Writer};

use super::ids::Relative;
use super::{CallingConvention, MetadataId, Numbering, TypedValue};
use crate::bitstream::Words;
use crate::error::invalid_value;

/// The bit fields of `call` and `callbr`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Bits)]
pub struct CallFlags {
    pub tail: bool,
    #[op(with = Fixed<13>)]
    pub convention: CallingConvention,
    pub must_tail: bool,
    pub explicit_type: bool,
    pub no_tail: bool,
    pub has_fast_math: bool,
}

/// The bit fields of `invoke`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Bits)]
pub struct InvokeFlags {
    #[op(with = Fixed<13>)]
    pub convention: CallingConvention,
    pub explicit_type: bool,
}

/// An input of an operand bundle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Words, context = Numbering, with = Marked)]
pub enum BundleInput {
    Value(TypedValue),
    Metadata(MetadataId),
}

/// Metadata comes after a mark.
enum Marked {}

const METADATA_MARK: u32 = 0x8000_0000;

impl Codec<'_, BundleInput, Words, Numbering> for Marked {
    fn decode(reader: &mut Reader<'_, Words>, cx: &Numbering) -> Result<BundleInput, Error> {
        if { *reader }.read(64)? != u64::from(METADATA_MARK) {
            return TypedValue::decode(reader, cx).map(BundleInput::Value);
        }
        reader.skip(1)?;
        Ok(BundleInput::Metadata(MetadataId(Relative::decode(reader, cx)?.0)))
    }

    fn encode(
        input: &BundleInput,
        writer: &mut Writer<'_, Words>,
        cx: &Numbering,
    ) -> Result<(), Error> {
        match input {
            BundleInput::Value(value) if cx.flip(value.id.0) == METADATA_MARK => {
                Err(invalid_value(value.id.0.into(), "would be read as the mark of metadata"))
            }
            BundleInput::Value(value) => value.encode(writer, cx),
            BundleInput::Metadata(id) => [METADATA_MARK, cx.stored(id.0)?].encode(writer, &()),
        }
    }
}
