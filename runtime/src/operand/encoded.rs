//! Operands that stay in the input: what a `List` or a `View` keeps, and how it decodes them later.

use core::any::Any;
use core::marker::PhantomData;

use crate::operand::Codec;
use crate::reflect::Reborrow;
use crate::stream::{Bookmark, Geometry, KNOWN_PHASES, Reader, Stored, Stream};

/// Elements that have been checked. It takes three words and the context.
#[derive(Clone, Copy)]
pub(super) struct Encoded<'a, C> {
    bytes: &'a [u8],
    decoding: &'static Decoding,
    context: C,
}

/// Decodes one element, from input of any lifetime.
type DecodeNext<T, C> = for<'x> fn(&mut Cursor<'x>, &C) -> Option<<T as Reborrow>::At<'x>>;

/// What a list's type does not name: its stream, its codec, and where in a byte or word it starts.
///
/// There is a constant for each combination, so a list spends only a pointer on it.
#[derive(Clone, Copy)]
#[allow(unreachable_pub, reason = "a bound of a public impl names it")]
pub struct Decoding {
    /// A [`DecodeNext`]. Naming that type here would make a list invariant in its elements' lifetime.
    next: &'static &'static dyn Any,
    mark: Bookmark,
    /// The bytes of each element, if all have the same size. Otherwise 0.
    stride: u32,
    /// The layout of the stream if the elements are plain, so that they can be copied. Otherwise 0.
    plain_layout: u8,
    /// Whether the elements are plain and little-endian.
    is_packed: bool,
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    bytes: &'a [u8],
    mark: Bookmark,
}

/// The elements that are still to be decoded.
pub(super) struct Undecoded<'a, T: Reborrow, C> {
    cursor: Cursor<'a>,
    next: DecodeNext<T, C>,
    stride: u32,
    context: C,
}

/// A codec that can decode elements from input of any lifetime.
///
/// The compiler cannot use a bound on one `At<'a>` beside a bound on every `At<'x>`, so the code that
/// needs the second kind stands apart.
#[allow(unreachable_pub, reason = "a bound of a public impl names it")]
pub trait AtAnyLifetime<T, S, C> {
    const DECODING: Decoding;
}

impl<E, T: Reborrow, S: Stream, C: 'static> AtAnyLifetime<T, S, C> for E
where
    E: for<'x> Codec<'x, T::At<'x>, S, C>,
{
    const DECODING: Decoding = {
        let next = &Erased::<E, T::At<'static>, S, C>::ANY;
        let stride = plain_bytes::<S>(E::__PLAIN_UNITS);
        let plain_layout = if stride == 0 { 0 } else { S::LAYOUT };
        let is_packed = stride as u64 == T::__PACKED_BYTES && !S::BIG_ENDIAN;
        Decoding { next, mark: Bookmark::START, stride, plain_layout, is_packed }
    };
}

/// The decoders of a type `T` that has `'static` for its lifetimes.
struct Erased<E, T, S, C>(PhantomData<(E, T, S, C)>);

impl<E, T: Reborrow + 'static, S: Stream, C: 'static> Erased<E, T, S, C>
where
    E: for<'x> Codec<'x, T::At<'x>, S, C>,
{
    const NEXT: DecodeNext<T, C> = |cursor, context| match plain_bytes::<S>(E::__PLAIN_UNITS) {
        0 => cursor.advance(|reader| E::decode(reader, context).ok()),
        // A plain element does not look at its position, so the mark can stay as it is.
        length => {
            E::decode(&mut Reader::new(cursor.bytes.split_off(..length as usize)?), context).ok()
        }
    };
    const ANY: &'static dyn Any = &Self::NEXT;
}

impl<T: Reborrow + 'static, C: 'static> Erased<(), T, (), C> {
    const NEXT_STORED: DecodeNext<T, C> = |cursor, _| {
        let mut stored = Stored(Reader::new(cursor.bytes));
        let element = T::__rebuild(&mut stored);
        cursor.bytes = stored.0.peek_bytes();
        element
    };
    const STORED: Decoding = Decoding {
        next: &(&Self::NEXT_STORED as _),
        mark: Bookmark::START,
        stride: 0,
        plain_layout: 0,
        is_packed: false,
    };

    #[inline(always)]
    fn recover(next: &dyn Any) -> Option<DecodeNext<T, C>> {
        next.downcast_ref().copied()
    }
}

/// The bytes of a plain element. It is 0 for any other, and in a stream of bits.
#[inline(always)]
const fn plain_bytes<S: Stream>(units: u64) -> u32 {
    let bytes = units * (S::UNIT_BITS / 8) as u64;
    if bytes <= u32::MAX as u64 { bytes as u32 } else { 0 }
}

impl Decoding {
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
    fn is_empty(&self) -> bool {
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

impl<'a, C: Copy + 'static> Encoded<'a, C> {
    /// The `count` elements in the codec `E` that are all of `elements`.
    #[inline(always)]
    #[allow(clippy::indexing_slicing, reason = "each index is a remainder by its table's length")]
    pub(super) fn new<E: AtAnyLifetime<T, S, C>, T, S: Stream>(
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
            let table = &const { E::DECODING.table::<S, 8>() };
            &table[end.wrapping_neg() as usize % 8][phase]
        } else {
            let table = &const { E::DECODING.table::<S, 2>() };
            &table[usize::from(count == elements.remaining())][phase]
        };
        Self { bytes, decoding, context }
    }

    /// The next `count` elements of a recording.
    pub(super) fn stored<T: Reborrow>(stored: &mut Stored<'a>, count: u64) -> Option<Self>
    where
        C: Default,
    {
        let start = stored.0;
        (0..count).try_for_each(|_| T::__rebuild(stored).map(drop))?;
        let bytes = stored.0.since(&start).peek_bytes();
        let decoding = &const { Erased::<(), T::At<'static>, (), C>::STORED };
        Some(Self { bytes, decoding, context: C::default() })
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.decoding.mark.is_at_end(self.bytes)
    }

    /// The number of elements, if all have the same size.
    #[inline]
    pub(super) fn uniform_count(&self) -> Option<usize> {
        self.bytes.len().checked_div(self.decoding.stride as usize)
    }

    /// The elements, unless they were not checked as `T`s.
    #[inline]
    pub(super) fn elements<T: Reborrow>(&self) -> Option<Undecoded<'a, T, C>> {
        let Decoding { next, mark, stride, .. } = *self.decoding;
        let next = Erased::<(), T::At<'static>, (), C>::recover(*next)?;
        Some(Undecoded {
            cursor: Cursor { bytes: self.bytes, mark },
            next,
            stride,
            context: self.context,
        })
    }

    /// The elements, if they are integers that `T` can unpack by itself.
    #[inline(always)]
    pub(super) fn packed<T: Reborrow>(&self) -> Option<&'a [u8]> {
        (T::__PACKED_BYTES != 0 && self.decoding.is_packed).then_some(self.bytes)
    }

    /// The elements as they are stored, if they are plain and were read from a stream like `S`.
    #[inline(always)]
    pub(super) fn plain_bytes<S: Stream>(&self) -> Option<&'a [u8]> {
        (self.decoding.plain_layout == S::LAYOUT).then_some(self.bytes)
    }
}

impl<'a, T: Reborrow, C: Copy> Undecoded<'a, T, C> {
    /// The next element, even if it takes no units.
    #[inline(always)]
    pub(super) fn decode(&mut self) -> Option<T::At<'a>> {
        // The call gets copies, so that the iterator itself can stay in registers.
        let (mut cursor, context) = (self.cursor, self.context);
        let element = (self.next)(&mut cursor, &context);
        self.cursor = cursor;
        element
    }

    #[inline(always)]
    pub(super) fn next(&mut self) -> Option<T::At<'a>> {
        if self.cursor.is_empty() { None } else { self.decode() }
    }

    #[inline]
    pub(super) fn count(mut self) -> usize {
        let uniform = self.cursor.bytes.len().checked_div(self.stride as usize);
        uniform.unwrap_or_else(|| core::iter::from_fn(|| self.next()).count())
    }

    /// Moves past `count` elements, or to the end.
    #[inline]
    pub(super) fn skip(&mut self, count: usize) {
        if self.stride == 0 {
            return core::iter::from_fn(|| self.next()).take(count).for_each(drop);
        }
        let Cursor { bytes, mark } = self.cursor;
        let bytes = bytes.get(count.saturating_mul(self.stride as usize)..).unwrap_or_default();
        // Only elements of one unit each can look at their position.
        self.cursor = Cursor { bytes, mark: mark.after(count) };
    }
}

impl<T: Reborrow, C: Copy> Clone for Undecoded<'_, T, C> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}
