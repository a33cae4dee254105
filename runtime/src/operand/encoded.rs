//! Operands that stay in the input: what a `List` or a `View` keeps, and how it decodes them later.

use crate::operand::Codec;
use crate::reflect::Reborrow;
use crate::stream::{Bookmark, Bytes, Geometry, KNOWN_PHASES, Reader, Stored, Stream};

/// Elements that have been checked. It takes three words and the context.
pub(super) struct Encoded<'a, T: Reborrow, C> {
    bytes: &'a [u8],
    decoding: &'a Decoding<T, C>,
    context: C,
}

/// Decodes one element. It takes any lifetime, which lets a list shorten its own as a slice does.
type DecodeNext<T, C> = for<'x> fn(&mut Cursor<'x>, &C) -> Option<<T as Reborrow>::At<'x>>;

/// What a list's type does not name: its stream, its codec, and where in a byte or word it starts.
///
/// There is a constant for each combination, so a list spends only a pointer on it.
#[allow(unreachable_pub, reason = "a bound of a public impl names it")]
pub struct Decoding<T: Reborrow, C> {
    next: DecodeNext<T, C>,
    mark: Bookmark,
    /// The bytes of each element, if all have the same size. Otherwise 0.
    stride: u32,
    /// The layout of the stream if the elements are plain, so that they can be copied. Otherwise 0.
    plain_layout: u8,
    /// Whether the elements are plain and little-endian.
    is_packed: bool,
}

/// The elements that are still to be decoded.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    mark: Bookmark,
}

/// A codec that can decode elements from input of any lifetime.
///
/// The compiler cannot use a bound on one `At<'a>` beside a bound on every `At<'x>`, so the code that
/// needs the second kind stands apart.
#[allow(unreachable_pub, reason = "a bound of a public impl names it")]
pub trait AtAnyLifetime<T: Reborrow, S, C> {
    const DECODING: Decoding<T, C>;
}

impl<E, T: Reborrow, S: Stream, C> AtAnyLifetime<T, S, C> for E
where
    E: for<'x> Codec<'x, T::At<'x>, S, C>,
{
    const DECODING: Decoding<T, C> = {
        let stride = plain_bytes::<S>(E::__PLAIN_UNITS);
        let next: DecodeNext<T, C> = |cursor, context| match plain_bytes::<S>(E::__PLAIN_UNITS) {
            0 => cursor.advance(|reader| E::decode(reader, context).ok()),
            // A plain element does not look at its position, so the mark can stay as it is.
            length => {
                let element = cursor.bytes.split_off(..length as usize)?;
                E::decode(&mut Reader::new(element), context).ok()
            }
        };
        let plain_layout = if stride == 0 { 0 } else { S::LAYOUT };
        let is_packed = stride as u64 == T::__PACKED_BYTES && !S::BIG_ENDIAN;
        Decoding { next, mark: Bookmark::START, stride, plain_layout, is_packed }
    };
}

/// The bytes of a plain element. It is 0 for any other, and in a stream of bits.
#[inline(always)]
const fn plain_bytes<S: Stream>(units: u64) -> u32 {
    let bytes = units * (S::UNIT_BITS / 8) as u64;
    if bytes <= u32::MAX as u64 { bytes as u32 } else { 0 }
}

impl<T: Reborrow, C> Decoding<T, C> {
    const STORED: Self = Self {
        next: |cursor, _| {
            cursor.advance::<Bytes, _>(|reader| {
                let mut stored = Stored(*reader);
                let element = T::__rebuild(&mut stored);
                *reader = stored.0;
                element
            })
        },
        mark: Bookmark::START,
        stride: 0,
        plain_layout: 0,
        is_packed: false,
    };

    /// A copy for each phase, in `ROWS` rows. In a stream of bits, the row is the number of bits
    /// between the end and the next whole byte. In another, row 1 is for elements of one unit each.
    #[allow(clippy::indexing_slicing, reason = "it runs at compile time")]
    const fn table<S: Stream, const ROWS: usize>(self) -> [[Self; KNOWN_PHASES]; ROWS] {
        let mut table = [[self; KNOWN_PHASES]; ROWS];
        // The compiler works out the unused tables too.
        let is_used = self.stride == 0 && S::PACKED == (ROWS == 8);
        let mut index = 0;
        while is_used && index < ROWS * KNOWN_PHASES {
            let (row, phase) = (index / KNOWN_PHASES, index % KNOWN_PHASES);
            let entry = &mut table[row][phase];
            entry.mark = Bookmark::new::<S>(phase as u8, row as u8);
            entry.stride = row as u32 * (S::UNIT_BITS / 8);
            index += 1;
        }
        table
    }
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.mark.is_at_end(self.bytes)
    }

    #[inline(always)]
    fn advance<S: Stream, T>(&mut self, read: impl FnOnce(&mut Reader<'a, S>) -> T) -> T {
        let mut reader = Reader::resume(self.bytes, self.mark);
        let element = read(&mut reader);
        (self.bytes, self.mark) = reader.bookmark();
        element
    }
}

impl<'a, T: Reborrow, C: Copy> Encoded<'a, T, C> {
    /// The `count` elements in the codec `E` that are all of `elements`.
    #[inline(always)]
    #[allow(clippy::indexing_slicing, reason = "each index is a remainder by its table's length")]
    pub(super) fn new<E: AtAnyLifetime<T, S, C>, S: Stream>(
        elements: &Reader<'a, S>,
        count: u64,
        context: C,
    ) -> Self {
        let (bytes, _) = elements.bookmark();
        let phase = elements.position() as usize % KNOWN_PHASES;
        let decoding = if const { E::DECODING.stride != 0 } {
            &const { E::DECODING }
        } else if S::PACKED {
            let end = elements.position().wrapping_add(elements.remaining());
            let table: &'a _ = &const { E::DECODING.table::<S, 8>() };
            &table[end.wrapping_neg() as usize % 8][phase]
        } else {
            let table: &'a _ = &const { E::DECODING.table::<S, 2>() };
            &table[usize::from(count == elements.remaining())][phase]
        };
        Self { bytes, decoding, context }
    }

    /// The next `count` elements of a recording.
    pub(super) fn stored(stored: &mut Stored<'a>, count: u64) -> Option<Self>
    where
        C: Default,
    {
        let start = stored.0;
        (0..count).try_for_each(|_| T::__rebuild(stored).map(drop))?;
        let bytes = stored.0.since(&start).peek_bytes();
        Some(Self { bytes, decoding: &const { Decoding::STORED }, context: C::default() })
    }

    #[inline(always)]
    pub(super) fn cursor(&self) -> Cursor<'a> {
        Cursor { bytes: self.bytes, mark: self.decoding.mark }
    }

    /// The element at `cursor`, which moves past it.
    #[inline(always)]
    pub(super) fn decode(&self, cursor: &mut Cursor<'a>) -> Option<T::At<'a>> {
        // The call gets copies. With no pointer into it, the owner can stay where it is.
        let (mut moved, context) = (*cursor, self.context);
        let element = (self.decoding.next)(&mut moved, &context);
        *cursor = moved;
        element
    }

    /// The number of elements from `cursor` on.
    #[inline]
    pub(super) fn count(&self, mut cursor: Cursor<'a>) -> usize {
        cursor.bytes.len().checked_div(self.decoding.stride as usize).unwrap_or_else(|| {
            let next = || if cursor.is_empty() { None } else { self.decode(&mut cursor) };
            core::iter::from_fn(next).count()
        })
    }

    /// Moves `cursor` past `count` elements, or to the end.
    #[inline]
    pub(super) fn skip(&self, cursor: &mut Cursor<'a>, count: usize) {
        if self.decoding.stride == 0 {
            let next = || if cursor.is_empty() { None } else { self.decode(cursor) };
            return core::iter::from_fn(next).take(count).for_each(drop);
        }
        let length = count.saturating_mul(self.decoding.stride as usize);
        cursor.bytes = cursor.bytes.get(length..).unwrap_or_default();
        // Only elements of one unit each can look at their position.
        cursor.mark = cursor.mark.after(count);
    }

    /// The elements, if they are integers that `T` can unpack by itself.
    #[inline(always)]
    pub(super) fn packed(&self) -> Option<&'a [u8]> {
        (T::__PACKED_BYTES != 0 && self.decoding.is_packed).then_some(self.bytes)
    }

    /// The elements as they are stored, if they are plain and were read from a stream like `S`.
    #[inline(always)]
    pub(super) fn plain_bytes<S: Stream>(&self) -> Option<&'a [u8]> {
        (self.decoding.plain_layout == S::LAYOUT).then_some(self.bytes)
    }
}

impl<T: Reborrow, C> Clone for Decoding<T, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Reborrow, C> Copy for Decoding<T, C> {}

impl<T: Reborrow, C: Copy> Clone for Encoded<'_, T, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Reborrow, C: Copy> Copy for Encoded<'_, T, C> {}
