//! A run of instructions, read one after another.

use core::fmt;
use core::iter::FusedIterator;

use crate::error::Error;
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
    /// What remained before the last instruction. A failure leaves the reader there.
    remained: u64,
}

impl<'a, I: Instruction<'a>> Decoder<'a, I> {
    /// A decoder of all that remains of `reader`.
    #[inline]
    pub fn new(reader: Reader<'a, StreamOf<'a, I>>, context: I::Context) -> Self {
        const { assert!(!I::__SELECTED, "a set with `select` can only be nested in another") };
        Self { reader, context, remained: u64::MAX }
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

    /// The context, as the instructions so far have left it.
    #[inline]
    pub fn context(&self) -> &I::Context {
        &self.context
    }

    /// Lends each instruction to `f`. For a large enum that is faster than a `for` loop, which
    /// moves each one.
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
        if !self.goes_on() {
            return Ok(());
        }
        // A copy can stay in registers.
        let mut reader = self.reader;
        let outcome = loop {
            match &I::__decode(&mut reader, Access::Unique(&mut self.context)) {
                Ok(op) => match f(op) {
                    Ok(()) if !reader.is_empty() => {}
                    outcome => break outcome,
                },
                Err(error) => {
                    self.remained = reader.remaining();
                    break Err((*error).into());
                }
            }
        };
        self.reader.catch_up(&reader);
        outcome
    }

    /// Like [`next`](Iterator::next), but calls the visitor's method for the instruction. See
    /// [`Dispatch`] for an example.
    #[inline]
    pub fn dispatch<V>(&mut self, visitor: &mut V) -> Option<Result<I::Output, Error>>
    where
        I: Dispatch<'a, V>,
    {
        if !self.goes_on() {
            return None;
        }
        // Passed on whole, the result would be copied with the room of its error.
        match I::dispatch(&mut self.reader, &mut self.context, visitor) {
            Ok(output) => Some(Ok(output)),
            Err(error) => {
                core::hint::cold_path();
                Some(Err(error))
            }
        }
    }

    /// A failed decode does not advance the reader, so no progress means an error. This spares `next`
    /// a look at the result.
    #[inline(always)]
    fn goes_on(&mut self) -> bool {
        let remaining = self.reader.remaining();
        core::mem::replace(&mut self.remained, remaining) != remaining && !self.reader.is_empty()
    }
}

impl<'a, I: Instruction<'a>> Iterator for Decoder<'a, I> {
    type Item = Result<I, Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if !self.goes_on() {
            return None;
        }
        Some(I::__decode(&mut self.reader, Access::Unique(&mut self.context)))
    }
}

impl<'a, I: Instruction<'a>> FusedIterator for Decoder<'a, I> {}

impl<'a, I: Instruction<'a, Context: Clone>> Clone for Decoder<'a, I> {
    fn clone(&self) -> Self {
        Self { reader: self.reader, context: self.context.clone(), remained: self.remained }
    }
}

impl<'a, I: Instruction<'a>> fmt::Debug for Decoder<'a, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder").field("position", &self.position()).finish_non_exhaustive()
    }
}
