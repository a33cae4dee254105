//! A builder's instructions, as the items of a layout.

use super::bodies::Conversion;
use super::items::{Items, Output, Stretch};
use super::labels::Failure;
use super::layout::Layout;
use super::{Builder, Built};
use crate::error::Error;
use crate::operand::Place;
use crate::reflect::rewrite::DAMAGED;
use crate::schema::Variant;
use crate::set::{InstructionSet, StreamOfSet};

/// Why the code cannot be laid out.
pub(crate) struct Failures {
    pub(crate) first: Failure,
    pub(crate) others: alloc::vec::Vec<Failure>,
}

impl<I: InstructionSet> Builder<I> {
    pub(crate) fn lay_out(&mut self, context: impl Fn() -> I::Start) -> Result<Built, Failures> {
        if self.recorded.recorder.has_bodies {
            let made = self.make_bodies(context(), &mut Conversion);
            made.map_err(|first| Failures { first, others: Default::default() })?;
        }
        let pass = Layout { items: self, context: &context }.run();
        let failures = pass.failures.into_iter().chain(self.recorded.bad_binding());
        let mut failures = failures.map(|(index, error)| {
            let start = pass.places.get(index).map_or(0, |place| place.start());
            (index, self.locate(error, index, start))
        });
        if let Some(first) = failures.next() {
            return Err(Failures { first, others: failures.collect() });
        }
        let positions = self.recorded.positions(&pass.places);
        Ok(Built { bytes: pass.bytes, builder: self.recorded.id, positions, places: pass.places })
    }

    fn locate(&self, error: Error, index: usize, start: u64) -> Error {
        if error.position().is_some() {
            return error;
        }
        error.in_instruction(self.variant(index)).at::<StreamOfSet<I>>(start)
    }
}

impl<I: InstructionSet> Items<I> for Builder<I> {
    fn count(&self) -> usize {
        self.recorded.items.len()
    }

    fn has_labels(&self) -> bool {
        !self.recorded.recorder.label_uses.is_empty()
    }

    fn uses_labels(&self, index: usize) -> bool {
        self.recorded.uses_labels(index)
    }

    fn variant(&self, index: usize) -> Option<&'static Variant> {
        I::SET.variants.get(self.recorded.recording(index).unsigned()? as usize)
    }

    fn guess_labels(&mut self, index: usize, number: i128) {
        self.recorded.guess_labels(index, number);
    }

    fn fill_labels(
        &mut self,
        index: usize,
        at: Place,
        position: impl Fn(usize) -> Option<u64>,
    ) -> Result<(), Error> {
        self.recorded.fill_labels(index, at, position)
    }

    fn size(&self, index: usize, start: u64, context: &I::Start) -> Option<u64> {
        let op = I::__rebuild_op(&mut self.recorded.recording(index))?;
        Stretch::NONE.size(&op, start, context).ok()
    }

    fn append(&mut self, index: usize, least: u64, out: &mut Output<I>) -> Result<(), Error> {
        let op = I::__rebuild_op(&mut self.recorded.recording(index)).ok_or(DAMAGED)?;
        let stretch = Stretch::NONE.up_to(least, &op, out.buffer.position(), &out.context);
        out.append(&op, stretch)
    }
}
