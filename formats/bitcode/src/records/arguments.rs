//! The arguments of a call, whose layout comes from the type of the called function.
//!
//! A decoded list cannot borrow the type table, so it keeps a [`Signature`] of eight bytes. Where
//! that cannot describe the type, the call is *long*: the reader decodes a copy of it, in which each
//! argument has its sort above its 32 bits.

use opcodec::{Codec, Error, ErrorKind, Instruction, List, Operand, Reader, View, Writer};

use super::{BlockId, FunctionRecord, MetadataId, Numbering, TypeId, TypedValue, ValueId};
use crate::bitstream::{Words, reader_of};
use crate::error::{invalid, invalid_value};
use crate::{BlockKind, Context, TypeShape};

/// What a call passes.
///
/// ```
/// use opcodec::{List, Value, View};
/// use opcodec_bitcode::records::{Argument, Arguments, MetadataId, Signature, ValueId};
///
/// let fixed = [Argument::Value(ValueId(4)), Argument::Metadata(MetadataId(2))];
/// let arguments = Arguments { fixed: List::new(&fixed), variadic: None };
/// let in_record: View<'_, _, Signature> = View::new(&arguments);
/// assert_eq!(in_record.get().display().to_string(), "[%4, !2]");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Default, Operand)]
#[op(stream = Words, context = Signature, with = OnePerParameter, text = "{fixed}{variadic? ... }")]
pub struct Arguments<'a> {
    /// One for each parameter of the function's type.
    pub fixed: List<'a, Argument, Signature>,
    /// The others, if there are any.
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

/// The sorts of arguments, in two bits.
const VALUE: u64 = 0;
const METADATA: u64 = 1;
const LABEL: u64 = 2;

/// A marked argument has this bit, and its sort from bit 32 on.
const MARK: u64 = 1 << 63;

fn sort_of(parameter: TypeShape) -> u64 {
    match parameter {
        TypeShape::Metadata => METADATA,
        TypeShape::Label => LABEL,
        _ => VALUE,
    }
}

/// The sorts of the last eight parameters, with the last one lowest. Earlier ones take values.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Sorts(u16);

impl Sorts {
    /// Each argument has its own.
    const MARKED: Self = Self(u16::MAX);

    /// `None` if a parameter before the last eight takes no value.
    pub(crate) fn of(mut parameters: impl Iterator<Item = TypeShape>) -> Option<Self> {
        let then = |sorts: u16, next| Some(sorts.checked_mul(4)? | sort_of(next) as u16);
        parameters.try_fold(0, then).map(Self)
    }

    /// The sort of the parameter that has `later` ones after it.
    #[inline(always)]
    fn before(self, later: u64) -> u64 {
        u64::from(self.0) >> (2 * later.min(8)) & 3
    }
}

/// What a function's type says about the layout of a call's [`Arguments`].
#[derive(Debug, Clone, Copy, Default)]
pub struct Signature {
    /// With `is_relative`, a [`Numbering`], which as a field would be padded.
    next: u32,
    is_relative: bool,
    /// The parameters of a variadic function. With [`NOT_VARIADIC`], all arguments are fixed.
    fixed: u8,
    sorts: Sorts,
}

const NOT_VARIADIC: u8 = u8::MAX;

impl Signature {
    #[inline(always)]
    fn new(Numbering { next, is_relative, .. }: Numbering, fixed: u8, sorts: Sorts) -> Self {
        Self { next, is_relative, fixed, sorts }
    }

    /// The callee comes before the arguments, and is refused if the numbering is lost.
    #[inline(always)]
    fn numbering(self) -> Numbering {
        Numbering { next: self.next, is_relative: self.is_relative, is_lost: false }
    }
}

/// The type of a called function.
#[derive(Clone, Copy)]
pub(crate) struct Called<'c> {
    pub(crate) cx: &'c Context,
    pub(crate) ty: TypeId,
    pub(crate) parameters: u32,
    pub(crate) variadic: bool,
    pub(crate) sorts: Option<Sorts>,
}

impl Called<'_> {
    /// `None` if the call is long.
    #[inline(always)]
    fn signature(&self) -> Option<Signature> {
        let fixed = if self.variadic {
            u8::try_from(self.parameters).ok().filter(|&count| count != NOT_VARIADIC)?
        } else {
            NOT_VARIADIC
        };
        Some(Signature::new(self.cx.numbering(), fixed, self.sorts?))
    }

    fn all_sorts(&self) -> impl Iterator<Item = u64> {
        let types = self.cx.types();
        let counts_back = (0..self.parameters.into()).rev();
        counts_back.zip(types.members(self.ty)).map(|(later, &parameter)| {
            self.sorts.map_or_else(|| sort_of(types.shape(parameter)), |sorts| sorts.before(later))
        })
    }
}

/// What decoding does with the arguments of a long call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LongCalls {
    /// They count as unknown.
    Refused,
    /// Each word counts as a value, in encoding too. That is enough to find where they are.
    AsValues,
    /// They come from [`mark_sorts`].
    Marked,
}

/// If `words` are a long call, copies them to `marked`, and marks each fixed argument with its sort.
/// The context must take long calls [`AsValues`](LongCalls::AsValues).
pub(crate) fn mark_sorts(words: &[u64], marked: &mut Vec<u64>, cx: &Context) -> Option<()> {
    use FunctionRecord::{Call, CallBranch, Invoke};
    if cx.block() != Some(BlockKind::Function) {
        return None;
    }
    let call = FunctionRecord::peek(&reader_of(words).leaving_tail(), cx).ok()?;
    let (Call { function_type, callee, arguments, .. }
    | Invoke { function_type, callee, arguments, .. }
    | CallBranch { function_type, callee, arguments, .. }) = call
    else {
        return None;
    };
    let called = cx.called(function_type, callee).ok().filter(|it| it.signature().is_none())?;
    words.clone_into(marked);
    let start = call.encoded_size(cx).ok()? as usize - arguments.get().fixed.len();
    for (word, sort) in marked[start..].iter_mut().zip(called.all_sorts()) {
        *word |= sort << 32 | MARK;
    }
    Some(())
}

/// A call's [`Arguments`], left in the record.
pub(super) enum Passed {}

#[derive(Operand)]
#[op(stream = Words, context = Signature)]
struct Viewed<'a>(
    #[op(view, with = OnePerParameter, context = *cx)] View<'a, Arguments<'a>, Signature>,
);

impl<'a> Codec<'a, View<'a, Arguments<'a>, Signature>, Words, Called<'_>> for Passed {
    #[inline(always)]
    fn decode(
        reader: &mut Reader<'a, Words>,
        called: &Called<'_>,
    ) -> Result<View<'a, Arguments<'a>, Signature>, Error> {
        let least = called.parameters.into();
        let count = if called.variadic { reader.remaining().max(least) } else { least };
        let mut words = reader.split(count)?;
        let numbering = called.cx.numbering();
        let signature = match (called.signature(), called.cx.long_calls) {
            (Some(signature), _) => signature,
            (None, LongCalls::Marked) => Signature::new(numbering, 0, Sorts::MARKED),
            (None, LongCalls::AsValues) => Signature::new(numbering, NOT_VARIADIC, Sorts(0)),
            (None, LongCalls::Refused) => {
                let value = called.ty.0.into();
                return Err(
                    ErrorKind::UnknownValue { of: "layout for calls of type", value }.into()
                );
            }
        };
        Ok(Viewed::decode(&mut words, &signature)?.0)
    }

    fn encode(
        arguments: &View<'a, Arguments<'a>, Signature>,
        writer: &mut Writer<'_, Words>,
        called: &Called<'_>,
    ) -> Result<(), Error> {
        let arguments = arguments.get();
        let signature = Signature::new(called.cx.numbering(), 0, Sorts(0));
        if called.cx.long_calls == LongCalls::AsValues {
            return arguments.encode(writer, &signature);
        }
        let (expected, found) = (called.parameters.into(), arguments.fixed.len() as u64);
        if expected != found {
            return Err(ErrorKind::WrongLength { expected, found }.into());
        }
        for (index, (argument, sort)) in (0..).zip(arguments.fixed.iter().zip(called.all_sorts())) {
            use Argument::{Label, Metadata, Value};
            if !matches!(
                (argument, sort),
                (Value(_), VALUE) | (Metadata(_), METADATA) | (Label(_), LABEL)
            ) {
                return Err(invalid_value(index, "is the index of an argument of the wrong sort"));
            }
            argument.encode(writer, &signature)?;
        }
        if arguments.variadic.is_some() && !called.variadic {
            return Err(invalid("the function is not variadic"));
        }
        VariadicArguments(arguments.variadic).encode(writer, &signature.numbering())
    }
}

/// The usual case of [`OnePerParameter`], which is small enough to be inlined.
enum OnlyValues {}

#[derive(Operand)]
#[op(stream = Words, context = Signature)]
struct ValueArguments<'a>(#[op(rest, with = OnlyValues, each = *cx)] List<'a, Argument, Signature>);

impl Codec<'_, Argument, Words, Signature> for OnlyValues {
    #[inline(always)]
    fn decode(reader: &mut Reader<'_, Words>, cx: &Signature) -> Result<Argument, Error> {
        cx.numbering().absolute(reader.read(64)?).map(|id| Argument::Value(ValueId(id)))
    }

    fn encode(
        argument: &Argument,
        writer: &mut Writer<'_, Words>,
        cx: &Signature,
    ) -> Result<(), Error> {
        argument.encode(writer, cx)
    }
}

enum OnePerParameter {}

#[derive(Operand)]
#[op(stream = Words, context = Signature)]
struct FixedArguments<'a>(#[op(rest, each = *cx)] List<'a, Argument, Signature>);

#[derive(Operand)]
#[op(stream = Words, context = Numbering)]
struct VariadicArguments<'a>(#[op(rest, each = *cx)] Option<List<'a, TypedValue, Numbering>>);

/// The reader ends after the last fixed argument, which tells an argument its place.
impl Codec<'_, Argument, Words, Signature> for OnePerParameter {
    #[inline(always)]
    fn decode(reader: &mut Reader<'_, Words>, cx: &Signature) -> Result<Argument, Error> {
        let word = reader.read(64)?;
        let (sort, stored) = match cx.sorts {
            Sorts::MARKED => (word >> 32 & 3, word & u64::from(u32::MAX)),
            sorts => (sorts.before(reader.remaining()), word),
        };
        let id = cx.numbering().absolute(stored)?;
        Ok(match sort {
            VALUE => Argument::Value(ValueId(id)),
            METADATA => Argument::Metadata(MetadataId(id)),
            _ => Argument::Label(BlockId(stored as u32)),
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
                cx.numbering().flip(id).encode(writer, &())
            }
            Argument::Label(block) => block.encode(writer, &()),
        }
    }
}

/// Inlined into a call's decoder, this leaves only the checks.
impl<'a> Codec<'a, Arguments<'a>, Words, Signature> for OnePerParameter {
    #[inline(always)]
    fn decode(reader: &mut Reader<'a, Words>, cx: &Signature) -> Result<Arguments<'a>, Error> {
        if cx.fixed == NOT_VARIADIC && cx.sorts == Sorts(0) {
            return Ok(Arguments { fixed: ValueArguments::decode(reader, cx)?.0, variadic: None });
        }
        decode_in_parts(reader.split(reader.remaining())?, *cx)
    }

    #[inline]
    fn encode(
        arguments: &Arguments<'a>,
        writer: &mut Writer<'_, Words>,
        cx: &Signature,
    ) -> Result<(), Error> {
        arguments.fixed.iter().try_for_each(|argument| argument.encode(writer, cx))?;
        VariadicArguments(arguments.variadic).encode(writer, &cx.numbering())
    }
}

/// Decodes the arguments of a call that passes more than values, which are all of `reader`.
#[inline(never)]
fn decode_in_parts(mut reader: Reader<'_, Words>, cx: Signature) -> Result<Arguments<'_>, Error> {
    let mut count = if cx.fixed == NOT_VARIADIC { reader.remaining() } else { cx.fixed.into() };
    if cx.sorts == Sorts::MARKED {
        let mut ahead = reader;
        count =
            std::iter::from_fn(|| ahead.read(64).ok().filter(|&word| word >= MARK)).count() as u64;
    }
    let fixed = FixedArguments::decode(&mut reader.split(count)?, &cx)?.0;
    Ok(Arguments { fixed, variadic: VariadicArguments::decode(&mut reader, &cx.numbering())?.0 })
}
