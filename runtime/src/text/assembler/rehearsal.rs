//! The assembler as a listing uses it, to learn what its lines will give.

use alloc::vec::Vec;

use super::Program;
use super::placing::Placed;
use super::source::{Choice, Content, Needs, Sort, Source};
use super::values::{Node, NodeId};
use crate::builder::items::{Items, Stretch};
use crate::builder::layout::Layout;
use crate::builder::pass::{Pass, guess_labels};
use crate::error::Error;
use crate::operand::Place;
use crate::schema::{Conventions, Schema};
use crate::set::InstructionSet;
use crate::stream::{Buffer, Reader, Stream};
use crate::text::{Cursor, Parser};

/// One source, to which a listing adds its lines.
#[derive(Default)]
pub(in crate::text) struct Rehearsal {
    parser: Parser,
    is_rigid: bool,
}

impl Rehearsal {
    /// Starts again, with no line and no name.
    pub(in crate::text) fn restart(
        &mut self,
        conventions: &'static Conventions,
        origin: u64,
        is_rigid: bool,
    ) {
        (*self.parser.program, self.is_rigid) = (Program::following(conventions), is_rigid);
        self.parser.start_whole(origin);
    }

    /// Has the lines of `set` kept for their repeats, until they are forgotten.
    pub(in crate::text) fn keep_lines(&mut self, set: &'static Schema) {
        self.parser.keep_lines(set);
    }

    /// Sets what a text's start and its directives would.
    pub(in crate::text) fn set_mode(&mut self, version: u32, takes_optional: bool) {
        (self.parser.version, self.parser.choices.takes_optional) = (version, takes_optional);
    }

    fn placed(&mut self) -> Option<Placed<'_>> {
        let has_distances = self.parser.program.conventions().has_distances;
        Some(Placed {
            source: self.parser.program.sources.first_mut()?,
            has_distances,
            is_rigid: self.is_rigid,
        })
    }

    fn source(&mut self) -> Option<&mut Source> {
        self.parser.program.sources.first_mut()
    }

    /// Whether `name` is the name of more than one instruction or spelling of `set`.
    pub(in crate::text) fn is_shared(&mut self, set: &'static Schema, name: &str) -> bool {
        let table = self.parser.names.table(set);
        let stems = table.stems_of(name.as_bytes(), set.conventions).count();
        stems + table.named(name.as_bytes(), false).map_or(0, <[_]>::len) > 1
    }

    pub(in crate::text) fn add_label(&mut self, name: &str, item: usize) {
        if let Some(source) = self.source() {
            let node = source.node(Node::At(item));
            source.labels.insert(name.as_bytes().into(), node);
        }
    }

    pub(in crate::text) fn add_constant(&mut self, name: &str, value: u64) {
        self.parser.program.constants.values.insert(name.as_bytes().into(), value.into());
    }

    /// A label for the item at this index, as a recording names it.
    pub(in crate::text) fn new_label(&mut self, item: usize) -> NodeId {
        self.source().map_or(0, |source| source.node(Node::At(item)))
    }

    /// Adds units. If they `are_code`, they can change the context.
    pub(in crate::text) fn add_units<S: Stream>(&mut self, units: Reader<'_, S>, are_code: bool) {
        let Some(source) = self.source() else { return };
        let start = source.bytes.len();
        if S::UNIT_BITS == 1 {
            let mut bits = Buffer::new();
            let _ = bits.append_units(units);
            source.bytes.extend(bits.as_bytes());
        } else {
            source.bytes.extend_from_slice(units.peek_bytes());
        }
        let (bytes, sort) =
            (start..source.bytes.len(), if are_code { Sort::Units } else { Sort::Data });
        source.add(
            0,
            Needs::None,
            Content::Data { bytes, units: units.remaining(), holes: 0..0, sort },
        );
    }

    /// Adds an instruction whose bodies are made already.
    pub(in crate::text) fn add_recording(&mut self, set: &'static Schema, recording: &[u8]) {
        let Some(source) = self.parser.program.sources.first_mut() else { return };
        let (first, first_hole) = (source.readings.len(), source.holes.len());
        source.add_readings(set, recording, &self.parser.choices, first);
        let needs = if source.holes.len() > first_hole { Needs::Any } else { Needs::None };
        let readings = first as u32..source.readings.len() as u32;
        source.add(0, needs, Content::Instruction(Choice { readings, ..Choice::default() }));
    }

    /// Adds `line` if the assembler would make one instruction of it `at` this place, and `is_right`
    /// accepts that. `starts` has the address of each item.
    pub(in crate::text) fn try_line<I: InstructionSet>(
        &mut self,
        line: &str,
        (at, starts): (Place, &[u64]),
        context: &I::Start,
        mut is_right: impl FnMut(&I::Op<'_>, Stretch) -> bool,
    ) -> bool {
        let mut cursor = Cursor::following(self.parser.program.conventions(), line.as_bytes(), 0);
        let index = self.source().map_or(0, |source| source.items.len());
        let is_read = self.parser.instruction(I::SET, &mut cursor, &mut ()).is_ok()
            && cursor.rest().is_empty();
        let Some(mut items) = self.placed() else { return false };
        let mut gives = || {
            Items::<I>::fill_labels(&mut items, index, at, |item| {
                if item == index { Some(at.start()) } else { starts.get(item).copied() }
            })?;
            let (chosen, mut count) = (items.choose::<I>(index, 0, at.start(), context)?, 0);
            items.ops::<I>(chosen, |op| {
                count += if is_right(op, chosen.stretch) { 1 } else { 2 };
                Ok(())
            })?;
            Ok::<_, Error>(count == 1)
        };
        let is_kept = is_read && gives() == Ok(true);
        items.source.items.truncate(index + usize::from(is_kept));
        is_kept
    }

    /// Drops the lines, which no layout will need.
    pub(in crate::text) fn forget_lines(&mut self) {
        self.parser.program.symbols = Default::default();
        if let Some(Source { items, readings, holes, bytes, repeats, .. }) = self.source() {
            *repeats = None;
            items.clear();
            readings.clear();
            holes.clear();
            bytes.clear();
        }
    }

    /// Whether a layout would first take the last line to have another size than it has `at` its place.
    pub(in crate::text) fn starts_elsewhere<I: InstructionSet>(
        &mut self,
        at: Place,
        context: &I::Start,
    ) -> bool {
        self.placed().is_some_and(|mut items| {
            let last = items.source.items.len().saturating_sub(1);
            Items::<I>::uses_labels(&items, last)
                && guess_labels::<I>(&mut items, last, at.start(), context) != at.size()
        })
    }

    /// Makes the line at `index` take `units`, as a mark does.
    pub(in crate::text) fn pin(&mut self, index: usize, units: u64) {
        self.placed().into_iter().for_each(|mut items| items.pin(index, units));
    }

    /// Where the assembler would put each line, or `None` if it would fail.
    pub(in crate::text) fn lay_out<I: InstructionSet>(
        &mut self,
        context: &dyn Fn() -> I::Start,
    ) -> Option<Vec<Place>> {
        let Pass { places, failures, .. } =
            Layout::<I, _> { items: &mut self.placed()?, context }.run();
        failures.is_empty().then_some(places)
    }
}
