//! A list that borrows its elements, decoded or not.

use core::fmt;
use core::hash::{Hash, Hasher};
use core::iter::FusedIterator;

use crate::error::{Error, ErrorKind};
use crate::operand::composed::{Sequence, check_elements, write_element};
use crate::operand::{Codec, ElementContext};
use crate::reflect::{OperandVisitor, Reborrow, Value};
use crate::schema::Kind;
use crate::stream::{Bookmark, Bytes, Reader, Stored, Stream, Writer};

/// Operands of one type: a slice of yours, or a view of the input that decodes as it is iterated.
///
/// Decoding an instruction checks all of a list's elements, so iterating cannot fail. A decoded
/// list has at most 2^32 - 1 elements. A type parameter that stands for the elements needs the bound
/// [`Reborrow`].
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
pub struct List<'a, T: Reborrow>(Elements<'a, T>);

enum Elements<'a, T: Reborrow> {
    Slice(&'a [T]),
    Encoded(Cursor<'a>, DecodeNext<T>),
}

/// The list's type names no stream, codec or context, so this function remembers them. It takes any
/// lifetime, which lets a list shorten its own as a slice does.
#[allow(unreachable_pub, reason = "a bound of a public impl names it")]
pub struct DecodeNext<T: Reborrow>(for<'x> fn(&mut Cursor<'x>) -> Option<T::At<'x>>);

// The compiler cannot use a bound on one `At<'a>` beside a bound on every `At<'x>`. So the code that
// needs the second kind stands apart, in this impl and in `AtAnyLifetime`.
impl<T: Reborrow> DecodeNext<T> {
    const STORED: Self = Self(|cursor| {
        cursor.advance::<Bytes, _>(|reader| {
            let mut stored = Stored(*reader);
            let element = T::__rebuild(&mut stored);
            *reader = stored.0;
            element
        })
    });

    #[inline]
    fn call<'x>(&self, cursor: &mut Cursor<'x>) -> Option<T::At<'x>> {
        self.0(cursor)
    }
}

/// A codec that can decode a list's elements from input of any lifetime.
#[allow(unreachable_pub, reason = "a bound of a public impl names it")]
pub trait AtAnyLifetime<T: Reborrow, S, X> {
    const NEXT: DecodeNext<T>;
}

impl<E, T: Reborrow, S: Stream, X: ElementContext> AtAnyLifetime<T, S, X> for E
where
    E: for<'x> Codec<'x, T::At<'x>, S, X>,
{
    const NEXT: DecodeNext<T> = DecodeNext(|cursor| {
        let each = X::unpack(cursor.packed_context);
        // A plain element does not look at its position, so the bookmark can stay as it is.
        if let length @ 1.. = E::__PLAIN_UNITS as usize * (S::UNIT_BITS / 8) as usize {
            let element = cursor.bytes.split_off(..length)?;
            return E::decode(&mut Reader::new(element), &each).ok();
        }
        cursor.advance(|reader| E::decode(reader, &each).ok())
    });
}

impl<T: Reborrow> Clone for DecodeNext<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Reborrow> Copy for DecodeNext<T> {}

/// The elements that are still to be decoded.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    bytes: &'a [u8],
    mark: Bookmark,
    packed_context: u64,
    count: u32,
    /// The bytes of each element, if it is plain and small. Otherwise 0.
    stride: u8,
}

impl<'a> Cursor<'a> {
    #[inline]
    fn new<S: Stream>(
        start: &Reader<'a, S>,
        count: u64,
        packed_context: u64,
    ) -> Result<Self, Error> {
        let count =
            u32::try_from(count).map_err(|_| ErrorKind::TooWide { value: count, bits: 32 })?;
        let (bytes, mark) = start.bookmark();
        Ok(Self { bytes, mark, packed_context, count, stride: 0 })
    }

    /// The elements as they are stored, if they are plain and were read from a stream like `S`.
    #[inline]
    fn plain_bytes<S: Stream>(&self) -> Option<&'a [u8]> {
        let bytes = self.bytes.get(..self.count as usize * usize::from(self.stride));
        bytes.filter(|_| self.stride != 0 && self.mark.is_from::<S>())
    }

    #[inline]
    fn advance<S: Stream, T>(&mut self, read: impl FnOnce(&mut Reader<'a, S>) -> T) -> T {
        let mut reader = Reader::resume(self.bytes, self.mark);
        let element = read(&mut reader);
        (self.bytes, self.mark) = reader.bookmark();
        element
    }
}

impl<'a, T: Reborrow> List<'a, T> {
    /// A list of your own elements.
    #[inline]
    pub const fn new(elements: &'a [T]) -> Self {
        Self(Elements::Slice(elements))
    }

    /// The number of elements.
    #[inline]
    pub const fn len(&self) -> usize {
        match &self.0 {
            Elements::Slice(elements) => elements.len(),
            Elements::Encoded(cursor, _) => cursor.count as usize,
        }
    }

    /// Whether there are no elements.
    #[inline]
    pub const fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The elements, by value.
    #[inline]
    pub const fn iter(&self) -> ListIter<'a, T> {
        ListIter(*self)
    }
}

impl<'a, T: Reborrow<At<'a> = T> + Clone> List<'a, T> {
    /// The element at `index`. It takes constant time for a slice of yours, and for decoded elements
    /// that are integers filling whole bytes or words, or groups of those.
    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        self.iter().nth(index)
    }
}

/// Moves past `count` plain elements, or all that remain, and gives their number.
#[inline]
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

impl<'a, E, T, S: Stream, X: ElementContext> Sequence<'a, E, S, X> for List<'a, T>
where
    T: Reborrow<At<'a> = T> + Clone,
    E: Codec<'a, T, S, X> + AtAnyLifetime<T, S, X>,
{
    #[inline(always)]
    fn read(reader: &mut Reader<'a, S>, count: Option<u64>, each: &X) -> Result<Self, Error> {
        let start = *reader;
        let count = match E::__PLAIN_UNITS {
            0 => check_elements::<E, T, S, X>(reader, count, each)?,
            units => skip_plain(reader, count, units)?,
        };
        let stride = u8::try_from(E::__PLAIN_UNITS * u64::from(S::UNIT_BITS / 8)).unwrap_or(0);
        let cursor = Cursor { stride, ..Cursor::new(&start, count, each.pack())? };
        Ok(Self(Elements::Encoded(cursor, E::NEXT)))
    }

    #[inline]
    fn count(&self) -> u64 {
        self.len() as u64
    }

    #[inline]
    fn write(&self, writer: &mut Writer<'_, S>, each: &X) -> Result<(), Error> {
        if let Elements::Encoded(cursor, _) = &self.0
            && E::__PLAIN_UNITS != 0
            && let Some(bytes) = cursor.plain_bytes::<S>()
            && !writer.closed
        {
            writer.write_bytes(bytes);
            return Ok(());
        }
        self.iter().try_for_each(|element| write_element::<E, T, S, X>(&element, writer, each))
    }
}

impl<'a, T: Value + Reborrow<At<'a> = T> + Clone> Value for List<'a, T> {
    const KIND: Kind = Kind::List(&T::KIND);

    #[inline]
    fn visit<V: OperandVisitor>(&self, visitor: &mut V) -> Result<(), V::Error> {
        visitor.list::<T>(self.iter())
    }
}

impl<T: Reborrow> Reborrow for List<'_, T> {
    type At<'x> = List<'x, T::At<'x>>;

    fn __rebuild<'x>(stored: &mut Stored<'x>) -> Option<Self::At<'x>> {
        let count = stored.unsigned()?;
        let cursor = Cursor::new(&stored.0, count, 0).ok()?;
        (0..count).try_for_each(|_| T::__rebuild(stored).map(drop))?;
        Some(List(Elements::Encoded(cursor, DecodeNext::STORED)))
    }
}

impl<T: Reborrow> Clone for Elements<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Reborrow> Copy for Elements<'_, T> {}

impl<T: Reborrow> Clone for List<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Reborrow> Copy for List<'_, T> {}

impl<T: Reborrow> Default for List<'_, T> {
    fn default() -> Self {
        Self::new(&[])
    }
}

impl<'a, T: Reborrow> From<&'a [T]> for List<'a, T> {
    fn from(elements: &'a [T]) -> Self {
        Self::new(elements)
    }
}

impl<'a, T: Reborrow<At<'a> = T> + Clone + fmt::Debug> fmt::Debug for List<'a, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<'a, T: Reborrow<At<'a> = T> + Clone + PartialEq> PartialEq for List<'a, T> {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().eq(other.iter())
    }
}

impl<'a, T: Reborrow<At<'a> = T> + Clone + Eq> Eq for List<'a, T> {}

impl<'a, T: Reborrow<At<'a> = T> + Clone + Hash> Hash for List<'a, T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.len().hash(state);
        self.iter().for_each(|element| element.hash(state));
    }
}

impl<'a, T: Reborrow<At<'a> = T> + Clone> IntoIterator for List<'a, T> {
    type Item = T;
    type IntoIter = ListIter<'a, T>;

    fn into_iter(self) -> ListIter<'a, T> {
        self.iter()
    }
}

impl<'a, T: Reborrow<At<'a> = T> + Clone> IntoIterator for &List<'a, T> {
    type Item = T;
    type IntoIter = ListIter<'a, T>;

    fn into_iter(self) -> ListIter<'a, T> {
        self.iter()
    }
}

/// The elements of a [`List`], which has an example.
#[derive(Clone)]
pub struct ListIter<'a, T: Reborrow>(List<'a, T>);

impl<'a, T: Reborrow<At<'a> = T> + Clone> Iterator for ListIter<'a, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        match &mut self.0.0 {
            Elements::Slice(elements) => elements.split_off_first().cloned(),
            Elements::Encoded(cursor, next) => {
                cursor.count = cursor.count.checked_sub(1)?;
                next.call(cursor)
            }
        }
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<T> {
        let skipped = skipped.min(self.len());
        match &mut self.0.0 {
            Elements::Slice(elements) => *elements = elements.get(skipped..)?,
            Elements::Encoded(cursor @ Cursor { stride: 1.., .. }, _) => {
                cursor.bytes = cursor.bytes.get(skipped * usize::from(cursor.stride)..)?;
                cursor.count -= skipped as u32;
            }
            Elements::Encoded(..) => (0..skipped).try_for_each(|_| self.next().map(drop))?,
        }
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl<'a, T: Reborrow<At<'a> = T> + Clone> ExactSizeIterator for ListIter<'a, T> {}
impl<'a, T: Reborrow<At<'a> = T> + Clone> FusedIterator for ListIter<'a, T> {}

impl<T: Reborrow> fmt::Debug for ListIter<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ListIter").field("remaining", &self.0.len()).finish()
    }
}
