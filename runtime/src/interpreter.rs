//! The loop that runs code, one handler for each instruction.

use core::fmt;

use crate::codec::Integer;
use crate::error::{Error, ErrorKind};
use crate::frame::{Access, Fault};
use crate::instruction::{Instruction, StreamOf};
use crate::schema::Variant;
use crate::stream::Reader;
use crate::target::{Origin, Place, Target};

/// What a handler wants next. See [`Interpret`] for an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
        let mut interpreter = Interpreter::<Self>::new(Reader::new(code), Default::default());
        interpreter.run_while(handlers, |_, _| true)
    }

    /// Decodes one instruction and calls its handler, unless it does not decode.
    #[doc(hidden)]
    fn __step(
        reader: &mut Reader<'a, StreamOf<'a, Self>>,
        cx: Access<'_, Self::Context>,
        handlers: &mut H,
        fault: &mut Fault,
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
}

impl<'a, I: Instruction<'a>> Interpreter<'a, I> {
    /// An interpreter of all that remains of `code`, with no fuel limit. Positions are the reader's.
    #[inline]
    pub fn new(code: Reader<'a, StreamOf<'a, I>>, context: I::Context) -> Self {
        Self { code, context, position: code.position(), fuel: None }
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
        match self.fuel {
            None => self.run_while(handlers, |_, _| true),
            Some(_) => self.run_metered(handlers, |_, _| {}),
        }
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
        self.run_metered(handlers, |reader, cx| {
            if let Ok(op) = I::__decode(&mut { reader }, Access::Shared(cx)) {
                trace(reader.position(), &op);
            }
        })
    }

    #[inline]
    fn run_metered<H>(
        &mut self,
        handlers: &mut H,
        mut before: impl FnMut(Reader<'a, StreamOf<'a, I>>, &I::Context),
    ) -> Result<I::Output, RunError<I::Error>>
    where
        I: Interpret<'a, H>,
    {
        let mut fuel = self.fuel.unwrap_or(u64::MAX);
        let outcome = self.run_while(handlers, |reader, cx| {
            let Some(less) = fuel.checked_sub(1) else { return false };
            fuel = less;
            before(reader, cx);
            true
        });
        self.fuel = self.fuel.and(Some(fuel));
        outcome
    }

    /// The loop. No cold path sees the reader, so that it stays in registers.
    #[inline(always)]
    fn run_while<H>(
        &mut self,
        handlers: &mut H,
        mut may_run: impl FnMut(Reader<'a, StreamOf<'a, I>>, &I::Context) -> bool,
    ) -> Result<I::Output, RunError<I::Error>>
    where
        I: Interpret<'a, H>,
    {
        let (code, mut fault) = (self.code, Fault::Header);
        let Some(mut reader) = code.at(self.position) else {
            return Err(self.fail(self.position, Halt::Undecoded));
        };
        loop {
            let start = reader.position();
            if !may_run(reader, &self.context) {
                return Err(self.fail(start, Halt::Because(RunErrorKind::OutOfFuel)));
            }
            let halt = match I::__step(
                &mut reader,
                Access::Unique(&mut self.context),
                handlers,
                &mut fault,
            ) {
                Some(Ok(Flow::Continue)) => continue,
                Some(Ok(Flow::Jump(position))) => match code.at(position) {
                    Some(there) => {
                        reader.catch_up(&there);
                        continue;
                    }
                    None => Halt::Strayed,
                },
                Some(Ok(Flow::Stop(output))) => {
                    self.position = reader.position();
                    return Ok(output);
                }
                Some(Err(error)) => Halt::Because(RunErrorKind::Handler(error)),
                None => Halt::Undecoded,
            };
            return Err(self.fail(start, halt));
        }
    }

    #[cold]
    #[inline(never)]
    fn fail<E>(&mut self, position: u64, halt: Halt<E>) -> RunError<E> {
        self.position = position;
        let outside = Error::invalid("control runs off the end of the code");
        let reader = self.code.at(position).filter(|reader| !reader.is_empty());
        let decoded = reader.map_or(Err(outside), |mut reader| {
            I::__decode(&mut reader, Access::Shared(&self.context)).map(|op| op.variant())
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

/// Why a run ended before a handler stopped it, and where. See [`Interpreter`] for an example.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RunError<E> {
    /// Only its position, instruction and operand count.
    place: Error,
    kind: RunErrorKind<E>,
}

/// The cause of a [`RunError`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum RunErrorKind<E> {
    /// A handler failed.
    Handler(E),
    /// An instruction does not decode, or control leaves the code.
    Code(ErrorKind),
    /// The fuel ran out before this instruction. With more, the run can go on.
    OutOfFuel,
}

impl<E> RunError<E> {
    /// The cause.
    pub const fn kind(&self) -> &RunErrorKind<E> {
        &self.kind
    }

    /// The cause, to keep.
    pub fn into_kind(self) -> RunErrorKind<E> {
        self.kind
    }

    /// Where the instruction starts, in units of its stream.
    pub fn position(&self) -> u64 {
        self.place.position().unwrap_or_default()
    }

    /// The instruction, if there is a known one at the position.
    pub const fn instruction(&self) -> Option<&'static Variant> {
        self.place.instruction()
    }
}

impl<E: fmt::Display> fmt::Display for RunError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.write_place(f)?;
        match &self.kind {
            RunErrorKind::Handler(error) => error.fmt(f),
            RunErrorKind::Code(kind) => kind.fmt(f),
            RunErrorKind::OutOfFuel => f.write_str("the fuel has run out"),
        }
    }
}

impl<E: fmt::Debug + fmt::Display> core::error::Error for RunError<E> {}
