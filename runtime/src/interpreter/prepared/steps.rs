//! The steps of prepared code.
//!
//! A step gets all the nodes from its own on. The budget is kept less their number, so that going on to
//! the next node spends one of it at no cost. Only a jump works the budget out, and looks at it.

#![allow(missing_docs, reason = "none of this is public API")]

use core::marker::PhantomData;

use super::program::{Node, Program};
use crate::interpreter::thread::{LARGEST_BUDGET, OTHER_CASE, Steps, other_step, stack_address};
use crate::interpreter::{Flow, Handlers};
use crate::schema::Schema;
use crate::set::{Access, InstructionSet, StreamOfSet};
use crate::stream::Reader;

const MOST_RENEWALS: u64 = 1 << 10;
/// The frames that lie between the start of a burst and a step, where all calls are jumps.
const UNUSED_STACK_BYTES: usize = 1024;

pub(super) type NodeStep<I, H> = fn(&Program<I, H>, &mut H, &[Node<I, H>], i64);

/// What a handler gave. With `None` its instruction did not decode.
pub(super) type Outcome<I, H> =
    Option<Result<Flow<<H as Handlers<I>>::Output>, <H as Handlers<I>>::Error>>;

pub(super) enum Ending<I: InstructionSet, H: Handlers<I>> {
    /// The budget is spent, with the stack at this address.
    Paused { stack: usize },
    /// The last instruction, which ends at `end`, has asked for what no step does.
    Handled { flow: Outcome<I, H>, end: u64 },
}

impl<I: InstructionSet, H: Handlers<I>> Program<I, H> {
    /// Runs from a node for about `budget` instructions, which can be renewed within `most`. Gives the ending,
    /// its body and position, and the instructions that have run.
    #[inline]
    pub(super) fn run_from(
        &self,
        node: usize,
        handlers: &mut H,
        budget: u32,
        most: u64,
    ) -> (Ending<I, H>, u32, u32, u32) {
        let renewals = if budget == LARGEST_BUDGET {
            (most / u64::from(budget) - 1).min(MOST_RENEWALS) as u32
        } else {
            0
        };
        self.renewals.set((renewals, stack_address()));
        if let Some(nodes @ [first, ..]) = self.nodes.get(node..) {
            (first.step)(self, handlers, nodes, i64::from(budget) - nodes.len() as i64);
        }
        let ((body, position, left), (unused, _)) = (self.place.get(), self.renewals.get());
        let spent = i64::from(budget * (renewals - unused + 1)) - left;
        (
            self.ending.take().unwrap_or(Ending::Handled { flow: None, end: 0 }),
            body,
            position,
            spent as u32,
        )
    }

    /// Runs the instruction of the first node, which is of this case. Then it calls `rest`, or jumps.
    #[inline(always)]
    pub(super) fn handle<const CASE: u16>(
        &self,
        handlers: &mut H,
        nodes: &[Node<I, H>],
        bias: i64,
        rest: impl FnOnce(&mut H, &[Node<I, H>]),
    ) {
        let [node, later @ ..] = nodes else { return };
        let mut reader = node.reader();
        let flow = handlers.__handle::<CASE>(&mut reader, Access::Shared(&self.context));
        let (ends_run, has_target) = const { traits_of(I::SET, CASE) };
        let left = bias + later.len() as i64;
        match flow {
            Some(Ok(Flow::Continue)) if !ends_run => rest(handlers, later),
            Some(Ok(Flow::Jump(position))) if has_target => match self.guess(node) {
                Some(there @ [first, ..]) if position == u64::from(first.start) => {
                    self.land(handlers, first, there, left)
                }
                _ => self.jump_elsewhere::<false>(handlers, node, position, left, node.body),
            },
            // A right guess lets the processor go on before it has worked out the place.
            Some(Ok(Flow::Enter { body, position })) if !has_target => match self.guess(node) {
                Some(there @ [first, ..])
                    if (position, body) == (first.start.into(), first.body) =>
                {
                    self.land(handlers, first, there, left)
                }
                _ => self.jump_elsewhere::<true>(handlers, node, position, left, body),
            },
            flow => self.follow(flow, reader.position(), handlers, nodes, left),
        }
    }

    #[inline(always)]
    fn guess(&self, node: &Node<I, H>) -> Option<&[Node<I, H>]> {
        let index = node.branch.get() as usize;
        self.nodes.get(index).and(self.nodes.get(index..))
    }

    /// Goes where the instruction of the first node wants, if the budget allows.
    #[inline(always)]
    fn follow(
        &self,
        flow: Outcome<I, H>,
        end: u64,
        handlers: &mut H,
        nodes: &[Node<I, H>],
        left: i64,
    ) {
        let [node, later @ ..] = nodes else { return };
        match flow {
            Some(Ok(Flow::Continue)) if let [next, ..] = later => {
                self.land(handlers, next, later, left)
            }
            Some(Ok(Flow::Jump(position))) => {
                self.jump::<false>(handlers, node, position, left, node.body)
            }
            Some(Ok(Flow::Enter { body, position })) => {
                self.jump::<false>(handlers, node, position, left, body)
            }
            flow => self.hand_over(flow, end, node, left),
        }
    }

    #[inline(always)]
    fn jump<const LEARNS: bool>(
        &self,
        handlers: &mut H,
        from: &Node<I, H>,
        position: u64,
        left: i64,
        body: u32,
    ) {
        if let Some(index) = self.node_at(body, position)
            && let Some(there @ [first, ..]) = self.nodes.get(index..)
        {
            if LEARNS {
                from.branch.set(index as u32);
            }
            return self.land(handlers, first, there, left);
        }
        self.hand_over(Some(Ok(Flow::Enter { body, position })), 0, from, left);
    }

    /// Out of line, so that a step needs few registers.
    #[inline(never)]
    fn jump_elsewhere<const LEARNS: bool>(
        &self,
        handlers: &mut H,
        from: &Node<I, H>,
        position: u64,
        left: i64,
        body: u32,
    ) {
        self.jump::<LEARNS>(handlers, from, position, left, body);
    }

    #[inline(always)]
    fn land(&self, handlers: &mut H, first: &Node<I, H>, nodes: &[Node<I, H>], left: i64) {
        if left <= 0 {
            return self.renew(handlers, nodes, left);
        }
        (first.step)(self, handlers, nodes, left - nodes.len() as i64);
    }

    #[inline(always)]
    fn hand_over(&self, flow: Outcome<I, H>, end: u64, node: &Node<I, H>, left: i64) {
        // What is replaced is `None`, and dropping it would be a call in every step.
        core::mem::forget(self.ending.replace(Some(Ending::Handled { flow, end })));
        self.leave(node, left);
    }

    /// Being cold, it also moves the paths that call it out of the way.
    #[cold]
    #[inline(never)]
    fn leave(&self, node: &Node<I, H>, left: i64) {
        self.place.set((node.body, node.start, left));
    }

    /// Takes another budget if the last one has used no stack, which is faster than to return for it.
    #[cold]
    #[inline(never)]
    fn renew(&self, handlers: &mut H, nodes: &[Node<I, H>], left: i64) {
        let ([first, ..], stack) = (nodes, own_stack_address()) else { return };
        let (renewals, base) = self.renewals.get();
        if renewals == 0 || stack.abs_diff(base) > UNUSED_STACK_BYTES {
            core::mem::forget(self.ending.replace(Some(Ending::Paused { stack })));
            return self.leave(first, left);
        }
        self.renewals.set((renewals - 1, base));
        (first.step)(self, handlers, nodes, left + i64::from(LARGEST_BUDGET) - nodes.len() as i64);
    }
}

/// A function that takes the address of a local cannot end in a jump.
#[inline(never)]
fn own_stack_address() -> usize {
    stack_address()
}

/// Whether a case is a terminator, and whether it has a target. That of a later form is taken to have one.
const fn traits_of(set: &Schema, case: u16) -> (bool, bool) {
    let Some((_, [variant, ..])) = set.variants.split_at_checked(case as usize) else {
        return (false, true);
    };
    let (mut fields, mut has_target) = (variant.fields, false);
    while let [field, later @ ..] = fields {
        (fields, has_target) = (later, has_target || field.kind.has_branch(false));
    }
    (variant.terminator, has_target)
}

/// The step of any node. It decodes from the body, and looks at the budget.
pub(super) fn general_step<I: InstructionSet, H: Handlers<I>>(
    program: &Program<I, H>,
    handlers: &mut H,
    nodes: &[Node<I, H>],
    bias: i64,
) {
    // In a function of its own, so that nothing of this frame is in use at the jump.
    #[inline(never)]
    fn handle<I: InstructionSet, H: Handlers<I>>(
        program: &Program<I, H>,
        handlers: &mut H,
        node: &Node<I, H>,
    ) -> (Outcome<I, H>, u64) {
        let Some(mut reader) = program.reader(node.body, node.start.into()) else {
            return (None, 0);
        };
        (handle_any::<I, H>(&mut reader, &program.context, handlers), reader.position())
    }

    let [node, ..] = nodes else { return };
    let (flow, end) = handle(program, handlers, node);
    program.follow(flow, end, handlers, nodes, bias + nodes.len() as i64 - 1);
}

/// Decodes the instruction at `reader`, and calls its handler.
pub(super) fn handle_any<I: InstructionSet, H: Handlers<I>>(
    reader: &mut Reader<'_, StreamOfSet<I>>,
    cx: &I::Start,
    handlers: &mut H,
) -> Outcome<I, H> {
    let mut outcome = None;
    let step = H::__find_step::<Once<'_, '_, I, H>>(reader, cx)
        .unwrap_or(other_step::<Once<'_, '_, I, H>>);
    step(&mut outcome, handlers, (reader, cx), 0);
    outcome
}

struct Once<'r, 'c, I, H>(PhantomData<(&'r mut &'c (), I, H)>);

impl<'r, 'c, I: InstructionSet<Start: 'r, Frame: 'r>, H: Handlers<I>> Steps for Once<'r, 'c, I, H> {
    type State = Outcome<I, H>;
    type Handlers = H;
    type Cursor = (&'r mut Reader<'c, StreamOfSet<I>>, &'r I::Start);

    fn step<const CASE: u16>(
        outcome: &mut Self::State,
        handlers: &mut H,
        (reader, cx): Self::Cursor,
        _: u32,
    ) {
        let start = *reader;
        *outcome = handlers.__handle::<CASE>(reader, Access::Shared(cx));
        if outcome.is_none() && CASE != OTHER_CASE {
            *reader = start;
            other_step::<Self>(outcome, handlers, (reader, cx), 0);
        }
    }
}
