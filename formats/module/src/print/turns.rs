//! Prints a large module on two threads, which take turns.
//!
//! Metadata and attributes get their numbers as they are printed. So each thread has numbers of its
//! own, and keeps them in step by skimming the functions that the other prints.

use std::ops::Range;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use super::attributes::SortedLists;
use super::instructions::debug_operands;
use super::out::Sink;
use super::printer::{Printer, State};
use super::structs::Structs;
use crate::error::Error;
use crate::{Body, Constant, ConstantId, GlobalId, InstructionId, Module, Op, Value};

/// So many instructions or nodes make a turn.
const TURN: usize = 2048;

/// A module with fewer of them is not worth a thread.
const MIN_SIZE: usize = 16 * TURN;

/// How many pieces of text the helper can be ahead.
const AHEAD: usize = 16;

enum Turn {
    Globals(Vec<GlobalId>),
    /// What comes between the functions and the nodes.
    Lists,
    Nodes(Range<u32>),
}

enum Message {
    Text(Vec<u8>),
    End(Result<(), Error>),
}

/// The helper takes three turns of five, since the other thread has to write all the text.
fn is_helpers(turn: usize) -> bool {
    matches!(turn % 5, 1 | 2 | 4)
}

fn size(module: &Module, id: GlobalId) -> usize {
    1 + module[id].body().map_or(0, Body::instruction_count)
}

/// The order of predecessors can depend on who has printed a block's address, which skimming misses.
fn suits_two_threads(module: &Module) -> bool {
    let is_address = |index| matches!(&module.constants[ConstantId::at(index)], Constant::Expression(it) if it.op == Op::BlockAddress);
    module.globals().map(|(id, _)| size(module, id)).sum::<usize>() + module.metadata.len()
        >= MIN_SIZE
        && !(0..module.constants.len()).any(is_address)
        && thread::available_parallelism().is_ok_and(|count| count.get() > 1)
}

pub(super) fn print(
    module: &Module,
    lists: &SortedLists,
    remarks: &[String],
    sink: &mut Sink<'_>,
) -> Result<(), Error> {
    thread::scope(|scope| {
        let (sender, receiver) = sync_channel(AHEAD);
        let spawn =
            || thread::Builder::new().spawn_scoped(scope, move || help(module, lists, &sender));
        let has_helper = suits_two_threads(module) && spawn().is_ok();
        let mut printer =
            Printer::new(module, lists, State::new(module, Structs::of(module)), sink);
        printer.head(remarks);
        printer.each_turn(|printer, index, turn| {
            if has_helper && is_helpers(index) {
                printer.skim(turn);
                printer.relay(&receiver);
            } else {
                printer.turn(turn);
            }
        });
        printer.finish().1
    })
}

/// It stops once the receiver is gone.
fn help(module: &Module, lists: &SortedLists, sender: &SyncSender<Message>) {
    let mut sink = |text: &[u8]| sender.send(Message::Text(text.to_vec())).is_ok();
    let state = State::new(module, Structs::for_references(module));
    let mut printer = Printer::new(module, lists, state, &mut sink);
    printer.each_turn(|printer, index, turn| {
        if !is_helpers(index) {
            return printer.skim(turn);
        }
        printer.turn(turn);
        printer.out.pass(&[]);
        _ = sender.send(Message::End(printer.outcome()));
    });
}

impl Printer<'_> {
    fn each_turn(&mut self, mut take: impl FnMut(&mut Self, usize, &Turn)) {
        let (module, mut indices) = (self.module, 0..);
        let mut take = |this: &mut Self, turn| {
            if let Some(index) = indices.next().filter(|_| this.goes_on()) {
                take(this, index, &turn);
            }
        };
        let (mut globals, mut filled) = (Vec::new(), 0);
        for id in super::globals::by_kind(module).concat() {
            globals.push(id);
            filled += size(module, id);
            // A turn ends only at a function, so that it has all of any other kind.
            if filled >= TURN && module[id].function().is_some() {
                take(self, Turn::Globals(std::mem::take(&mut globals)));
                filled = 0;
            }
        }
        take(self, Turn::Globals(globals));
        take(self, Turn::Lists);
        let count = self.state.metadata.count();
        for first in (0..count).step_by(TURN) {
            take(self, Turn::Nodes(first..count.min(first.saturating_add(TURN as u32))));
        }
    }

    fn turn(&mut self, turn: &Turn) {
        match turn {
            Turn::Globals(ids) => self.globals(ids),
            Turn::Lists => {
                self.attribute_sets();
                self.named_metadata();
            }
            Turn::Nodes(numbers) => self.nodes(numbers.clone()),
        }
    }

    /// Writes the text of the helper's next turn.
    fn relay(&mut self, receiver: &Receiver<Message>) {
        while self.goes_on() {
            match receiver.recv() {
                Ok(Message::Text(text)) => self.out.pass(&text),
                Ok(Message::End(outcome)) => {
                    return outcome.unwrap_or_else(|error| self.fail(error));
                }
                // The helper has panicked, which the end of its scope passes on.
                Err(_) => self.out.stop(),
            }
        }
    }

    /// Gives out the numbers that printing would.
    fn skim(&mut self, turn: &Turn) {
        let (module, Turn::Globals(ids)) = (self.module, turn) else { return };
        for global in ids.iter().map(|&id| &module[id]) {
            global.attachments.iter().for_each(|it| self.skim_value(Value::Metadata(it.node)));
            global.body().into_iter().for_each(|body| self.skim_body(body));
        }
    }

    fn skim_body(&mut self, body: &Body) {
        let mut bundles: Vec<InstructionId> = Vec::new();
        for id in body.instructions() {
            let (instruction, operands) = body.with_operands(id);
            match instruction.op {
                Op::Bundle(_) => {
                    bundles.push(id);
                    continue;
                }
                Op::Debug(kind) => {
                    debug_operands(kind, operands).for_each(|it| self.skim_list(body, it));
                    continue;
                }
                Op::Call(call) => {
                    operands.iter().for_each(|&it| self.skim_list(body, it));
                    if let Some(list) = call.attributes {
                        self.state.attributes.of_list(self.module, list);
                    }
                    let inputs = bundles.drain(..).flat_map(|bundle| body.operands(bundle));
                    inputs.for_each(|&it| self.skim_value(it));
                }
                _ => operands.iter().for_each(|&it| self.skim_value(it)),
            }
            if let Some(location) = body.location(id).filter(|it| it.scope.is_some()) {
                self.state.metadata.number_location(&self.module.metadata, location);
            }
            if !body.attachments.is_empty() {
                body.attachments(id).for_each(|it| self.skim_value(Value::Metadata(it.node)));
            }
        }
    }

    #[inline(always)]
    fn skim_list(&mut self, body: &Body, value: Value) {
        match body.argument_list(value) {
            Some(values) => values.iter().for_each(|&it| self.skim_value(it)),
            None => self.skim_value(value),
        }
    }

    #[inline(always)]
    fn skim_value(&mut self, value: Value) {
        if let Value::Metadata(id) = value {
            self.state.metadata.number(&self.module.metadata, id);
        }
    }
}
