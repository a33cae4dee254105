//! What `#[derive(Instruction)]` implements.

use crate::error::Error;
use crate::reflect::Value;
use crate::schema::{Schema, Variant, variant_at};
use crate::set::{Access, Context, Decoder, Format};
use crate::stream::{Geometry, Reader, Stored, Writer};

/// The stream that the set `I` is stored in.
pub type StreamOf<'a, I> = <<I as Instruction<'a>>::Format as Format>::Stream;

/// An instruction set whose instructions can borrow from input of the lifetime `'a`. Derive it.
///
/// ```
/// use opcodec::{Bytes, Instruction};
///
/// #[derive(Debug, PartialEq, Instruction)]
/// #[op(format = Bytes)]
/// enum Op { Halt, Push(u16) }
///
/// let push = Op::decode(&[1, 5, 0])?;
/// assert_eq!(push, Op::Push(5));
/// assert_eq!(push.opcode(), OpCode::Push);
/// assert_eq!(push.encoded_size(&())?, 3);
/// assert_eq!(push.encode_into(&mut [0; 8], &())?, [1, 5, 0]);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an instruction set",
    note = "add `#[derive(Instruction)]` to the type"
)]
pub trait Instruction<'a>: Value {
    /// How an instruction is framed.
    type Format: Format;
    /// What earlier instructions leave for later ones.
    type Context: Context;
    /// The generated enum of opcodes. It is in an `Option` if the set has a catch-all.
    type OpCode: Copy;

    /// Names, opcodes, operands, roles and doc comments.
    const SCHEMA: &'static Schema;

    /// Which instruction this is.
    fn opcode(&self) -> Self::OpCode;

    /// This instruction's entry in the schema.
    #[inline]
    fn variant(&self) -> &'static Variant {
        variant_at(Self::SCHEMA, self.__index().into())
    }

    /// Decodes the first instruction in `bytes`, in the default context.
    ///
    /// # Errors
    ///
    /// As [`decode_from`](Self::decode_from).
    #[inline]
    fn decode(bytes: &'a [u8]) -> Result<Self, Error>
    where
        Self::Context: Default,
    {
        Self::decode_from(&mut Reader::new(bytes), &mut Default::default())
    }

    /// The instructions in `bytes`, starting in the default context.
    ///
    /// It does not compile for a stream of bits, where the padding of the last byte could be taken
    /// for instructions. Give [`Decoder::new`] a reader that ends where they do.
    #[inline]
    fn decode_all(bytes: &'a [u8]) -> Decoder<'a, Self>
    where
        Self::Context: Default,
    {
        const { assert!(!StreamOf::<Self>::PACKED, "use `Decoder::new` for a stream of bits") };
        Decoder::new(Reader::new(bytes), Default::default())
    }

    /// Decodes the next instruction, and updates the context.
    ///
    /// # Errors
    ///
    /// If the input ends, or is no instruction of this set. `reader` and `cx` are then unchanged.
    #[inline(always)]
    fn decode_from(
        reader: &mut Reader<'a, StreamOf<'a, Self>>,
        cx: &mut Self::Context,
    ) -> Result<Self, Error> {
        Self::__decode::<false>(reader, Access::Unique(cx))
    }

    /// Decodes the next instruction, and leaves both the reader and the context as they are.
    ///
    /// ```
    /// use opcodec::{Bytes, Instruction, Reader, Version};
    ///
    /// #[derive(Debug, PartialEq, Instruction)]
    /// #[op(format = Bytes, context = Version, then = cx.0 = _0.into())]
    /// struct Since(u8);
    ///
    /// assert_eq!(Since::peek(&Reader::new(&[0, 2]), &Version(1))?, Since(2));
    /// # Ok::<(), opcodec::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`decode_from`](Self::decode_from).
    #[inline]
    fn peek(reader: &Reader<'a, StreamOf<'a, Self>>, cx: &Self::Context) -> Result<Self, Error> {
        Self::__decode_in(&mut { *reader }, cx)
    }

    /// Encodes a program, starting in the default context.
    ///
    /// # Errors
    ///
    /// As [`encode_to`](Self::encode_to).
    #[cfg(feature = "alloc")]
    fn encode_all(
        program: impl IntoIterator<Item = impl core::borrow::Borrow<Self>>,
    ) -> Result<alloc::vec::Vec<u8>, Error>
    where
        Self::Context: Default,
    {
        let mut encoder = crate::Encoder::default();
        program.into_iter().try_for_each(|op| encoder.push::<Self>(op.borrow()))?;
        Ok(encoder.into_bytes())
    }

    /// An empty [`Builder`](crate::Builder), for code with labels.
    #[cfg(feature = "alloc")]
    fn builder() -> crate::Builder<Self::At<'static>>
    where
        Self: crate::Reborrow,
    {
        crate::Builder::new()
    }

    /// The listing of `bytes`, from the default context. A [`Listing`](crate::text::Listing) has
    /// options, and an example.
    ///
    /// # Errors
    ///
    /// If the bytes are no whole units of the stream.
    #[cfg(feature = "text")]
    fn disassemble(bytes: &[u8]) -> Result<alloc::string::String, Error>
    where
        Self: crate::InstructionSet<Start: Default>,
    {
        crate::text::Listing::new().list::<Self>(bytes)
    }

    /// The code that a listing stands for, from the default context. See [`text`](crate::text).
    ///
    /// # Errors
    ///
    /// The mistakes in the text, each with its line and column.
    #[cfg(feature = "text")]
    fn assemble(text: impl AsRef<[u8]>) -> Result<alloc::vec::Vec<u8>, crate::text::Diagnostics>
    where
        Self: crate::InstructionSet<Start: Default>,
    {
        let assembled = crate::text::assemble::<Self>(text.as_ref(), Default::default, &mut ());
        assembled.map(|assembled| assembled.bytes)
    }

    /// Encodes this instruction at the start of `room`, and returns the part that it took.
    ///
    /// # Errors
    ///
    /// As [`encode_to`](Self::encode_to), or if `room` is too small. A value that does not fit
    /// leaves `room` as it was.
    fn encode_into<'r>(&self, room: &'r mut [u8], cx: &Self::Context) -> Result<&'r [u8], Error> {
        let mut counter = Writer::new(&mut []);
        self.encode_to(&mut counter, cx)?;
        let needed = counter.byte_length();
        let room = usize::try_from(needed).ok().and_then(|length| room.get_mut(..length));
        let mut writer = Writer::new(room.ok_or(crate::ErrorKind::BufferTooSmall { needed })?);
        self.encode_to(&mut writer, cx)?;
        writer.finish()
    }

    /// The units that this instruction takes at the start of a stream.
    ///
    /// # Errors
    ///
    /// As [`encode_to`](Self::encode_to).
    fn encoded_size(&self, cx: &Self::Context) -> Result<u64, Error> {
        let mut counter = Writer::new(&mut []);
        self.encode_to(&mut counter, cx).map(|()| counter.position())
    }

    /// Encodes this instruction. Call [`update`](Self::update) before encoding the next.
    ///
    /// # Errors
    ///
    /// If decoding could not give the instruction back: an operand does not fit, say. The writer is
    /// then back at the instruction's start.
    #[inline]
    fn encode_to(
        &self,
        writer: &mut Writer<'_, StreamOf<'a, Self>>,
        cx: &Self::Context,
    ) -> Result<(), Error> {
        let (start, closed) = (writer.position(), writer.closed);
        let write =
            |writer: &mut Writer<'_, _>| self.__encode(writer, Access::Shared(cx)).map(drop);
        let written =
            if writer.has_window() { write(writer) } else { writer.through_scratch(&write) };
        written.map_err(|error| {
            writer.rewind(start);
            writer.closed = closed;
            error.in_instruction(Some(self.variant())).at::<StreamOf<'a, Self>>(start)
        })
    }

    /// Changes the context as this instruction's `then` says.
    fn update(&self, cx: &mut Self::Context);

    #[doc(hidden)]
    const __SELECTED: bool;

    /// Whether a table leads to the decoder of each shape. Otherwise they are all inlined.
    #[doc(hidden)]
    const __IS_TABLED: bool;

    /// Makes the default context, if there is one.
    #[doc(hidden)]
    const __NEW_CONTEXT: Option<fn() -> Self::Context>;

    /// The instruction that `#[op(fill = ...)]` names.
    #[doc(hidden)]
    fn __filler() -> Option<Self> {
        None
    }

    /// Shows `visitor` each spelling that gives this instruction, and says whether it took one.
    #[doc(hidden)]
    #[inline]
    fn __spellings<V: crate::__private::SpellingVisitor>(&self, _: &mut V) -> bool {
        false
    }

    /// Gives `emit` the instructions that the recording of a spelling stands for.
    #[doc(hidden)]
    fn __expand(
        _recording: &mut Stored<'a>,
        _emit: &mut dyn FnMut(Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        Err(crate::__private::no_spelling())
    }

    #[doc(hidden)]
    fn __index(&self) -> u16;

    /// Keeps [`__decode`](Self::__decode) from being copied into each caller.
    #[doc(hidden)]
    #[inline]
    fn __decode_in(
        reader: &mut Reader<'a, StreamOf<'a, Self>>,
        cx: &Self::Context,
    ) -> Result<Self, Error> {
        Self::__decode::<false>(reader, Access::Shared(cx))
    }

    /// A result that will be `LENT` is built in memory, and any other in registers.
    #[doc(hidden)]
    fn __decode<const LENT: bool>(
        reader: &mut Reader<'a, StreamOf<'a, Self>>,
        cx: Access<'_, Self::Context>,
    ) -> Result<Self, Error>;

    /// Encodes into a writer that has a window, and says whether all fitted. If so, it updates the
    /// context where it may.
    #[doc(hidden)]
    fn __encode(
        &self,
        writer: &mut Writer<'_, StreamOf<'a, Self>>,
        cx: Access<'_, Self::Context>,
    ) -> Result<bool, Error>;
}

/// Goes from an opcode to a method of the visitor `V`, without building the enum.
///
/// The derive generates the visitor's trait, with a method for each variant.
///
/// ```
/// use opcodec::{Bytes, Instruction};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op { Nop, Push { value: u8 }, Pop }
///
/// struct Pushes(Vec<u8>);
///
/// impl OpVisitor for Pushes {
///     type Output = ();
///
///     fn visit_push(&mut self, value: u8) {
///         self.0.push(value);
///     }
///
///     fn otherwise(&mut self, _: OpCode) {}
/// }
///
/// let mut pushes = Pushes(Vec::new());
/// let mut decoder = Op::decode_all(&[1, 7, 2, 1, 8]);
/// while let Some(outcome) = decoder.dispatch(&mut pushes) {
///     outcome?;
/// }
/// assert_eq!(pushes.0, [7, 8]);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{V}` is not a visitor of `{Self}`",
    note = "implement the visitor trait that the derive generated beside `{Self}`"
)]
pub trait Dispatch<'a, V>: Instruction<'a> {
    /// What the visitor's methods return.
    type Output;

    /// Decodes the next instruction, updates the context, and calls the instruction's method.
    ///
    /// # Errors
    ///
    /// As [`Instruction::decode_from`]. No method is called then.
    #[inline]
    fn dispatch(
        reader: &mut Reader<'a, StreamOf<'a, Self>>,
        cx: &mut Self::Context,
        visitor: &mut V,
    ) -> Result<Self::Output, Error> {
        Self::__dispatch(reader, cx, visitor).ok_or_else(|| error_at::<Self>(*reader, cx))
    }

    #[doc(hidden)]
    fn __dispatch(
        reader: &mut Reader<'a, StreamOf<'a, Self>>,
        cx: &mut Self::Context,
        visitor: &mut V,
    ) -> Option<Self::Output>;
}

/// Why dispatch has failed at `reader`.
#[cold]
#[inline(never)]
pub(super) fn error_at<'a, I: Instruction<'a>>(
    reader: Reader<'a, StreamOf<'a, I>>,
    cx: &I::Context,
) -> Error {
    I::peek(&reader, cx).err().unwrap_or(Error::invalid("a codec gave two results for one input"))
}

/// A constant of your own beside each variant, from `#[op(data = ...)]`: a cost, say, or a hint for
/// the container that stores the instructions.
///
/// ```
/// use opcodec::{Bytes, Instruction, VariantData};
///
/// struct Cycles(u8);
///
/// #[derive(Instruction)]
/// #[op(format = Bytes, data = Cycles)]
/// enum Op { Nop, #[op(data = Cycles(20))] Divide }
///
/// assert!(Op::Nop.data().is_none());
/// assert_eq!(Op::Divide.data().map(|cycles| cycles.0), Some(20));
/// ```
#[diagnostic::on_unimplemented(
    message = "the variants of `{Self}` carry no data",
    note = "add `#[op(data = Type)]` to the enum"
)]
pub trait VariantData<'a>: Instruction<'a> {
    /// The type that the enum's attribute names.
    type Data: 'static;

    /// Each variant's constant, in the order of the schema's variants.
    const DATA: &'static [Option<Self::Data>];

    /// This variant's constant.
    #[inline]
    fn data(&self) -> Option<&'static Self::Data> {
        Self::DATA.get(usize::from(self.__index()))?.as_ref()
    }
}
