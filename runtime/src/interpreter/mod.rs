//! The loop that runs code, one handler for each instruction.

mod error;
pub(crate) mod thread;

use core::fmt;

pub use self::error::{RunError, RunErrorKind};
use self::thread::{Exit, FIRST_BUDGET, Run, Step};
use crate::error::{Error, ErrorKind};
use crate::operand::{Integer, Origin, Place, Target};
use crate::set::{Access, Instruction, StreamOf};
use crate::stream::Reader;

/// What a handler wants next. See [`Interpret`] for an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flow<T> {
    /// Go on with the next instruction.
    Continue,
    /// Go on at this position. [`Place::jump`] makes it from a branch target.
    Jump(u64),
    /// End the run with this value.
    Stop(T),
}

impl Place {
    /// A jump to `target`, which is an operand of the instruction at this place.
    #[inline(always)]
    pub fn jump<T, N: Integer + Copy, O: Origin, const SCALE: i32>(
        self,
        target: Target<N, O, SCALE>,
    ) -> Flow<T> {
        Flow::Jump(target.destination(self))
    }
}

/// Runs code with the handlers of `H`, each with its own decoding inlined.
///
/// The derive generates the handlers' trait (`OpHandler` for a set `Op`). For a context, a start,
/// a fuel limit or a trace, use an [`Interpreter`].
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
    fn __find_step(
        reader: &Reader<'a, StreamOf<'a, Self>>,
        cx: &Self::Context,
    ) -> Option<Step<'a, Self, H>>;

    /// Decodes an instruction of one case and calls its handler, unless it does not decode.
    #[doc(hidden)]
    fn __handle<const CASE: u16>(
        reader: &mut Reader<'a, StreamOf<'a, Self>>,
        cx: Access<'_, Self::Context>,
        handlers: &mut H,
    ) -> Option<Result<Flow<Self::Output>, Self::Error>>;
}

/// A run of code that can start anywhere, be limited or traced, and go on after it has ended.
///
/// ```
/// use opcodec::{Abs, Bytes, Flow, Instruction, Interpreter, Place, Reader, RunErrorKind};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// struct Goto(Abs<u8>);
///
/// impl GotoHandler for () {
///     type Output = ();
///     type Error = ();
///
///     fn goto(&mut self, at: Place, to: Abs<u8>) -> Result<Flow<()>, ()> {
///         Ok(at.jump(to))
///     }
/// }
///
/// let mut interpreter = Interpreter::<Goto>::new(Reader::new(&[0, 2, 0, 0]), ());
/// interpreter.set_position(2).set_fuel(Some(3));
/// let mut trace = Vec::new();
/// let outcome = interpreter.run_traced(&mut (), |at, op| trace.push(format!("{at}: {op}")));
/// assert_eq!(outcome.unwrap_err().kind(), &RunErrorKind::OutOfFuel);
/// assert_eq!(trace, ["2: Goto @0", "0: Goto @2", "2: Goto @0"]);
/// assert_eq!(interpreter.position(), 0);
/// ```
pub struct Interpreter<'a, I: Instruction<'a>> {
    code: Reader<'a, StreamOf<'a, I>>,
    context: I::Context,
    position: u64,
    fuel: Option<u64>,
    /// The instructions that may call each other before the stack is unwound.
    budget: u32,
}

impl<'a, I: Instruction<'a>> Interpreter<'a, I> {
    /// An interpreter of all that remains of `code`, with no fuel limit. Positions are the reader's.
    #[inline]
    pub fn new(code: Reader<'a, StreamOf<'a, I>>, context: I::Context) -> Self {
        Self { code, context, position: code.position(), fuel: None, budget: FIRST_BUDGET }
    }

    /// Where the next run starts: after the instruction that stopped, or at the one that failed.
    #[inline]
    pub fn position(&self) -> u64 {
        self.position
    }

    /// Makes the next run start at `position`.
    #[inline]
    pub fn set_position(&mut self, position: u64) -> &mut Self {
        self.position = position;
        self
    }

    /// The instructions that may still run, if there is a limit.
    #[inline]
    pub fn fuel(&self) -> Option<u64> {
        self.fuel
    }

    /// Sets the number of instructions that may run, or lifts the limit.
    #[inline]
    pub fn set_fuel(&mut self, fuel: Option<u64>) -> &mut Self {
        self.fuel = fuel;
        self
    }

    /// Runs until a handler stops.
    ///
    /// # Errors
    ///
    /// If a handler fails, an instruction does not decode, control leaves the code, or the fuel
    /// runs out.
    #[inline]
    pub fn run<H>(&mut self, handlers: &mut H) -> Result<I::Output, RunError<I::Error>>
    where
        I: Interpret<'a, H>,
    {
        self.run_in_bursts(handlers, u32::MAX, |_, _| {})
    }

    /// Like [`run`](Self::run), but first shows each instruction and its position to `trace`.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn run_traced<H>(
        &mut self,
        handlers: &mut H,
        mut trace: impl FnMut(u64, &I),
    ) -> Result<I::Output, RunError<I::Error>>
    where
        I: Interpret<'a, H>,
    {
        self.run_in_bursts(handlers, 1, |reader, cx| {
            if let Ok(op) = I::__decode_in(&mut { reader }, cx) {
                trace(reader.position(), &op);
            }
        })
    }

    /// Runs at most `longest` instructions after each call of `before`.
    #[inline]
    fn run_in_bursts<H>(
        &mut self,
        handlers: &mut H,
        longest: u32,
        mut before: impl FnMut(Reader<'a, StreamOf<'a, I>>, &I::Context),
    ) -> Result<I::Output, RunError<I::Error>>
    where
        I: Interpret<'a, H>,
    {
        let halt = loop {
            let Some(reader) = self.code.at(self.position) else { break Halt::Undecoded };
            let allowed = self.fuel.unwrap_or(u64::MAX).min(self.budget.min(longest).into()) as u32;
            if allowed == 0 {
                break Halt::Because(RunErrorKind::OutOfFuel);
            }
            before(reader, &self.context);
            let mut run = Run::<I, H>::new(self.code, &mut self.context);
            run.go(reader, handlers, allowed);
            self.position = run.position;
            self.fuel = self.fuel.map(|fuel| fuel - u64::from(allowed - run.unused));
            match run.exit {
                Exit::Paused { stack } => self.budget = thread::next_budget(allowed, stack),
                Exit::Stopped(output) => return Ok(output),
                Exit::Halted(halt) => break halt,
            }
        };
        Err(self.fail(halt))
    }

    #[cold]
    #[inline(never)]
    fn fail<E>(&self, halt: Halt<E>) -> RunError<E> {
        let position = self.position;
        let outside = Error::invalid("control runs off the end of the code");
        let reader = self.code.at(position).filter(|reader| !reader.is_empty());
        let decoded = reader.map_or(Err(outside), |mut reader| {
            I::__decode_in(&mut reader, &self.context).map(|op| op.variant())
        });
        let named = outside.in_instruction(decoded.map_or_else(|error| error.instruction(), Some));
        let (place, kind) = match halt {
            Halt::Because(kind) => (named, kind),
            Halt::Strayed => {
                let reason = "it jumps outside the code";
                (named, RunErrorKind::Code(ErrorKind::Invalid { reason }))
            }
            Halt::Undecoded => {
                let error = decoded.err().unwrap_or(outside);
                (error, RunErrorKind::Code(error.kind()))
            }
        };
        RunError { place: place.at::<StreamOf<'a, I>>(position), kind }
    }
}

enum Halt<E> {
    Undecoded,
    Strayed,
    Because(RunErrorKind<E>),
}

impl<'a, I: Instruction<'a>> fmt::Debug for Interpreter<'a, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Interpreter");
        fields.field("position", &self.position).field("fuel", &self.fuel).finish_non_exhaustive()
    }
}
