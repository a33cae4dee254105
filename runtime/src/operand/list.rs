//! A list that borrows its elements, decoded or not.

use core::fmt;
use core::hash::{Hash, Hasher};
use core::iter::FusedIterator;

use super::Codec;
use super::composed::{
    Sequence, check_elements, read_elements_until, write_element, write_element_before,
};
use super::encoded::{AtAnyLifetime, Encoded, Undecoded};
use crate::error::{Error, ErrorKind};
use crate::reflect::{OperandVisitor, Reborrow, Value};
use crate::schema::Kind;
use crate::stream::{Reader, Stored, Stream, Writer};

/// Operands of one type: a slice of yours, or a part of the input that decodes as it is iterated.
///
/// Decoding an instruction checks all of a list's elements, so iterating cannot fail. A type
/// parameter that stands for the elements needs the bound [`Reborrow`].
///
/// A list takes three words. If `#[op(each = ...)]` gives its elements a context, it also keeps a
/// copy of that, whose type `C` must be `Copy` and `Default`, and borrow nothing.
///
/// ```
/// use opcodec::{Bytes, Instruction, List, Uleb};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// struct Table<'a>(#[op(count = u8, with = Uleb)] List<'a, u32>);
///
/// let bytes = Table::encode_all(&[Table(List::new(&[1, 300]))])?;
/// assert_eq!(bytes, [0, 2, 1, 0xac, 2]);
/// let Table(targets) = Table::decode(&bytes)?;
/// assert_eq!(targets.iter().sum::<u32>(), 301);
/// # Ok::<(), opcodec::Error>(())
/// ```
pub struct List<'a, T: Reborrow, C = ()>(pub(super) Elements<'a, T, C>);

pub(super) enum Elements<'a, T, C> {
    Slice(&'a [T]),
    Encoded(Encoded<'a, C>),
}

impl<'a, T: Reborrow, C: Copy + 'static> List<'a, T, C> {
    /// A list of your own elements.
    #[inline]
    pub const fn new(elements: &'a [T]) -> Self {
        Self(Elements::Slice(elements))
    }

    /// The number of elements. Decoded elements whose sizes can differ are counted one by one.
    #[inline]
    pub fn len(&self) -> usize {
        match &self.0 {
            Elements::Encoded(encoded) if let Some(count) = encoded.uniform_count() => count,
            _ => self.iter().remaining(),
        }
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        match &self.0 {
            Elements::Slice(elements) => elements.is_empty(),
            Elements::Encoded(encoded) => encoded.is_empty(),
        }
    }

    /// The elements, by value.
    #[inline]
    pub fn iter(&self) -> ListIter<'a, T, C> {
        ListIter(match self.0 {
            Elements::Slice(elements) => Remaining::Slice(elements),
            Elements::Encoded(encoded) if let Some(bytes) = encoded.packed::<T>() => {
                Remaining::Packed(bytes)
            }
            Elements::Encoded(encoded) => {
                encoded.elements().map_or(Remaining::Slice(&[]), Remaining::Encoded)
            }
        })
    }
}

impl<'a, T: Reborrow<At<'a> = T> + Clone, C: Copy + 'static> List<'a, T, C> {
    /// The element at `index`. It takes constant time for a slice of yours, and for decoded elements
    /// that take one byte or word each, or are integers filling whole ones, or groups of those.
    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        self.iter().nth(index)
    }
}

/// Moves past `count` plain elements, or all that remain, and gives their number.
#[inline(always)]
fn skip_plain<S: Stream>(
    reader: &mut Reader<'_, S>,
    count: Option<u64>,
    units_each: u64,
) -> Result<u64, Error> {
    if let Some(count) = count.filter(|&count| count > reader.remaining()) {
        return Err(reader.lacks(count, ErrorKind::CountTooLarge { count }));
    }
    let elements = count.unwrap_or(reader.remaining() / units_each);
    let units = elements.saturating_mul(units_each);
    if reader.split_checked(units).is_none() {
        return Err(reader.lacks(units, ErrorKind::UnexpectedEnd));
    }
    if count.is_none() && !reader.is_empty() {
        return Err(ErrorKind::UnexpectedEnd.into());
    }
    Ok(elements)
}

impl<'a, E, T, S: Stream, C: Copy + 'static> Sequence<'a, E, S, C> for List<'a, T, C>
where
    T: Reborrow<At<'a> = T> + Clone,
    E: Codec<'a, T, S, C> + AtAnyLifetime<T, S, C>,
{
    #[inline(always)]
    fn read(reader: &mut Reader<'a, S>, count: Option<u64>, each: &C) -> Result<Self, Error> {
        let start = *reader;
        let count = match E::__PLAIN_UNITS {
            0 => reader.as_kept(|reader| check_elements::<E, T, S, C>(reader, count, each))?,
            units => skip_plain(reader, count, units)?,
        };
        Ok(Self(Elements::Encoded(Encoded::new::<E, T, S>(&reader.since(&start), count, *each))))
    }

    #[inline]
    fn read_until(reader: &mut Reader<'a, S>, end: u8, each: &C) -> Result<Self, Error> {
        let start = *reader;
        let count = reader.as_kept(|it| read_elements_until::<E, T, S, C>(it, end, each, drop))?;
        Ok(Self(Elements::Encoded(Encoded::new::<E, T, S>(&reader.since(&start), count, *each))))
    }

    fn write_before(&self, writer: &mut Writer<'_, S>, end: u8, each: &C) -> Result<(), Error> {
        self.iter().try_for_each(|it| write_element_before::<E, T, S, C>(&it, writer, end, each))
    }

    #[inline]
    fn count(&self) -> u64 {
        self.len() as u64
    }

    #[inline]
    fn has_elements(&self) -> bool {
        !self.is_empty()
    }

    #[inline]
    fn write(&self, writer: &mut Writer<'_, S>, each: &C) -> Result<(), Error> {
        if let Elements::Encoded(encoded) = &self.0
            && E::__PLAIN_UNITS != 0
            && let Some(bytes) = encoded.plain_bytes::<S>()
            && !writer.closed
        {
            writer.write_bytes(bytes);
            return Ok(());
        }
        self.iter().try_for_each(|element| write_element::<E, T, S, C>(&element, writer, each))
    }
}

impl<'a, T: Value + Reborrow<At<'a> = T> + Clone, C: Copy + 'static> Value for List<'a, T, C> {
    const KIND: Kind = Kind::List(&T::KIND);

    #[inline]
    fn visit<V: OperandVisitor>(&self, visitor: &mut V) -> Result<(), V::Error> {
        visitor.list::<T>(self.iter())
    }
}

impl<T: Reborrow, C: Copy + Default + 'static> Reborrow for List<'_, T, C> {
    type At<'x> = List<'x, T::At<'x>, C>;

    fn __rebuild<'x>(stored: &mut Stored<'x>) -> Option<Self::At<'x>> {
        let count = stored.unsigned()?;
        Some(List(Elements::Encoded(Encoded::stored::<T>(stored, count)?)))
    }
}

impl<T, C: Copy> Clone for Elements<'_, T, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, C: Copy> Copy for Elements<'_, T, C> {}

impl<T: Reborrow, C: Copy> Clone for List<'_, T, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Reborrow, C: Copy> Copy for List<'_, T, C> {}

impl<T: Reborrow, C: Copy + 'static> Default for List<'_, T, C> {
    fn default() -> Self {
        Self::new(&[])
    }
}

impl<'a, T: Reborrow, C: Copy + 'static> From<&'a [T]> for List<'a, T, C> {
    fn from(elements: &'a [T]) -> Self {
        Self::new(elements)
    }
}

impl<'a, T: Reborrow<At<'a> = T> + Clone + fmt::Debug, C: Copy + 'static> fmt::Debug
    for List<'a, T, C>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<'a, T: Reborrow<At<'a> = T> + Clone + PartialEq, C: Copy + 'static> PartialEq
    for List<'a, T, C>
{
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<'a, T: Reborrow<At<'a> = T> + Clone + Eq, C: Copy + 'static> Eq for List<'a, T, C> {}

impl<'a, T: Reborrow<At<'a> = T> + Clone + Hash, C: Copy + 'static> Hash for List<'a, T, C> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.len().hash(state);
        self.iter().for_each(|element| element.hash(state));
    }
}

impl<'a, T: Reborrow<At<'a> = T> + Clone, C: Copy + 'static> IntoIterator for List<'a, T, C> {
    type Item = T;
    type IntoIter = ListIter<'a, T, C>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T: Reborrow<At<'a> = T> + Clone, C: Copy + 'static> IntoIterator for &List<'a, T, C> {
    type Item = T;
    type IntoIter = ListIter<'a, T, C>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// The elements of a [`List`], which has an example.
#[derive(Clone)]
pub struct ListIter<'a, T: Reborrow, C: Copy = ()>(Remaining<'a, T, C>);

#[derive(Clone)]
enum Remaining<'a, T: Reborrow, C: Copy> {
    Slice(&'a [T]),
    Packed(&'a [u8]),
    Encoded(Undecoded<'a, T, C>),
}

impl<T: Reborrow, C: Copy + 'static> ListIter<'_, T, C> {
    #[inline]
    fn remaining(&self) -> usize {
        match &self.0 {
            Remaining::Slice(elements) => elements.len(),
            Remaining::Packed(bytes) => bytes.len() / T::__PACKED_BYTES.max(1) as usize,
            Remaining::Encoded(elements) => elements.clone().count(),
        }
    }
}

impl<'a, T: Reborrow<At<'a> = T> + Clone, C: Copy + 'static> Iterator for ListIter<'a, T, C> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        match &mut self.0 {
            Remaining::Slice(elements) => elements.split_off_first().cloned(),
            Remaining::Packed(bytes) => T::__unpack(bytes),
            Remaining::Encoded(elements) => elements.next(),
        }
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<T> {
        match &mut self.0 {
            Remaining::Slice(elements) => *elements = elements.get(skipped..).unwrap_or_default(),
            Remaining::Packed(bytes) => {
                let length = skipped.saturating_mul(T::__PACKED_BYTES as usize);
                *bytes = bytes.get(length..).unwrap_or_default();
            }
            Remaining::Encoded(elements) => elements.skip(skipped),
        }
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let remaining = self.remaining();
        (remaining, Some(remaining))
    }
}

impl<'a, T: Reborrow<At<'a> = T> + Clone, C: Copy + 'static> ExactSizeIterator
    for ListIter<'a, T, C>
{
}
impl<'a, T: Reborrow<At<'a> = T> + Clone, C: Copy + 'static> FusedIterator for ListIter<'a, T, C> {}

impl<T: Reborrow, C: Copy + 'static> fmt::Debug for ListIter<'_, T, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ListIter").field("remaining", &self.remaining()).finish()
    }
}
