//! The places in a recording, or in data, that wait for an expression.
//!
//! The parser leaves a placeholder at each: a number in ten bytes that needs fewer. It leaves one for each
//! tie between forms too, and this makes a reading of every combination.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use super::source::{Reading, Source};
use super::values::{Evaluation, Node, NodeId, wrapped};
use crate::error::Error;
use crate::operand::{Label, Place};
use crate::reflect::draft::fitted;
use crate::reflect::recorder::padded;
use crate::reflect::rewrite::{recorded_fields, skip};
use crate::reflect::spelling::width_of;
use crate::schema::{Addressing, Anchor, Kind, Schema, Variant};
use crate::stream::Stored;
use crate::text::forms::Choices;

const PLACEHOLDER_BYTES: usize = 10;
/// The readings of one line that are compared.
const MOST_READINGS: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Hole {
    /// In a recording it counts bytes, and in data bits, from the start of either.
    pub(super) offset: usize,
    pub(super) node: NodeId,
    /// The index of the instruction's field that it is in.
    pub(super) operand: u16,
    pub(super) shape: Shape,
    /// The number that it has now.
    pub(super) filled: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Integer { bits: u8, is_signed: bool, signless_bits: Option<u8> },
    Target(&'static Addressing),
    Data { bits: u8, is_big_endian: bool },
}

impl Hole {
    pub(super) fn is_target(&self) -> bool {
        matches!(self.shape, Shape::Target(_))
    }

    /// The number that it is to hold in the item `at`.
    #[inline]
    pub(super) fn number(
        &self,
        nodes: &[Node],
        at: Place,
        has_distances: bool,
        position: impl Fn(usize) -> Option<u64>,
    ) -> Result<u64, Error> {
        let mut evaluation = Evaluation::new(nodes, position);
        let value = evaluation.value(self.node)?;
        match self.shape {
            Shape::Integer { bits, is_signed, signless_bits } => {
                let kind = if is_signed {
                    Kind::Signed { bits: bits.into() }
                } else {
                    Kind::Unsigned { bits: bits.into() }
                };
                fitted(wrapped(value, kind, signless_bits), bits.into(), is_signed)
            }
            Shape::Data { bits, .. } => datum(value, bits),
            Shape::Target(addressing) => match (addressing.anchor, nodes.get(self.node as usize)) {
                (Anchor::Elsewhere, Some(Node::At(_))) => {
                    Err(Error::invalid("it counts from another label, so it takes a distance"))
                }
                (Anchor::Start | Anchor::End, _) if has_distances && !evaluation.has_label => {
                    addressing.number_at(value)
                }
                _ => addressing.number_for(value, at),
            }
            .map(|number| number as u64),
        }
    }

    #[inline]
    pub(super) fn fill(&mut self, bytes: &mut [u8], number: u64) {
        self.filled = number;
        let (image @ [_, digits @ ..], place) =
            (padded(false, number), bytes.get_mut(self.offset..));
        match self.shape {
            Shape::Data { bits, is_big_endian } => {
                put(bytes, self.offset, number, bits, is_big_endian)
            }
            Shape::Integer { .. } => {
                place.and_then(<[_]>::first_chunk_mut).into_iter().for_each(|it| *it = digits)
            }
            Shape::Target(_) => {
                place.and_then(<[_]>::first_chunk_mut).into_iter().for_each(|it| *it = image)
            }
        }
    }
}

/// The bits of a value in data, which can have either sign.
pub(super) fn datum(value: i128, bits: u8) -> Result<u64, Error> {
    let kind = Kind::Unsigned { bits: bits.into() };
    fitted(wrapped(value, kind, Some(bits).filter(|&bits| bits > 1)), bits.into(), false)
}

/// Stores `number` in `bits` bits, which start this many bits into `bytes`.
pub(super) fn put(bytes: &mut [u8], offset: usize, number: u64, bits: u8, is_big_endian: bool) {
    let number = if is_big_endian { number.swap_bytes() >> (64 - bits) } else { number };
    let mask = (((1u128 << bits) - 1) << (offset % 8)).to_le_bytes();
    let image = (u128::from(number) << (offset % 8)).to_le_bytes();
    let place =
        bytes.iter_mut().skip(offset / 8).take((offset % 8 + usize::from(bits)).div_ceil(8));
    for (byte, (mask, image)) in place.zip(mask.into_iter().zip(image)) {
        *byte = *byte & !mask | image & mask;
    }
}

/// The schema and the variant that a reading's recording starts with, and its recording as that.
#[inline]
pub(super) fn open<'r>(
    set: &'static Schema,
    recording: &'r [u8],
) -> (&'static Schema, Option<&'static Variant>, Stored<'r>) {
    let (whole, mut rest) = (Stored::new(recording), Stored::new(recording));
    let index = rest.unsigned().unwrap_or(u64::MAX) as usize;
    match set.spellings.filter(|_| index == set.variants.len()) {
        Some(spellings) => (
            spellings,
            rest.clone().unsigned().and_then(|it| spellings.variants.get(it as usize)),
            rest,
        ),
        None => (set, set.variants.get(index), whole),
    }
}

/// A walk over a recording that notes its holes. It breaks at a tie, with its offset and its number.
struct Search<'s, 'r> {
    stored: Stored<'r>,
    length: usize,
    operand: u16,
    holes: &'s mut Vec<Hole>,
}

type Progress = ControlFlow<Option<(usize, u64)>>;

impl Search<'_, '_> {
    fn offset(&self) -> usize {
        self.length - self.stored.0.peek_bytes().len()
    }

    /// Moves past a placeholder if one comes next, and gives its offset and its number.
    fn placeholder(&mut self) -> Option<(usize, u64)> {
        let [body @ .., 0] = self.stored.0.peek_bytes().first_chunk::<PLACEHOLDER_BYTES>()? else {
            return None;
        };
        let offset = body.iter().all(|&byte| byte >= 0x80).then(|| self.offset())?;
        Some((offset, self.stored.unsigned()?))
    }

    fn number(&mut self) -> ControlFlow<Option<(usize, u64)>, u64> {
        self.stored.unsigned().map_or(ControlFlow::Break(None), ControlFlow::Continue)
    }

    fn derived(
        &mut self,
        schema: &'static Schema,
        signless_bits: Option<u8>,
        is_outermost: bool,
    ) -> Progress {
        if let tie @ Some(_) = self.placeholder() {
            return ControlFlow::Break(tie);
        }
        let inherited = signless_bits.filter(|_| Kind::Derived(schema).inside_newtype().is_some());
        for (index, field) in
            (0..).zip(recorded_fields(schema, &mut self.stored).into_iter().flatten())
        {
            self.operand = if is_outermost { index } else { self.operand };
            match field.within() {
                Some(_) => _ = skip(field.kind, &mut self.stored),
                None => self.value(field.kind, inherited.or(field.signless_bits))?,
            }
        }
        ControlFlow::Continue(())
    }

    fn value(&mut self, kind: Kind, signless_bits: Option<u8>) -> Progress {
        let (offset, operand) = (self.offset(), self.operand);
        match kind {
            Kind::Derived(schema) => self.derived(schema, signless_bits, false)?,
            Kind::Optional(element) | Kind::List(element) | Kind::Array { element, .. } => {
                (0..self.number()?).try_for_each(|_| self.value(*element, signless_bits))?
            }
            Kind::Recursive(inner) => self.value(inner(), None)?,
            Kind::Target(addressing) => {
                let (is_label, label) = (self.number()? != 0, Label::from_bits(self.number()?));
                let hole = Hole {
                    offset,
                    node: label.index,
                    operand,
                    shape: Shape::Target(addressing),
                    filled: 0,
                };
                self.holes.extend(is_label.then_some(hole));
            }
            _ if let Some((bits @ ..=64, is_signed)) = width_of(kind)
                && let Some((_, node)) = self.placeholder() =>
            {
                let shape = Shape::Integer { bits: bits as u8, is_signed, signless_bits };
                self.holes.push(Hole { offset, node: node as NodeId, operand, shape, filled: 0 });
            }
            _ => _ = skip(kind, &mut self.stored),
        }
        ControlFlow::Continue(())
    }
}

/// Adds the holes of a `recording` to `holes`, up to the first tie, which it gives.
pub(super) fn find_holes(
    set: &'static Schema,
    recording: &[u8],
    holes: &mut Vec<Hole>,
) -> Option<(usize, u64)> {
    let mut search =
        Search { stored: Stored::new(recording), length: recording.len(), operand: 0, holes };
    if let tie @ Some(_) = search.placeholder() {
        return tie;
    }
    let (schema, _, stored) = open(set, recording);
    search.stored = stored;
    search.derived(schema, None, true).break_value().flatten()
}

impl Source {
    /// Adds a reading that has no placeholder.
    #[inline]
    pub(super) fn add_reading(&mut self, recording: &[u8]) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(recording);
        self.readings.push(Reading { bytes: start..self.bytes.len(), holes: 0..0, misfit: None });
    }

    /// Adds a reading for each way to settle the ties in `recording`. The line's first is at `first`.
    pub(super) fn add_readings(
        &mut self,
        set: &'static Schema,
        recording: &[u8],
        choices: &Choices,
        first: usize,
    ) {
        // Each placeholder ends in these bytes.
        if !recording.windows(2).any(|pair| matches!(pair, [0x80..=0xff, 0])) {
            return self.add_reading(recording);
        }
        let first_hole = self.holes.len();
        let Some((offset, tie)) = find_holes(set, recording, &mut self.holes) else {
            self.add_reading(recording);
            let holes = first_hole as u32..self.holes.len() as u32;
            return self.readings.last_mut().into_iter().for_each(|it| it.holes = holes.clone());
        };
        self.holes.truncate(first_hole);
        let (before, after) = recording.split_at(offset);
        let (after, mut joined) = (after.get(PLACEHOLDER_BYTES..).unwrap_or_default(), Vec::new());
        for part in choices.fork(tie) {
            if self.readings.len() - first >= MOST_READINGS {
                return;
            }
            if before.is_empty() && after.is_empty() {
                self.add_readings(set, part, choices, first);
            } else {
                joined.clear();
                [before, part, after].into_iter().for_each(|it| joined.extend_from_slice(it));
                self.add_readings(set, &joined, choices, first);
            }
        }
    }
}
