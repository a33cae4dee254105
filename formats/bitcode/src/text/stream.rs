//! One pass over the lines of one stream of a listing.

use std::collections::HashSet;
use std::ops::Range;

use opcodec::text::{Cursor, Mistake, Parser};
use opcodec::{Context as _, Str};

use super::labels::{Label, Labels, Learnt};
use super::names::NameParser;
use super::operands::Operands;
use super::strings::join;
use super::tail::parse_tail;
use super::tokens::{self, Suffix, after, number};
use super::{AGAIN, KEYWORD, given};
use crate::bitstream::{Meaning, Names, Values, Wrapper, Writer};
use crate::patch::{self, Job, Outline};
use crate::positions::{Counter, Defined, Needs, Run, Space, can_refer, numbers_mut};
use crate::records::{FunctionRecord, RawRecord, Record, StringTableRecord};
use crate::{BlockKind, Context, Error, Note, Patched};

type Span = Range<usize>;
type Outcome = Result<(), Mistake>;

/// More than are ever shown.
const MOST_FAULTS: usize = 100;

const LOCATION_AGAIN: Values<'_> = Values { code: 33, operands: &[], blob: None };

/// The first string table after the line of `cursor`. `is_inside` says that the line is in a
/// `StringTable` block.
fn next_string_table(mut cursor: Cursor<'_>, mut is_inside: bool) -> Vec<u8> {
    while cursor.next_line() && !cursor.eat(KEYWORD) {
        if cursor.eat("block") {
            is_inside = tokens::block_id(&mut cursor) == Ok(BlockKind::StringTable.id());
        } else if is_inside && cursor.eat("Blob") {
            return cursor.string().unwrap_or_default();
        }
    }
    Vec::new()
}

pub(super) struct StreamAssembler<'l> {
    version: u32,
    writer: Writer,
    context: Context,
    counter: Counter,
    needs: Needs<Span>,
    /// The operands of the open function's last source location.
    location: Vec<u64>,
    labels: Labels<'l>,
    names: NameParser,
    given: Names,
    /// The first word of each open block's line.
    open: Vec<Span>,
    /// The label of the basic block that starts with the next instruction.
    block_label: Option<(u32, Span)>,
    /// The label that an operand bundle gives for its call, which is the next instruction.
    call_label: Option<(u32, Span)>,
    /// The label of the last instruction.
    instruction_label: Option<u32>,
    /// The open module's first line that may hold ids which are not known.
    opaque_line: Option<Span>,
    /// Each module's faults. They count only if it is edited, so that a damaged file round-trips.
    faults: Vec<Vec<Mistake>>,
    wrapper: Option<Wrapper>,
    trailing: Vec<u8>,
    unedited: Vec<u64>,
    summarized: HashSet<u64>,
    /// With a line missing, what the later ones define and refer to cannot be checked.
    pub(super) has_failed: bool,
}

impl<'l> StreamAssembler<'l> {
    pub(super) fn new(
        version: u32,
        magic: [u8; 4],
        cursor: Cursor<'_>,
        learnt: &'l mut Learnt,
    ) -> Self {
        Self {
            version,
            writer: Writer::new(magic),
            context: Context::new(magic),
            counter: Counter::default(),
            needs: Needs::default(),
            location: Vec::new(),
            labels: Labels::new(learnt, version > 1),
            names: NameParser::new(next_string_table(cursor, false)),
            given: Names::default(),
            open: Vec::new(),
            block_label: None,
            call_label: None,
            instruction_label: None,
            opaque_line: None,
            faults: Vec::new(),
            wrapper: None,
            trailing: Vec::new(),
            unedited: Vec::new(),
            summarized: HashSet::new(),
            has_failed: false,
        }
    }

    pub(super) fn line(&mut self, cursor: &mut Cursor<'_>, parser: &mut Parser) -> Outcome {
        let (start, mut ahead) = (cursor.token_start(), *cursor);
        if let Some(label) = tokens::label(cursor, Space::Block) {
            self.require_no_block_label()?;
            self.block_label = Some((label.number, start..cursor.offset()));
            return cursor.expect(":").and_then(|()| cursor.expect_line_end());
        }
        let keyword = if ahead.eat("}") { b"}" } else { ahead.word() };
        let (span, before) = (start..ahead.offset(), std::mem::replace(cursor, ahead));
        match keyword {
            b"block" => return self.enter(cursor, span),
            b"}" => return self.end(cursor, span),
            b"strings" => return self.strings(cursor, span),
            b"abbrev" => {
                let abbrev = tokens::abbrev(cursor)?;
                self.structure(Meaning::Define(&abbrev), cursor, span)?;
            }
            b"wrapper" => {
                let wrapper = Wrapper::from_parts(cursor.string()?, cursor.string()?);
                let message =
                    "a wrapper's header has its magic, a version, its own length and a size";
                self.wrapper = Some(wrapper.ok_or_else(|| Mistake::new(span, message))?);
            }
            b"trailing" => self.trailing.extend(cursor.string()?),
            b"unedited" => self.unedited.push(number(cursor)?),
            b"summarized" => self.summarized.extend([number::<u64>(cursor)?]),
            _ => {
                *cursor = before;
                return self.record(cursor, parser);
            }
        }
        cursor.expect_line_end()
    }

    /// Writes an entry that is no record. Its line can end with `stored` bits.
    fn structure(&mut self, meaning: Meaning<'_>, cursor: &mut Cursor<'_>, span: Span) -> Outcome {
        let stored = tokens::stored(cursor)?;
        cursor.expect_line_end()?;
        let written = self.writer.write_stored(meaning, stored);
        self.blame(written, span)
    }

    fn blame(&self, written: Result<(), Error>, span: Span) -> Outcome {
        written.or_else(|error| {
            if self.has_failed { Ok(()) } else { Err(Mistake::new(span, error.kind())) }
        })
    }

    fn note_fault(&mut self, span: Span, message: impl std::fmt::Display) {
        if let Some(faults) = self.faults.last_mut().filter(|it| it.len() < MOST_FAULTS) {
            faults.push(Mistake::new(span, message));
        }
    }

    fn require_no_block_label(&mut self) -> Outcome {
        match self.block_label.take() {
            Some((_, span)) if !self.has_failed => {
                let message =
                    "no block starts here: a label stands between a terminator and an instruction";
                Err(Mistake::new(span, message))
            }
            _ => Ok(()),
        }
    }

    /// The block is opened even if its line is wrong, so that the later lines are read in it.
    fn enter(&mut self, cursor: &mut Cursor<'_>, span: Span) -> Outcome {
        let id = given::block_id(&self.given.blocks, cursor);
        let kind = self.context.enter(*id.as_ref().unwrap_or(&u32::MAX));
        self.open.push(span.clone());
        let arguments = self.counter.enter(&self.context);
        match kind {
            BlockKind::BlockInfo => self.given = Names::default(),
            BlockKind::Module => {
                self.labels.enter_module(span.start);
                self.faults.push(Vec::new());
                self.opaque_line = None;
            }
            BlockKind::Function => {
                self.labels.enter_function(span.start);
                (self.call_label, self.instruction_label) = (None, None);
                self.location.clear();
            }
            _ => {}
        }
        let (id, width) = (id?, cursor.expect("width").and_then(|()| number(cursor))?);
        if kind == BlockKind::Module {
            cursor.expect("dialect")?;
            self.context.set_dialect(tokens::dialect(cursor)?);
        } else if kind == BlockKind::Function {
            self.function_header(cursor, arguments)?;
        }
        cursor.expect("{")?;
        self.structure(Meaning::Enter { id, width }, cursor, span)
    }

    /// `of %1 arguments %16 to %17`
    fn function_header(&mut self, cursor: &mut Cursor<'_>, arguments: Option<Run>) -> Outcome {
        let start = cursor.token_start();
        if let Some(label) = after("of", cursor, tokens::value)? {
            let position = self.labels.earlier(label).unwrap_or(label.number);
            if self.context.function().is_none_or(|function| function.0 != position) {
                let message = format_args!(
                    "bodies come in the order of the definitions, and that of {label} is not the next"
                );
                self.note_fault(start..cursor.offset(), message);
            }
        }
        let start = cursor.token_start();
        let stated = after("arguments", cursor, |cursor| {
            let first = tokens::value(cursor)?.number;
            let last = cursor.expect("to").and_then(|()| tokens::value(cursor))?.number;
            Ok((first, last.saturating_sub(first).saturating_add(1)))
        })?;
        let (Some(all), span) = (arguments, start..cursor.offset()) else { return Ok(()) };
        let count = stated.map_or(0, |(_, count)| count.min(all.count));
        self.define(Run { count, ..all }, stated.map(|(first, _)| first), &span)?;
        self.define(Run { first: all.first + count, count: all.count - count, ..all }, None, &span)
    }

    fn end(&mut self, cursor: &mut Cursor<'_>, span: Span) -> Outcome {
        self.open.pop().ok_or_else(|| Mistake::new(span.clone(), "no block is open"))?;
        let (block, function) = (self.context.block(), self.context.function());
        self.context.leave();
        self.counter.leave(block, &self.context);
        self.needs.leave(block);
        for (span, fault) in std::mem::take(&mut self.needs.faults) {
            self.note_fault(span, fault);
        }
        if let Some(fault) = self.counter.fault.take() {
            self.note_fault(span.clone(), fault);
        }
        match block {
            Some(BlockKind::Function) => {
                self.labels.leave_function(function.map(|function| function.0));
                self.require_no_block_label()?;
            }
            Some(BlockKind::Module) => self.end_module(),
            _ => {}
        }
        let lengths = after("length", cursor, |cursor| {
            Ok((number(cursor)?, cursor.expect("stated").and_then(|()| number(cursor))?))
        })?;
        self.structure(Meaning::End { lengths }, cursor, span)
    }

    fn end_module(&mut self) {
        self.labels.leave_module();
        match self.opaque_line.take() {
            Some(span) if self.labels.has_moved => {
                let message =
                    "the edit moves ids, and it is not known which of them this record holds";
                self.note_fault(span, message);
            }
            // What seems lost may be defined by that line.
            Some(_) => {}
            None => {
                for (label, span) in std::mem::take(&mut self.labels.lost) {
                    let advice = "change or delete what refers to it";
                    self.note_fault(span, format_args!("no line defines {label}; {advice}"));
                }
            }
        }
    }

    fn strings(&mut self, cursor: &mut Cursor<'_>, span: Span) -> Outcome {
        let (mut strings, mut outcome) =
            (Vec::new(), cursor.expect("{").and(cursor.expect_line_end()));
        while !(cursor.next_line() && cursor.eat("}")) {
            if cursor.is_at_end() {
                return Err(Mistake::new(span, "the strings have no `}`"));
            }
            let first = self.counter.next(Space::Metadata).saturating_add(strings.len() as u32);
            let run = Run { space: Space::Metadata, first, count: (first < u32::MAX).into() };
            outcome = outcome.and_then(|()| {
                let (start, stated) = (cursor.token_start(), tokens::defined_id(cursor)?);
                self.define_id(Some(run), stated, start..cursor.offset())?;
                strings.push(cursor.string()?);
                cursor.expect_line_end()
            });
        }
        outcome?;
        let mut blob = Vec::new();
        let record =
            join(&strings, &mut blob).map_err(|error| Mistake::new(span.clone(), error))?;
        let written = self.write(&record.into(), &[], tokens::suffix(cursor)?, false, &span);
        self.blame(written.map(drop), span)
    }

    fn record(&mut self, cursor: &mut Cursor<'_>, parser: &mut Parser) -> Outcome {
        let (start, stated) = (cursor.token_start(), tokens::defined_id(cursor)?);
        let (id_span, is_again) = (start..cursor.offset(), cursor.eat(AGAIN));
        if is_again {
            { *cursor }.expect("DebugLocation")?;
        }
        let (start, mut ahead) = (cursor.token_start(), *cursor);
        let (name, span) = (ahead.word(), start..ahead.offset());
        let (defined, label) = if cursor.eat("raw") {
            let (code, operands) = (self.raw_code(cursor)?, tokens::list(cursor, number)?);
            let blob = after("blob", cursor, Cursor::string)?;
            let record = RawRecord { code, operands: &operands, blob: blob.as_deref() };
            let mut suffix = tokens::suffix(cursor)?;
            let label = suffix.label.take();
            let written = self.write(&record.into(), &[], suffix, false, &span);
            (written.map_err(|error| Mistake::new(start..cursor.offset(), error.kind()))?, label)
        } else {
            let (mut record, tail) = self.parse(name, cursor, parser)?;
            numbers_mut(&mut record, &self.counter, |space, number| {
                let label = Label { space, number: *number };
                *number = self.labels.position(label, label.number, span.clone());
            });
            let mut suffix = tokens::suffix(cursor)?;
            let label = suffix.label.take();
            let written = match record {
                Record::StringTable(StringTableRecord::Blob { .. }) => {
                    let names = NameParser::new(next_string_table(*cursor, true));
                    let table = std::mem::replace(&mut self.names, names).table;
                    let record = StringTableRecord::Blob { text: Str::new(&table) };
                    self.write(&record.into(), &tail, suffix, false, &span)
                }
                record => self.write(&record, &tail, suffix, is_again, &span),
            };
            (written.map_err(|error| self.explain(parser.locate(error.cause()), start))?, label)
        };
        if defined.is_opaque {
            self.opaque_line.get_or_insert(span.clone());
        }
        if let Some(fault) = self.counter.fault.take() {
            self.note_fault(span.clone(), fault);
        }
        self.define_id(defined.id, stated, id_span)?;
        self.define_numbers(defined, label, span)
    }

    fn raw_code(&self, cursor: &mut Cursor<'_>) -> Result<u64, Mistake> {
        let names = self.context.block().and_then(|block| self.given.records(block.id()));
        let start = cursor.token_start();
        // After a mistake nothing is written, so the names may not have been learnt.
        given::code(names, cursor)?.or(self.has_failed.then_some(0)).ok_or_else(|| {
            Mistake::new(
                start..cursor.offset(),
                "BLOCKINFO gives no record of this block that name",
            )
        })
    }

    fn parse<'p>(
        &mut self,
        name: &[u8],
        cursor: &mut Cursor<'_>,
        parser: &'p mut Parser,
    ) -> Result<(Record<'p>, Vec<u64>), Mistake> {
        let (names, labels, cx) = (&mut self.names, &mut self.labels, &self.context);
        let mut operands = Operands { names, labels, cx, record: name, last_value: 0 };
        let mut text = tokens::record(cursor);
        parser.set_version(cx.version());
        let record = Record::parse(cx.block(), parser, &mut text, &mut operands)?;
        let tail = parse_tail(&mut text)?;
        text.expect_line_end().and(Ok((record, tail)))
    }

    /// An instruction that refers to a deleted value can fail in many ways, which all hide the cause.
    fn explain(&self, mistake: Mistake, line_start: usize) -> Mistake {
        let Some(label) = self.labels.undefined_value_after(line_start) else { return mistake };
        let message = format_args!("no earlier line defines {label}: {}", mistake.message);
        Mistake::new(mistake.span.clone(), message)
    }

    fn write(
        &mut self,
        record: &Record<'_>,
        tail: &[u64],
        suffix: Suffix,
        is_again: bool,
        span: &Span,
    ) -> Result<Defined, Error> {
        if self.has_failed {
            return Ok(Defined::default());
        }
        let Suffix { abbrev_id, wide, stored, .. } = suffix;
        let is_block_info = self.context.block() == Some(BlockKind::BlockInfo);
        record.encode(tail, &mut self.writer, &mut self.context, |writer, mut values| {
            if let Record::Function(FunctionRecord::DebugLocation { .. }) = record {
                if is_again && self.location == values.operands {
                    values = LOCATION_AGAIN;
                } else {
                    values.operands.clone_into(&mut self.location);
                }
            }
            let wide = wide.as_ref().filter(|it| it.1 == tokens::digest_of(values.operands));
            let operands = wide.map_or(values.operands, |it| &it.0);
            let values = Values { operands, ..values };
            if is_block_info {
                self.given.learn(values.code, operands);
            }
            writer.write_stored(Meaning::Record { id: abbrev_id, values }, stored)
        })?;
        let mut defined = self.counter.record(record, &self.context);
        self.needs.record(record, &self.context, &self.counter, span);
        defined.is_opaque |= self.labels.learnt.has_moved && !tail.is_empty() && can_refer(record);
        Ok(defined)
    }

    fn define(&mut self, run: Run, label: Option<u32>, span: &Span) -> Outcome {
        if self.has_failed || run.count == 0 {
            return Ok(());
        }
        self.labels.define(run, label).map_err(|message| Mistake::new(span.clone(), message))
    }

    /// Notes the value, type or metadata that a line defines.
    fn define_id(&mut self, defined: Option<Run>, stated: Option<Label>, span: Span) -> Outcome {
        let wrong = match (defined, stated) {
            (None, None) => return Ok(()),
            (Some(run), _) if stated.is_none_or(|label| label.space == run.space) => {
                return self.define(run, stated.map(|label| label.number), &span);
            }
            _ if self.has_failed => return Ok(()),
            (Some(run), _) => Label { space: run.space, number: run.first }.to_string(),
            (None, _) => "nothing".to_owned(),
        };
        Err(Mistake::new(span, format_args!("this line defines {wrong}")))
    }

    /// Notes the block that a line starts, and the instruction or table entry that it is.
    fn define_numbers(
        &mut self,
        defined: Defined,
        label: Option<(u32, Span)>,
        span: Span,
    ) -> Outcome {
        if let Some(block) = defined.opens {
            let (label, at) = self.block_label.take().unzip();
            self.define(block, label, at.as_ref().unwrap_or(&span))?;
        }
        if defined.bundled_call.is_some() {
            let number = label.as_ref().map(|label| label.0);
            if let Some((call, at)) = self.call_label.take().filter(|it| Some(it.0) != number) {
                self.note_fault(
                    at,
                    format_args!("this bundle's call, #{call}, does not follow it"),
                );
            }
            if defined.number.is_none() {
                self.call_label = label;
                return Ok(());
            }
        }
        let (label, at) = label.unzip();
        match (defined.number, at) {
            (Some(run), at) => {
                self.instruction_label = label;
                self.require_no_block_label()?;
                self.define(run, label, &at.unwrap_or(span))
            }
            (None, Some(at)) if self.context.block() == Some(BlockKind::Function) => {
                if let Some(label) = label.filter(|_| label != self.instruction_label) {
                    let advice = "move or delete them together";
                    let message = format_args!(
                        "this line's instruction, #{label}, is not the one above it; {advice}"
                    );
                    self.note_fault(at, message);
                }
                Ok(())
            }
            (None, Some(at)) if !self.has_failed => {
                Err(Mistake::new(at, "only an instruction or an entry of a table has a `#`"))
            }
            _ => Ok(()),
        }
    }

    /// Adds the stream to `file`, or gives the mistakes that are left. `end` is where its text ends.
    pub(super) fn finish(mut self, end: usize, file: &mut Patched) -> Vec<Mistake> {
        if self.has_failed || self.labels.learnt.has_grown {
            return Vec::new();
        }
        if let Some(span) = self.open.pop() {
            return vec![Mistake::new(span, "the block has no `}`")];
        }
        if self.names.has_added() {
            let message = "there are names, but no StringTable block follows them";
            return vec![Mistake::new(end..end, message)];
        }
        self.patch_into(file).unwrap_or_else(|error| {
            vec![Mistake::new(end..end, format_args!("the file cannot be patched: {error}"))]
        })
    }

    fn patch_into(self, file: &mut Patched) -> Result<Vec<Mistake>, Error> {
        let mut stream = self.writer.finish()?;
        let is_ir = stream.starts_with(&crate::MAGIC) && stream.len() > crate::MAGIC.len();
        stream.extend(self.trailing);
        let modules = if is_ir { Outline::of(&stream)?.modules } else { Vec::new() };
        let digests = patch::digests(&modules);
        if is_ir && digests != self.unedited {
            // A listing of version 1 with no digest was written by hand, and is taken at its word.
            let is_checked = self.version > 1 || !self.unedited.is_empty();
            let unedited: HashSet<_> = self.unedited.iter().collect();
            let jobs = modules.iter().zip(&digests).map(|(module, digest)| {
                let is_summarized = |bytes| self.summarized.contains(&patch::digest(bytes));
                let drops_summary = is_checked && !module.summarized.is_some_and(is_summarized);
                (!unedited.contains(digest))
                    .then_some(Job { strings: module.strings, drops_summary })
            });
            let jobs: Vec<_> = jobs.collect();
            let edited =
                self.faults.into_iter().zip(&jobs).filter(|it| is_checked && it.1.is_some());
            let faults: Vec<_> = edited.flat_map(|(faults, _)| faults).take(MOST_FAULTS).collect();
            if !faults.is_empty() {
                return Ok(faults);
            }
            file.is_edited |= is_checked;
            file.notes.extend((is_checked && self.version == 1).then_some(Note::OldListing));
            stream = patch::patch(&stream, &jobs, &mut file.notes)?;
        }
        if let Some(wrapper) = self.wrapper {
            stream = wrapper.wrap(&stream)?;
        }
        file.bytes.append(&mut stream);
        Ok(Vec::new())
    }
}
