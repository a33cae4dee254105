//! A value that no longer borrows.

use alloc::boxed::Box;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use super::{Reborrow, Recorder, Value};
use crate::stream::Stored;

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
    pub fn new<V: Value + Reborrow<At<'static> = T>>(value: &V) -> Self {
        Self { recording: Recorder::of(value).into(), value: PhantomData }
    }

    /// The last value that `draft` built, if it is a valid `T`.
    #[cfg(any(feature = "arbitrary", feature = "serde"))]
    pub(super) fn from_draft(draft: super::Draft) -> Result<Self, crate::Error> {
        draft.finish::<T>()?;
        Ok(Self { recording: draft.recorder.bytes.into(), value: PhantomData })
    }

    /// The value, which now borrows from here.
    pub fn get(&self) -> T::At<'_> {
        #[allow(clippy::expect_used, reason = "one derive wrote both the visit and the rebuild")]
        T::__rebuild(&mut self.stored()).expect("the recording is whole")
    }
}

impl<T> Owned<T> {
    pub(crate) fn stored(&self) -> Stored<'_> {
        Stored::new(&self.recording)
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
