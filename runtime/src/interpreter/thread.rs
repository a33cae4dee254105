//! Threaded dispatch: the step of each instruction ends by calling that of the next.
//!
//! An optimised build makes those calls jumps, each with its own branch prediction. Nothing promises
//! that, so the steps return after a budget of instructions, which follows the stack that they took.

#![allow(missing_docs, reason = "none of this is public API")]

use super::error::Halt;

/// The case of a catch-all, and of input that does not decode.
pub const OTHER_CASE: u16 = u16::MAX;

pub(super) const FIRST_BUDGET: u32 = 8;
/// Each return costs a mispredicted branch, which this many instructions hide.
pub(super) const LARGEST_BUDGET: u32 = 512;
/// The stack that one budget should take, where calls stay calls.
const STACK_BYTES: usize = 4096;

/// A function for each case of a set. The derive makes a table of them.
pub trait Steps {
    type State;
    type Handlers;
    type Cursor;

    fn step<const CASE: u16>(
        state: &mut Self::State,
        handlers: &mut Self::Handlers,
        cursor: Self::Cursor,
        budget: u32,
    );
}

/// Its arguments, which end with a cursor and the budget, all stay in registers.
pub type Step<T> =
    fn(&mut <T as Steps>::State, &mut <T as Steps>::Handlers, <T as Steps>::Cursor, u32);

#[cold]
#[inline(never)]
pub fn other_step<T: Steps>(
    state: &mut T::State,
    handlers: &mut T::Handlers,
    cursor: T::Cursor,
    budget: u32,
) {
    T::step::<OTHER_CASE>(state, handlers, cursor, budget);
}

pub(super) enum Exit<T, E> {
    /// The budget is spent, with the stack at this address.
    Paused {
        stack: usize,
    },
    Stopped(T),
    /// The last instruction wants to go on there.
    Entered {
        body: u32,
        position: u64,
    },
    Halted(Halt<E>),
}

/// The budget after one of `spent` instructions, called from about here, ended at `stack`.
pub(super) fn next_budget(spent: u32, stack: usize) -> u32 {
    let (spent, taken) = (spent as usize, stack.abs_diff(stack_address()).max(1));
    (spent * STACK_BYTES / taken).min(spent * 4).clamp(1, LARGEST_BUDGET as usize) as u32
}

#[inline(always)]
pub(super) fn stack_address() -> usize {
    let local = 0u8;
    core::ptr::from_ref(core::hint::black_box(&local)).addr()
}
