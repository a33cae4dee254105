//! State that earlier instructions leave for later ones.

use crate::error::Error;
use crate::stream::{Reader, Stream};

/// What earlier instructions taught the reader, or the writer.
///
/// A set names its context with `#[op(context = Type)]`. Its attributes read it as `cx`, and a
/// variant's `then` changes it, after decoding and after encoding alike.
///
/// ```
/// use opcodec::{Bytes, Context, Instruction, List};
///
/// #[derive(Default)]
/// struct Shape { lanes: u8 }
///
/// impl Context for Shape {}
///
/// #[derive(Debug, PartialEq, Instruction)]
/// #[op(format = Bytes, context = Shape)]
/// enum Op<'a> {
///     #[op(then = cx.lanes = lanes)]
///     SetLanes { lanes: u8 },
///     Vector { #[op(len = cx.lanes)] values: List<'a, u8> },
/// }
///
/// let vector = Op::decode_all(&[0, 2, 1, 8, 9]).last().unwrap()?;
/// assert_eq!(vector, Op::Vector { values: List::new(&[8, 9]) });
/// # Ok::<(), opcodec::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the context of an instruction set",
    note = "add `impl opcodec::Context for {Self} {{}}`"
)]
pub trait Context {
    /// The version of the set that `#[op(versions = ...)]` is compared with. The default is the latest.
    #[inline]
    fn version(&self) -> u32 {
        u32::MAX
    }

    /// The context that is nothing but this version, if the type has one.
    #[doc(hidden)]
    fn __of_version(_: u32) -> Option<Self>
    where
        Self: Sized,
    {
        None
    }
}

impl Context for () {}

/// A context that is only a version. Its default is the latest.
///
/// ```
/// use opcodec::{Bytes, Instruction, Version};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes, context = Version)]
/// enum Op { #[op(versions = 2..)] Yield, Halt }
///
/// assert_eq!(Op::Halt.encode_into(&mut [0; 1], &Version(1))?, [0]);
/// assert_eq!(Op::Halt.encode_into(&mut [0; 1], &Version(2))?, [1]);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u32);

impl Default for Version {
    fn default() -> Self {
        Self(u32::MAX)
    }
}

impl Context for Version {
    #[inline]
    fn version(&self) -> u32 {
        self.0
    }

    fn __of_version(version: u32) -> Option<Self> {
        Some(Self(version))
    }
}

/// The context of a decoder, which applies `then` only if it may change it.
#[allow(missing_docs, reason = "it is no public API")]
pub enum Access<'c, C> {
    Shared(&'c C),
    Unique(&'c mut C),
    /// As `Unique`, and a failure ends the reader. That spares an iterator a look at each result.
    Iterating(&'c mut C),
}

#[allow(missing_docs, reason = "it is no public API")]
impl<C> Access<'_, C> {
    #[inline(always)]
    pub fn get(&self) -> &C {
        match self {
            Self::Shared(cx) => cx,
            Self::Unique(cx) | Self::Iterating(cx) => cx,
        }
    }

    #[inline(always)]
    pub fn fail<T, S: Stream>(&self, error: Error, reader: &mut Reader<'_, S>) -> Result<T, Error> {
        if let Self::Iterating(_) = self {
            reader.end_here();
        }
        Err(error)
    }

    #[inline(always)]
    pub fn reborrow(&mut self) -> Access<'_, C> {
        match self {
            Self::Shared(cx) => Access::Shared(cx),
            Self::Unique(cx) | Self::Iterating(cx) => Access::Unique(cx),
        }
    }

    #[inline(always)]
    pub fn get_mut(&mut self) -> Option<&mut C> {
        match self {
            Self::Shared(_) => None,
            Self::Unique(cx) | Self::Iterating(cx) => Some(cx),
        }
    }
}
