//! Codecs that put a frame around any other: a size, a flag, a byte order, or a level of nesting.

use core::marker::PhantomData;

use super::{Codec, IntCodec, Natural};
use crate::error::{Error, ErrorKind};
use crate::stream::{ByteOrder, MOST_DEPTH, Reader, Stream, TOO_DEEP, Writer};

/// A value in the codec `E`, after its length in units in the codec `N`. It is what `size = N` gives a
/// field, and `with = WithSize<N>` gives it to each element of a list.
///
/// Positions inside it count from its start, and it must be used up.
///
/// ```
/// use opcodec::{Bytes, Instruction, WithSize};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// struct Rows(#[op(count = u8, with = WithSize<u8>)] Vec<Vec<u16>>);
///
/// assert_eq!(Rows::encode_all([Rows(vec![vec![7], vec![]])])?, [0, 2, 2, 7, 0, 0]);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct WithSize<N, E = Natural>(PhantomData<(N, E)>);

impl<'a, N: IntCodec, E: Codec<'a, T, S, C>, T, S: Stream, C> Codec<'a, T, S, C>
    for WithSize<N, E>
{
    #[inline]
    fn decode(reader: &mut Reader<'a, S>, cx: &C) -> Result<T, Error> {
        let units = N::read(reader)?;
        let Some(part) = { *reader }.split_checked(units) else {
            return Err(reader.lacks(units, ErrorKind::UnexpectedEnd));
        };
        let mut part = part.as_part();
        let value = E::decode(&mut part, cx).map_err(within_size)?;
        if !part.is_empty() {
            let left_over = ErrorKind::LeftOver { units: part.remaining() };
            return Err(part.place(left_over.into(), part.position()));
        }
        reader.skip(units).and(Ok(value))
    }

    #[inline]
    fn encode(value: &T, writer: &mut Writer<'_, S>, cx: &C) -> Result<(), Error> {
        writer.write_part(|it, units| N::write(it, &units), |it| E::encode(value, it, cx))
    }
}

#[cold]
fn within_size(error: Error) -> Error {
    if error.kind() != ErrorKind::UnexpectedEnd {
        return error.within_frame();
    }
    error.with_kind(ErrorKind::Invalid { reason: "it goes on past the size that is stated for it" })
}

/// An `Option` after a `bool` that says whether it is present. Its value is in the codec `E`.
///
/// ```
/// use opcodec::{Bytes, Flagged, Instruction};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// struct Limit(#[op(whole, with = Flagged)] Option<u8>);
///
/// assert_eq!(Limit::encode_all([Limit(Some(9)), Limit(None)])?, [0, 1, 9, 0, 0]);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Flagged<E = Natural>(PhantomData<E>);

impl<'a, E: Codec<'a, T, S, C>, T, S: Stream, C> Codec<'a, Option<T>, S, C> for Flagged<E> {
    #[inline]
    fn decode(reader: &mut Reader<'a, S>, cx: &C) -> Result<Option<T>, Error> {
        (reader.read(1)? != 0).then(|| E::decode(reader, cx)).transpose()
    }

    #[inline]
    fn encode(value: &Option<T>, writer: &mut Writer<'_, S>, cx: &C) -> Result<(), Error> {
        writer.write(value.is_some().into(), 1)?;
        value.iter().try_for_each(|value| E::encode(value, writer, cx))
    }
}

/// A value in the byte order `O`.
pub struct InOrder<O, E>(PhantomData<(O, E)>);

impl<'a, O: ByteOrder, E, T, S: Stream, C> Codec<'a, T, S, C> for InOrder<O, E>
where
    E: Codec<'a, T, S::InOrder<O>, C>,
{
    #[inline(always)]
    fn decode(reader: &mut Reader<'a, S>, cx: &C) -> Result<T, Error> {
        reader.in_order(|reader| E::decode(reader, cx))
    }

    #[inline(always)]
    fn encode(value: &T, writer: &mut Writer<'_, S>, cx: &C) -> Result<(), Error> {
        writer.in_order(|writer| E::encode(value, writer, cx))
    }
}

/// A value that can lie inside one of its own kind, and so counts against the limit of depth.
pub struct Deeper<E>(PhantomData<E>);

impl<'a, E: Codec<'a, T, S, C>, T, S: Stream, C> Codec<'a, T, S, C> for Deeper<E> {
    #[inline(never)]
    fn decode(reader: &mut Reader<'a, S>, cx: &C) -> Result<T, Error> {
        let mut inner = reader.deeper()?;
        let value = E::decode(&mut inner, cx);
        reader.catch_up(&inner);
        value
    }

    #[inline(never)]
    fn encode(value: &T, writer: &mut Writer<'_, S>, cx: &C) -> Result<(), Error> {
        if writer.depth >= MOST_DEPTH {
            return Err(TOO_DEEP.into());
        }
        writer.depth += 1;
        let written = E::encode(value, writer, cx);
        writer.depth -= 1;
        written
    }
}

/// A `Box` of a value in the codec `E`.
#[cfg(feature = "alloc")]
pub struct Boxed<E>(PhantomData<E>);

#[cfg(feature = "alloc")]
impl<'a, E: Codec<'a, T, S, C>, T, S: Stream, C> Codec<'a, alloc::boxed::Box<T>, S, C>
    for Boxed<E>
{
    #[inline]
    fn decode(reader: &mut Reader<'a, S>, cx: &C) -> Result<alloc::boxed::Box<T>, Error> {
        Deeper::<E>::decode(reader, cx).map(alloc::boxed::Box::new)
    }

    #[inline]
    fn encode(
        value: &alloc::boxed::Box<T>,
        writer: &mut Writer<'_, S>,
        cx: &C,
    ) -> Result<(), Error> {
        Deeper::<E>::encode(value, writer, cx)
    }
}
