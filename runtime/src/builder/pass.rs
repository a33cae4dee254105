//! One encoding of all the code, with each label where the pass before left it.

use alloc::vec::Vec;

use super::Builder;
use super::labels::Failure;
use crate::error::Error;
use crate::operand::Place;
use crate::reflect::rewrite::DAMAGED;
use crate::schema::Variant;
use crate::set::{Instruction, InstructionSet, StreamOfSet};
use crate::stream::{Buffer, Stream, Writer};

/// What labels stand for until they have a position. Some short forms refuse zero.
pub(crate) const GUESSES: [i128; 2] = [0, 4];

#[derive(Default)]
pub(super) struct Pass {
    pub(super) bytes: Vec<u8>,
    /// The units of each instruction, and then the end of the code.
    pub(super) places: Vec<Place>,
    pub(super) failures: Vec<Failure>,
}

/// How an instruction is made longer than it need be.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    skipped_forms: u16,
    spare_units: u16,
}

impl Stretch {
    pub(super) const NONE: Self = Self { skipped_forms: 0, spare_units: 0 };

    fn apply<S>(self, writer: &mut Writer<'_, S>) {
        writer.skipped_forms = self.skipped_forms;
        writer.spare_units = self.spare_units;
    }
}

impl<I: InstructionSet> Builder<I> {
    /// Encodes everything. Labels ahead are as far off as they were `earlier`, and a branch takes
    /// the units that `least` gives it, if it can. `spare` gives memory.
    pub(super) fn encode(
        &mut self,
        mut context: I::Start,
        earlier: &[Place],
        least: &[u64],
        spare: Vec<Place>,
    ) -> Pass {
        let mut pass = Pass { places: spare, ..Pass::default() };
        let mut buffer = Buffer::<StreamOfSet<I>>::new();
        let mut can_run = true;
        pass.places.clear();
        pass.places.reserve_exact(self.recorded.items.len() + 1);
        for index in 0..self.recorded.items.len() {
            let variant = self.variant_at(index);
            let aligned = match variant.map_or(1, |variant| variant.align) {
                1 => Ok(()),
                units => Self::fill_gap(units.into(), can_run, &mut buffer, &mut context),
            };
            let (start, was) = (buffer.position(), earlier.get(index).copied());
            let least = least.get(index).copied().filter(|_| self.recorded.uses_labels(index));
            let least = least.unwrap_or(0);
            let position = |bound: usize| match pass.places.get(bound) {
                Some(place) => Some(place.start()),
                None => Some(earlier.get(bound)?.start() - was?.start() + start),
            };
            let filled = match was {
                Some(was) => self.recorded.fill_labels(
                    index,
                    Place::new(start, start + was.size()),
                    position,
                ),
                None => {
                    self.guess_labels(index, start, &context);
                    Ok(())
                }
            };
            let written = filled.and_then(|()| match variant {
                Some(_) => self.append(index, least, &mut buffer, &mut context).and(Ok(variant)),
                None => self.append_units(index, &mut buffer, &mut context),
            });
            can_run = !matches!(written, Ok(Some(Variant { terminator: true, .. })));
            // An instruction that fails keeps its room, so that other errors are about themselves.
            let room = match was {
                Some(was) if written.is_err() => was.size(),
                Some(_) => 0,
                None => least,
            };
            if let Some(units @ 1..) = (start + room).checked_sub(buffer.position()) {
                let _ = buffer.append_zeros(units);
            }
            pass.failures.extend(aligned.and(written).err().map(|error| (index, error)));
            pass.places.push(Place::new(start, buffer.position()));
        }
        pass.places.push(Place::new(buffer.position(), buffer.position()));
        Pass { bytes: buffer.into_bytes(), ..pass }
    }

    /// Puts in the guess that makes the instruction shortest.
    fn guess_labels(&mut self, index: usize, start: u64, context: &I::Start) {
        if !self.recorded.uses_labels(index) {
            return;
        }
        let mut size_with = |guess: &i128| {
            self.recorded.guess_labels(index, *guess);
            self.size(index, start, Stretch::NONE, context).unwrap_or(u64::MAX)
        };
        let best = GUESSES.into_iter().min_by_key(|guess| size_with(guess));
        self.recorded.guess_labels(index, best.unwrap_or(0));
    }

    /// The units that the instruction would take at `start`.
    pub(super) fn size(
        &self,
        index: usize,
        start: u64,
        stretch: Stretch,
        context: &I::Start,
    ) -> Option<u64> {
        let op = I::__rebuild_op(&mut self.recorded.recording(index))?;
        let mut counter = Writer::counting_from(start);
        stretch.apply(&mut counter);
        op.encode_to(&mut counter, context).ok().map(|()| counter.position() - start)
    }

    /// The least stretch that makes the instruction take `least` units, or else the greatest.
    fn stretch_to(&self, least: u64, index: usize, start: u64, context: &I::Start) -> Stretch {
        let forms = self.variant_at(index).map_or(0, |variant| variant.encodings.len());
        let (mut stretch, mut missing) = (Stretch::NONE, least);
        for skipped_forms in 0..forms.max(1) as u16 {
            let longer = Stretch { skipped_forms, spare_units: 0 };
            let Some(size) = self.size(index, start, longer, context) else { break };
            (stretch, missing) = (longer, least.saturating_sub(size));
            if missing == 0 {
                break;
            }
        }
        Stretch { spare_units: u16::try_from(missing).unwrap_or(u16::MAX), ..stretch }
    }

    fn append(
        &self,
        index: usize,
        least: u64,
        buffer: &mut Buffer<StreamOfSet<I>>,
        context: &mut I::Start,
    ) -> Result<(), Error> {
        let stretch = match least {
            0 => Stretch::NONE,
            _ => self.stretch_to(least, index, buffer.position(), context),
        };
        let op = I::__rebuild_op(&mut self.recorded.recording(index));
        let op = op.ok_or(DAMAGED)?;
        let follows_all = index > 0 && I::SET.open_ended;
        buffer.append(|writer| {
            stretch.apply(writer);
            writer.closed = follows_all;
            op.encode_to(writer, context)
        })?;
        op.update(context);
        Ok(())
    }

    /// Appends raw units, and says which instruction they are, if they are one.
    pub(super) fn append_units(
        &self,
        index: usize,
        buffer: &mut Buffer<StreamOfSet<I>>,
        context: &mut I::Start,
    ) -> Result<Option<&'static Variant>, Error> {
        let start = buffer.position();
        buffer.append(|writer| {
            let mut recording = self.recorded.recording(index);
            (0..recording.unsigned().unwrap_or(0)).try_for_each(|_| {
                writer.write(recording.unsigned().unwrap_or(0), StreamOfSet::<I>::UNIT_BITS)
            })
        })?;
        let units = buffer.reader().at(start);
        let op = units.and_then(|mut units| I::Op::decode_from(&mut units, context).ok());
        Ok(op.map(|op| op.variant()))
    }

    /// `None` for raw units.
    pub(super) fn variant_at(&self, index: usize) -> Option<&'static Variant> {
        self.recorded.items.get(index).filter(|item| !item.is_raw)?;
        I::SET.variants.get(self.recorded.recording(index).unsigned()? as usize)
    }
}
