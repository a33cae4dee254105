//! State that earlier instructions leave for later ones.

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
}

/// The context of a [`List`](crate::List)'s elements, given by `#[op(each = ...)]`.
///
/// A list decodes its elements when it is iterated, and the instruction's context has moved on by
/// then. So it keeps its own copy, in 64 bits.
///
/// ```
/// use opcodec::{ElementContext, Version};
///
/// assert_eq!(Version::unpack(Version(3).pack()), Version(3));
/// ```
#[diagnostic::on_unimplemented(
    message = "a `List` cannot keep `{Self}` as the context of its elements",
    note = "let `each` give an unsigned integer or a `bool`, or implement `ElementContext`"
)]
pub trait ElementContext {
    /// All that [`unpack`](Self::unpack) needs.
    fn pack(&self) -> u64;

    /// The context that [`pack`](Self::pack) gave `packed` for.
    fn unpack(packed: u64) -> Self;
}

macro_rules! element_contexts {
    ($($ty:ty: |$value:pat_param| $pack:expr, |$packed:pat_param| $unpack:expr;)*) => {$(
        impl ElementContext for $ty {
            #[inline]
            fn pack(&self) -> u64 {
                let $value = *self;
                $pack
            }

            #[inline]
            fn unpack($packed: u64) -> Self {
                $unpack
            }
        }
    )*};
}

element_contexts! {
    (): |()| 0, |_| Default::default();
    bool: |value| value.into(), |packed| packed != 0;
    u8: |value| value.into(), |packed| packed as u8;
    u16: |value| value.into(), |packed| packed as u16;
    u32: |value| value.into(), |packed| packed as u32;
    u64: |value| value, |packed| packed;
    Version: |Version(number)| number.into(), |packed| Version(packed as u32);
}
