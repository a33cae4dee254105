//! Threaded dispatch: the step of each instruction ends by calling that of the next.
//!
//! An optimised build makes those calls jumps, each with its own branch prediction. Nothing promises
//! that, so the steps return after a budget of instructions, which follows the stack that they took.

#![allow(missing_docs, reason = "none of this is public API")]

use super::{Flow, Halt, Interpret, RunErrorKind};
use crate::set::{Access, StreamOf};
use crate::stream::{Geometry, Reader};

/// The case of a catch-all, and of input that does not decode.
pub const OTHER_CASE: u16 = u16::MAX;

pub(super) const FIRST_BUDGET: u32 = 8;
/// Each return costs a mispredicted branch, which this many instructions hide.
const LARGEST_BUDGET: usize = 512;
/// The stack that one budget should take, where calls stay calls.
const STACK_BYTES: usize = 4096;

/// Its arguments, which end with a reader's cursor and the budget, all stay in registers.
pub type Step<'a, I, H> = fn(&mut Run<'_, 'a, I, H>, &mut H, &'a [u8], u32);

/// What the steps share, and how they ended.
pub struct Run<'r, 'a, I: Interpret<'a, H>, H> {
    code: Reader<'a, StreamOf<'a, I>>,
    context: &'r mut I::Context,
    pub(super) exit: Exit<I::Output, I::Error>,
    pub(super) position: u64,
    pub(super) unused: u32,
}

pub(super) enum Exit<T, E> {
    /// The budget is spent, with the stack at this address.
    Paused {
        stack: usize,
    },
    Stopped(T),
    Halted(Halt<E>),
}

impl<'r, 'a, I: Interpret<'a, H>, H> Run<'r, 'a, I, H> {
    #[inline]
    pub(super) fn new(code: Reader<'a, StreamOf<'a, I>>, context: &'r mut I::Context) -> Self {
        Self { code, context, exit: Exit::Paused { stack: 0 }, position: 0, unused: 0 }
    }

    /// Runs up to `budget` instructions from `reader` on.
    #[inline(always)]
    pub(super) fn go(
        &mut self,
        reader: Reader<'a, StreamOf<'a, I>>,
        handlers: &mut H,
        budget: u32,
    ) {
        let cursor = self.cursor_of(&reader);
        if budget == 0 {
            return self.pause(cursor);
        }
        match I::__find_step(&reader, self.context) {
            Some(step) => step(self, handlers, cursor, budget),
            None => other_step(self, handlers, cursor, budget),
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

pub fn step<'a, I: Interpret<'a, H>, H, const CASE: u16>(
    run: &mut Run<'_, 'a, I, H>,
    handlers: &mut H,
    cursor: &'a [u8],
    budget: u32,
) {
    let (code, mut reader) = (run.code, run.reader_at(cursor));
    let access = Access::Unique(&mut *run.context);
    let halt = match I::__handle::<CASE>(&mut reader, access, handlers) {
        Some(Ok(Flow::Continue)) => return run.go(reader, handlers, budget - 1),
        Some(Ok(Flow::Jump(position))) => match code.at(position) {
            Some(there) => return run.go(there, handlers, budget - 1),
            None => Halt::Strayed,
        },
        Some(Ok(Flow::Stop(output))) => {
            run.end(Exit::Stopped(output));
            (run.position, run.unused) = (reader.position(), budget - 1);
            return;
        }
        Some(Err(error)) => Halt::Because(RunErrorKind::Handler(error)),
        None if CASE == OTHER_CASE => Halt::Undecoded,
        None => return other_step(run, handlers, cursor, budget),
    };
    run.end(Exit::Halted(halt));
    run.leave(cursor, budget - 1);
}

#[cold]
#[inline(never)]
pub fn other_step<'a, I: Interpret<'a, H>, H>(
    run: &mut Run<'_, 'a, I, H>,
    handlers: &mut H,
    cursor: &'a [u8],
    budget: u32,
) {
    step::<I, H, OTHER_CASE>(run, handlers, cursor, budget);
}

/// The budget after one of `spent` instructions, called from about here, ended at `stack`.
pub(super) fn next_budget(spent: u32, stack: usize) -> u32 {
    let (spent, taken) = (spent as usize, stack.abs_diff(stack_address()).max(1));
    (spent * STACK_BYTES / taken).min(spent * 4).clamp(1, LARGEST_BUDGET) as u32
}

#[inline(always)]
fn stack_address() -> usize {
    let local = 0u8;
    core::ptr::from_ref(core::hint::black_box(&local)).addr()
}
