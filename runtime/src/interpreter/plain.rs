//! Running borrowed code as it is, with each instruction decoded when its turn comes.

use core::fmt;
use core::marker::PhantomData;

use super::control::{Hook, Next, Progress};
use super::error::{Halt, RunError};
use super::thread::{Exit, OTHER_CASE, Steps, other_step, stack_address};
use super::{Flow, Interpret, RunErrorKind};
use crate::set::{Access, Instruction, StreamOf};
use crate::stream::{Geometry, Reader};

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
    first: Option<Reader<'a, StreamOf<'a, I>>>,
    others: &'a [Reader<'a, StreamOf<'a, I>>],
    context: I::Context,
    progress: Progress,
}

impl<'a, I: Instruction<'a>> Interpreter<'a, I> {
    /// An interpreter of all that remains of `code`, with no fuel limit. Positions are the reader's.
    #[inline]
    pub fn new(code: Reader<'a, StreamOf<'a, I>>, context: I::Context) -> Self {
        Self { first: Some(code), others: &[], context, progress: Progress::at(code.position()) }
    }

    /// One of several bodies, which [`Flow::Enter`] names by their indices. It starts in the first.
    pub fn of_bodies(bodies: &'a [Reader<'a, StreamOf<'a, I>>], context: I::Context) -> Self {
        let (first, others) = (bodies.first().copied(), bodies.get(1..).unwrap_or_default());
        Self { first, others, context, progress: Progress::at(first.map_or(0, |it| it.position())) }
    }

    controls!(bodies);
    controls!(common: [H] I::Output, I::Error, where I: Interpret<'a, H>);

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
        loop {
            if let Some(output) = self.burst(handlers, u32::MAX)? {
                return Ok(output);
            }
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
        let mut hook = |_: &mut H, next: Next<'a, '_, I>| {
            next.instruction().inspect(|op| trace(next.position(), op));
            Hook::Run
        };
        loop {
            if let Some(output) = self.run_hooked(handlers, &mut hook)? {
                return Ok(output);
            }
        }
    }

    /// Like [`run`](Self::run), but asks `hook` before each instruction. It gives `None` if that pauses.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn run_hooked<H>(
        &mut self,
        handlers: &mut H,
        mut hook: impl FnMut(&mut H, Next<'a, '_, I>) -> Hook,
    ) -> Result<Option<I::Output>, RunError<I::Error>>
    where
        I: Interpret<'a, H>,
    {
        loop {
            let reader = self.reader().filter(|_| self.progress.fuel != Some(0));
            let next = reader.map(|it| Next::new(self.progress.body, it, &self.context));
            match next.map_or(Hook::Run, |next| hook(handlers, next)) {
                Hook::Pause => return Ok(None),
                Hook::Jump(position) => self.progress.advance(position, 1),
                Hook::Run if let output @ Some(_) = self.burst(handlers, 1)? => return Ok(output),
                Hook::Run => {}
            }
        }
    }

    #[inline]
    fn code(&self, body: u32) -> Option<Reader<'a, StreamOf<'a, I>>> {
        body.checked_sub(1).map_or(self.first, |index| self.others.get(index as usize).copied())
    }

    #[inline]
    fn reader(&self) -> Option<Reader<'a, StreamOf<'a, I>>> {
        self.code(self.progress.body)?.at(self.progress.position)
    }

    /// Runs up to `longest` instructions of one body.
    #[inline]
    fn burst<H>(
        &mut self,
        handlers: &mut H,
        longest: u32,
    ) -> Result<Option<I::Output>, RunError<I::Error>>
    where
        I: Interpret<'a, H>,
    {
        let Some((code, reader)) = self.code(self.progress.body).zip(self.reader()) else {
            return Err(self.fail(Halt::Undecoded));
        };
        let allowed = self.progress.allowed().min(longest);
        if allowed == 0 {
            return Err(self.fail(Halt::Because(RunErrorKind::OutOfFuel)));
        }
        let exit = Exit::Paused { stack: 0 };
        let mut run =
            Run::<I, H> { code, context: &mut self.context, exit, position: 0, unused: 0 };
        run.go(reader, handlers, allowed);
        let Run { exit, position, unused, .. } = run;
        self.progress.advance(position, allowed - unused);
        match exit {
            Exit::Paused { stack } => self.progress.adapt_budget(allowed, stack),
            Exit::Stopped(output) => return Ok(Some(output)),
            Exit::Entered { body, position }
                if self.code(body).and_then(|it| it.at(position)).is_some() =>
            {
                (self.progress.body, self.progress.position) = (body, position);
            }
            Exit::Entered { .. } => return Err(self.fail(Halt::Strayed)),
            Exit::Halted(halt) => return Err(self.fail(halt)),
        }
        Ok(None)
    }

    #[cold]
    fn fail<E>(&self, halt: Halt<E>) -> RunError<E> {
        let has_bodies = !self.others.is_empty() || self.progress.body != 0;
        let body = has_bodies.then_some(self.progress.body);
        halt.at::<I>(body, self.progress.position, self.reader(), &self.context)
    }
}

impl<'a, I: Instruction<'a>> fmt::Debug for Interpreter<'a, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.progress.write("Interpreter", f)
    }
}

/// What the steps of one burst share, and how they ended.
struct Run<'r, 'a, I: Interpret<'a, H>, H> {
    code: Reader<'a, StreamOf<'a, I>>,
    context: &'r mut I::Context,
    exit: Exit<I::Output, I::Error>,
    position: u64,
    unused: u32,
}

impl<'r, 'a, I: Interpret<'a, H>, H> Run<'r, 'a, I, H> {
    /// Runs up to `budget` instructions from `reader` on.
    #[inline(always)]
    fn go(&mut self, reader: Reader<'a, StreamOf<'a, I>>, handlers: &mut H, budget: u32) {
        let cursor = self.cursor_of(&reader);
        if budget == 0 {
            return self.pause(cursor);
        }
        match I::__find_step::<Plain<'r, 'a, I, H>>(&reader, self.context) {
            Some(step) => step(self, handlers, cursor, budget),
            None => other_step::<Plain<'r, 'a, I, H>>(self, handlers, cursor, budget),
        }
    }

    /// Steps pass on only the bytes that remain. A stream of bits keeps its position here.
    #[inline(always)]
    fn cursor_of(&mut self, reader: &Reader<'a, StreamOf<'a, I>>) -> &'a [u8] {
        if StreamOf::<I>::PACKED {
            self.position = reader.position();
        }
        reader.cursor()
    }

    #[inline(always)]
    fn reader_at(&self, cursor: &'a [u8]) -> Reader<'a, StreamOf<'a, I>> {
        self.code.with_cursor(cursor, self.position)
    }

    #[inline(always)]
    fn end(&mut self, exit: Exit<I::Output, I::Error>) {
        // What is replaced owns nothing, and dropping it would be a call in every step.
        core::mem::forget(core::mem::replace(&mut self.exit, exit));
    }

    /// Being cold, it also moves the paths that call it out of the way.
    #[cold]
    #[inline(never)]
    fn leave(&mut self, cursor: &'a [u8], unused: u32) {
        (self.position, self.unused) = (self.reader_at(cursor).position(), unused);
    }

    #[cold]
    #[inline(never)]
    fn pause(&mut self, cursor: &'a [u8]) {
        self.end(Exit::Paused { stack: stack_address() });
        self.leave(cursor, 0);
    }
}

struct Plain<'r, 'a, I, H>(PhantomData<(&'r mut (), &'a (), I, H)>);

impl<'r, 'a, I: Interpret<'a, H, Context: 'r>, H> Steps for Plain<'r, 'a, I, H> {
    type State = Run<'r, 'a, I, H>;
    type Handlers = H;
    type Cursor = &'a [u8];

    fn step<const CASE: u16>(
        run: &mut Self::State,
        handlers: &mut H,
        cursor: &'a [u8],
        budget: u32,
    ) {
        let (code, mut reader) = (run.code, run.reader_at(cursor));
        let access = Access::Unique(&mut *run.context);
        let halt = match I::__handle::<CASE>(&mut reader, access, handlers) {
            Some(Ok(Flow::Replace(new))) if !new.fits(I::SCHEMA) => Halt::Misfit,
            Some(Ok(Flow::Continue | Flow::Replace(_))) => {
                return run.go(reader, handlers, budget - 1);
            }
            Some(Ok(Flow::Jump(position))) => match code.at(position) {
                Some(there) => return run.go(there, handlers, budget - 1),
                None => Halt::Strayed,
            },
            Some(Ok(Flow::Enter { body, position })) => {
                run.end(Exit::Entered { body, position });
                return run.leave(cursor, budget - 1);
            }
            Some(Ok(Flow::Stop(output))) => {
                run.end(Exit::Stopped(output));
                (run.position, run.unused) = (reader.position(), budget - 1);
                return;
            }
            Some(Err(error)) => Halt::Because(RunErrorKind::Handler(error)),
            None if CASE == OTHER_CASE => Halt::Undecoded,
            None => return other_step::<Self>(run, handlers, cursor, budget),
        };
        run.end(Exit::Halted(halt));
        run.leave(cursor, budget - 1);
    }
}
