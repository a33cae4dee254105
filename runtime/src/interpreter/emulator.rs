//! Running code that lies in the machine's own memory.

use core::fmt;
use core::marker::PhantomData;

use super::control::{Hook, Next, Progress};
use super::error::{Halt, RunError};
use super::thread::{Exit, OTHER_CASE, Steps, other_step, stack_address};
use super::{Flow, Handlers, RunErrorKind};
use crate::error::ErrorKind;
use crate::set::{Access, InstructionSet, StreamOfSet};
use crate::stream::{Geometry, Reader, low_mask};

/// A machine that has its code at its own addresses. [`Emulator`] has an example.
pub trait Memory {
    /// Addresses wrap around at this many bits.
    const ADDRESS_BITS: u32 = 64;

    /// Bytes enough for the longest instruction, such as `[u8; 3]`.
    type Window: AsRef<[u8]>;

    /// The bytes from `address` on, unless no code can be there. An address counts units of the set's stream.
    ///
    /// It can be asked more than once, and for more than the instruction takes, so it must not act as a
    /// read of a device would.
    fn fetch(&self, address: u64) -> Option<Self::Window>;
}

/// A run of code that the machine supplies. Each instruction is fetched when its turn comes, so banks and
/// code that changes itself need nothing more. Positions and targets are the machine's addresses.
///
/// ```
/// use opcodec::{Abs, Bytes, Emulator, Flow, Instruction, Memory, Place};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op { Halt(u8), Bump(Abs<u8>) }
///
/// struct Machine([u8; 256]);
///
/// impl Memory for Machine {
///     const ADDRESS_BITS: u32 = 8;
///     type Window = [u8; 2];
///
///     fn fetch(&self, address: u64) -> Option<[u8; 2]> {
///         Some([0, 1].map(|more| self.0[(address as usize + more) % 256]))
///     }
/// }
///
/// impl OpHandler for Machine {
///     type Output = u8;
///     type Error = ();
///
///     fn halt(&mut self, _: Place, status: u8) -> Result<Flow<u8>, ()> {
///         Ok(Flow::Stop(status))
///     }
///
///     fn bump(&mut self, at: Place, cell: Abs<u8>) -> Result<Flow<u8>, ()> {
///         self.0[cell.resolve(at).ok_or(())? as usize] += 1;
///         Ok(Flow::Continue)
///     }
/// }
///
/// let mut machine = Machine([0; 256]);
/// machine.0[0xfe..].copy_from_slice(&[1, 1]);
/// assert_eq!(Emulator::<Op>::new(0xfe, ()).run(&mut machine), Ok(1));
/// ```
pub struct Emulator<I: InstructionSet> {
    context: I::Start,
    progress: Progress,
}

impl<I: InstructionSet> Emulator<I> {
    /// One that starts at `address`, with no fuel limit.
    pub fn new(address: u64, context: I::Start) -> Self {
        const { assert!(!StreamOfSet::<I>::PACKED, "a stream of bits has no addresses in memory") };
        const {
            assert!(
                !I::SET.open_ended,
                "an instruction that runs to the end of the code has no end in memory"
            )
        };
        Self { context, progress: Progress::at(address) }
    }

    controls!(common: [H] H::Output, H::Error, where H: Handlers<I> + Memory);

    /// Runs until a handler stops.
    ///
    /// # Errors
    ///
    /// If a handler fails, an instruction cannot be fetched or decoded, or the fuel runs out.
    pub fn run<H: Handlers<I> + Memory>(
        &mut self,
        machine: &mut H,
    ) -> Result<H::Output, RunError<H::Error>> {
        loop {
            if let Some(output) = self.run_hooked(machine, |_, _| Hook::Run)? {
                return Ok(output);
            }
        }
    }

    /// Like [`run`](Self::run), but asks `hook` before each instruction. It gives `None` if that pauses.
    /// Each type of hook gets a loop of its own, with the hook inlined.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn run_hooked<H: Handlers<I> + Memory, K>(
        &mut self,
        machine: &mut H,
        hook: K,
    ) -> Result<Option<H::Output>, RunError<H::Error>>
    where
        K: for<'x> FnMut(&mut H, Next<'x, '_, I::Op<'x>>) -> Hook,
    {
        let Self { context, progress } = self;
        let mut run = Run::<I, H, K> { context, hook, exit: None, address: 0, unused: 0 };
        progress.position &= low_mask(H::ADDRESS_BITS);
        let halt = loop {
            let allowed = progress.allowed();
            if allowed == 0 {
                break Halt::Because(RunErrorKind::OutOfFuel);
            }
            run.go(machine, progress.position, allowed);
            let spent = allowed - run.unused;
            progress.advance(run.address, spent);
            match run.exit.take() {
                None => return Ok(None),
                Some(Exit::Paused { stack }) => progress.adapt_budget(spent, stack),
                Some(Exit::Entered { body: 0, position }) => {
                    progress.position = position & low_mask(H::ADDRESS_BITS)
                }
                Some(Exit::Entered { .. }) => break Halt::Strayed,
                Some(Exit::Stopped(output)) => return Ok(Some(output)),
                Some(Exit::Halted(halt)) => break halt,
            }
        };
        let window = machine.fetch(progress.position);
        let reader = window.as_ref().map(|it| reader::<I>(it, progress.position));
        Err(halt.at::<I::Op<'_>>(None, progress.position, reader, &self.context))
    }

    #[cold]
    fn fail<E>(&self, halt: Halt<E>) -> RunError<E> {
        halt.at::<I::Op<'_>>(None, self.progress.position, None, &self.context)
    }
}

impl<I: InstructionSet> fmt::Debug for Emulator<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.progress.write("Emulator", f)
    }
}

#[inline(always)]
fn reader<I: InstructionSet>(
    window: &impl AsRef<[u8]>,
    address: u64,
) -> Reader<'_, StreamOfSet<I>> {
    Reader::new(window.as_ref()).moved_to(address)
}

/// What the steps share, and how they ended. With no exit, the hook has paused them.
struct Run<'r, I: InstructionSet, H: Handlers<I>, K> {
    context: &'r mut I::Start,
    hook: K,
    exit: Option<Exit<H::Output, H::Error>>,
    address: u64,
    unused: u32,
}

impl<'r, I: InstructionSet, H: Handlers<I> + Memory, K> Run<'r, I, H, K>
where
    K: for<'x> FnMut(&mut H, Next<'x, '_, I::Op<'x>>) -> Hook,
{
    #[inline(always)]
    fn go(&mut self, machine: &mut H, address: u64, budget: u32) {
        let address = address & low_mask(H::ADDRESS_BITS);
        if budget == 0 {
            return self.pause(address);
        }
        let wish = match machine.fetch(address) {
            Some(window) => {
                (self.hook)(machine, Next::new(0, reader::<I>(&window, address), self.context))
            }
            None => (self.hook)(machine, Next::new(0, reader::<I>(&[], address), self.context)),
        };
        match wish {
            Hook::Run => {}
            Hook::Pause => return self.leave(address, budget),
            Hook::Jump(position) => {
                return self.end(Exit::Entered { body: 0, position }, address, budget - 1);
            }
        }
        // The hook can have changed the memory.
        let find = |window| {
            H::__find_step::<Fetching<'r, I, H, K>>(&reader::<I>(&window, address), self.context)
        };
        match machine.fetch(address).and_then(find) {
            Some(step) => step(self, machine, address, budget),
            None => other_step::<Fetching<'r, I, H, K>>(self, machine, address, budget),
        }
    }

    #[inline(always)]
    fn end(&mut self, exit: Exit<H::Output, H::Error>, address: u64, unused: u32) {
        // What is replaced is `None`, and dropping it would be a call in every step.
        core::mem::forget(self.exit.replace(exit));
        self.leave(address, unused);
    }

    #[cold]
    #[inline(never)]
    fn leave(&mut self, address: u64, unused: u32) {
        (self.address, self.unused) = (address & low_mask(H::ADDRESS_BITS), unused);
    }

    #[cold]
    #[inline(never)]
    fn pause(&mut self, address: u64) {
        self.end(Exit::Paused { stack: stack_address() }, address, 0);
    }
}

struct Fetching<'r, I, H, K>(PhantomData<(&'r mut (), I, H, K)>);

impl<'r, I: InstructionSet<Start: 'r>, H: Handlers<I> + Memory, K> Steps for Fetching<'r, I, H, K>
where
    K: for<'x> FnMut(&mut H, Next<'x, '_, I::Op<'x>>) -> Hook,
{
    type State = Run<'r, I, H, K>;
    type Handlers = H;
    type Cursor = u64;

    fn step<const CASE: u16>(run: &mut Self::State, machine: &mut H, address: u64, budget: u32) {
        let (flow, next) = match machine.fetch(address) {
            // A short catch-all would take what is the start of a longer instruction.
            Some(window) if window.as_ref().len() < I::SET.lookahead_bits.div_ceil(8) as usize => {
                let halt = Halt::Because(RunErrorKind::Code(ErrorKind::UnexpectedEnd));
                return run.end(Exit::Halted(halt), address, budget - 1);
            }
            Some(window) => {
                let mut reader = reader::<I>(&window, address);
                (
                    machine.__handle::<CASE>(&mut reader, Access::Unique(run.context)),
                    reader.position(),
                )
            }
            None => (None, address),
        };
        let halt = match flow {
            Some(Ok(Flow::Replace(new))) if !new.fits(I::SET) => Halt::Misfit,
            Some(Ok(Flow::Continue | Flow::Replace(_))) => {
                return run.go(machine, next, budget - 1);
            }
            Some(Ok(Flow::Jump(position) | Flow::Enter { body: 0, position })) => {
                return run.go(machine, position, budget - 1);
            }
            Some(Ok(Flow::Enter { .. })) => Halt::Strayed,
            Some(Ok(Flow::Stop(output))) => {
                return run.end(Exit::Stopped(output), next, budget - 1);
            }
            Some(Err(error)) => Halt::Because(RunErrorKind::Handler(error)),
            None if CASE == OTHER_CASE => Halt::Undecoded,
            None => return other_step::<Self>(run, machine, address, budget),
        };
        run.end(Exit::Halted(halt), address, budget - 1);
    }
}
