//! What a layout places: a builder's instructions, or the lines of a text.

use alloc::vec::Vec;

use crate::error::Error;
use crate::operand::Place;
use crate::schema::Variant;
use crate::set::{Instruction, InstructionSet, StreamOfSet};
use crate::stream::{Buffer, Writer};

/// Items of the set `I`, each known by its index.
#[allow(unused_variables, reason = "the names document the parameters")]
pub(crate) trait Items<I: InstructionSet> {
    fn count(&self) -> usize;

    fn has_labels(&self) -> bool;

    fn uses_labels(&self, index: usize) -> bool;

    /// Whether the items before it settle its numbers, so that it needs no guess.
    fn looks_back(&self, index: usize) -> bool {
        false
    }

    /// The address of the first item.
    fn origin(&self) -> u64 {
        0
    }

    /// The first item from `index` on that sets the address, so that growth moves nothing after it.
    fn next_origin(&self, index: usize) -> usize {
        usize::MAX
    }

    /// The instruction that it is, if it is one.
    fn variant(&self, index: usize) -> Option<&'static Variant>;

    /// Puts `number` in the place of each of its labels.
    fn guess_labels(&mut self, index: usize, number: i128);

    /// Puts the true numbers there. `position` tells where the item of any index starts.
    fn fill_labels(
        &mut self,
        index: usize,
        at: Place,
        position: impl Fn(usize) -> Option<u64>,
    ) -> Result<(), Error>;

    /// The units that an instruction would take at `start`.
    fn size(&self, index: usize, start: u64, context: &I::Start) -> Option<u64>;

    /// Writes it, in `least` units or more if it can.
    fn append(&mut self, index: usize, least: u64, out: &mut Output<I>) -> Result<(), Error>;
}

/// A run of the output whose addresses follow one another.
#[derive(Debug, Clone)]
#[cfg_attr(not(feature = "text"), allow(dead_code, reason = "only a text has several"))]
pub(crate) struct Section {
    pub(crate) address: u64,
    pub(crate) first_item: usize,
    /// Where it ends among the bytes of all sections.
    pub(crate) bytes_end: usize,
}

/// What one pass has written.
pub(crate) struct Output<I: InstructionSet> {
    /// The last section.
    pub(crate) buffer: Buffer<StreamOfSet<I>>,
    pub(crate) context: I::Start,
    /// Whether control can go on from the last item.
    pub(crate) can_run: bool,
    /// The address at which the next item is to start a section.
    pub(crate) new_origin: Option<u64>,
    /// The earlier sections.
    pub(crate) bytes: Vec<u8>,
    has_instruction: bool,
}

impl<I: InstructionSet> Output<I> {
    pub(crate) fn new(address: u64, context: I::Start) -> Self {
        Self {
            buffer: Buffer::starting_at(address),
            context,
            can_run: true,
            new_origin: None,
            bytes: Vec::new(),
            has_instruction: false,
        }
    }

    fn is_empty(&self) -> bool {
        !self.has_instruction && self.bytes.is_empty() && self.buffer.as_bytes().is_empty()
    }

    /// Appends an instruction, and lets it change the context.
    pub(crate) fn append(&mut self, op: &I::Op<'_>, stretch: Stretch) -> Result<(), Error> {
        let follows_open_end = I::SET.open_ended && !self.is_empty();
        self.buffer.append(|writer| {
            stretch.apply(writer);
            writer.closed = follows_open_end;
            op.encode_to(writer, &self.context)
        })?;
        op.update(&mut self.context);
        self.can_run = !op.variant().terminator;
        self.has_instruction = true;
        Ok(())
    }
}

/// How an instruction is made longer than it need be.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Stretch {
    pub(crate) skipped_forms: u16,
    pub(crate) spare_units: u16,
}

impl Stretch {
    pub(crate) const NONE: Self = Self { skipped_forms: 0, spare_units: 0 };

    pub(crate) fn apply<S>(self, writer: &mut Writer<'_, S>) {
        writer.skipped_forms = self.skipped_forms;
        writer.spare_units = self.spare_units;
    }

    /// The units that `op` would take at `start`.
    pub(crate) fn size<'a, I: Instruction<'a>>(
        self,
        op: &I,
        start: u64,
        context: &I::Context,
    ) -> Result<u64, Error> {
        let mut counter = Writer::counting_from(start);
        self.apply(&mut counter);
        op.encode_to(&mut counter, context).map(|()| counter.position() - start)
    }

    /// The least stretch from this one on that makes `op` take `least` units, or else the greatest.
    pub(crate) fn up_to<'a, I: Instruction<'a>>(
        self,
        least: u64,
        op: &I,
        start: u64,
        context: &I::Context,
    ) -> Self {
        if least == 0 {
            return self;
        }
        let (mut stretch, mut missing) = (self, least);
        for skipped_forms in self.skipped_forms..op.variant().encodings.len().max(1) as u16 {
            let longer = Self { skipped_forms, spare_units: 0 };
            let Ok(size) = longer.size(op, start, context) else { break };
            (stretch, missing) = (longer, least.saturating_sub(size));
            if missing == 0 {
                break;
            }
        }
        Self { spare_units: u16::try_from(missing).unwrap_or(u16::MAX), ..stretch }
    }
}
