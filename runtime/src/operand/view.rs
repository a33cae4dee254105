//! A wide operand that is left in the input.

use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use super::encoded::{AtAnyLifetime, Encoded};
use super::list::Elements;
use super::{Codec, List};
use crate::error::Error;
use crate::reflect::{OperandVisitor, Reborrow, Value};
use crate::schema::Kind;
use crate::stream::{Reader, Stored, Stream, Writer};

/// One operand: a value of yours, or a checked part of the input that [`get`](Self::get) decodes.
///
/// It keeps a rare, wide operand from setting the size of every instruction. Mark the field `view`.
/// Its other keys, its bytes and its text are those of a `T`. Like a [`List`], it takes three words
/// and a copy of its context `C`, which is `()` unless the field has `#[op(context = ...)]`.
///
/// ```
/// use opcodec::{Bytes, Instruction, View};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op<'a> { Nop, Shuffle(#[op(view)] View<'a, [u8; 64]>) }
///
/// let bytes = Op::encode_all(&[Op::Shuffle(View::new(&[7; 64]))])?;
/// let Op::Shuffle(lanes) = Op::decode(&bytes)? else { panic!() };
/// assert_eq!(lanes.get(), [7; 64]);
/// assert!(size_of::<Op>() <= 32);
/// # Ok::<(), opcodec::Error>(())
/// ```
pub struct View<'a, T: Reborrow, C = ()>(List<'a, T, C>);

impl<'a, T: Reborrow, C: Copy + 'static> View<'a, T, C> {
    /// A view of your own value.
    #[inline]
    pub const fn new(value: &'a T) -> Self {
        Self(List::new(core::slice::from_ref(value)))
    }
}

impl<'a, T: Reborrow<At<'a> = T> + Clone, C: Copy + 'static> View<'a, T, C> {
    /// The value.
    ///
    /// # Panics
    ///
    /// If a codec of yours refuses the input that it has accepted before.
    #[inline]
    pub fn get(&self) -> T {
        self.lend(T::clone)
    }

    /// Spares a wide value the move that `get` would make.
    #[inline]
    #[allow(clippy::expect_used, reason = "decoding the instruction has checked the value")]
    fn lend<R>(&self, borrower: impl FnOnce(&T) -> R) -> R {
        let decoded;
        let value = match &self.0.0 {
            Elements::Slice(values) => values.first(),
            Elements::Encoded(encoded) => {
                decoded = encoded.elements::<T>().and_then(|mut value| value.decode());
                decoded.as_ref()
            }
        };
        borrower(value.expect("a codec gave two results for one input"))
    }
}

/// The codec of a field with `view`, around the codec `E` of its value.
pub struct Viewed<E>(PhantomData<E>);

impl<'a, E, T, S: Stream, C: Copy + 'static> Codec<'a, View<'a, T, C>, S, C> for Viewed<E>
where
    T: Reborrow<At<'a> = T> + Clone,
    E: Codec<'a, T, S, C> + AtAnyLifetime<T, S, C>,
{
    #[inline(always)]
    fn decode(reader: &mut Reader<'a, S>, cx: &C) -> Result<View<'a, T, C>, Error> {
        let start = *reader;
        if let Err(error) = &reader.as_kept(|reader| E::decode(reader, cx)) {
            return Err(*error);
        }
        Ok(View(List(Elements::Encoded(Encoded::new::<E, T, S>(&reader.since(&start), 1, *cx)))))
    }

    #[inline]
    fn encode(view: &View<'a, T, C>, writer: &mut Writer<'_, S>, cx: &C) -> Result<(), Error> {
        view.lend(|value| E::encode(value, writer, cx))
    }
}

impl<'a, T: Value + Reborrow<At<'a> = T> + Clone, C: Copy + 'static> Value for View<'a, T, C> {
    const KIND: Kind = T::KIND;

    #[inline]
    fn visit<V: OperandVisitor>(&self, visitor: &mut V) -> Result<(), V::Error> {
        self.lend(|value| value.visit(visitor))
    }
}

impl<T: Reborrow, C: Copy + Default + 'static> Reborrow for View<'_, T, C> {
    type At<'x> = View<'x, T::At<'x>, C>;

    fn __rebuild<'x>(stored: &mut Stored<'x>) -> Option<Self::At<'x>> {
        Some(View(List(Elements::Encoded(Encoded::stored::<T>(stored, 1)?))))
    }
}

impl<T: Reborrow, C: Copy> Clone for View<'_, T, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Reborrow, C: Copy> Copy for View<'_, T, C> {}

impl<'a, T: Reborrow<At<'a> = T> + Clone + fmt::Debug, C: Copy + 'static> fmt::Debug
    for View<'a, T, C>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lend(|value| value.fmt(f))
    }
}

impl<'a, T: Reborrow<At<'a> = T> + Clone + PartialEq, C: Copy + 'static> PartialEq
    for View<'a, T, C>
{
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl<'a, T: Reborrow<At<'a> = T> + Clone + Eq, C: Copy + 'static> Eq for View<'a, T, C> {}

impl<'a, T: Reborrow<At<'a> = T> + Clone + Hash, C: Copy + 'static> Hash for View<'a, T, C> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.get().hash(state);
    }
}
