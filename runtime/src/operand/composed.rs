//! The codecs that field attributes stand for. The derive composes them around an element's codec.

use core::marker::PhantomData;

use super::{Codec, IntCodec, Natural};
use crate::error::{Error, ErrorKind};
use crate::stream::{Geometry, Reader, Stream, Writer};

const EMPTY: Error = Error::invalid("an element or optional operand must take at least one unit");
const IN_WORDS: Error = Error::invalid("a string with `end` needs a stream of bytes or bits");
const HOLDS_END: Error = Error::invalid("a part of it would be read as the byte that ends it");
pub(crate) const AFTER_END: Error =
    Error::invalid("it follows an absent or open-ended operand, and would be read as that one");

/// A type of variable length, whose elements are in the codec `E` and the context `X`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list or string whose elements have the codec `{E}` in the context `{X}`",
    note = "`count`, `len` and `rest` apply to `List`, `Vec`, `Str`, `&str`, `String` and `&[u8]`",
    note = "elements need `#[derive(Clone, Operand)]`, and get their context from `#[op(each = ...)]`"
)]
pub trait Sequence<'a, E, S: Stream, X>: Sized {
    /// Reads `count` elements, or all that remain.
    fn read(reader: &mut Reader<'a, S>, count: Option<u64>, each: &X) -> Result<Self, Error>;

    /// Reads the elements before a unit that is `end`, and leaves that.
    fn read_until(reader: &mut Reader<'a, S>, end: u8, each: &X) -> Result<Self, Error>;

    /// Writes the elements alone, and refuses one that would be read as `end`.
    fn write_before(&self, writer: &mut Writer<'_, S>, end: u8, each: &X) -> Result<(), Error>;

    /// The number of elements.
    fn count(&self) -> u64;

    /// Whether there is an element, which can be cheaper to tell than their number.
    #[inline]
    fn has_elements(&self) -> bool {
        self.count() > 0
    }

    /// Writes the elements alone.
    fn write(&self, writer: &mut Writer<'_, S>, each: &X) -> Result<(), Error>;

    /// Whether reading to the end would give these elements and no more.
    #[inline]
    fn fills_its_units(&self) -> bool {
        true
    }
}

/// Each element takes a unit or more, so this bounds the time and memory that a count can ask for.
#[inline(always)]
fn check_count<S: Stream>(reader: &Reader<'_, S>, count: Option<u64>) -> Result<(), Error> {
    match count.filter(|&count| count > reader.remaining()) {
        Some(count) => Err(ErrorKind::CountTooLarge { count }.into()),
        None => Ok(()),
    }
}

/// Decodes `count` elements, or all that remain, and gives their number.
#[inline]
fn read_elements<'a, E: Codec<'a, T, S, X>, T, S: Stream, X>(
    reader: &mut Reader<'a, S>,
    count: Option<u64>,
    each: &X,
    mut keep: impl FnMut(T, &Reader<'a, S>),
) -> Result<u64, Error> {
    check_count(reader, count)?;
    let mut found = 0;
    while count.map_or(!reader.is_empty(), |count| found < count) {
        let before = reader.remaining();
        let element = E::decode(reader, each)?;
        if reader.remaining() == before {
            return Err(EMPTY);
        }
        keep(element, reader);
        found += 1;
    }
    Ok(found)
}

/// Decodes the elements before the byte `end`, and gives their number.
#[inline]
pub(crate) fn read_elements_until<'a, E: Codec<'a, T, S, X>, T, S: Stream, X>(
    reader: &mut Reader<'a, S>,
    end: u8,
    each: &X,
    mut keep: impl FnMut(T),
) -> Result<u64, Error> {
    let mut found = 0;
    while !is_at(*reader, end)? {
        found += read_elements::<E, T, S, X>(reader, Some(1), each, |element, _| keep(element))?;
    }
    Ok(found)
}

#[inline(always)]
fn is_at<S: Stream>(mut reader: Reader<'_, S>, end: u8) -> Result<bool, Error> {
    Ok(reader.read(S::occupied_bits(8))? == u64::from(end))
}

/// Like [`write_element`], in a list that the byte `end` ends.
#[inline]
pub(crate) fn write_element_before<'a, E: Codec<'a, T, S, X>, T, S: Stream, X>(
    value: &T,
    writer: &mut Writer<'_, S>,
    end: u8,
    each: &X,
) -> Result<(), Error> {
    let start = writer.position();
    write_element::<E, T, S, X>(value, writer, each)?;
    let is_end = |written| is_at(written, end).unwrap_or(true);
    if writer.read_back(start).is_some_and(is_end) { Err(HOLDS_END) } else { Ok(()) }
}

/// Like [`read_elements`], but keeps none.
#[inline]
pub(crate) fn check_elements<'a, E: Codec<'a, T, S, X>, T, S: Stream, X>(
    reader: &mut Reader<'a, S>,
    count: Option<u64>,
    each: &X,
) -> Result<u64, Error> {
    #[cfg(feature = "std")]
    if reader.is_probing() {
        return crate::stream::on_copy(reader, |it| probe_elements::<E, T, S, X>(it, count, each));
    }
    read_elements::<E, T, S, X>(reader, count, each, |_, _| {})
}

/// Checks the elements that no earlier probe has.
#[cfg(feature = "std")]
#[cold]
#[inline(never)]
fn probe_elements<'a, E: Codec<'a, T, S, X>, T, S: Stream, X>(
    reader: &mut Reader<'a, S>,
    count: Option<u64>,
    each: &X,
) -> Result<u64, Error> {
    if let Some(count) = count.filter(|&count| count > reader.remaining()) {
        return Err(reader.lacks(count, ErrorKind::CountTooLarge { count }));
    }
    let mut scanned = crate::stream::progress::Scanned::recall::<(E, T), S>(reader);
    reader.skip(scanned.end - reader.position())?;
    let missing = count.map(|count| count.saturating_sub(scanned.count));
    if let Some(missing) = missing.filter(|&missing| missing > reader.remaining()) {
        return Err(reader.lacks(missing, ErrorKind::UnexpectedEnd));
    }
    read_elements::<E, T, S, X>(reader, missing, each, |_, reader| {
        (scanned.count, scanned.end) = (scanned.count + 1, reader.position());
        scanned.save();
    })?;
    Ok(scanned.count)
}

/// Encodes a value that the reader finds by there being units left for it.
#[inline(always)]
pub(crate) fn write_element<'a, E: Codec<'a, T, S, X>, T, S: Stream, X>(
    value: &T,
    writer: &mut Writer<'_, S>,
    cx: &X,
) -> Result<(), Error> {
    if writer.closed {
        return Err(AFTER_END);
    }
    let before = writer.__offset();
    E::encode(value, writer, cx)?;
    if writer.__offset() == before { Err(EMPTY) } else { Ok(()) }
}

/// An `Option` that is present unless the instruction has ended.
pub struct Trailing<E>(PhantomData<E>);

impl<'a, E: Codec<'a, T, S, C>, T, S: Stream, C> Codec<'a, Option<T>, S, C> for Trailing<E> {
    #[inline(always)]
    fn decode(reader: &mut Reader<'a, S>, cx: &C) -> Result<Option<T>, Error> {
        if reader.is_empty() { Ok(None) } else { E::decode(reader, cx).map(Some) }
    }

    #[inline]
    fn encode(value: &Option<T>, writer: &mut Writer<'_, S>, cx: &C) -> Result<(), Error> {
        match value {
            Some(value) => write_element::<E, T, S, C>(value, writer, cx),
            None => {
                writer.closed = true;
                Ok(())
            }
        }
    }
}

/// A list or string after its count, which is in the codec `N`. It is what `count = N` gives a field,
/// and `with = Counted<N>` gives it to each element of a list.
///
/// ```
/// use opcodec::{Bytes, Counted, Instruction};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// struct Names<'a>(#[op(count = u8, with = Counted<u8>)] Vec<&'a str>);
///
/// assert_eq!(Names::encode_all([Names(vec!["ab", "c"])])?, b"\0\x02\x02ab\x01c");
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Counted<N, E = Natural>(PhantomData<(N, E)>);

impl<'a, N: IntCodec, E, Q: Sequence<'a, E, S, X>, S: Stream, X> Codec<'a, Q, S, X>
    for Counted<N, E>
{
    #[inline(always)]
    fn decode(reader: &mut Reader<'a, S>, each: &X) -> Result<Q, Error> {
        let count = N::read(reader)?;
        Q::read(reader, Some(count), each)
    }

    #[inline]
    fn encode(value: &Q, writer: &mut Writer<'_, S>, each: &X) -> Result<(), Error> {
        N::write(writer, &value.count())?;
        value.write(writer, each)
    }
}

/// A sequence whose length comes with its context.
pub struct Given<E>(PhantomData<E>);

impl<'a, E, Q: Sequence<'a, E, S, X>, S: Stream, X> Codec<'a, Q, S, (u64, &X)> for Given<E> {
    #[inline(always)]
    fn decode(reader: &mut Reader<'a, S>, &(count, each): &(u64, &X)) -> Result<Q, Error> {
        Q::read(reader, Some(count), each)
    }

    #[inline]
    fn encode(
        value: &Q,
        writer: &mut Writer<'_, S>,
        &(expected, each): &(u64, &X),
    ) -> Result<(), Error> {
        match value.count() {
            found if found == expected => value.write(writer, each),
            found => Err(ErrorKind::WrongLength { expected, found }.into()),
        }
    }
}

/// A sequence, and then the byte `END`.
pub struct Ended<const END: u8, E>(PhantomData<E>);

impl<'a, const END: u8, E, Q: Sequence<'a, E, S, X>, S: Stream, X> Codec<'a, Q, S, X>
    for Ended<END, E>
{
    #[inline]
    fn decode(reader: &mut Reader<'a, S>, each: &X) -> Result<Q, Error> {
        let mut input = reader.not_probing();
        let elements = Q::read_until(&mut input, END, each);
        reader.catch_up(&input);
        elements.and_then(|elements| reader.read(8).and(Ok(elements)))
    }

    #[inline]
    fn encode(value: &Q, writer: &mut Writer<'_, S>, each: &X) -> Result<(), Error> {
        value.write_before(writer, END, each)?;
        writer.write(END.into(), 8)
    }
}

/// A sequence that runs to the end of the instruction.
pub struct Remaining<E>(PhantomData<E>);

impl<'a, E, Q: Sequence<'a, E, S, X>, S: Stream, X> Codec<'a, Q, S, X> for Remaining<E> {
    #[inline]
    fn decode(reader: &mut Reader<'a, S>, each: &X) -> Result<Q, Error> {
        Q::read(reader, None, each)
    }

    #[inline]
    fn encode(value: &Q, writer: &mut Writer<'_, S>, each: &X) -> Result<(), Error> {
        if value.has_elements() {
            if writer.closed {
                return Err(AFTER_END);
            }
            if !value.fills_its_units() {
                return Err(Error::invalid("bytes that run to the end must fill whole units"));
            }
            value.write(writer, each)?;
        }
        writer.closed = true;
        Ok(())
    }
}

impl<'a, S: Stream, X> Sequence<'a, Natural, S, X> for &'a [u8] {
    #[inline]
    fn read(reader: &mut Reader<'a, S>, count: Option<u64>, _: &X) -> Result<Self, Error> {
        if count.is_none() && reader.is_empty() {
            return Ok(&[]);
        }
        reader.read_bytes(count.unwrap_or(reader.peek_bytes().len() as u64))
    }

    #[inline]
    fn read_until(reader: &mut Reader<'a, S>, end: u8, _: &X) -> Result<Self, Error> {
        let length = reader.peek_bytes().iter().position(|&byte| byte == end);
        let length = length.ok_or(ErrorKind::UnexpectedEnd)?;
        if S::UNIT_BYTES > 1 {
            return Err(IN_WORDS);
        }
        reader.read_bytes(length as u64)
    }

    #[inline]
    fn write_before(&self, writer: &mut Writer<'_, S>, end: u8, each: &X) -> Result<(), Error> {
        match S::UNIT_BYTES {
            1 if self.contains(&end) => Err(HOLDS_END),
            1 => self.write(writer, each),
            _ => Err(IN_WORDS),
        }
    }

    #[inline]
    fn count(&self) -> u64 {
        self.len() as u64
    }

    #[inline]
    fn write(&self, writer: &mut Writer<'_, S>, _: &X) -> Result<(), Error> {
        writer.write_bytes(self);
        Ok(())
    }

    #[inline]
    fn fills_its_units(&self) -> bool {
        self.len().is_multiple_of(S::UNIT_BYTES)
    }
}

#[cfg(feature = "alloc")]
impl<'a, E: Codec<'a, T, S, X>, T, S: Stream, X> Sequence<'a, E, S, X> for alloc::vec::Vec<T> {
    fn read(reader: &mut Reader<'a, S>, count: Option<u64>, each: &X) -> Result<Self, Error> {
        let mut elements = Self::new();
        let (mut input, mut start) = (*reader, reader.position());
        #[cfg(feature = "std")]
        if reader.is_probing() {
            probe_elements::<E, T, S, X>(reader, count, each)?;
            if reader.skips_values() {
                return Ok(elements);
            }
            input = input.not_probing();
        }
        check_count(&input, count)?;
        let keep = |element, after: &Reader<'a, S>| {
            elements.push(element);
            start = after.position();
        };
        let read = read_elements::<E, T, S, X>(&mut input, count, each, keep);
        read.map_err(|error| in_element(input.place_unplaced(error, start), elements.len()))?;
        reader.catch_up(&input);
        Ok(elements)
    }

    fn read_until(reader: &mut Reader<'a, S>, end: u8, each: &X) -> Result<Self, Error> {
        let mut elements = Self::new();
        let read = read_elements_until::<E, T, S, X>(reader, end, each, |it| elements.push(it));
        read.map_err(|error| in_element(error, elements.len())).and(Ok(elements))
    }

    fn write_before(&self, writer: &mut Writer<'_, S>, end: u8, each: &X) -> Result<(), Error> {
        self.iter().enumerate().try_for_each(|(index, element)| {
            let written = write_element_before::<E, T, S, X>(element, writer, end, each);
            written.map_err(|error| in_element(error, index))
        })
    }

    fn count(&self) -> u64 {
        self.len() as u64
    }

    fn write(&self, writer: &mut Writer<'_, S>, each: &X) -> Result<(), Error> {
        self.iter().enumerate().try_for_each(|(index, element)| {
            write_element::<E, T, S, X>(element, writer, each)
                .map_err(|error| in_element(error, index))
        })
    }
}

#[cfg(feature = "alloc")]
#[cold]
fn in_element(error: Error, index: usize) -> Error {
    crate::stream::trail::leave(format_args!("[{index}]"));
    error
}
