//! Instructions as an operand: the code of a function, or a region of an instruction.

use core::fmt;
use core::marker::PhantomData;

use super::{Decoder, Format, InstructionSet};
use crate::error::{Error, ErrorKind};
use crate::operand::Operand;
use crate::reflect::{OperandVisitor, Reborrow, Value};
use crate::schema::{BodyKind, Kind};
use crate::stream::{Reader, Stored, Stream, Surroundings, Writer};

/// Instructions of the set `I` that stay in the input until they are asked for.
///
/// Give the field a `size`, or it runs to the end of what holds it. Positions in a body count from its
/// start, so it has its own labels and alignment. An error in it tells the offset in the whole input.
///
/// The set starts in the context that it makes `From` a `C`. The body keeps that `C`, which is its
/// field's context. Written in an equal one, the body is copied bit for bit. For any other,
/// [`File::to_bytes`](crate::File::to_bytes) and a [`Builder`](crate::Builder) encode it anew.
///
/// ```
/// use opcodec::{Body, Bytes, Instruction};
///
/// #[derive(Debug, PartialEq, Instruction)]
/// #[op(format = Bytes)]
/// enum Op<'a> { Step, Repeat { times: u8, #[op(size = u8)] body: Body<'a, Op<'a>> } }
///
/// let steps = Op::encode_all([Op::Step, Op::Step])?;
/// let code = Op::encode_all([Op::Repeat { times: 9, body: Body::new(&steps) }])?;
/// assert_eq!(code, [1, 9, 2, 0, 0]);
///
/// let repeat @ Op::Repeat { body, .. } = Op::decode(&code)? else { panic!() };
/// assert_eq!(body.instructions().next(), Some(Ok(Op::Step)));
/// assert_eq!(repeat.to_string(), "Repeat 9, { Step; Step }");
/// # Ok::<(), opcodec::Error>(())
/// ```
pub struct Body<'a, I, C = ()> {
    bytes: &'a [u8],
    pub(crate) around: Surroundings,
    /// Whether it comes from an edit that moved an instruction.
    #[cfg_attr(not(feature = "alloc"), allow(dead_code, reason = "only a builder edits"))]
    pub(crate) has_moved: bool,
    context: C,
    set: PhantomData<fn() -> I>,
}

/// What a [`Body`] can keep as its context: `()`, a [`Version`](crate::Version), or a type of yours
/// with `#[derive(Clone, Default, PartialEq, Operand)]` that borrows nothing.
#[diagnostic::on_unimplemented(
    message = "a `Body` cannot keep `{Self}` as its context",
    note = "add `#[derive(Clone, Default, PartialEq, Operand)]` to it, or keep a smaller type that the set's context is made `From`"
)]
pub trait BodyContext: Value + Clone + Default + PartialEq + 'static {
    #[doc(hidden)]
    fn __restore(stored: &mut Stored<'_>) -> Option<Self>;
}

#[diagnostic::do_not_recommend]
impl<C> BodyContext for C
where
    C: Value + Clone + Default + PartialEq + 'static + for<'x> Reborrow<At<'x> = C>,
{
    fn __restore(stored: &mut Stored<'_>) -> Option<Self> {
        C::__rebuild(stored)
    }
}

/// A set that a [`Body`] can hold: any whose context is made `From` the `C` that the body keeps.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an instruction set whose context is made from `{C}`",
    note = "a `Body` names its context last, as in `Body<'a, Op<'a>, Version>`; the set's context must be that, or be made `From` it"
)]
pub trait BodySet<C> {
    /// The set, without the lifetime of its input.
    type Set: InstructionSet<Start: From<C>>;
}

#[diagnostic::do_not_recommend]
impl<I: Reborrow<At<'static>: InstructionSet<Start: From<C>>>, C> BodySet<C> for I {
    type Set = I::At<'static>;
}

/// An instruction of a body.
pub(crate) type OpIn<'a, I, C> = <<I as BodySet<C>>::Set as InstructionSet>::Op<'a>;

impl<'a, I, C> Body<'a, I, C> {
    /// A body of this code, in the default context.
    pub fn new(bytes: &'a [u8]) -> Self
    where
        C: Default,
    {
        Self::in_context(bytes, C::default())
    }

    /// A body of code that was encoded in this `context`.
    pub fn in_context(bytes: &'a [u8], context: C) -> Self {
        Self { bytes, around: Surroundings::default(), has_moved: false, context, set: PhantomData }
    }

    /// The code.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The byte of the input at which the code starts. It is 0 for a body of your own.
    pub fn offset(&self) -> u64 {
        self.around.offset
    }

    /// The context that the code is for.
    pub fn context(&self) -> &C {
        &self.context
    }
}

impl<'a, I: BodySet<C>, C: Clone> Body<'a, I, C> {
    /// The instructions. The decoder is strict if the reader that found the body was.
    #[inline]
    pub fn instructions(&self) -> Decoder<'a, OpIn<'a, I, C>> {
        Decoder::new(self.reader(), self.context.clone().into())
    }

    /// A reader of the code, as for an [`Interpreter`](crate::Interpreter).
    #[inline]
    pub fn reader(&self) -> Reader<'a, <<I::Set as InstructionSet>::Frame as Format>::Stream> {
        Reader::of_body(self.bytes, self.around)
    }
}

impl<'a, I: BodySet<C>, S: Stream, C: BodyContext> Operand<'a, S, C> for Body<'a, I, C> {
    #[inline]
    fn decode(reader: &mut Reader<'a, S>, cx: &C) -> Result<Self, Error> {
        let around = reader.surroundings()?;
        let bytes = <&[u8]>::decode(reader, &())?;
        Ok(Self { around, ..Self::in_context(bytes, cx.clone()) })
    }

    fn encode(&self, writer: &mut Writer<'_, S>, cx: &C) -> Result<(), Error> {
        if !self.bytes.is_empty() && self.context != *cx {
            return Err(ErrorKind::OtherContext.into());
        }
        self.bytes.encode(writer, &())
    }
}

impl<I: BodySet<C>, C: BodyContext> Value for Body<'_, I, C> {
    const KIND: Kind = Kind::Body(&BodyKind { set: || I::Set::SET, context: C::KIND });

    #[inline]
    fn visit<V: OperandVisitor>(&self, visitor: &mut V) -> Result<(), V::Error> {
        visitor.body(self)
    }
}

impl<I, C: BodyContext> Body<'_, I, C> {
    /// Reads what `Recorder::body` writes.
    pub(crate) fn restore<'x>(stored: &mut Stored<'x>) -> Option<Body<'x, I, C>> {
        let (offset, flags) = (stored.unsigned()?, stored.unsigned()?);
        let around = Surroundings { offset, depth: (flags >> 1) as u8, is_strict: flags & 1 != 0 };
        let bytes = stored.bytes()?;
        let context = if stored.unsigned()? == 0 { C::default() } else { C::__restore(stored)? };
        Some(Body { around, ..Body::in_context(bytes, context) })
    }
}

impl<I: Reborrow, C: BodyContext> Reborrow for Body<'_, I, C> {
    type At<'x> = Body<'x, I::At<'x>, C>;

    fn __rebuild<'x>(stored: &mut Stored<'x>) -> Option<Self::At<'x>> {
        Body::restore(stored)
    }
}

impl<I, C: Default> Default for Body<'_, I, C> {
    fn default() -> Self {
        Self::new(&[])
    }
}

impl<I, C: Clone> Clone for Body<'_, I, C> {
    fn clone(&self) -> Self {
        Self { context: self.context.clone(), ..*self }
    }
}

impl<I, C: Copy> Copy for Body<'_, I, C> {}

/// Two bodies are equal if they have the same bytes, and unless they are empty, the same context.
impl<I, C: PartialEq> PartialEq for Body<'_, I, C> {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes && (self.bytes.is_empty() || self.context == other.context)
    }
}

impl<I, C: Eq> Eq for Body<'_, I, C> {}

impl<I, C> core::hash::Hash for Body<'_, I, C> {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        self.bytes.hash(state);
    }
}

impl<I, C> fmt::Debug for Body<'_, I, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Body")
            .field("offset", &self.offset())
            .field("bytes", &self.bytes.len())
            .finish()
    }
}
