//! Giving each label a position.
//!
//! An instruction's size can depend on its targets, so the code is encoded until nothing moves. That
//! is once with no labels, and twice if every target has a fixed size. Each pass carries growth
//! forward through all the code, and a sweep between passes carries it backward, so a long chain of
//! branches that push each other over a limit costs no more than a short one.
//!
//! Padding can make sizes go round in a circle: a branch grows, the padding after it shrinks, and the
//! branch fits its short form again. So after a few passes no branch shrinks any more. It keeps its
//! longer form, or its number gets spare chunks.

use alloc::vec::Vec;
use core::ops::Range;

use super::items::Items;
use super::pass::Pass;
use crate::error::Error;
use crate::operand::Place;
use crate::set::InstructionSet;

/// After this many passes no branch shrinks.
const FREE_PASSES: usize = 8;
/// The passes that any code gets, before every branch takes its longest form.
const LEAST_PASSES: usize = 40;
/// Short code gets more passes, up to this many instructions in all.
const PASS_BUDGET: usize = 1 << 22;
/// Sizes that move for this many passes while none grows past its greatest are going in a circle.
const IDLE_PASSES: usize = 8;

const UNSETTLED: Error = Error::invalid(
    "this branch keeps changing its size with the padding near it, and its codec has no longer form \
     to hold it in; move it, or store the target in a codec that takes spare bytes",
);

pub(crate) struct Layout<'l, I: InstructionSet, L> {
    pub(crate) items: &'l mut L,
    /// Gives the context that each pass starts in.
    pub(crate) context: &'l dyn Fn() -> I::Start,
}

impl<I: InstructionSet, L: Items<I>> Layout<'_, I, L> {
    /// The last pass, which has failures if no layout was found.
    pub(crate) fn run(mut self) -> Pass {
        let pass = self.settle(Vec::new(), 1..usize::MAX);
        if pass.failures.is_empty() { pass } else { self.search(&pass).unwrap_or(pass) }
    }

    /// Encodes until nothing moves, with no instruction shorter than `least` says. Each pass after
    /// the first takes its number from `numbers`.
    pub(super) fn settle(&mut self, mut least: Vec<u64>, numbers: Range<usize>) -> Pass {
        let mut pass = self.encode(&[], &least, Vec::new());
        if !self.items.has_labels() {
            return pass;
        }
        let careful_passes = LEAST_PASSES.max(PASS_BUDGET / self.items.count());
        let (mut earlier, mut idle_passes) = (Vec::new(), 0);
        for number in numbers.clone() {
            let spare = core::mem::replace(&mut earlier, pass.places);
            // The sweep's estimate can be wrong, and must not keep a settled layout moving.
            if number >= 2 && idle_passes == 0 {
                self.sweep_back(&(self.context)(), &mut earlier);
            }
            if number == careful_passes {
                least = alloc::vec![u64::MAX; earlier.len()];
            } else if number >= FREE_PASSES {
                idle_passes = if raise(&mut least, &earlier) { 0 } else { idle_passes + 1 };
            }
            pass = self.encode(&earlier, &least, spare);
            if pass.places == earlier {
                break;
            }
            if idle_passes >= IDLE_PASSES || number + 1 == numbers.end {
                self.blame_moving_branch(&mut pass, &earlier);
                break;
            }
        }
        pass
    }

    fn blame_moving_branch(&self, pass: &mut Pass, earlier: &[Place]) {
        let mut sizes = pass.places.iter().zip(earlier).enumerate();
        let moving = sizes
            .find(|(index, (is, was))| self.items.uses_labels(*index) && is.size() != was.size());
        if pass.failures.is_empty() {
            pass.failures.push((moving.map_or(0, |(index, _)| index), UNSETTLED));
        }
    }

    /// Moves `places` by the growth that labels ahead cause, from the last instruction to the first.
    /// It has only the first context, so it is an estimate that the next pass puts right.
    fn sweep_back(&mut self, context: &I::Start, places: &mut [Place]) {
        // The growth of each instruction and of all after it.
        let mut growth = alloc::vec![0; places.len()];
        for index in (0..self.items.count()).rev() {
            let (Some(&at), Some(&later)) = (places.get(index), growth.get(index + 1)) else {
                return;
            };
            let position = |bound: usize| {
                let between = if bound > index { later - growth.get(bound)? } else { 0 };
                Some(places.get(bound)?.start() + between)
            };
            let size = at.size();
            let is_known = self.items.uses_labels(index)
                && self.items.size(index, at.start(), context) == Some(size)
                && self.items.fill_labels(index, at, position).is_ok();
            let grown = is_known.then(|| self.items.size(index, at.start(), context)).flatten();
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
}

/// Raises each least size to the size in `places`, and says whether any rose.
fn raise(least: &mut Vec<u64>, places: &[Place]) -> bool {
    least.resize(places.len(), 0);
    let mut has_risen = false;
    for (least, place) in least.iter_mut().zip(places) {
        has_risen |= place.size() > *least;
        *least = place.size().max(*least);
    }
    has_risen
}
