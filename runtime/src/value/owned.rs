//! A value that no longer borrows.

use alloc::boxed::Box;
use core::borrow::Borrow;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use super::{OperandVisitor, Reborrow, Scalar, Stored, Value};
use crate::error::Error;
use crate::schema::Schema;
use crate::stream::{Buffer, Bytes, Reader};

/// An instruction or operand in memory of its own, so that it can outlive what it borrowed.
///
/// It needs no context, and holds even a value that cannot be encoded. A mask is kept as its
/// bits. Two are equal if all their parts are, with floats compared by their bits.
///
/// ```
/// use opcodec::{Bytes, Instruction, Owned};
///
/// #[derive(Debug, PartialEq, Instruction)]
/// #[op(format = Bytes)]
/// struct Print<'a>(&'a str);
///
/// let input = b"\0hi\0".to_vec();
/// let kept: Owned<Print<'static>> = Owned::new(&Print::decode(&input)?);
/// drop(input);
/// assert_eq!(kept.get(), Print("hi"));
/// # Ok::<(), opcodec::Error>(())
/// ```
pub struct Owned<T> {
    recording: Box<[u8]>,
    value: PhantomData<fn() -> T>,
}

impl<T: Reborrow> Owned<T> {
    /// A copy of `value` and of all that it borrows.
    ///
    /// # Panics
    ///
    /// If memory runs out.
    pub fn new<V: Value + Reborrow<At<'static> = T>>(value: &V) -> Self {
        let mut recorder = Recorder(Buffer::new());
        #[allow(clippy::expect_used, reason = "only growing the buffer can fail")]
        value.visit(&mut recorder).expect("out of memory");
        Self { recording: recorder.0.into_bytes().into(), value: PhantomData }
    }

    /// The value, which now borrows from here.
    ///
    /// # Panics
    ///
    /// If it holds a list of 2^32 elements or more.
    pub fn get(&self) -> T::At<'_> {
        #[allow(clippy::expect_used, reason = "one derive wrote both the visit and the rebuild")]
        T::__rebuild(&mut Stored(Reader::new(&self.recording))).expect("a list is too long")
    }
}

struct Recorder(Buffer<Bytes>);

impl Recorder {
    fn number(&mut self, number: u64) -> Result<(), Error> {
        self.0.append(|writer| writer.write_vbr(number, 8))
    }

    fn bytes(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.number(bytes.len() as u64)?;
        self.0.append(|writer| {
            writer.write_bytes(bytes);
            Ok(())
        })
    }
}

impl OperandVisitor for Recorder {
    type Error = Error;

    fn scalar(&mut self, scalar: Scalar<'_>) -> Result<(), Error> {
        match scalar {
            Scalar::Bool(value) => self.number(value.into()),
            Scalar::Unsigned(value) => self.number(value),
            Scalar::Signed(value) => self.number(value as u64),
            Scalar::F32(value) => self.number(value.to_bits().into()),
            Scalar::F64(value) => self.number(value.to_bits()),
            Scalar::Text(text) => self.bytes(text.as_bytes()),
            Scalar::Bytes(bytes) => self.bytes(bytes),
        }
    }

    fn enter(&mut self, _: &'static Schema, index: usize) -> Result<(), Error> {
        self.number(index as u64)
    }

    fn flags(&mut self, _: &'static Schema, bits: u64) -> Result<(), Error> {
        self.number(bits)
    }

    fn optional<T: Value>(&mut self, value: Option<&T>) -> Result<(), Error> {
        self.number(value.is_some().into())?;
        value.map_or(Ok(()), |value| value.visit(self))
    }

    fn list<T: Value>(
        &mut self,
        mut elements: impl ExactSizeIterator<Item = impl Borrow<T>>,
    ) -> Result<(), Error> {
        self.number(elements.len() as u64)?;
        elements.try_for_each(|element| element.borrow().visit(self))
    }
}

impl<T> Clone for Owned<T> {
    fn clone(&self) -> Self {
        Self { recording: self.recording.clone(), value: PhantomData }
    }
}

impl<T> PartialEq for Owned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.recording == other.recording
    }
}

impl<T> Eq for Owned<T> {}

impl<T> Hash for Owned<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.recording.hash(state);
    }
}

impl<T: Reborrow> fmt::Debug for Owned<T>
where
    for<'x> T::At<'x>: Value,
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Owned({})", self.get().display())
    }
}
