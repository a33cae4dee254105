//! The lines of one run of instructions: all the code, or one body.

use alloc::collections::{BTreeSet, btree_map};
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;
use core::iter::Peekable;
use core::mem::{replace, take};
use core::slice;

use super::Labels;
use super::known_lines::{Key, KnownLines};
use super::lister::{Aiming, Layout, Lister};
use super::long_branches::labels_keep_layout;
use super::side_tables::Beside;
use crate::error::Error;
use crate::operand::Place;
use crate::reflect::Recorder;
use crate::reflect::display::print;
use crate::reflect::flow::{Branches, for_each_landing, for_each_placed};
use crate::set::{Decoder, Instruction, InstructionSet, StreamOfSet};
use crate::stream::{Geometry, Reader, Stored, Stream, Writer};
use crate::text::Dialect;

const COMMENT_COLUMN: usize = 40;
/// An encoder wants this much room after any instruction.
const SPARE_BYTES: usize = 72;

pub(super) type Code<'c, I> = Reader<'c, StreamOfSet<I>>;

/// A run of instructions, as a graph needs it.
pub(crate) struct Outline {
    pub(crate) name: String,
    pub(crate) lines: Vec<Line>,
    pub(crate) branches: Branches,
    pub(crate) end: u64,
}

pub(crate) struct Line {
    pub(crate) at: Place,
    pub(crate) label: Option<String>,
    pub(crate) text: String,
    pub(crate) is_terminator: bool,
}

/// Tells which instructions an assembler would encode as they are.
pub(super) struct Reassembly<I: InstructionSet> {
    /// The context and the position that it would have after the lines so far.
    pub(super) context: I::Start,
    pub(super) position: u64,
    room: Vec<u8>,
}

impl<I: InstructionSet> Reassembly<I> {
    pub(super) fn new(context: I::Start) -> Self {
        Self { context, position: 0, room: Vec::new() }
    }

    /// Moves past `op`, and says whether its text gives its `units`.
    #[inline]
    pub(super) fn gives(&mut self, op: &I::Op<'_>, units: Code<'_, I>) -> bool {
        let is_same = if StreamOfSet::<I>::UNIT_BITS == 8 {
            self.encodes_as(op, units)
        } else {
            // Text has only the parts of a value, and not, say, the padding after a string.
            I::__rebuild_op(&mut Stored::new(&Recorder::of(op)))
                .is_some_and(|op| self.encodes_as(&op, units))
        };
        op.update(&mut self.context);
        self.position += units.remaining();
        is_same
    }

    #[inline]
    fn encodes_as(&mut self, op: &I::Op<'_>, units: Code<'_, I>) -> bool {
        let needed = units.peek_bytes().len() + SPARE_BYTES;
        if self.room.len() < needed {
            self.room.resize(needed, 0);
        }
        let mut writer = Writer::starting_at(&mut self.room, self.position);
        let written = op
            .encode_to(&mut writer, &self.context)
            .ok()
            .and_then(|()| writer.read_back(self.position));
        written.is_some_and(|written| match StreamOfSet::<I>::PACKED {
            true => written.units().eq(units.units()),
            false => written.peek_bytes().iter().eq(units.peek_bytes()),
        })
    }
}

/// Where the instructions start, up to the first that does not decode, and where the last ends.
pub(super) fn starts<'a, I: Instruction<'a>>(
    code: Decoder<'a, I>,
    mut see: impl FnMut(&I, Place),
) -> Vec<u64> {
    let mut starts = alloc::vec![code.position()];
    let _ = for_each_placed(code, |op, at| {
        see(op, at);
        starts.push(at.end());
    });
    starts
}

/// The `given` labels, and one for each other instruction that a branch lands on.
fn all_labels<I: InstructionSet>(
    code: Code<'_, I>,
    context: I::Start,
    given: &Labels,
    aiming: &Aiming,
) -> Labels {
    if given.is_empty() && !const { I::KIND.has_branch(true) } {
        return Labels::new();
    }
    let mut found = BTreeSet::new();
    let starts = starts(Decoder::<I::Op<'_>>::new(code, context), |op, at| {
        for_each_landing(op, at, |target, position| {
            found.extend(aiming.can_name(target).then_some(position))
        });
    });
    let taken: BTreeSet<_> = given.values().flatten().collect();
    let names = (0u64..).map(|number| format!("L{number}")).filter(|name| !taken.contains(name));
    let is_start = |position: &u64| starts.binary_search(position).is_ok();
    let landings = found.into_iter().filter(|found| is_start(found) && !given.contains_key(found));
    let mut labels = given.clone();
    labels.retain(|position, _| is_start(position));
    labels.extend(landings.zip(names.map(|name| alloc::vec![name])));
    labels
}

impl<D: Dialect> Lister<'_, D> {
    /// Lists code that is in no file.
    pub(super) fn flat_code<I: InstructionSet>(
        &mut self,
        code: Code<'_, I>,
        context: &dyn Fn() -> I::Start,
    ) -> Result<(), Error> {
        let beside = Beside { labels: Rc::new(self.style.labels.clone()), ..Beside::default() };
        self.code::<I>(code, context, &beside, Some(I::SET.name.into()), false)
    }

    /// Lists `code` one level deeper. If outlines are wanted, its own gets this `name`.
    pub(super) fn code<I: InstructionSet>(
        &mut self,
        code: Code<'_, I>,
        context: &dyn Fn() -> I::Start,
        beside: &Beside,
        name: Option<String>,
        is_in_braces: bool,
    ) -> Result<(), Error> {
        let mut aiming = Aiming { labels: Rc::default(), starts_at_zero: code.position() == 0 };
        let labels = Rc::new(all_labels::<I>(code, context(), &beside.labels, &aiming));
        aiming.labels = Rc::clone(&labels);
        if self.outlines.is_none() && !labels_keep_layout::<I>(code, context, &aiming) {
            aiming.labels = Rc::default();
        }
        let outer =
            (replace(&mut self.aiming, aiming), self.at, replace(&mut self.outline_name, name));
        (self.indent, self.nesting) = (self.indent + 1, self.nesting + 1);
        let listed = match self.outlines {
            None => self.lines::<I>(code, context, &labels, beside, is_in_braces),
            Some(_) => self.outline::<I>(code, context(), &labels),
        };
        (self.indent, self.nesting) = (self.indent - 1, self.nesting - 1);
        (self.aiming, self.at, self.outline_name) = outer;
        listed
    }

    fn lines<I: InstructionSet>(
        &mut self,
        code: Code<'_, I>,
        context: &dyn Fn() -> I::Start,
        labels: &Labels,
        beside: &Beside,
        is_in_braces: bool,
    ) -> Result<(), Error> {
        let (mut decoder, mut rest) = (Decoder::<I::Op<'_>>::new(code, context()), code);
        let mut reassembly = Reassembly::<I>::new(context());
        let known = self.known_lines_of::<I>();
        let (mut labels, mut entries) =
            (labels.iter().peekable(), beside.entries.iter().peekable());
        let mut next_mark = 0;
        loop {
            let start = decoder.position();
            if start >= next_mark {
                next_mark = self.marks(start, &mut labels, &mut entries);
            }
            let op = decoder.decode_next_apart();
            let op = match &op {
                Some(Ok(op)) => op,
                Some(Err(error)) => return Err(*error),
                None => return Ok(()),
            };
            let ahead = rest.peek_bytes();
            let units = rest.split(decoder.position() - start)?;
            let key =
                known.and_then(|it| Some((it, Key::of(op, ahead, units.peek_bytes().len())?)));
            if let Some(line) = key.and_then(|(set, key)| self.known_lines.get(set)?.get(key)) {
                self.text.push_str(line);
                reassembly.position += units.remaining();
                continue;
            }
            self.at = Place::new(start, decoder.position());
            let (line_start, is_canonical) = (self.text.len(), reassembly.gives(op, units));
            self.start_line(self.indent);
            if is_canonical {
                self.print(Layout::Instruction, |out| print(op, out))?;
            }
            if !is_canonical || self.style.offsets || self.style.units {
                let shown = if is_in_braces { code.file_offset(start) } else { start };
                let text = (!is_canonical).then(|| self.apart(|out| print(op, out)));
                self.comment(units, shown, text);
                self.text.push('\n');
                continue;
            }
            self.text.push('\n');
            if let Some((set, key)) = key
                && let Some(known) = self.known_lines.get_mut(set)
            {
                known.insert(key, self.text.get(line_start..).unwrap_or_default());
            }
        }
    }

    /// Lists the labels and side-table entries at `position`, and tells where the next ones are.
    #[inline(never)]
    fn marks(
        &mut self,
        position: u64,
        labels: &mut Peekable<btree_map::Iter<'_, u64, Vec<String>>>,
        entries: &mut Peekable<slice::Iter<'_, (u64, String)>>,
    ) -> u64 {
        for name in labels.next_if(|label| *label.0 == position).iter().flat_map(|label| label.1) {
            self.start_line(self.indent - 1);
            self.text.extend([name, ":\n"]);
        }
        while let Some((_, entry)) = entries.next_if(|entry| entry.0 == position) {
            self.start_line(self.indent);
            self.text.extend([entry, "\n"]);
        }
        let next = [labels.peek().map(|label| *label.0), entries.peek().map(|entry| entry.0)];
        next.into_iter().flatten().min().unwrap_or(u64::MAX)
    }

    /// Where the lines of the set `I` are kept, if here its bytes alone decide their text.
    fn known_lines_of<I: InstructionSet>(&mut self) -> Option<usize> {
        let sees_tables = self.scopes.last().is_some_and(|scope| scope.sees_tables);
        if !const { KnownLines::may_serve::<I, D>() } || sees_tables {
            return None;
        }
        let place = self.known_lines.iter().position(|known| known.is_for::<I>(self.indent));
        let place = place.unwrap_or_else(|| {
            self.known_lines.push(KnownLines::new::<I>(self.indent));
            self.known_lines.len() - 1
        });
        self.known_lines.get(place)?.is_usable.then_some(place)
    }

    /// Ends the line of some `units`. They have `text` only if the line could not be that text.
    fn comment<S: Stream>(&mut self, units: Reader<'_, S>, offset: u64, text: Option<String>) {
        let (style, line) = (self.style, &mut *self.text);
        if text.is_some() {
            write_units(units, [".units 0x", ", 0x"], line);
        }
        let width = line.chars().rev().take_while(|&character| character != '\n').count();
        let _ = write!(line, "{:1$};", "", COMMENT_COLUMN.saturating_sub(width).max(1));
        if style.offsets {
            let _ = write!(
                line,
                " {offset:#06x}{}",
                if style.units || text.is_some() { ":" } else { "" }
            );
        }
        match text {
            Some(text) => line.extend([" ", &text]),
            None if style.units => {
                write_units(units, [" ", if S::PACKED { "" } else { " " }], line)
            }
            None => {}
        }
    }

    fn outline<I: InstructionSet>(
        &mut self,
        code: Code<'_, I>,
        context: I::Start,
        labels: &Labels,
    ) -> Result<(), Error> {
        let (mut lines, mut branches, mut inner) = (Vec::new(), Branches::new(I::SET), Ok(()));
        let place = self.outlines.as_ref().map_or(0, Vec::len);
        let end = for_each_placed(Decoder::<I::Op<'_>>::new(code, context), |op, at| {
            self.at = at;
            branches.add(op, at);
            let label = labels.get(&at.start()).and_then(|all| all.first()).cloned();
            let text = self.apart(|out| print(op, out));
            lines.push(Line { at, label, text, is_terminator: op.variant().terminator });
            if take(&mut self.has_left_out_body) && inner.is_ok() {
                inner = self.print(Layout::Instruction, |out| print(op, out));
            }
        })?;
        let name = self.outline_name.clone().unwrap_or_default();
        self.outlines.get_or_insert_default().insert(place, Outline { name, lines, branches, end });
        inner
    }
}

fn write_units<S: Stream>(units: Reader<'_, S>, [first, between]: [&str; 2], text: &mut String) {
    let digits = S::UNIT_BITS.div_ceil(4) as usize;
    for (index, unit) in units.units().enumerate() {
        let _ = write!(text, "{}{unit:0digits$x}", if index == 0 { first } else { between });
    }
}
