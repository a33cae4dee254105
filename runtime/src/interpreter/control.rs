//! What every loop has: a place, fuel, and a hook between instructions.

use core::fmt;

use super::thread::{FIRST_BUDGET, next_budget};
use crate::set::{Instruction, StreamOf};
use crate::stream::Reader;

/// What a hook wants before an instruction.
///
/// ```
/// use opcodec::{Bytes, Flow, Hook, Instruction, Interpreter, Place, Reader};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// struct Add(u8);
///
/// impl AddHandler for u32 {
///     type Output = ();
///     type Error = ();
///
///     fn add(&mut self, _: Place, amount: u8) -> Result<Flow<()>, ()> {
///         *self += u32::from(amount);
///         Ok(Flow::Continue)
///     }
/// }
///
/// let (mut sum, mut trace) = (0, Vec::new());
/// let mut interpreter = Interpreter::<Add>::new(Reader::new(&[0, 1, 0, 2, 0, 4, 0, 8]), ());
/// let outcome = interpreter.run_hooked(&mut sum, |sum, next| {
///     trace.push(format!("{sum}: {}", next.instruction().unwrap()));
///     if next.position() == 2 { Hook::Pause } else { Hook::Run }
/// });
/// assert_eq!((outcome, trace.join(", ")), (Ok(None), "0: Add 1, 1: Add 2".into()));
/// assert_eq!((interpreter.step(&mut sum), sum), (Ok(None), 3));
/// assert_eq!((interpreter.run_for(&mut sum, 4, |sum| (*sum).into()), sum), (Ok(None), 7));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hook {
    /// Run the instruction.
    Run,
    /// Go to this position of the body in its place, as an interrupt does. That takes the fuel of one
    /// instruction, and the hook is asked there too.
    Jump(u64),
    /// End the run before it. The next run starts there, and asks its hook again.
    Pause,
}

/// The instruction that is about to run, as a [`Hook`] sees it.
pub struct Next<'a, 'c, I: Instruction<'a>> {
    body: u32,
    reader: Reader<'a, StreamOf<'a, I>>,
    context: &'c I::Context,
}

impl<'a, 'c, I: Instruction<'a>> Next<'a, 'c, I> {
    #[inline(always)]
    pub(super) fn new(
        body: u32,
        reader: Reader<'a, StreamOf<'a, I>>,
        context: &'c I::Context,
    ) -> Self {
        Self { body, reader, context }
    }

    /// The index of its body.
    #[inline]
    pub fn body(&self) -> u32 {
        self.body
    }

    /// Where it starts.
    #[inline]
    pub fn position(&self) -> u64 {
        self.reader.position()
    }

    /// The instruction, unless it does not decode.
    pub fn instruction(&self) -> Option<I> {
        self.with_end().map(|(op, _)| op)
    }

    pub(super) fn with_end(&self) -> Option<(I, u64)> {
        let mut reader = self.reader;
        let op = I::__decode_in(&mut reader, self.context).ok()?;
        Some((op, reader.position()))
    }
}

/// How far a run has come.
pub(super) struct Progress {
    pub(super) body: u32,
    pub(super) position: u64,
    pub(super) fuel: Option<u64>,
    /// The instructions that may call each other before the stack is unwound.
    pub(super) budget: u32,
}

impl Progress {
    #[inline]
    pub(super) fn at(position: u64) -> Self {
        Self { body: 0, position, fuel: None, budget: FIRST_BUDGET }
    }

    /// The instructions that the next burst may run.
    #[inline]
    pub(super) fn allowed(&self) -> u32 {
        self.fuel.unwrap_or(u64::MAX).min(self.budget.into()) as u32
    }

    #[inline]
    pub(super) fn advance(&mut self, position: u64, instructions: u32) {
        self.position = position;
        self.fuel = self.fuel.map(|fuel| fuel - u64::from(instructions));
    }

    #[inline]
    pub(super) fn adapt_budget(&mut self, spent: u32, stack: usize) {
        self.budget = next_budget(spent, stack);
    }

    pub(super) fn write(&self, name: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct(name);
        fields.field("body", &self.body).field("position", &self.position);
        fields.field("fuel", &self.fuel).finish_non_exhaustive()
    }
}

/// The methods of a loop that has a `progress` and a `run_hooked`.
macro_rules! controls {
    (bodies) => {
        /// The index of the body that the next run starts in.
        #[inline]
        pub fn body(&self) -> u32 {
            self.progress.body
        }

        /// Makes the next run start at `position` of `body`.
        #[inline]
        pub fn enter(&mut self, body: u32, position: u64) -> &mut Self {
            (self.progress.body, self.progress.position) = (body, position);
            self
        }
    };
    (common: [$($generic:ident)?] $output:ty, $error:ty, where $($bounds:tt)*) => {
        /// Where the next run starts: after the instruction that stopped, or at the one that failed.
        #[inline]
        pub fn position(&self) -> u64 {
            self.progress.position
        }

        /// Makes the next run start at `position`.
        #[inline]
        pub fn set_position(&mut self, position: u64) -> &mut Self {
            self.progress.position = position;
            self
        }

        /// The instructions that may still run, if there is a limit.
        #[inline]
        pub fn fuel(&self) -> Option<u64> {
            self.progress.fuel
        }

        /// Sets the number of instructions that may run, or lifts the limit.
        #[inline]
        pub fn set_fuel(&mut self, fuel: Option<u64>) -> &mut Self {
            self.progress.fuel = fuel;
            self
        }

        /// Runs one instruction, and gives `None` unless that stops. [`Hook`] has an example.
        ///
        /// # Errors
        ///
        /// As [`run`](Self::run).
        pub fn step<$($generic)?>(&mut self, handlers: &mut H) -> Result<Option<$output>, RunError<$error>>
        where
            $($bounds)*
        {
            // The fuel counts it, so that no look at the next instruction can fail.
            let fuel = self.progress.fuel;
            self.progress.fuel = Some(fuel.unwrap_or(1).min(1));
            let outcome = self.run(handlers);
            let spent = u64::from(fuel != Some(0) && self.progress.fuel == Some(0));
            self.progress.fuel = fuel.map(|fuel| fuel - spent);
            match outcome {
                Err(error) if spent == 1 && matches!(error.kind(), RunErrorKind::OutOfFuel) => Ok(None),
                outcome => outcome.map(Some),
            }
        }

        /// Runs until `clock` has gone on by `budget` or more, and then gives `None`. The clock is any cost
        /// that the handlers count, such as cycles. [`Hook`] has an example.
        ///
        /// # Errors
        ///
        /// As [`run`](Self::run), and if the clock falls below its start.
        #[inline]
        pub fn run_for<$($generic)?>(
            &mut self,
            handlers: &mut H,
            budget: u64,
            clock: impl Fn(&H) -> u64,
        ) -> Result<Option<$output>, RunError<$error>>
        where
            $($bounds)*
        {
            let start = clock(handlers);
            let outcome = self.run_hooked(handlers, |handlers, _| {
                if clock(handlers).wrapping_sub(start) < budget { Hook::Run } else { Hook::Pause }
            })?;
            match outcome {
                None if clock(handlers) < start => Err(self.fail(Halt::ClockWentBack)),
                outcome => Ok(outcome),
            }
        }
    };
}
