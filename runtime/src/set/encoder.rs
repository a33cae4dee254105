//! A run of instructions, written one after another.

use alloc::vec::Vec;
use core::fmt;

use crate::error::Error;
use crate::schema::Framing;
use crate::set::{Access, Format, Instruction};
use crate::stream::Buffer;

/// Collects instructions of the format `F`, and keeps their context `C` up to date.
///
/// It names no set, so each instruction can borrow from something else.
///
/// ```
/// use opcodec::{Bytes, Encoder, Fixed, Instruction};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op { Nop, Shift(#[op(with = Fixed<5>)] u8) }
///
/// let mut encoder = Encoder::default();
/// encoder.push(&Op::Shift(31))?;
/// assert!(encoder.push(&Op::Shift(32)).is_err());
/// encoder.push(&Op::Nop)?;
/// assert_eq!(encoder.into_bytes(), [1, 31, 0]);
/// # Ok::<(), opcodec::Error>(())
/// ```
pub struct Encoder<F: Format, C = ()> {
    buffer: Buffer<F::Stream>,
    context: C,
    /// Set after an instruction that runs to the end of the stream.
    closed: bool,
}

impl<F: Format, C> Encoder<F, C> {
    /// An encoder that goes on after what `buffer` holds, such as a file's header.
    pub fn new(buffer: Buffer<F::Stream>, context: C) -> Self {
        Self { buffer, context, closed: false }
    }

    /// Appends an instruction, and updates the context.
    ///
    /// # Errors
    ///
    /// As [`Instruction::encode_to`]. Output and context are then unchanged.
    #[inline]
    pub fn push<'a, I>(&mut self, op: &I) -> Result<(), Error>
    where
        I: Instruction<'a, Format = F, Context = C>,
    {
        if self.try_push(op) { Ok(()) } else { self.grow_and_push(op) }
    }

    #[inline(always)]
    fn try_push<'a, I: Instruction<'a, Format = F, Context = C>>(&mut self, op: &I) -> bool {
        let pushed = self.buffer.try_append(
            #[inline(always)]
            |writer| {
                writer.closed = F::FRAMING == Framing::Rest && self.closed;
                matches!(op.__encode(writer, Access::Unique(&mut self.context)), Ok(true))
            },
        );
        if F::FRAMING == Framing::Rest {
            self.closed |= pushed;
        }
        pushed
    }

    /// Finds the error, or else the lack of room, that stopped [`try_push`](Self::try_push).
    #[cold]
    #[inline(never)]
    fn grow_and_push<'a, I>(&mut self, op: &I) -> Result<(), Error>
    where
        I: Instruction<'a, Format = F, Context = C>,
    {
        self.buffer.make_room_for(|writer| {
            writer.closed = self.closed;
            op.encode_to(writer, &self.context)
        })?;
        self.try_push(op)
            .then_some(())
            .ok_or(Error::invalid("a codec gave two results for one value"))
    }

    /// The context, as the instructions so far have left it.
    pub fn context(&self) -> &C {
        &self.context
    }

    /// The output so far.
    pub fn buffer(&self) -> &Buffer<F::Stream> {
        &self.buffer
    }

    /// The output. A bit stream's last byte is padded with zeros.
    pub fn into_bytes(self) -> Vec<u8> {
        self.buffer.into_bytes()
    }

    /// Moves what is encoded so far to `output`, and goes on at the same position and context. Call
    /// it every so often to encode any amount in little memory. A bit stream keeps its last part of a
    /// byte, which [`into_bytes`](Self::into_bytes) gives at the end.
    ///
    /// ```
    /// use opcodec::{Bytes, Encoder, Instruction};
    ///
    /// #[derive(Instruction)]
    /// #[op(format = Bytes)]
    /// struct Load(#[op(align = 2)] u16);
    ///
    /// let (mut encoder, mut file) = (Encoder::default(), Vec::new());
    /// for value in [7, 8] {
    ///     encoder.push(&Load(value))?;
    ///     encoder.write_to(&mut file)?;
    /// }
    /// assert_eq!(file, [0, 0, 7, 0, 0, 0, 8, 0]);
    /// # Ok::<(), std::io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `output`, which may have taken a part. The encoder then still has it all.
    #[cfg(feature = "std")]
    pub fn write_to(&mut self, mut output: impl std::io::Write) -> std::io::Result<()> {
        self.buffer.drain_to(&mut output)
    }
}

impl<F: Format, C: Default> Default for Encoder<F, C> {
    fn default() -> Self {
        Self::new(Buffer::new(), C::default())
    }
}

impl<F: Format, C> fmt::Debug for Encoder<F, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Encoder").field("buffer", &self.buffer).finish_non_exhaustive()
    }
}
