//! What is code and what is data, and where the targets lead.

use alloc::vec::Vec;
use core::ops::Range;

use super::Listing;
use crate::error::Error;
use crate::operand::Place;
use crate::reflect::Reflect;
use crate::reflect::flow::for_each_target;
use crate::schema::{Kind, Role};
use crate::set::{Decoder, Instruction, InstructionSet, StreamOfSet};
use crate::stream::{Geometry, Reader, Stream};

pub(super) type Code<'c, I> = Reader<'c, StreamOfSet<I>>;

/// Instructions, and then data. Either can be empty. It starts where the run before it ends.
pub(super) struct Run {
    code_end: u64,
    /// As far as its instructions can see.
    limit: u64,
    end: u64,
    /// Why its data is not listed as code, if that was tried.
    error: Option<Error>,
}

#[derive(Default)]
pub(super) struct Survey {
    /// With none, all is code.
    pub(super) runs: Vec<Run>,
    /// Where each instruction and each run of data starts, and then where the last ends.
    pub(super) starts: Vec<u64>,
    /// The instructions that have targets, and the positions that those name.
    pub(super) aimed: Vec<Place>,
    pub(super) landings: Vec<u64>,
}

pub(super) enum Part<'p, 'c, I: InstructionSet> {
    /// An instruction, its units, and the bytes from its start on.
    Op(&'p I::Op<'c>, Code<'c, I>, &'c [u8]),
    Data(Code<'c, I>, Option<Error>),
}

/// What the options of a listing say about places.
struct Bounds {
    /// Sorted, and apart from each other.
    data: Vec<Range<u64>>,
    entries: Vec<u64>,
    code: Range<u64>,
}

impl Bounds {
    fn new(style: &Listing, code: Range<u64>) -> Self {
        let inside = |range: &Range<u64>| range.start.max(code.start)..range.end.min(code.end);
        let mut data: Vec<_> =
            style.data.iter().map(inside).filter(|range| !range.is_empty()).collect();
        data.sort_by_key(|range| range.start);
        data.dedup_by(|next, last| {
            (next.start <= last.end).then(|| last.end = last.end.max(next.end)).is_some()
        });
        let mut entries = style.entries.clone();
        entries.sort_unstable();
        Self { data, entries, code }
    }

    /// The end of the data that `position` is in, or else how far an instruction there can reach.
    fn limit(&self, position: u64) -> Result<u64, u64> {
        let data = self.data.get(self.data.partition_point(|range| range.end <= position));
        if let Some(range) = data.filter(|range| range.start <= position) {
            return Err(range.end);
        }
        let entry = self.entries.get(self.entries.partition_point(|&entry| entry <= position));
        Ok([data.map(|range| range.start), entry.copied()]
            .into_iter()
            .flatten()
            .fold(self.code.end, u64::min))
    }
}

fn between<S: Stream>(code: Reader<'_, S>, start: u64, end: u64) -> Reader<'_, S> {
    code.at(start).and_then(|mut rest| rest.split(end - start).ok()).unwrap_or(Reader::new(&[]))
}

impl Survey {
    /// That of code with no data in it, up to the first instruction that does not decode.
    pub(super) fn of_body<I: InstructionSet>(code: Code<'_, I>, context: I::Start) -> Self {
        let (mut survey, mut decoder) = (Self::default(), Decoder::<I::Op<'_>>::new(code, context));
        let (end, _) = survey.instructions(&mut decoder, |_| true);
        survey.starts.push(end);
        survey
    }

    /// That of code in which whatever does not decode, or is not reached, is data.
    pub(super) fn of_whole<I: InstructionSet>(
        code: Code<'_, I>,
        context: &dyn Fn() -> I::Start,
        style: &Listing,
    ) -> Self {
        let (first, end) = (code.position(), code.position() + code.remaining());
        // Data can be written only at the end of a stream of bits, and an open end takes all after it.
        let is_plain = StreamOfSet::<I>::PACKED || I::SET.open_ended;
        let plain = Listing::new();
        let bounds = Bounds::new(if is_plain { &plain } else { style }, first..end);
        let reached = (style.follows && !is_plain).then(|| reached::<I>(code, context, &bounds));
        let is_code = |position: u64| {
            reached.as_ref().is_none_or(|it| it.get((position - first) as usize) == Some(&true))
        };
        let step = if is_plain {
            u64::MAX
        } else {
            (I::SET.granule_bits / StreamOfSet::<I>::UNIT_BITS).max(1).into()
        };
        let (mut survey, mut decoder, mut position) =
            (Self::default(), Decoder::<I::Op<'_>>::new(code, context()), first);
        while position < end {
            let run = match bounds.limit(position) {
                Err(end) => Run { code_end: position, limit: position, end, error: None },
                Ok(limit) => {
                    decoder.resume(between(code, position, limit));
                    let (code_end, error) = survey.instructions(&mut decoder, is_code);
                    let step = if error.is_some() { step } else { 1 };
                    Run { code_end, limit, end: code_end.saturating_add(step).min(limit), error }
                }
            };
            position = survey.add(position, run);
        }
        survey.starts.push(end);
        survey
    }

    /// Notes instructions while they decode and `is_code`. Gives where they end, and any error.
    fn instructions<'c, I: Instruction<'c>>(
        &mut self,
        decoder: &mut Decoder<'c, I>,
        is_code: impl Fn(u64) -> bool,
    ) -> (u64, Option<Error>) {
        loop {
            let start = Decoder::position(decoder);
            let op = match is_code(start).then(|| decoder.decode_next_apart()).flatten() {
                Some(Ok(op)) => op,
                failed => return (start, failed.and_then(Result::err)),
            };
            let (at, mut is_aimed) = (Place::new(start, Decoder::position(decoder)), false);
            for_each_target(&op, |target| {
                is_aimed = true;
                self.landings.extend(target.resolve(at));
            });
            self.starts.push(start);
            self.aimed.extend(is_aimed.then_some(at));
        }
    }

    /// Adds a run that starts at `start`, and gives its end. Data that follows data is joined to it.
    fn add(&mut self, start: u64, run: Run) -> u64 {
        let end = run.end;
        match self.runs.last_mut() {
            Some(last) if run.code_end == start && last.code_end < last.end => last.end = end,
            _ => {
                self.starts.extend((run.code_end < end).then_some(run.code_end));
                self.runs.push(run);
            }
        }
        end
    }

    pub(super) fn is_data(&self, position: u64) -> bool {
        let run = self.runs.get(self.runs.partition_point(|run| run.end <= position));
        run.is_some_and(|run| run.code_end <= position)
    }

    /// Shows `see` each instruction and each piece of data, in order.
    #[inline(always)]
    pub(super) fn for_each_part<'c, I: InstructionSet>(
        &self,
        code: Code<'c, I>,
        context: I::Start,
        mut see: impl FnMut(Part<'_, 'c, I>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let end = code.position() + code.remaining();
        let whole = [Run { code_end: end, limit: end, end, error: None }];
        let (mut decoder, mut rest) = (Decoder::<I::Op<'c>>::new(code, context), code);
        for run in if self.runs.is_empty() { &whole } else { &self.runs[..] } {
            decoder.resume(between(rest, rest.position(), run.limit));
            while rest.position() < run.code_end {
                let op = decoder.decode_next_apart();
                let op = match &op {
                    Some(Ok(op)) => op,
                    Some(Err(error)) => return Err(*error),
                    None => break,
                };
                let ahead = rest.peek_bytes();
                see(Part::Op(op, rest.split(decoder.position() - rest.position())?, ahead))?;
            }
            while let start = rest.position()
                && start < run.end
            {
                let next = self.starts.get(self.starts.partition_point(|&it| it <= start));
                let units = rest.split(next.map_or(run.end, |&next| next.min(run.end)) - start)?;
                see(Part::Data(units, run.error.filter(|_| start == run.code_end)))?;
            }
        }
        Ok(())
    }
}

/// Whether control gets to an instruction at each unit, from the entries or else from the start. Each
/// way starts in the first context.
fn reached<I: InstructionSet>(
    code: Code<'_, I>,
    context: &dyn Fn() -> I::Start,
    bounds: &Bounds,
) -> Vec<bool> {
    let mut reached = alloc::vec![false; code.remaining() as usize];
    let mut open = if bounds.entries.is_empty() {
        alloc::vec![bounds.code.start]
    } else {
        bounds.entries.clone()
    };
    while let Some(first) = open.pop() {
        let Some(Ok(limit)) = bounds.code.contains(&first).then(|| bounds.limit(first)) else {
            continue;
        };
        let mut decoder = Decoder::<I::Op<'_>>::new(between(code, first, limit), context());
        while let start = decoder.position()
            && let Some(is_reached @ false) =
                reached.get_mut((start - bounds.code.start) as usize).filter(|_| start < limit)
        {
            *is_reached = true;
            let Some(Ok(op)) = decoder.decode_next_apart() else { break };
            op.for_each_number(|slot, number| {
                if let (Kind::Target(addressing), false) =
                    (slot.kind, slot.role == Some(Role::Address))
                {
                    open.extend(
                        addressing.target(number).resolve(Place::new(start, decoder.position())),
                    );
                }
            });
            if op.variant().terminator {
                break;
            }
        }
    }
    reached
}
