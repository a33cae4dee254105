//! The nodes of prepared code: one for each instruction, and one for the end of each body.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::Cell;
use core::ops::Range;

use super::fusion::{Fusions, LONGEST_SEQUENCE};
use super::steps::{Ending, NodeStep, general_step};
use crate::error::ErrorKind;
use crate::interpreter::error::Halt;
use crate::interpreter::flow::WINDOW_BYTES;
use crate::interpreter::{Handlers, RunErrorKind};
use crate::operand::{AnyTarget, Place};
use crate::reflect::{OperandVisitor, Value};
use crate::schema::{Anchor, Field, Role, Variant};
use crate::set::{Instruction, InstructionSet, StreamOfSet};
use crate::stream::Reader;

/// At most this many instructions run between two looks at the budget. In a debug build each takes stack.
pub(super) const LONGEST_RUN: usize = if cfg!(debug_assertions) { 8 } else { 64 };
const NO_NODE: u32 = u32::MAX;

pub struct Node<I: InstructionSet, H: Handlers<I>> {
    pub(super) step: NodeStep<I, H>,
    /// The code from its start on. Having a fixed length, it is read with no checks.
    pub(super) window: [u8; WINDOW_BYTES],
    pub(super) start: u32,
    pub(super) body: u32,
    /// The node of its first target. With no target, it is the last that it has entered, or else its own.
    pub(super) branch: Cell<u32>,
}

/// What only preparing needs to know of a node.
#[derive(Clone, Copy)]
struct Note {
    /// Whether it needs the general step: it is longer than its window, or a body's end, or the last of a long run.
    is_general: bool,
    ends_run: bool,
    is_replaced: bool,
}

pub(super) struct Body {
    code: Box<[u8]>,
    origin: u64,
    /// The node at each unit from the origin on.
    nodes: Box<[u32]>,
}

pub struct Program<I: InstructionSet, H: Handlers<I>> {
    pub(super) nodes: Vec<Node<I, H>>,
    notes: Vec<Note>,
    pub(super) bodies: Vec<Body>,
    pub(super) context: I::Start,
    /// How a burst ended, in which body and where, and with what left of its budget.
    pub(super) ending: Cell<Option<Ending<I, H>>>,
    pub(super) place: Cell<(u32, u32, i64)>,
    /// How often the burst may still renew its budget, and where the stack was at its start.
    pub(super) renewals: Cell<(u32, usize)>,
}

type Failure<E> = (u64, Halt<E>);

fn refused<E>(position: u64, reason: &'static str) -> Failure<E> {
    (position, Halt::Because(RunErrorKind::Code(ErrorKind::Invalid { reason })))
}

impl<I: InstructionSet, H: Handlers<I>> Node<I, H> {
    #[inline(always)]
    pub(super) fn reader(&self) -> Reader<'_, StreamOfSet<I>> {
        Reader::new(&self.window).moved_to(self.start.into())
    }
}

impl Body {
    #[inline(always)]
    fn node_at(&self, position: u64) -> Option<usize> {
        let offset = usize::try_from(position.wrapping_sub(self.origin)).ok()?;
        self.nodes.get(offset).map(|&node| node as usize)
    }
}

impl<I: InstructionSet, H: Handlers<I>> Program<I, H> {
    pub(super) fn new(context: I::Start) -> Self {
        let (nodes, notes, bodies, ending, place, renewals) = Default::default();
        Self { nodes, notes, bodies, context, ending, place, renewals }
    }

    pub(super) fn reader(&self, body: u32, position: u64) -> Option<Reader<'_, StreamOfSet<I>>> {
        if let Some(index) = self
            .node_at(body, position)
            .filter(|&it| self.notes.get(it).is_some_and(|it| it.is_replaced))
        {
            return self.nodes.get(index).map(Node::reader);
        }
        let body = self.bodies.get(body as usize)?;
        Reader::new(&body.code).moved_to(body.origin).at(position)
    }

    #[inline(always)]
    pub(super) fn node_at(&self, body: u32, position: u64) -> Option<usize> {
        self.bodies.get(body as usize)?.node_at(position).filter(|&node| node < self.nodes.len())
    }

    /// Adds the nodes of a body, whose steps are still to be chosen. If it fails, it adds none.
    pub(super) fn add_body(
        &mut self,
        code: Reader<'_, StreamOfSet<I>>,
    ) -> Result<(), Failure<H::Error>> {
        let (first, origin) = (self.nodes.len(), code.position());
        if origin.max(first as u64).saturating_add(code.remaining()) >= NO_NODE.into() {
            return Err(refused(origin, "prepared code has positions and instructions up to 2^32"));
        }
        let nodes = alloc::vec![NO_NODE; code.remaining() as usize + 1].into();
        let mut body = Body { code: code.peek_bytes().into(), origin, nodes };
        let added = self
            .add_nodes(code, &mut body)
            .and_then(|()| self.resolve_branches(code, first, &body));
        if added.is_err() {
            self.nodes.truncate(first);
            self.notes.truncate(first);
        }
        added.map(|()| self.bodies.push(body))
    }

    fn add_nodes(
        &mut self,
        mut code: Reader<'_, StreamOfSet<I>>,
        body: &mut Body,
    ) -> Result<(), Failure<H::Error>> {
        let mut run = 0;
        loop {
            let (start, index, mut window) =
                (code.position(), self.nodes.len() as u32, [0; WINDOW_BYTES]);
            window.iter_mut().zip(code.peek_bytes()).for_each(|(place, &byte)| *place = byte);
            body.nodes
                .get_mut((start - body.origin) as usize)
                .into_iter()
                .for_each(|it| *it = index);
            let node = Node {
                step: general_step,
                window,
                start: start as u32,
                body: self.bodies.len() as u32,
                branch: index.into(),
            };
            if code.is_empty() {
                self.nodes.push(node);
                self.notes.push(Note { is_general: true, ends_run: true, is_replaced: false });
                return Ok(());
            }
            let op = I::Op::__decode_in(&mut code, &self.context)
                .map_err(|_| (start, Halt::Undecoded))?;
            let mut copy = node.reader();
            let is_same = I::Op::__decode_in(&mut copy, &self.context)
                .is_ok_and(|it| it.__index() == op.__index())
                && copy.position() == code.position();
            run += 1;
            let is_general = !is_same || op.variant().unknown || run == LONGEST_RUN;
            let ends_run = ends_run(op.variant());
            if is_general || ends_run {
                run = 0;
            }
            self.nodes.push(node);
            self.notes.push(Note { is_general, ends_run, is_replaced: false });
        }
    }

    fn resolve_branches(
        &self,
        code: Reader<'_, StreamOfSet<I>>,
        first: usize,
        body: &Body,
    ) -> Result<(), Failure<H::Error>> {
        for node in self.nodes.iter().skip(first) {
            let start = node.start.into();
            let Some(mut reader) = code.at(start) else { continue };
            let Ok(op) = I::Op::__decode_in(&mut reader, &self.context) else { continue };
            let mut branches =
                Branches { body, at: Place::new(start, reader.position()), first: None };
            op.visit(&mut branches)
                .map_err(|()| refused(start, "its target is no instruction of its body"))?;
            branches.first.inspect(|&first| node.branch.set(first));
        }
        Ok(())
    }

    pub(super) fn choose_steps(&mut self, indices: Range<usize>, fusions: &Fusions<I, H>) {
        for index in indices {
            let notes = self.notes.iter().skip(index).take(LONGEST_SEQUENCE);
            let count = notes.take_while(|note| !note.is_general).count();
            let nodes = self.nodes.get(index..index + count).unwrap_or_default();
            let step = fusions.step_for(nodes, &self.context).unwrap_or(general_step);
            self.nodes.get_mut(index).into_iter().for_each(|node| node.step = step);
        }
    }

    /// Gives the node of the instruction in `place` these bytes. The body keeps its own, so that a jump into the
    /// middle of an instruction finds what an `Interpreter` does.
    pub(super) fn replace(
        &mut self,
        body: u32,
        place: Range<u64>,
        bytes: &[u8; WINDOW_BYTES],
        fusions: &Fusions<I, H>,
    ) -> Option<()> {
        let index = self.node_at(body, place.start)?;
        let (node, note) = (self.nodes.get_mut(index)?, self.notes.get_mut(index)?);
        let mut reader = Reader::new(bytes).moved_to(place.start);
        let new = I::Op::__decode_in(&mut reader, &self.context)
            .ok()
            .filter(|_| reader.position() == place.end)?;
        note.is_general |= note.ends_run && !ends_run(new.variant()) || new.variant().unknown;
        (note.is_replaced, node.window) = (true, *bytes);
        // A guess that the old instruction has learnt can be in another body.
        if self.nodes.get(self.nodes.get(index)?.branch.get() as usize)?.body != body {
            self.nodes.get(index)?.branch.set(index as u32);
        }
        self.choose_steps(index.saturating_sub(LONGEST_SEQUENCE - 1)..index + 1, fusions);
        Some(())
    }
}

/// Whether the step of this variant always looks at the budget.
fn ends_run(variant: &Variant) -> bool {
    variant.terminator && variant.encodings.len() < 2
}

/// Finds the node of an instruction's first branch, and fails if any has none.
struct Branches<'b> {
    body: &'b Body,
    at: Place,
    first: Option<u32>,
}

impl OperandVisitor for Branches<'_> {
    type Error = ();

    fn target(&mut self, target: AnyTarget) -> Result<(), ()> {
        if target.addressing.anchor != Anchor::Elsewhere {
            let node = target.resolve(self.at).and_then(|position| self.body.node_at(position));
            self.first
                .get_or_insert(node.map(|it| it as u32).filter(|&it| it != NO_NODE).ok_or(())?);
        }
        Ok(())
    }

    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), ()> {
        let is_branch = field.role() != Some(Role::Address) && field.within().is_none();
        if is_branch { value.visit(self) } else { Ok(()) }
    }
}
