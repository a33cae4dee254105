//! Giving each label a position.
//!
//! An instruction's size can depend on its targets, so the code is encoded until nothing moves. That
//! is once with no labels, and twice if every target has a fixed size. Each pass carries growth
//! forward through all the code, and a sweep between passes carries it backward, so a long chain of
//! branches that push each other over a limit costs no more than a short one.

use alloc::vec::Vec;

use super::labels::Failure;
use super::{Builder, Built};
use crate::error::Error;
use crate::format::Format;
use crate::instruction::Instruction;
use crate::set::InstructionSet;
use crate::stream::{Buffer, Stream, Writer};
use crate::target::Place;

/// After this many passes no instruction shrinks, since padding can make sizes go round in a circle.
const FREE_PASSES: usize = 8;
/// After this many, every branch takes its longest form.
const CAREFUL_PASSES: usize = 40;
/// Only a codec of variable length, which has no forms to hold it, can keep moving for this long.
const MOST_PASSES: usize = 100;

/// What labels stand for until they have a position. Some short forms refuse zero.
pub(crate) const GUESSES: [i128; 2] = [0, 4];

type StreamOfSet<I> = <<I as InstructionSet>::Frame as Format>::Stream;

/// Why the code cannot be laid out.
pub(crate) struct Failures {
    pub(crate) first: Failure,
    pub(crate) others: Vec<Failure>,
}

/// One encoding of the whole code.
#[derive(Default)]
struct Pass {
    bytes: Vec<u8>,
    /// The units of each instruction, and then the end of the code.
    places: Vec<Place>,
    failures: Vec<Failure>,
}

impl<I: InstructionSet> Builder<I> {
    pub(crate) fn lay_out(&mut self, context: impl Fn() -> I::Start) -> Result<Built, Failures> {
        let (mut pass, mut earlier) = (self.encode(context(), &[], 0, Vec::new()), Vec::new());
        let mut is_settled = self.draft.recorder.label_uses.is_empty();
        for number in 1..MOST_PASSES {
            if is_settled {
                break;
            }
            let spare = core::mem::replace(&mut earlier, pass.places);
            if (2..CAREFUL_PASSES).contains(&number) {
                self.sweep_back(&context(), &mut earlier);
            }
            pass = self.encode(context(), &earlier, number, spare);
            is_settled = pass.places == earlier;
        }
        let unsettled = Error::invalid("the branches' sizes do not settle in 100 passes");
        let unsettled = (!is_settled && pass.failures.is_empty()).then_some((0, unsettled));
        let late = unsettled.into_iter().chain(self.draft.bad_binding());
        let mut failures = pass.failures.into_iter().chain(late).map(|(index, error)| {
            let start = pass.places.get(index).map_or(0, |place| place.start());
            (index, self.locate(error, index, start))
        });
        if let Some(first) = failures.next() {
            return Err(Failures { first, others: failures.collect() });
        }
        let positions = self.draft.positions(&pass.places);
        Ok(Built { bytes: pass.bytes, builder: self.draft.id, positions })
    }

    /// Encodes everything. Labels ahead are as far off as they were `earlier`. `spare` gives memory.
    fn encode(
        &mut self,
        mut context: I::Start,
        earlier: &[Place],
        number: usize,
        spare: Vec<Place>,
    ) -> Pass {
        let mut pass = Pass { places: spare, ..Pass::default() };
        let mut buffer = Buffer::<StreamOfSet<I>>::new();
        pass.places.clear();
        pass.places.reserve_exact(self.draft.items.len() + 1);
        for index in 0..self.draft.items.len() {
            let units = self.variant_at(index).map_or(1, |variant| variant.align);
            let aligned = buffer.append(|writer| {
                writer.align(units.into());
                Ok(())
            });
            let (start, was) = (buffer.position(), earlier.get(index).copied());
            let was_size = was.map_or(0, |was| was.end() - was.start());
            let position = |bound: usize| match pass.places.get(bound) {
                Some(place) => Some(place.start()),
                None => Some(earlier.get(bound)?.start() - was?.start() + start),
            };
            let filled = match was {
                Some(_) => {
                    self.draft.fill_labels(index, Place::new(start, start + was_size), position)
                }
                None => {
                    self.guess_labels(index, start, &context);
                    Ok(())
                }
            };
            let least = match number {
                _ if !self.draft.uses_labels(index) => 0,
                ..FREE_PASSES => 0,
                FREE_PASSES..CAREFUL_PASSES => was_size,
                _ => u64::MAX,
            };
            let written =
                filled.and_then(|()| self.append(index, least, &mut buffer, &mut context));
            if let Err(error) = aligned.and(written) {
                // It keeps its room, so that the other instructions' errors are about themselves.
                let _ = buffer.append(|writer| {
                    writer.write_zeros(was_size);
                    Ok(())
                });
                pass.failures.push((index, error));
            }
            pass.places.push(Place::new(start, buffer.position()));
        }
        pass.places.push(Place::new(buffer.position(), buffer.position()));
        Pass { bytes: buffer.into_bytes(), ..pass }
    }

    /// Puts in the guess that makes the instruction shortest.
    fn guess_labels(&mut self, index: usize, start: u64, context: &I::Start) {
        if !self.draft.uses_labels(index) {
            return;
        }
        let mut size_with = |guess: &i128| {
            self.draft.guess_labels(index, *guess);
            self.size(index, start, 0, context).unwrap_or(u64::MAX)
        };
        let best = GUESSES.into_iter().min_by_key(|guess| size_with(guess));
        self.draft.guess_labels(index, best.unwrap_or(0));
    }

    /// Moves `places` by the growth that labels ahead cause, from the last instruction to the first.
    /// It has only the first context, so it is an estimate that the next pass puts right.
    fn sweep_back(&mut self, context: &I::Start, places: &mut [Place]) {
        // The growth of each instruction and of all after it.
        let mut growth = alloc::vec![0; places.len()];
        for index in (0..self.draft.items.len()).rev() {
            let (Some(&at), Some(&later)) = (places.get(index), growth.get(index + 1)) else {
                return;
            };
            let position = |bound: usize| {
                let between = if bound > index { later - growth.get(bound)? } else { 0 };
                Some(places.get(bound)?.start() + between)
            };
            let size = at.end() - at.start();
            let is_known = self.draft.uses_labels(index)
                && self.size(index, at.start(), 0, context) == Some(size)
                && self.draft.fill_labels(index, at, position).is_ok();
            let grown = is_known.then(|| self.size(index, at.start(), 0, context)).flatten();
            if let Some(total) = growth.get_mut(index) {
                *total = later + grown.map_or(0, |grown| grown.saturating_sub(size));
            }
        }
        let all = growth.first().copied().unwrap_or(0);
        let afters = growth.iter().skip(1).chain([&0]);
        for ((place, before), after) in places.iter_mut().zip(&growth).zip(afters) {
            *place = Place::new(place.start() + all - before, place.end() + all - after);
        }
    }

    /// The units that the instruction would take at `start`.
    fn size(
        &self,
        index: usize,
        start: u64,
        skipped_forms: u16,
        context: &I::Start,
    ) -> Option<u64> {
        let op = I::__rebuild_op(&mut self.draft.recording(index))?;
        let mut counter = Writer::counting_from(start);
        counter.skipped_forms = skipped_forms;
        op.encode_to(&mut counter, context).ok().map(|()| counter.position() - start)
    }

    /// Appends the first form that takes `least` units, or else the longest.
    fn append(
        &self,
        index: usize,
        least: u64,
        buffer: &mut Buffer<StreamOfSet<I>>,
        context: &mut I::Start,
    ) -> Result<(), Error> {
        if self.draft.items.get(index).is_some_and(|item| item.is_raw) {
            return self.append_units(index, buffer, context);
        }
        let forms = self.variant_at(index).map_or(0, |variant| variant.encodings.len());
        let mut skipped_forms = 0;
        for skipped in (0..forms as u16).take_while(|_| least > 0) {
            let Some(size) = self.size(index, buffer.position(), skipped, context) else { break };
            skipped_forms = skipped;
            if size >= least {
                break;
            }
        }
        let op = I::__rebuild_op(&mut self.draft.recording(index));
        let op = op.ok_or(Error::invalid("a list has 2^32 elements or more"))?;
        let follows_all = index > 0 && I::SET.open_ended;
        buffer.append(|writer| {
            (writer.skipped_forms, writer.closed) = (skipped_forms, follows_all);
            op.encode_to(writer, context)
        })?;
        op.update(context);
        Ok(())
    }

    fn append_units(
        &self,
        index: usize,
        buffer: &mut Buffer<StreamOfSet<I>>,
        context: &mut I::Start,
    ) -> Result<(), Error> {
        let start = buffer.position();
        buffer.append(|writer| {
            let mut recording = self.draft.recording(index);
            (0..recording.unsigned().unwrap_or(0)).try_for_each(|_| {
                writer.write(recording.unsigned().unwrap_or(0), StreamOfSet::<I>::UNIT_BITS)
            })
        })?;
        // Units that are no instruction teach nothing.
        let _ = buffer
            .reader()
            .at(start)
            .map(|mut units| I::Op::decode_from(&mut units, context).is_ok());
        Ok(())
    }

    fn variant_at(&self, index: usize) -> Option<&'static crate::schema::Variant> {
        self.draft.items.get(index).filter(|item| !item.is_raw)?;
        I::SET.variants.get(self.draft.recording(index).unsigned()? as usize)
    }

    fn locate(&self, error: Error, index: usize, start: u64) -> Error {
        if error.position().is_some() {
            return error;
        }
        error.in_instruction(self.variant_at(index)).at::<StreamOfSet<I>>(start)
    }
}
