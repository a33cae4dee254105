//! One encoding of all the code, with each label where the pass before left it.

use alloc::vec::Vec;

use super::items::{Items, Output, Section};
use super::labels::Failure;
use super::layout::Layout;
use crate::error::Error;
use crate::operand::Place;
use crate::set::{InstructionSet, StreamOfSet};
use crate::stream::Stream;

/// What labels stand for until they have a position. Some short forms refuse zero.
pub(crate) const GUESSES: [i128; 2] = [0, 4];

#[derive(Default)]
pub(crate) struct Pass {
    pub(crate) bytes: Vec<u8>,
    pub(crate) sections: Vec<Section>,
    /// The units of each item, and then the end of the code.
    pub(crate) places: Vec<Place>,
    pub(crate) failures: Vec<Failure>,
}

impl<I: InstructionSet, L: Items<I>> Layout<'_, I, L> {
    /// Encodes everything. Labels ahead are as far off as they were `earlier`, and a branch takes
    /// the units that `least` gives it, if it can. `spare` gives memory.
    pub(super) fn encode(&mut self, earlier: &[Place], least: &[u64], spare: Vec<Place>) -> Pass {
        let (count, address) = (self.items.count(), self.items.origin());
        let mut pass = Pass { places: spare, ..Pass::default() };
        let mut out = Output::new(address, (self.context)());
        let mut section = Section { address, first_item: 0, bytes_end: 0 };
        pass.places.clear();
        pass.places.reserve_exact(count + 1);
        for index in 0..count {
            let aligned = match self.items.variant(index).map_or(1, |variant| variant.align) {
                1 => Ok(()),
                units => out.fill_gap(units.into()),
            };
            let start = out.buffer.position();
            let least = least.get(index).copied().filter(|_| self.items.uses_labels(index));
            let written = self.item(index, (&pass.places, earlier), least.unwrap_or(0), &mut out);
            pass.failures.extend(aligned.and(written).err().map(|error| (index, error)));
            pass.places.push(Place::new(start, out.buffer.position()));
            if let Some(address) = out.new_origin.take() {
                out.bytes.extend_from_slice(out.buffer.as_bytes());
                out.buffer.restart_at(address);
                pass.sections.push(Section { bytes_end: out.bytes.len(), ..section });
                section = Section { address, first_item: index + 1, bytes_end: 0 };
            }
        }
        pass.places.push(Place::new(out.buffer.position(), out.buffer.position()));
        if out.bytes.is_empty() {
            out.bytes = out.buffer.into_bytes();
        } else {
            out.bytes.extend_from_slice(out.buffer.as_bytes());
        }
        pass.sections.push(Section { bytes_end: out.bytes.len(), ..section });
        Pass { bytes: out.bytes, ..pass }
    }

    /// Writes one item, given the places of those before it and the places of the pass before.
    #[inline]
    fn item(
        &mut self,
        index: usize,
        (places, earlier): (&[Place], &[Place]),
        least: u64,
        out: &mut Output<I>,
    ) -> Result<(), Error> {
        let (start, was) = (out.buffer.position(), earlier.get(index).copied());
        let filled = match was {
            _ if !self.items.uses_labels(index) => Ok(()),
            None if !self.items.looks_back(index) => {
                guess_labels(self.items, index, start, &out.context);
                Ok(())
            }
            _ => {
                let (was, pinned) =
                    (was.unwrap_or(Place::new(start, start)), self.items.next_origin(index));
                let position = |bound: usize| match places.get(bound) {
                    Some(place) => Some(place.start()),
                    None if bound == index => Some(start),
                    None if bound > pinned => Some(earlier.get(bound)?.start()),
                    None => Some((earlier.get(bound)?.start() - was.start()).wrapping_add(start)),
                };
                self.items.fill_labels(index, Place::new(start, start + was.size()), position)
            }
        };
        out.can_run |= filled.is_err();
        let written = filled.and_then(|()| self.items.append(index, least, out));
        // An instruction that fails keeps its room, so that other errors are about themselves.
        let room = match was {
            Some(was) if written.is_err() => was.size(),
            Some(_) => 0,
            None => least,
        };
        if let Some(units @ 1..) = (start + room).checked_sub(out.buffer.position()) {
            let _ = out.buffer.append_zeros(units);
        }
        written
    }
}

/// Puts in the guess that makes an instruction shortest, and gives that size.
pub(crate) fn guess_labels<I: InstructionSet>(
    items: &mut impl Items<I>,
    index: usize,
    start: u64,
    context: &I::Start,
) -> u64 {
    let mut best = (u64::MAX, 0);
    for guess in GUESSES {
        items.guess_labels(index, guess);
        best = best.min((items.size(index, start, context).unwrap_or(u64::MAX), guess));
        if best.0.saturating_mul(StreamOfSet::<I>::UNIT_BITS.into()) <= I::SET.granule_bits.into() {
            return best.0;
        }
    }
    items.guess_labels(index, best.1);
    best.0
}
