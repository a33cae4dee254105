//! Code that is checked and decoded ahead of its runs.

pub(crate) mod fusion;
mod program;
mod steps;

use core::fmt;

use self::fusion::Fusions;
pub use self::fusion::Sequence;
use self::program::{LONGEST_RUN, Program};
use self::steps::{Ending, handle_any};
use super::control::{Hook, Next, Progress};
use super::error::{Halt, RunError};
use super::{Flow, Handlers, RunErrorKind};
use crate::schema::Kind;
use crate::set::{InstructionSet, StreamOfSet};
use crate::stream::{Geometry, Reader};

/// A copy of some bodies, with the step and the branch of each instruction found ahead. It runs as an
/// [`Interpreter`](crate::Interpreter) does, with the same errors and the same fuel, and faster.
///
/// ```
/// use opcodec::{Bytes, Flow, Instruction, Place, Prepared, Reader, sequences};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op { Call(u8), Return, Times(u8), Shift(u8) }
///
/// struct Vm { value: u32, body: u32, callers: Vec<(u32, u64)> }
///
/// type Step = Result<Flow<u32>, ()>;
///
/// impl OpHandler for Vm {
///     type Output = u32;
///     type Error = ();
///
///     fn call(&mut self, at: Place, callee: u8) -> Step {
///         self.callers.push((self.body, at.end()));
///         self.body = callee.into();
///         Ok(Flow::Enter { body: self.body, position: 0 })
///     }
///
///     fn return_(&mut self, _: Place) -> Step {
///         let Some((body, position)) = self.callers.pop() else { return Ok(Flow::Stop(self.value)) };
///         self.body = body;
///         Ok(Flow::Enter { body, position })
///     }
///
///     fn times(&mut self, at: Place, factor: u8) -> Step {
///         self.value *= u32::from(factor);
///         Ok(if factor == 8 { at.replace(&Op::Shift(3)) } else { Flow::Continue })
///     }
///
///     fn shift(&mut self, _: Place, bits: u8) -> Step {
///         self.value <<= bits;
///         Ok(Flow::Continue)
///     }
/// }
///
/// let bodies = [&[0, 1, 0, 1, 1][..], &[2, 8, 1]].map(Reader::new);
/// let mut prepared = Prepared::<Op, Vm>::of_bodies(bodies, ()).unwrap();
/// prepared.fuse(sequences![Op; ["Shift", "Return"]]);
/// assert_eq!(prepared.run(&mut Vm { value: 1, body: 0, callers: Vec::new() }), Ok(64));
/// ```
pub struct Prepared<I: InstructionSet, H: Handlers<I>> {
    program: Program<I, H>,
    fusions: Fusions<I, H>,
    progress: Progress,
}

impl<I: InstructionSet, H: Handlers<I>> Prepared<I, H> {
    /// Prepares all that remains of `code`. Positions are the reader's.
    ///
    /// # Errors
    ///
    /// As [`add_body`](Self::add_body).
    pub fn new(
        code: Reader<'_, StreamOfSet<I>>,
        context: I::Start,
    ) -> Result<Self, RunError<H::Error>> {
        let mut prepared = Self::of_bodies([], context)?;
        prepared.add(code, None)?;
        Ok(prepared)
    }

    /// Prepares several bodies, which [`Flow::Enter`] names by their indices. A run starts in the first.
    ///
    /// # Errors
    ///
    /// As [`add_body`](Self::add_body).
    pub fn of_bodies<'c>(
        bodies: impl IntoIterator<Item = Reader<'c, StreamOfSet<I>>>,
        context: I::Start,
    ) -> Result<Self, RunError<H::Error>> {
        const {
            assert!(
                !StreamOfSet::<I>::PACKED,
                "a stream of bits cannot be prepared; use an `Interpreter`"
            );
            assert!(
                !Kind::Derived(I::SET).changes_context(),
                "a set with a `then` cannot be decoded ahead; use an `Interpreter`"
            );
        };
        let (program, fusions) = (Program::new(context), Fusions::default());
        let mut prepared = Self { program, fusions, progress: Progress::at(0) };
        let mut bodies = bodies.into_iter().peekable();
        while let Some(code) = bodies.next() {
            let index = prepared.program.bodies.len() as u32;
            prepared.add(code, (index > 0 || bodies.peek().is_some()).then_some(index))?;
        }
        Ok(prepared)
    }

    /// Prepares one more body, and gives its index.
    ///
    /// # Errors
    ///
    /// If an instruction does not decode, or a branch leads to none of its body, or positions pass 2^32.
    pub fn add_body(
        &mut self,
        code: Reader<'_, StreamOfSet<I>>,
    ) -> Result<u32, RunError<H::Error>> {
        let index = self.program.bodies.len() as u32;
        self.add(code, Some(index)).and(Ok(index))
    }

    fn add(
        &mut self,
        code: Reader<'_, StreamOfSet<I>>,
        name: Option<u32>,
    ) -> Result<(), RunError<H::Error>> {
        let first = self.program.nodes.len();
        self.program.add_body(code).map_err(|(position, halt)| {
            halt.at::<I::Op<'_>>(name, position, code.at(position), &self.program.context)
        })?;
        if first == 0 {
            self.progress.position = code.position();
        }
        self.program.choose_steps(first..self.program.nodes.len(), &self.fusions);
        Ok(())
    }

    /// Makes one step of each place where the code has one of these [`sequences!`](crate::sequences).
    pub fn fuse(&mut self, sequences: impl IntoIterator<Item = Sequence<I, H>>) -> &mut Self {
        self.fusions.add(sequences);
        self.program.choose_steps(0..self.program.nodes.len(), &self.fusions);
        self
    }

    /// Makes one step of any two instructions. That compiles a function for each pair, so a set can have
    /// up to 32 variants.
    pub fn fuse_pairs(&mut self) -> &mut Self {
        self.fusions.add_pairs();
        self.fuse([])
    }

    controls!(bodies);
    controls!(common: [] H::Output, H::Error, where);

    /// Runs until a handler stops.
    ///
    /// # Errors
    ///
    /// If a handler fails, control leaves the code, or the fuel runs out.
    pub fn run(&mut self, handlers: &mut H) -> Result<H::Output, RunError<H::Error>> {
        loop {
            let Progress { body, position, fuel, budget } = self.progress;
            // A burst looks at its budget only where it jumps, so the last of the fuel goes singly.
            let spare = fuel.unwrap_or(u64::MAX).saturating_sub(LONGEST_RUN as u64);
            let allowed = spare.min(budget.into()) as u32;
            let output = match self.program.node_at(body, position).filter(|_| allowed > 0) {
                Some(node) => self.burst(handlers, node, allowed, spare)?,
                None => self.single(handlers)?,
            };
            if let Some(output) = output {
                return Ok(output);
            }
        }
    }

    /// Like [`run`](Self::run), but asks `hook` before each instruction, which then runs by itself. It
    /// gives `None` if the hook pauses.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn run_hooked(
        &mut self,
        handlers: &mut H,
        mut hook: impl for<'x> FnMut(&mut H, Next<'x, '_, I::Op<'x>>) -> Hook,
    ) -> Result<Option<H::Output>, RunError<H::Error>> {
        loop {
            let reader = self.reader().filter(|_| self.progress.fuel != Some(0));
            let next = reader.map(|it| Next::new(self.progress.body, it, &self.program.context));
            match next.map_or(Hook::Run, |next| hook(handlers, next)) {
                Hook::Pause => return Ok(None),
                Hook::Jump(position) => self.progress.advance(position, 1),
                Hook::Run if let output @ Some(_) = self.single(handlers)? => return Ok(output),
                Hook::Run => {}
            }
        }
    }

    fn reader(&self) -> Option<Reader<'_, StreamOfSet<I>>> {
        self.program.reader(self.progress.body, self.progress.position)
    }

    #[inline]
    fn burst(
        &mut self,
        handlers: &mut H,
        node: usize,
        allowed: u32,
        spare: u64,
    ) -> Result<Option<H::Output>, RunError<H::Error>> {
        let (ending, body, position, spent) = self.program.run_from(node, handlers, allowed, spare);
        self.progress.body = body;
        self.progress.advance(position.into(), spent);
        match ending {
            Ending::Paused { stack } => self.progress.adapt_budget(spent.min(allowed), stack),
            Ending::Handled { flow, end } => return self.settle(flow, end),
        }
        Ok(None)
    }

    /// Runs one instruction from its body's bytes, which needs no node.
    fn single(&mut self, handlers: &mut H) -> Result<Option<H::Output>, RunError<H::Error>> {
        let Some(mut reader) = self.reader() else { return Err(self.fail(Halt::Undecoded)) };
        if self.progress.fuel == Some(0) {
            return Err(self.fail(Halt::Because(RunErrorKind::OutOfFuel)));
        }
        let flow = handle_any::<I, H>(&mut reader, &self.program.context, handlers);
        let end = reader.position();
        self.progress.advance(self.progress.position, 1);
        self.settle(flow, end)
    }

    /// Does what the instruction at the present place has asked for. It ends at `end`.
    fn settle(
        &mut self,
        flow: steps::Outcome<I, H>,
        end: u64,
    ) -> Result<Option<H::Output>, RunError<H::Error>> {
        let Progress { body, position: start, .. } = self.progress;
        let (body, position) = match flow {
            None => return Err(self.fail(Halt::Undecoded)),
            Some(Err(error)) => return Err(self.fail(Halt::Because(RunErrorKind::Handler(error)))),
            Some(Ok(Flow::Stop(output))) => {
                self.progress.position = end;
                return Ok(Some(output));
            }
            Some(Ok(Flow::Continue)) => (body, end),
            Some(Ok(Flow::Jump(position))) => (body, position),
            Some(Ok(Flow::Enter { body, position })) => (body, position),
            Some(Ok(Flow::Replace(new))) if !new.fits(I::SET) => {
                return Err(self.fail(Halt::Misfit));
            }
            Some(Ok(Flow::Replace(new))) => {
                self.program.replace(body, start..end, &new.bytes, &self.fusions);
                (body, end)
            }
        };
        if self.program.reader(body, position).is_none() {
            return Err(self.fail(Halt::Strayed));
        }
        self.enter(body, position);
        Ok(None)
    }

    #[cold]
    fn fail(&self, halt: Halt<H::Error>) -> RunError<H::Error> {
        let Progress { body, position, .. } = self.progress;
        let body = (self.program.bodies.len() > 1 || body != 0).then_some(body);
        halt.at::<I::Op<'_>>(body, position, self.reader(), &self.program.context)
    }
}

impl<I: InstructionSet, H: Handlers<I>> fmt::Debug for Prepared<I, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.progress.write("Prepared", f)
    }
}
