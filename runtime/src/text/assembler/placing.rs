//! A source's items, as a layout sizes and writes them.

use alloc::boxed::Box;

use super::holes::{Hole, open};
use super::repeats::{Encoded, Operands};
use super::source::{Choice, Content, Needs, Placing, Reading, Sort, Source, indices};
use super::values::Evaluation;
use crate::builder::items::{Items, Output, Stretch};
use crate::error::{Error, ErrorKind};
use crate::operand::Place;
use crate::reflect::rewrite::DAMAGED;
use crate::schema::Variant;
use crate::set::{Instruction, InstructionSet, StreamOfSet};
use crate::stream::{Geometry, Reader, Stream};

/// The bytes that space and alignment can bring the output to.
pub(super) const MOST_BYTES: u64 = 256 << 20;
pub(super) const TOO_MUCH: Error = Error::invalid("the output would be over the limit of 256 MiB");
pub(super) const NOT_HELD: Error =
    Error::invalid("an operand's type cannot hold its value: a string is not UTF-8, say");
pub(super) const UNMET: Error = Error::invalid("the assertion does not hold");

pub(in crate::text) struct Placed<'s> {
    pub(in crate::text) source: &'s mut Source,
    pub(in crate::text) has_distances: bool,
    /// Whether an instruction's bytes depend on nothing but its operands.
    pub(in crate::text) is_rigid: bool,
}

/// How a line is best encoded.
#[derive(Clone, Copy)]
pub(in crate::text) struct Chosen {
    reading: usize,
    pub(in crate::text) stretch: Stretch,
    pub(in crate::text) size: u64,
}

/// Shows `see` the instruction that a recording is, or those that it expands to.
#[inline]
fn for_each_op<'r, I: InstructionSet>(
    recording: &'r [u8],
    mut see: impl FnMut(&I::Op<'r>) -> Result<(), Error>,
) -> Result<(), Error> {
    let (schema, variant, mut stored) = open(I::SET, recording);
    if core::ptr::eq(schema, I::SET) {
        return see(&I::__rebuild_op(&mut stored).ok_or(NOT_HELD)?);
    }
    let expanded = I::Op::__expand(&mut stored, &mut |op| see(&op));
    expanded.map_err(|error| {
        if error.instruction().is_some() { error } else { error.in_instruction(variant) }
    })
}

impl Placed<'_> {
    pub(super) fn recording(&self, reading: usize) -> &[u8] {
        let bytes = self.source.readings.get(reading).map(|it| it.bytes.clone());
        bytes.and_then(|it| self.source.bytes.get(it)).unwrap_or_default()
    }

    fn choice(&self, index: usize) -> Option<&Choice> {
        if let Content::Instruction(choice) = &self.source.items.get(index)?.content {
            Some(choice)
        } else {
            None
        }
    }

    /// Makes the instruction at `index` take at least `units`, as a mark does.
    pub(in crate::text) fn pin(&mut self, index: usize, units: u64) {
        if let Some(Content::Instruction(choice)) =
            self.source.items.get_mut(index).map(|it| &mut it.content)
        {
            choice.least = units as u32;
        }
    }

    /// Shows `see` the instructions of what was chosen.
    pub(in crate::text) fn ops<'r, I: InstructionSet>(
        &'r self,
        chosen: Chosen,
        see: impl FnMut(&I::Op<'r>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        for_each_op::<I>(self.recording(chosen.reading), see)
    }

    /// The shortest reading that encodes in `least` units or more, or else the longest.
    pub(in crate::text) fn choose<I: InstructionSet>(
        &self,
        index: usize,
        least: u64,
        start: u64,
        context: &I::Start,
    ) -> Result<Chosen, Error> {
        let choice = self.choice(index).ok_or(DAMAGED)?;
        let (least, first) = (
            least.max(choice.least.into()),
            Stretch { skipped_forms: choice.skipped_forms, spare_units: 0 },
        );
        let rank = |it: &Chosen| {
            let is_short = it.size < least;
            (
                is_short,
                if is_short || choice.prefers_long { !it.size } else { it.size },
                it.stretch != first,
            )
        };
        let (mut best, mut blamed) = (None::<Chosen>, None::<Error>);
        for reading in indices(&choice.readings) {
            match self.measure::<I>(reading, first, least, start, context) {
                Ok(chosen) if best.is_none_or(|best| rank(&chosen) < rank(&best)) => {
                    best = Some(chosen)
                }
                Err(error) if blamed.is_none() || !is_beside_the_point(error, I::SET.variants) => {
                    blamed = Some(error)
                }
                _ => {}
            }
        }
        match best {
            Some(best) if best.size < choice.least.into() => {
                Err(Error::invalid("no form of it has the size in the mark"))
            }
            best => best.ok_or(blamed.unwrap_or(DAMAGED)),
        }
    }

    #[inline]
    fn measure<I: InstructionSet>(
        &self,
        reading: usize,
        first: Stretch,
        least: u64,
        start: u64,
        context: &I::Start,
    ) -> Result<Chosen, Error> {
        if let Some(misfit) = self.source.readings.get(reading).and_then(|it| it.misfit.as_deref())
        {
            return Err(*misfit);
        }
        let mut chosen = Chosen { reading, stretch: first, size: 0 };
        for_each_op::<I>(self.recording(reading), |op| {
            // Only the first of several instructions is ever stretched.
            let stretch = if chosen.size == 0 {
                first.up_to(least, op, start, context)
            } else {
                Stretch::NONE
            };
            chosen.stretch = if chosen.size == 0 { stretch } else { chosen.stretch };
            stretch.size(op, start + chosen.size, context).map(|size| chosen.size += size)
        })?;
        Ok(chosen)
    }

    #[inline]
    fn operands(&self, index: usize, least: u64) -> Option<Operands> {
        self.source.operands(self.choice(index).filter(|_| self.is_rigid)?, least)
    }

    #[inline]
    fn encoded(&self, operands: &Operands) -> Option<Encoded> {
        self.source.repeats.as_ref()?.encoded(operands)
    }

    fn instruction<I: InstructionSet>(
        &mut self,
        index: usize,
        least: u64,
        out: &mut Output<I>,
    ) -> Result<(), Error> {
        let (start, operands) = (out.buffer.position(), self.operands(index, least));
        if let Some(Encoded { bytes, length, can_run, .. }) =
            operands.and_then(|it| self.encoded(&it))
        {
            out.buffer.append(|writer| {
                writer.write_bytes(bytes.get(..length.into()).unwrap_or_default());
                Ok(())
            })?;
            out.can_run = can_run;
        } else {
            self.encode(index, least, out)?;
            let encoded = || Encoded::of(out.buffer.since(start), out.can_run);
            if let (Some(operands), Some(repeats)) = (operands, &mut self.source.repeats) {
                encoded().inspect(|&encoded| repeats.keep_encoded(operands, encoded));
            }
        }
        // The later passes then only copy it.
        if let Some(item) = self.source.items.get_mut(index)
            && self.is_rigid
            && self.source.has_labels
            && item.needs == Needs::None
        {
            let (first, written) = (self.source.bytes.len(), out.buffer.since(start));
            self.source.bytes.extend_from_slice(written.peek_bytes());
            let (bytes, sort) =
                (first..self.source.bytes.len(), Sort::Code { can_run: out.can_run });
            item.content = Content::Data { bytes, units: written.remaining(), holes: 0..0, sort };
        }
        Ok(())
    }

    fn encode<I: InstructionSet>(
        &self,
        index: usize,
        least: u64,
        out: &mut Output<I>,
    ) -> Result<(), Error> {
        let (choice, start) = (self.choice(index).ok_or(DAMAGED)?, out.buffer.position());
        let (reading, mut stretch) = match choice {
            Choice { readings, least: 0, skipped_forms: 0, .. }
                if least == 0 && readings.len() == 1 =>
            {
                (readings.start as usize, Stretch::NONE)
            }
            _ => self
                .choose::<I>(index, least, start, &out.context)
                .map(|it| (it.reading, it.stretch))?,
        };
        for_each_op::<I>(self.recording(reading), |op| {
            out.append(op, core::mem::replace(&mut stretch, Stretch::NONE))
        })
    }

    /// Puts its `number` in each hole of an item. Of several readings, one that fails is only marked.
    #[inline]
    fn fill_holes<I: InstructionSet>(
        &mut self,
        index: usize,
        number: impl Fn(&Hole, &[super::Node]) -> Result<u64, Error>,
    ) -> Result<(), Error> {
        let Source { items, readings, holes, bytes, nodes, .. } = &mut *self.source;
        let mut fill = |own: &core::ops::Range<u32>, bytes: &mut [u8]| {
            holes.get_mut(indices(own)).unwrap_or_default().iter_mut().try_for_each(|hole| {
                number(hole, nodes)
                    .map(|number| hole.fill(bytes, number))
                    .map_err(|it| it.__in_operand(hole.operand))
            })
        };
        match items.get(index).map(|item| &item.content) {
            Some(Content::Data { bytes: own, holes, .. }) => {
                fill(holes, bytes.get_mut(own.clone()).unwrap_or_default())
            }
            Some(Content::Instruction(choice)) => {
                let readings = readings.get_mut(indices(&choice.readings)).unwrap_or_default();
                for Reading { bytes: own, holes, misfit } in &mut *readings {
                    let recording = bytes.get_mut(own.clone()).unwrap_or_default();
                    let error = fill(holes, recording).err();
                    *misfit =
                        error.map(|it| Box::new(it.in_instruction(open(I::SET, recording).1)));
                }
                if let [Reading { misfit: Some(error), .. }] = readings {
                    Err(**error)
                } else {
                    Ok(())
                }
            }
            _ => Ok(()),
        }
    }
}

/// Whether an error only says that a reading was not meant: it is of another version, or a spelling's.
fn is_beside_the_point(error: Error, variants: &[Variant]) -> bool {
    let is_own =
        |variant: &Variant| variants.as_ptr_range().contains(&core::ptr::from_ref(variant));
    matches!(error.kind(), ErrorKind::NotInVersion { .. })
        || !error.instruction().is_some_and(is_own)
}

impl<I: InstructionSet> Items<I> for Placed<'_> {
    fn count(&self) -> usize {
        self.source.items.len()
    }

    fn has_labels(&self) -> bool {
        self.source.has_labels
    }

    #[inline]
    fn uses_labels(&self, index: usize) -> bool {
        self.source.items.get(index).is_some_and(|item| item.needs != Needs::None)
    }

    fn looks_back(&self, index: usize) -> bool {
        self.source.items.get(index).is_some_and(|item| item.needs == Needs::Earlier)
    }

    fn origin(&self) -> u64 {
        self.source.origin
    }

    fn next_origin(&self, index: usize) -> usize {
        let origins = &self.source.origins;
        origins
            .get(origins.partition_point(|&origin| origin < index))
            .copied()
            .unwrap_or(usize::MAX)
    }

    #[inline]
    fn variant(&self, index: usize) -> Option<&'static Variant> {
        // A rigid set has no alignment, which is all that a layout asks about.
        let choice = self.choice(index).filter(|_| !self.is_rigid)?;
        let mut variant = None;
        let _ = for_each_op::<I>(self.recording(choice.readings.start as usize), |op| {
            variant.get_or_insert(op.variant());
            Ok(())
        });
        variant.or_else(|| open(I::SET, self.recording(choice.readings.start as usize)).1)
    }

    fn guess_labels(&mut self, index: usize, number: i128) {
        let _ = self.fill_holes::<I>(index, |_, _| Ok(number as u64));
    }

    fn fill_labels(
        &mut self,
        index: usize,
        at: Place,
        position: impl Fn(usize) -> Option<u64>,
    ) -> Result<(), Error> {
        if let Some(Content::Placing { operand, value, .. }) =
            self.source.items.get_mut(index).map(|it| &mut it.content)
        {
            return Evaluation::new(&self.source.nodes, position)
                .value(*operand)
                .map(|number| *value = number);
        }
        let has_distances = self.has_distances;
        self.fill_holes::<I>(index, |hole, nodes| hole.number(nodes, at, has_distances, &position))
    }

    fn size(&self, index: usize, start: u64, context: &I::Start) -> Option<u64> {
        match self.operands(index, 0).and_then(|it| self.encoded(&it)) {
            Some(encoded) => Some(encoded.units.into()),
            None => self.choose::<I>(index, 0, start, context).ok().map(|chosen| chosen.size),
        }
    }

    #[inline]
    fn append(&mut self, index: usize, least: u64, out: &mut Output<I>) -> Result<(), Error> {
        match &self.source.items.get(index).ok_or(DAMAGED)?.content {
            Content::Instruction(_) => self.instruction(index, least, out),
            Content::Data { bytes, units, sort, .. } => {
                data(self.source.bytes.get(bytes.clone()).unwrap_or_default(), *units, *sort, out)
            }
            Content::Placing { placing, value, .. } => place(placing, *value, out),
        }
    }
}

#[inline]
fn data<I: InstructionSet>(
    bytes: &[u8],
    units: u64,
    sort: Sort,
    out: &mut Output<I>,
) -> Result<(), Error> {
    let start = out.buffer.position();
    out.buffer.append(|writer| match StreamOfSet::<I>::PACKED {
        true => Reader::<StreamOfSet<I>>::new(bytes)
            .units()
            .take(units as usize)
            .try_for_each(|bit| writer.write(bit, 1)),
        false => {
            writer.write_bytes(bytes);
            Ok(())
        }
    })?;
    out.can_run = match sort {
        Sort::Data => false,
        Sort::Code { can_run } => can_run,
        Sort::Units => !is_terminator::<I>(out.buffer.since(start), &mut out.context),
    };
    Ok(())
}

#[inline(never)]
fn is_terminator<I: InstructionSet>(
    mut units: Reader<'_, StreamOfSet<I>>,
    context: &mut I::Start,
) -> bool {
    I::Op::decode_from(&mut units, context).is_ok_and(|op| op.variant().terminator)
}

/// The highest address at which the output still has room.
pub(in crate::text) fn checked_address<S: Stream>(address: i128) -> Result<u64, Error> {
    let most = if S::PACKED { 0 } else { (u64::MAX - (1 << 31) + 1) / S::UNIT_BYTES as u64 };
    let reason = if S::PACKED {
        "a stream of bits starts at address 0"
    } else {
        "an address is from 0 to 2 GiB below 2^64 bytes"
    };
    u64::try_from(address).ok().filter(|&address| address <= most).ok_or(Error::invalid(reason))
}

fn place<I: InstructionSet>(
    placing: &Placing,
    value: i128,
    out: &mut Output<I>,
) -> Result<(), Error> {
    let start = out.buffer.position();
    let (units, fill) = match *placing {
        Placing::Assert { .. } => return if value != 0 { Ok(()) } else { Err(UNMET) },
        Placing::Origin => {
            return checked_address::<StreamOfSet<I>>(value).map(|it| out.new_origin = Some(it));
        }
        Placing::Space { .. } if value < 0 => {
            return Err(Error::invalid("the space is negative; the code before it is too long"));
        }
        Placing::Align { .. } if value <= 0 => {
            return Err(Error::invalid("an alignment is 1 or more"));
        }
        Placing::Space { fill } => (value, Some(fill)),
        Placing::Align { fill } => ((-i128::from(start)).rem_euclid(value), fill),
    };
    let written = out.bytes.len() + out.buffer.as_bytes().len();
    if written as i128 + units * i128::from(StreamOfSet::<I>::UNIT_BITS) / 8 > MOST_BYTES.into() {
        return Err(TOO_MUCH);
    }
    match fill {
        _ if units == 0 => return Ok(()),
        None if out.can_run && I::Op::__filler().is_some() => return out.fill_gap(value as u64),
        None | Some(0) => out.buffer.append_zeros(units as u64)?,
        Some(fill) => out.buffer.append(|writer| {
            (0..units).try_for_each(|_| writer.write(fill, StreamOfSet::<I>::UNIT_BITS))
        })?,
    }
    out.can_run &= !matches!(placing, Placing::Space { .. });
    Ok(())
}
