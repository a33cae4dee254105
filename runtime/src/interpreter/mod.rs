//! The loops that run code, one handler for each instruction.

#[macro_use]
mod control;
mod emulator;
mod error;
mod flow;
mod plain;
#[cfg(feature = "alloc")]
pub(crate) mod prepared;
#[cfg(feature = "alloc")]
mod profile;
pub(crate) mod thread;

pub use self::control::{Hook, Next};
pub use self::emulator::{Emulator, Memory};
pub use self::error::{RunError, RunErrorKind};
pub use self::flow::{Flow, Replacement};
pub use self::plain::Interpreter;
#[cfg(feature = "alloc")]
pub use self::prepared::{Prepared, Sequence};
#[cfg(feature = "alloc")]
pub use self::profile::Profile;
use self::thread::{Step, Steps};
use crate::set::{Access, Instruction, InstructionSet, StreamOf, StreamOfSet};
use crate::stream::Reader;

/// Runs code with the handlers of `H`, each with its own decoding inlined.
///
/// The derive generates the handlers' trait (`OpHandler` for a set `Op`). For a context, a start,
/// a fuel limit or a trace, use an [`Interpreter`]. The same handlers serve an [`Emulator`] and
/// prepared code.
///
/// ```
/// use core::convert::Infallible;
/// use opcodec::{Bytes, Flow, Instruction, Interpret, Place, Rel};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op { Add(u8), JumpBelow { limit: u8, to: Rel<i8> }, Return }
///
/// struct Vm(u32);
///
/// impl OpHandler for Vm {
///     type Output = u32;
///     type Error = Infallible;
///
///     fn add(&mut self, _: Place, amount: u8) -> Result<Flow<u32>, Infallible> {
///         self.0 += u32::from(amount);
///         Ok(Flow::Continue)
///     }
///
///     fn jump_below(&mut self, at: Place, limit: u8, to: Rel<i8>) -> Result<Flow<u32>, Infallible> {
///         Ok(if self.0 < limit.into() { at.jump(to) } else { Flow::Continue })
///     }
///
///     fn return_(&mut self, _: Place) -> Result<Flow<u32>, Infallible> {
///         Ok(Flow::Stop(self.0))
///     }
/// }
///
/// let mut code = Op::builder();
/// let top = code.label_here();
/// code.add(7).jump_below(20, top).return_();
/// assert_eq!(Op::run(&mut Vm(0), &code.finish()?), Ok(21));
/// # Ok::<(), opcodec::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{H}` has no handlers for `{Self}`",
    note = "implement the handler trait that the derive generated beside `{Self}`"
)]
pub trait Interpret<'a, H>: Instruction<'a> {
    /// What a handler stops with.
    type Output;
    /// What a handler fails with.
    type Error;

    /// Runs `code` from its start, in the default context, until a handler stops.
    ///
    /// # Errors
    ///
    /// As [`Interpreter::run`].
    #[inline]
    fn run(handlers: &mut H, code: &'a [u8]) -> Result<Self::Output, RunError<Self::Error>>
    where
        Self::Context: Default,
    {
        Interpreter::<Self>::new(Reader::new(code), Default::default()).run(handlers)
    }

    /// The step for the instruction at `reader`.
    #[doc(hidden)]
    fn __find_step<T: Steps>(
        reader: &Reader<'a, StreamOf<'a, Self>>,
        cx: &Self::Context,
    ) -> Option<Step<T>>;

    /// Decodes an instruction of one case and calls its handler, unless it does not decode.
    #[doc(hidden)]
    fn __handle<const CASE: u16>(
        reader: &mut Reader<'a, StreamOf<'a, Self>>,
        cx: Access<'_, Self::Context>,
        handlers: &mut H,
    ) -> Option<Result<Flow<Self::Output>, Self::Error>>;
}

/// Handlers for the set `I` that keep nothing which an instruction has borrowed. An [`Emulator`] and
/// prepared code decode from copies, so they need this. All such handlers have it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no handlers for `{I}` at every lifetime",
    note = "implement the handler trait that the derive generated beside `{I}`, and copy any operand that it keeps"
)]
pub trait Handlers<I: InstructionSet> {
    /// What a handler stops with.
    type Output;
    /// What a handler fails with.
    type Error;

    #[doc(hidden)]
    fn __find_step<T: Steps>(reader: &Reader<'_, StreamOfSet<I>>, cx: &I::Start)
    -> Option<Step<T>>;

    #[doc(hidden)]
    fn __handle<const CASE: u16>(
        &mut self,
        reader: &mut Reader<'_, StreamOfSet<I>>,
        cx: Access<'_, I::Start>,
    ) -> Option<Result<Flow<Self::Output>, Self::Error>>;
}

#[diagnostic::do_not_recommend]
impl<I: InstructionSet, H, T, E> Handlers<I> for H
where
    for<'x> I::Op<'x>:
        Interpret<'x, H, Output = T, Error = E, Format = I::Frame, Context = I::Start>,
{
    type Output = T;
    type Error = E;

    #[inline(always)]
    fn __find_step<S: Steps>(
        reader: &Reader<'_, StreamOfSet<I>>,
        cx: &I::Start,
    ) -> Option<Step<S>> {
        <I::Op<'_> as Interpret<'_, H>>::__find_step::<S>(reader, cx)
    }

    #[inline(always)]
    fn __handle<const CASE: u16>(
        &mut self,
        reader: &mut Reader<'_, StreamOfSet<I>>,
        cx: Access<'_, I::Start>,
    ) -> Option<Result<Flow<T>, E>> {
        <I::Op<'_> as Interpret<'_, H>>::__handle::<CASE>(reader, cx, self)
    }
}
