//! The context that a list keeps for its elements.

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
}
