//! Giving each label a position. A target's size can depend on its value, so the code is encoded
//! until nothing moves: once with no labels, and twice if every target has a fixed size.

use alloc::vec::Vec;

use super::{Binding, Builder, Built, Draft};
use crate::encoder::Encoder;
use crate::error::{Error, ErrorKind};
use crate::format::Format;
use crate::set::InstructionSet;
use crate::stream::{Buffer, Reader, Stream};
use crate::target::Place;
use crate::value::{LabelUse, Stored};

/// Each pass settles at least one more link of a chain of branches that push each other over a
/// size limit. Real code has chains of two or three.
const MOST_PASSES: usize = 100;

const STRAY: Error = Error::invalid("a label of another builder is used here");

/// An error, with the index of its instruction.
type Failure = (usize, Error);

/// Why the code cannot be laid out.
pub(crate) struct Failures {
    pub(crate) first: Failure,
    #[cfg_attr(not(feature = "text"), allow(dead_code, reason = "only an assembler shows them"))]
    pub(crate) others: Vec<Failure>,
}

/// One encoding of the whole code.
struct Pass {
    bytes: Vec<u8>,
    /// Where each instruction starts, and then the end.
    starts: Vec<u64>,
    /// The instructions that could not be encoded, and so take no room.
    refused: Vec<Failure>,
    /// The labels that could not be stored. They may fit once the positions are right.
    misfits: Vec<Failure>,
}

impl<I: InstructionSet> Builder<I> {
    pub(crate) fn lay_out(mut self, context: impl Fn() -> I::Start) -> Result<Built, Failures> {
        let mut pass = self.encode(context(), &[]);
        let mut is_settled = self.draft.recorder.label_uses.is_empty();
        for _ in 1..MOST_PASSES {
            if is_settled {
                break;
            }
            let (earlier, was_refused) = (pass.starts, !pass.refused.is_empty());
            pass = self.encode(context(), &earlier);
            is_settled = pass.starts == earlier || (was_refused && !pass.refused.is_empty());
            if !was_refused && !pass.refused.is_empty() {
                break;
            }
        }
        let unsettled = Error::invalid("the branches' sizes do not settle in 100 passes");
        let unsettled = (!is_settled && pass.refused.is_empty()).then_some((0, unsettled));
        let misfits = pass.misfits.into_iter().chain(self.draft.bad_binding());
        let located =
            misfits.map(|(index, error)| (index, self.locate(error, index, &pass.starts)));
        let mut failures = pass.refused.into_iter().chain(unsettled).chain(located);
        if let Some(first) = failures.next() {
            return Err(Failures { first, others: failures.collect() });
        }
        let position = |binding: &Binding| match *binding {
            Binding::Once(index) => pass.starts.get(index).copied(),
            _ => None,
        };
        let positions = self.draft.bindings.iter().map(position).collect();
        Ok(Built { bytes: pass.bytes, builder: self.draft.id, positions })
    }

    /// Encodes with the labels where the `earlier` pass left them. The first pass stores zeros.
    fn encode(&mut self, context: I::Start, earlier: &[u64]) -> Pass {
        let (misfits, mut refused) = (self.draft.fill_labels(earlier), Vec::new());
        let mut encoder = Encoder::new(Buffer::new(), context);
        let mut starts = Vec::with_capacity(self.draft.ends.len() + 1);
        for index in 0..self.draft.ends.len() {
            starts.push(encoder.buffer().position());
            refused.extend(self.replay(index, &mut encoder).err().map(|error| (index, error)));
        }
        starts.push(encoder.buffer().position());
        Pass { bytes: encoder.into_bytes(), starts, refused, misfits }
    }

    fn replay(&self, index: usize, encoder: &mut Encoder<I::Frame, I::Start>) -> Result<(), Error> {
        let mut recording = self.draft.recording(index);
        if self.draft.raw.binary_search(&index).is_err() {
            let op = I::__rebuild_op(&mut recording);
            return encoder.push(&op.ok_or(Error::invalid("a list has 2^32 elements or more"))?);
        }
        let (mut units, bits) = (Buffer::new(), <I::Frame as Format>::Stream::UNIT_BITS);
        for _ in 0..recording.unsigned().unwrap_or(0) {
            let unit = recording.unsigned().unwrap_or(0);
            units.append(|writer| writer.write(unit, bits))?;
        }
        encoder.push_units::<I::Op<'_>>(units.reader())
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

    /// Puts a number in place of each label, or zero if it has none, and gives all such.
    fn fill_labels(&mut self, starts: &[u64]) -> Vec<Failure> {
        let (mut index, mut misfits) = (0, Vec::new());
        for used in &self.recorder.label_uses {
            while self.ends.get(index).is_some_and(|&end| end <= used.byte_offset) {
                index += 1;
            }
            let number = self.number_for(used, index, starts).unwrap_or_else(|error| {
                misfits.push((index, error.__in_operand(used.operand)));
                0
            });
            used.fill(&mut self.recorder.bytes, number);
        }
        misfits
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
