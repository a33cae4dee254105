//! Giving each label a position. A target's size can depend on its value, so the code is encoded
//! until nothing moves: once with no labels, and twice if every target has a fixed size.

use alloc::vec::Vec;

use super::{Binding, Builder, Built, Draft, Replay};
use crate::encoder::Encoder;
use crate::error::{Error, ErrorKind};
use crate::format::Format;
use crate::stream::{Buffer, Reader};
use crate::target::Place;
use crate::value::{LabelUse, Stored};

/// Each pass settles at least one more link of a chain of branches that push each other over a
/// size limit. Real code has chains of two or three.
const MOST_PASSES: usize = 100;

const STRAY: Error = Error::invalid("a label of another builder is used here");

/// An error, with the index of its instruction.
type Failure = (usize, Error);

/// One encoding of the whole code.
struct Pass {
    bytes: Vec<u8>,
    /// Where each instruction starts, and then the end.
    starts: Vec<u64>,
    /// The first label that could not be stored. It may fit once the positions are right.
    misfit: Option<Failure>,
}

impl<I: Replay> Builder<I> {
    pub(crate) fn lay_out(mut self, context: impl Fn() -> I::Start) -> Result<Built, Failure> {
        let mut pass = self.encode(context(), &[])?;
        let mut is_settled = self.draft.recorder.label_uses.is_empty();
        for _ in 1..MOST_PASSES {
            if is_settled {
                break;
            }
            let earlier = pass.starts;
            pass = self.encode(context(), &earlier)?;
            is_settled = pass.starts == earlier;
        }
        if !is_settled {
            return Err((0, Error::invalid("the branches' sizes do not settle in 100 passes")));
        }
        if let Some((index, error)) = pass.misfit.or_else(|| self.draft.bad_binding()) {
            return Err((index, self.locate(error, index, &pass.starts)));
        }
        let position = |binding: &Binding| match *binding {
            Binding::Once(index) => pass.starts.get(index).copied(),
            _ => None,
        };
        let positions = self.draft.bindings.iter().map(position).collect();
        Ok(Built { bytes: pass.bytes, builder: self.draft.id, positions })
    }

    /// Encodes with the labels where the `earlier` pass left them. The first pass stores zeros.
    fn encode(&mut self, context: I::Start, earlier: &[u64]) -> Result<Pass, Failure> {
        let misfit = self.draft.fill_labels(earlier);
        let mut encoder = Encoder::new(Buffer::new(), context);
        let mut starts = Vec::with_capacity(self.draft.ends.len() + 1);
        for index in 0..self.draft.ends.len() {
            starts.push(encoder.buffer().position());
            I::replay(self.draft.recording(index), &mut encoder).map_err(|error| (index, error))?;
        }
        starts.push(encoder.buffer().position());
        Ok(Pass { bytes: encoder.into_bytes(), starts, misfit })
    }

    fn locate(&self, error: Error, index: usize, starts: &[u64]) -> Error {
        let variant = self.draft.recording(index).unsigned();
        let variant = variant.and_then(|variant| I::SET.variants.get(variant as usize));
        let position = starts.get(index).copied().unwrap_or_default();
        error.in_instruction(variant).at::<<I::Frame as Format>::Stream>(position)
    }
}

impl Draft {
    /// The recording of the instruction at `index`. Past the last it is empty.
    fn recording(&self, index: usize) -> Stored<'_> {
        let start = index.checked_sub(1).and_then(|before| self.ends.get(before)).unwrap_or(&0);
        let bytes = self.ends.get(index).and_then(|&end| self.recorder.bytes.get(*start..end));
        Stored(Reader::new(bytes.unwrap_or_default()))
    }

    /// Puts a number in place of each label, or zero if it has none, and gives the first such.
    fn fill_labels(&mut self, starts: &[u64]) -> Option<Failure> {
        let (mut index, mut misfit) = (0, None);
        for used in &self.recorder.label_uses {
            while self.ends.get(index).is_some_and(|&end| end <= used.byte_offset) {
                index += 1;
            }
            let number = self.number_for(used, index, starts).unwrap_or_else(|error| {
                misfit.get_or_insert((index, error.__in_operand(used.operand)));
                0
            });
            used.fill(&mut self.recorder.bytes, number);
        }
        misfit
    }

    fn number_for(&self, used: &LabelUse, index: usize, starts: &[u64]) -> Result<i128, Error> {
        let LabelUse { label, addressing, .. } = *used;
        let bound = match self.bindings.get(label.index as usize) {
            _ if label.builder != self.id => return Err(STRAY),
            Some(&Binding::Once(bound)) => bound,
            Some(Binding::Again(_)) => {
                return Err(ErrorKind::LabelBoundTwice { label: label.index }.into());
            }
            _ => return Err(ErrorKind::UnboundLabel { label: label.index }.into()),
        };
        let (Some(&[start, end, ..]), Some(&position)) = (starts.get(index..), starts.get(bound))
        else {
            return Ok(0);
        };
        let distance = i128::from(position) - addressing.origin(Place::new(start, end));
        let scale = i128::from(addressing.scale);
        if distance % scale != 0 {
            let step = addressing.scale.unsigned_abs();
            return Err(ErrorKind::MisalignedLabel { distance: distance as i64, step }.into());
        }
        let limit = 1 << (addressing.bits - u32::from(addressing.signed));
        let range = if addressing.signed { -limit..limit } else { 0..limit };
        Some(distance / scale)
            .filter(|number| range.contains(number))
            .ok_or(ErrorKind::LabelOutOfRange { distance: distance as i64 }.into())
    }

    /// A mistake in binding a label that no instruction uses.
    fn bad_binding(&self) -> Option<Failure> {
        let again = |(label, binding): (u32, &Binding)| match *binding {
            Binding::Again(index) => Some((index, ErrorKind::LabelBoundTwice { label }.into())),
            _ => None,
        };
        let stray = self.stray_binding.map(|index| (index, STRAY));
        stray.or_else(|| (0..).zip(&self.bindings).find_map(again))
    }
}
