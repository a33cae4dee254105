//! Sets of instructions: their formats and contexts, and their decoders and encoders.

mod body;
mod context;
mod decoder;
#[cfg(feature = "alloc")]
mod encoder;
mod fault;
#[cfg(feature = "alloc")]
mod file;
#[cfg(feature = "alloc")]
mod file_error;
mod format;
mod instruction;
mod nested;
mod prefixed;
#[cfg(feature = "std")]
mod read_decoder;

#[cfg(feature = "alloc")]
pub(crate) use body::OpIn;
pub use body::{Body, BodyContext, BodySet};
pub use context::{Access, Context, Version};
pub use decoder::Decoder;
#[cfg(feature = "alloc")]
pub use encoder::Encoder;
pub use fault::Fault;
#[cfg(feature = "alloc")]
pub use file::File;
#[cfg(feature = "alloc")]
pub use file_error::FileError;
pub use format::{Format, Header, LengthAndOpcode, Tagged, ToEnd};
pub use instruction::{Dispatch, Instruction, StreamOf, VariantData};
pub use nested::Nested;
pub use prefixed::Prefixed;
#[cfg(feature = "std")]
pub use read_decoder::ReadDecoder;

use crate::reflect::{Reborrow, Value};
use crate::schema::Schema;
use crate::stream::Stored;

pub(crate) type StreamOfSet<I> = <<I as InstructionSet>::Frame as Format>::Stream;

/// A derived set, for generic code that handles instructions of several lifetimes.
///
/// Every set has it whose context and type arguments borrow nothing.
///
/// ```
/// use opcodec::{Bytes, Instruction, InstructionSet};
///
/// fn count<I: InstructionSet<Start = ()>>(file: Vec<u8>) -> usize {
///     I::Op::decode_all(&file).count()
/// }
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// struct Print<'a>(&'a str);
///
/// assert_eq!(count::<Print>(b"\0a\0\0b\0".to_vec()), 2);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a set whose instructions can have any lifetime",
    note = "it needs `#[derive(Instruction)]`, and its context and type arguments must borrow nothing"
)]
pub trait InstructionSet: Value + Reborrow {
    /// The set's format.
    type Frame: Format;
    /// The set's context.
    type Start: Context;
    /// An instruction that borrows for `'x`.
    type Op<'x>: Instruction<'x, Format = Self::Frame, Context = Self::Start>;

    /// The set's schema.
    const SET: &'static Schema;

    #[doc(hidden)]
    fn __rebuild_op<'x>(recording: &mut Stored<'x>) -> Option<Self::Op<'x>>;
}

impl<I, F: Format, C: Context> InstructionSet for I
where
    I: Reborrow + Instruction<'static, Format = F, Context = C>,
    for<'x> I::At<'x>: Instruction<'x, Format = F, Context = C>,
{
    type Frame = F;
    type Start = C;
    type Op<'x> = I::At<'x>;

    const SET: &'static Schema = I::SCHEMA;

    #[inline]
    fn __rebuild_op<'x>(recording: &mut Stored<'x>) -> Option<I::At<'x>> {
        I::__rebuild(recording)
    }
}

/// Takes instructions of the type `Op`.
pub trait Emit<Op> {
    /// Appends one.
    fn __emit(&mut self, op: Op) -> &mut Self;
}
