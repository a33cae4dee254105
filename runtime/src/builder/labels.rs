//! The numbers that labels stand for.

use alloc::vec::Vec;
use core::ops::Range;

use super::{Binding, Recorded};
use crate::error::{Error, ErrorKind};
use crate::operand::{Label, Place};
use crate::reflect::LabelUse;
use crate::schema::Anchor;
use crate::stream::Stored;

const STRAY: Error = Error::invalid("a label of another builder is used here");

pub(super) const STALE: Error = Error::invalid(
    "its target was decoded, and counts from other code than this; give it a label, as `Body::edit` does",
);

/// An error, with the index of its instruction.
pub(crate) type Failure = (usize, Error);

impl Recorded {
    /// The bytes and the label uses that the instruction at `index` has in the recorder.
    pub(super) fn extent(&self, index: usize) -> (Range<usize>, Range<usize>) {
        let ends = |index: Option<usize>| {
            index
                .and_then(|index| self.items.get(index))
                .map(|item| (item.bytes_end, item.uses_end))
        };
        let from = ends(index.checked_sub(1)).unwrap_or_default();
        let to = ends(Some(index)).unwrap_or(from);
        (from.0..to.0, from.1..to.1)
    }

    /// The recording of the instruction at `index`. Past the last it is empty.
    pub(super) fn recording(&self, index: usize) -> Stored<'_> {
        Stored::new(self.recorder.bytes.get(self.extent(index).0).unwrap_or_default())
    }

    pub(super) fn uses_labels(&self, index: usize) -> bool {
        !self.extent(index).1.is_empty()
    }

    pub(super) fn guess_labels(&mut self, index: usize, number: i128) {
        for used in self.recorder.label_uses.get(self.extent(index).1).unwrap_or_default() {
            used.fill(&mut self.recorder.bytes, number);
        }
    }

    /// Puts a number in place of each label of the instruction at `index`. `position` tells where
    /// the instruction of any index starts.
    pub(super) fn fill_labels(
        &mut self,
        index: usize,
        at: Place,
        position: impl Fn(usize) -> Option<u64>,
    ) -> Result<(), Error> {
        for used in self.recorder.label_uses.get(self.extent(index).1).unwrap_or_default() {
            let number = self.number_for(used, at, &position);
            used.fill(
                &mut self.recorder.bytes,
                number.map_err(|it| it.__in_operand(used.operand))?,
            );
        }
        Ok(())
    }

    fn number_for(
        &self,
        &LabelUse { label, addressing, .. }: &LabelUse,
        at: Place,
        position: impl Fn(usize) -> Option<u64>,
    ) -> Result<i128, Error> {
        let position =
            |label| Ok::<_, Error>(i128::from(position(self.bound(label)?).unwrap_or(0)));
        let named = match (self.binding(label)?, addressing.anchor) {
            (Binding::Between { from, to }, Anchor::Elsewhere) => position(to)? - position(from)?,
            (_, Anchor::Elsewhere) => {
                return Err(Error::invalid("it counts from another label, so it takes a distance"));
            }
            _ => position(label)?,
        };
        addressing.number_for(named, at)
    }

    fn binding(&self, label: Label) -> Result<Binding, Error> {
        let binding = self.bindings.get(label.index as usize).filter(|_| label.builder == self.id);
        binding.copied().ok_or(STRAY)
    }

    /// The index of the instruction that `label` stands before.
    fn bound(&self, label: Label) -> Result<usize, Error> {
        match self.binding(label)? {
            Binding::Once(index) => Ok(index),
            Binding::Again(_) => Err(ErrorKind::LabelBoundTwice { label: label.index }.into()),
            Binding::Unbound => Err(ErrorKind::UnboundLabel { label: label.index }.into()),
            Binding::Between { .. } => Err(Error::invalid("it takes a label, and not a distance")),
        }
    }

    pub(super) fn positions(&self, places: &[Place]) -> Vec<Option<u64>> {
        let position = |binding: &Binding| match *binding {
            Binding::Once(index) => places.get(index).map(|place| place.start()),
            _ => None,
        };
        self.bindings.iter().map(position).collect()
    }

    /// A mistake in a label or a branch that no pass finds.
    pub(super) fn bad_binding(&self) -> Option<Failure> {
        let again = |(label, binding): (u32, &Binding)| match *binding {
            Binding::Again(index) => Some((index, ErrorKind::LabelBoundTwice { label }.into())),
            _ => None,
        };
        let stray = self.stray_binding.map(|index| (index, STRAY));
        stray.or(self.stale_target).or_else(|| (0..).zip(&self.bindings).find_map(again))
    }
}
