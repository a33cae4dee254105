//! The operands of `call`, `invoke` and `callbr`.

use opcodec::{Bits, Codec, Error, ErrorKind, Fixed, List, Operand, Reader, Writer};

use super::ids::Relative;
use super::{BlockId, CallingConvention, MetadataId, Numbering, TypedValue, ValueId};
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

/// What a call passes.
#[derive(Debug, Clone, Copy, PartialEq, Default, Operand)]
#[op(stream = Words, context = Signature, text = "{fixed}{variadic? ... }")]
pub struct Arguments<'a> {
    /// One for each parameter of the function's type.
    #[op(whole, with = OnePerParameter)]
    pub fixed: List<'a, Argument, Signature>,
    /// The others, if there are any.
    #[op(whole, with = IfVariadic)]
    pub variadic: Option<List<'a, TypedValue, Numbering>>,
}

/// An argument. Its parameter's type decides the variant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Words, context = Signature, with = OnePerParameter)]
pub enum Argument {
    #[op(text = "{0}")]
    Value(ValueId),
    #[op(text = "{0}")]
    Metadata(MetadataId),
    #[op(text = "{0}")]
    Label(BlockId),
}

/// What a function's type says about the layout of a call's [`Arguments`].
#[derive(Debug, Clone, Copy, Default)]
pub struct Signature {
    pub(crate) numbering: Numbering,
    pub(crate) special: SpecialParameters,
    pub(crate) parameters: u32,
    pub(crate) variadic: bool,
}

/// Which of the last parameters take metadata or a label: two bits each, from the last one back.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct SpecialParameters(u32);

impl SpecialParameters {
    pub(crate) const VALUE: u32 = 0;
    pub(crate) const METADATA: u32 = 1;
    pub(crate) const LABEL: u32 = 2;
    const LIMIT: u64 = 15;

    /// With one more parameter, unless that pushes a special one out.
    pub(crate) fn then(self, sort: u32) -> Option<Self> {
        (self.sort(Self::LIMIT - 1) == Self::VALUE).then_some(Self(self.0 << 2 | sort))
    }

    /// The sort of the parameter that has `later` ones after it.
    #[inline(always)]
    fn sort(self, later: u64) -> u32 {
        self.0 >> (2 * later.min(Self::LIMIT)) & 3
    }
}

enum OnePerParameter {}

#[derive(Operand)]
#[op(stream = Words, context = Signature)]
struct FixedArguments<'a>(#[op(rest, each = *cx)] List<'a, Argument, Signature>);

/// The reader ends after the last fixed argument, which tells an argument its place.
impl Codec<'_, Argument, Words, Signature> for OnePerParameter {
    #[inline(always)]
    fn decode(reader: &mut Reader<'_, Words>, cx: &Signature) -> Result<Argument, Error> {
        let id = cx.numbering.absolute(reader.read(64)?)?;
        Ok(match cx.special.sort(reader.remaining()) {
            SpecialParameters::VALUE => Argument::Value(ValueId(id)),
            SpecialParameters::METADATA => Argument::Metadata(MetadataId(id)),
            _ => Argument::Label(BlockId(cx.numbering.flip(id))),
        })
    }

    #[inline]
    fn encode(
        argument: &Argument,
        writer: &mut Writer<'_, Words>,
        cx: &Signature,
    ) -> Result<(), Error> {
        match *argument {
            Argument::Value(ValueId(id)) | Argument::Metadata(MetadataId(id)) => {
                cx.numbering.stored(id)?.encode(writer, &())
            }
            Argument::Label(block) => block.encode(writer, &()),
        }
    }
}

impl<'a> Codec<'a, List<'a, Argument, Signature>, Words, Signature> for OnePerParameter {
    #[inline(always)]
    fn decode(
        reader: &mut Reader<'a, Words>,
        cx: &Signature,
    ) -> Result<List<'a, Argument, Signature>, Error> {
        FixedArguments::decode(&mut reader.split(cx.parameters.into())?, cx).map(|fixed| fixed.0)
    }

    fn encode(
        fixed: &List<'a, Argument, Signature>,
        writer: &mut Writer<'_, Words>,
        cx: &Signature,
    ) -> Result<(), Error> {
        let (expected, found) = (cx.parameters.into(), fixed.len() as u64);
        if expected != found {
            return Err(ErrorKind::WrongLength { expected, found }.into());
        }
        for (index, argument) in (0..).zip(fixed) {
            let sort = match argument {
                Argument::Value(_) => SpecialParameters::VALUE,
                Argument::Metadata(_) => SpecialParameters::METADATA,
                Argument::Label(_) => SpecialParameters::LABEL,
            };
            if sort != cx.special.sort(found - 1 - index) {
                return Err(invalid_value(index, "is the index of an argument of the wrong sort"));
            }
            argument.encode(writer, cx)?;
        }
        Ok(())
    }
}

enum IfVariadic {}

#[derive(Operand)]
#[op(stream = Words, context = Numbering)]
struct VariadicArguments<'a>(#[op(rest, each = *cx)] Option<List<'a, TypedValue, Numbering>>);

impl<'a> Codec<'a, Option<List<'a, TypedValue, Numbering>>, Words, Signature> for IfVariadic {
    #[inline(always)]
    fn decode(
        reader: &mut Reader<'a, Words>,
        cx: &Signature,
    ) -> Result<Option<List<'a, TypedValue, Numbering>>, Error> {
        if cx.variadic { Ok(VariadicArguments::decode(reader, &cx.numbering)?.0) } else { Ok(None) }
    }

    fn encode(
        rest: &Option<List<'a, TypedValue, Numbering>>,
        writer: &mut Writer<'_, Words>,
        cx: &Signature,
    ) -> Result<(), Error> {
        match rest {
            None => Ok(()),
            Some(_) if cx.variadic => VariadicArguments(*rest).encode(writer, &cx.numbering),
            Some(_) => Err(crate::error::invalid("the function is not variadic")),
        }
    }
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
