//! A run of instructions, read one after another.

use core::fmt;
use core::iter::FusedIterator;

use crate::error::Error;
use crate::set::instruction::error_at;
use crate::set::{Access, Dispatch, Instruction, StreamOf};
use crate::stream::Reader;

/// The instructions of the set `I` in a reader, with their context. It ends after an error.
///
/// ```
/// use opcodec::{Bytes, Decoder, Instruction, Reader};
///
/// #[derive(Debug, PartialEq, Instruction)]
/// #[op(format = Bytes)]
/// enum Op { Nop, #[op(unknown)] Other(u8) }
///
/// let mut decoder = Decoder::<Op>::new(Reader::new(&[0, 9, 0]).strict(), ());
/// assert_eq!(decoder.next(), Some(Ok(Op::Nop)));
/// assert_eq!(decoder.position(), 1);
/// assert!(decoder.next().unwrap().is_err());
/// assert_eq!(decoder.next(), None);
/// ```
pub struct Decoder<'a, I: Instruction<'a>> {
    reader: Reader<'a, StreamOf<'a, I>>,
    context: I::Context,
}

impl<'a, I: Instruction<'a>> Decoder<'a, I> {
    /// A decoder of all that remains of `reader`.
    #[inline]
    pub fn new(reader: Reader<'a, StreamOf<'a, I>>, context: I::Context) -> Self {
        const { assert!(!I::__SELECTED, "a set with `select` can only be nested in another") };
        Self { reader, context }
    }

    /// The same decoder, but refusing unknown opcodes, enumerants and mask bits.
    #[must_use]
    pub fn strict(self) -> Self {
        Self { reader: self.reader.strict(), ..self }
    }

    /// Where the next instruction starts, in units of the stream.
    #[inline]
    pub fn position(&self) -> u64 {
        self.reader.position()
    }

    /// What is still to be decoded.
    #[cfg(feature = "verify")]
    pub(crate) fn reader(&self) -> Reader<'a, StreamOf<'a, I>> {
        self.reader
    }

    /// Goes on in other code, with the context that it has.
    #[cfg(feature = "text")]
    pub(crate) fn resume(&mut self, reader: Reader<'a, StreamOf<'a, I>>) {
        self.reader = reader;
    }

    /// The context, as the instructions so far have left it.
    #[inline]
    pub fn context(&self) -> &I::Context {
        &self.context
    }

    /// Lends each instruction to `f`. A `for` loop that matches on them is as fast, but one that lends
    /// them to another function copies each first.
    ///
    /// ```
    /// use opcodec::{Bytes, Error, Instruction};
    ///
    /// #[derive(Instruction)]
    /// #[op(format = Bytes)]
    /// struct Add(u8);
    ///
    /// let mut sum = 0;
    /// Add::decode_all(&[0, 2, 0, 3]).try_each(|Add(amount)| Ok::<_, Error>(sum += amount))?;
    /// assert_eq!(sum, 5);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The first error of decoding or of `f`.
    #[inline]
    pub fn try_each<E: From<Error>>(
        &mut self,
        mut f: impl FnMut(&I) -> Result<(), E>,
    ) -> Result<(), E> {
        while !self.reader.is_empty() {
            match &I::__decode::<true>(&mut self.reader, Access::Iterating(&mut self.context)) {
                Ok(op) => f(op)?,
                Err(error) => return Err((*error).into()),
            }
        }
        Ok(())
    }

    /// Like [`next`](Iterator::next), but calls the visitor's method for the instruction. See
    /// [`Dispatch`] for an example.
    #[inline]
    pub fn dispatch<V>(&mut self, visitor: &mut V) -> Option<Result<I::Output, Error>>
    where
        I: Dispatch<'a, V>,
    {
        if self.reader.is_empty() {
            return None;
        }
        if let Some(output) = I::__dispatch(&mut self.reader, &mut self.context, visitor) {
            return Some(Ok(output));
        }
        let error = error_at::<I>(self.reader.__apart(), &self.context);
        self.reader.end_here();
        Some(Err(error))
    }

    #[inline(always)]
    fn decode_next(&mut self) -> Option<Result<I, Error>> {
        if self.reader.is_empty() {
            return None;
        }
        Some(I::__decode::<false>(&mut self.reader, Access::Iterating(&mut self.context)))
    }

    /// A call writes the item where its caller wants it. Inlined, a large one would be copied twice.
    /// It also keeps the decoder's frame off the stack of a tool that recurses into bodies.
    #[inline(never)]
    pub(crate) fn decode_next_apart(&mut self) -> Option<Result<I, Error>> {
        self.decode_next()
    }
}

impl<'a, I: Instruction<'a>> Iterator for Decoder<'a, I> {
    type Item = Result<I, Error>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if I::__IS_TABLED { self.decode_next_apart() } else { self.decode_next() }
    }
}

impl<'a, I: Instruction<'a>> FusedIterator for Decoder<'a, I> {}

impl<'a, I: Instruction<'a, Context: Clone>> Clone for Decoder<'a, I> {
    fn clone(&self) -> Self {
        Self { reader: self.reader, context: self.context.clone() }
    }
}

impl<'a, I: Instruction<'a>> fmt::Debug for Decoder<'a, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder").field("position", &self.position()).finish_non_exhaustive()
    }
}
