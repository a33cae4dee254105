//! From a file to its listing.

use std::io::Write;

use opcodec::text::{CachingPrinter, Printer, push_decimal, push_spaces};
use opcodec::{List, Str, Value};

use super::labels::prefix;
use super::names::NamePrinter;
use super::tail::print_tail;
use super::{AGAIN, KEYWORD, VERSION, given, strings, tokens};
use crate::bitstream::{Block, Cursor, Entry, Names, UNABBREVIATED};
use crate::patch::Outline;
use crate::positions::{Counter, Run, Space};
use crate::records::{FunctionRecord, MetadataRecord, ModuleRecord, RawRecord, Record, StrtabRef};
use crate::{BlockKind, Error, Item, Reader, patch};

const PART_BYTES: usize = 1 << 16;
/// Blocks that are nested deeper are indented no further.
const MOST_INDENT: usize = 16;

/// The whole listing of a file. The [module](super) has an example.
///
/// # Errors
///
/// As [`Reader::next`].
pub fn disassemble(file: &[u8]) -> Result<String, Error> {
    let (mut listing, mut text) = (Listing::new(file)?, String::new());
    while let Some(part) = listing.next_part()? {
        text.push_str(part);
    }
    Ok(text)
}

/// The listing of a file, some lines at a time.
///
/// ```
/// use opcodec_bitcode::text::{Listing, assemble};
///
/// let file = assemble(b"bitcode 2 magic \"DEMO\"\n block 8 width 3 {\n raw 1 [2, 3]\n }")?;
/// let mut listing = Listing::new(&file)?.offsets(true);
/// assert!(listing.next_part()?.unwrap().contains("\n  raw 1 [2, 3] ; bit 96\n"));
/// assert_eq!(listing.next_part()?, None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Listing<'a> {
    reader: Reader<'a>,
    lines: Lines<'a>,
    /// How the listing has ended, once it has.
    outcome: Option<Result<(), Error>>,
}

#[derive(Debug)]
struct Lines<'a> {
    text: Vec<u8>,
    printer: CachingPrinter,
    /// The text of one value, on its way to `text`.
    line: String,
    file: &'a [u8],
    /// The byte where the stream that is being listed starts.
    stream_start: Option<usize>,
    /// The lines that follow that stream's last block.
    footer: Vec<u8>,
    shows_offsets: bool,
    /// The bits before the stream's magic.
    origin: u64,
    depth: usize,
    block: Option<BlockKind>,
    counter: Counter,
    /// The instructions with attachments that are still to come, the last first, each with the
    /// first bit of its function.
    attached: Vec<(u64, u32)>,
    function_bit: u64,
    /// No instruction of the open function before this one has an attachment.
    next_attached: u32,
    /// The text of the open function's last source location.
    location: Vec<u8>,
    /// Where the last line starts, if it is an instruction that a location would add a label to.
    unlabelled: Option<usize>,
    names: NamePrinter<'a>,
    given: Names,
    /// The name of each global, by its value id.
    globals: Vec<Option<StrtabRef>>,
    /// The string table of each module that is still to come.
    tables: std::vec::IntoIter<&'a [u8]>,
}

impl<'a> Listing<'a> {
    /// The listing of `file`.
    ///
    /// # Errors
    ///
    /// As [`Reader::new`].
    pub fn new(file: &'a [u8]) -> Result<Self, Error> {
        let reader = Reader::new(file)?;
        let lines = Lines {
            text: Vec::new(),
            printer: CachingPrinter::new(Printer::default().field_names(true)),
            line: String::new(),
            file,
            stream_start: None,
            footer: Vec::new(),
            shows_offsets: false,
            origin: 0,
            depth: 0,
            block: None,
            counter: Counter::default(),
            attached: Vec::new(),
            function_bit: 0,
            next_attached: 0,
            location: Vec::new(),
            unlabelled: None,
            names: NamePrinter::new(file.len()),
            given: Names::default(),
            globals: Vec::new(),
            tables: Vec::new().into_iter(),
        };
        Ok(Self { reader, lines, outcome: None })
    }

    /// Whether each line has a comment with its position in the file.
    #[must_use]
    pub fn offsets(mut self, shown: bool) -> Self {
        self.lines.shows_offsets = shown;
        self
    }

    /// The next lines, or `None` after the last.
    ///
    /// # Errors
    ///
    /// As [`Reader::next`], once the lines before the fault have been given.
    pub fn next_part(&mut self) -> Result<Option<&str>, Error> {
        if let Some(outcome) = &self.outcome {
            return outcome.clone().and(Ok(None));
        }
        self.lines.text.drain(..self.lines.settled_len());
        self.lines.unlabelled = self.lines.unlabelled.and(Some(0));
        self.outcome = self.fill().transpose();
        let text = &self.lines.text;
        let part = if self.outcome.is_some() { text } else { &text[..self.lines.settled_len()] };
        Ok(Some(simdutf8::basic::from_utf8(part).expect("all that is printed is UTF-8")))
    }

    /// Adds lines, and gives `Some` if they are the last.
    fn fill(&mut self) -> Result<Option<()>, Error> {
        while self.lines.settled_len() < PART_BYTES {
            if self.reader.with_next(|item| self.lines.item(item))?.is_none() {
                self.lines.text.extend_from_slice(&self.lines.footer);
                return Ok(Some(()));
            }
        }
        Ok(None)
    }
}

impl Lines<'_> {
    /// The length of the lines that can no longer change.
    #[inline]
    fn settled_len(&self) -> usize {
        self.unlabelled.unwrap_or(self.text.len())
    }

    /// Gives an instruction its label, once a source location turns out to follow it.
    fn label_last_line(&mut self, number: u32) {
        let comment = self.shows_offsets.then(|| self.text.windows(3).rposition(|it| it == b" ; "));
        let (place, end) = (comment.flatten().unwrap_or(self.text.len() - 1), self.text.len());
        self.number(b" #", number);
        self.text[place..].rotate_left(end - place);
    }

    /// Ends the stream before, and starts the one at this byte. Each is a listing of its own.
    fn start_stream(&mut self, start: usize) {
        self.stream_start = Some(start);
        self.given = Names::default();
        self.text.extend_from_slice(&self.footer);
        let Ok(cursor) = Cursor::starting_at(self.file, start) else { return };
        self.value(&format!("{KEYWORD} {VERSION} magic "), &&cursor.magic()[..]);
        self.origin = start as u64 * 8;
        if let Some(wrapper) = cursor.wrapper() {
            self.origin += wrapper.header().len() as u64 * 8;
            self.value("\nwrapper ", &wrapper.header());
            self.value(" ", &wrapper.trailer());
        }
        self.text.push(b'\n');

        let (mut attached, mut function_bit) = (Vec::new(), 0);
        let outline = Outline::showing(cursor.stream(), |entry| match entry {
            Entry::Enter(block) if block.id == BlockKind::Function.id() => {
                function_bit = entry.bits().start;
            }
            Entry::Record(record)
                if record.block_id() == BlockKind::Attachments.id()
                    && record.operands().len() % 2 == 1 =>
            {
                attached.push((function_bit, record.operands()[0] as u32));
            }
            _ => {}
        });
        attached.sort_unstable_by(|left, right| right.cmp(left));
        self.attached = attached;
        // Damage is reported when the listing gets there.
        let outline = outline.unwrap_or_default();
        self.tables = Vec::from_iter(outline.modules.iter().map(|it| it.strings)).into_iter();
        self.footer = footer(&outline);
    }

    /// Whether an attachment refers to this instruction of the open function.
    #[inline]
    fn is_attached(&mut self, instruction: u32) -> bool {
        if instruction < self.next_attached {
            return false;
        }
        let wanted = (self.function_bit, instruction);
        while self.attached.pop_if(|next| *next < wanted).is_some() {}
        let next = self.attached.last().filter(|next| next.0 == self.function_bit);
        self.next_attached = next.map_or(u32::MAX, |next| next.1);
        next == Some(&wanted)
    }

    fn format(&mut self, text: std::fmt::Arguments<'_>) {
        // Writing to a vector cannot fail.
        let _ = self.text.write_fmt(text);
    }

    #[inline(never)]
    fn value(&mut self, before: &str, value: &impl Value) {
        self.text.extend_from_slice(before.as_bytes());
        self.line.clear();
        Printer::default().field_names(true).print(value, &mut self.names, &mut self.line);
        self.text.extend_from_slice(self.line.as_bytes());
    }

    #[inline(always)]
    fn number<const N: usize>(&mut self, before: &[u8; N], number: u32) {
        push_decimal(&mut self.text, before, number.into());
    }

    #[inline(always)]
    fn start(&mut self, id: Option<Run>) {
        push_spaces(&mut self.text, MOST_INDENT.min(2 * self.depth));
        if let Some(id) = id {
            // Values, types and metadata all have a prefix of one byte.
            self.number(&[prefix(id.space).as_bytes()[0]], id.first);
            self.text.extend_from_slice(b" = ");
        }
    }

    /// Ends the line of an item, but for its comment.
    #[inline(always)]
    fn finish(&mut self, item: &Item<'_>, label: Option<u32>) {
        match &item.entry {
            Entry::Record(record) if record.is_usual && item.narrowed.is_none() => {
                if record.abbrev_id() != UNABBREVIATED {
                    self.number(b" @", record.abbrev_id());
                }
            }
            _ => self.storage(item),
        }
        if let Some(label) = label {
            self.number(b" #", label);
        }
        if self.shows_offsets {
            self.value(" ; bit ", &(self.origin + item.entry.bits().start));
        }
    }

    /// Says how an entry is stored that may have other bits than a writer would give it.
    #[inline(never)]
    fn storage(&mut self, item: &Item<'_>) {
        let stored = item.entry.unusual_bits();
        if let Entry::Record(record) = &item.entry {
            if record.abbrev_id() != UNABBREVIATED || stored.is_some() || item.narrowed.is_some() {
                self.number(b" @", record.abbrev_id());
            }
            if let Some(narrowed) = item.narrowed {
                self.value(" wide ", &List::<_>::new(record.operands()));
                self.format(format_args!(" for {:#018x}", tokens::digest_of(&narrowed[1..])));
            }
        }
        if let Some(stored) = stored {
            self.value(" stored ", &stored.count);
            self.value(" ", &&stored.bytes[..]);
        }
    }

    #[inline(never)]
    fn item(&mut self, item: &Item<'_>) {
        let unlabelled = self.unlabelled.take();
        if let Some(record) = &item.record {
            let defined = self.counter.record(record, item.context);
            if let Some(block) = defined.opens {
                self.number(b"  bb", block.first);
                self.text.extend_from_slice(b":\n");
            }
            let label = defined.number.filter(|number| {
                number.space != Space::Instruction
                    || self.is_attached(number.first)
                    || defined.is_opaque
            });
            let label = label.or(defined.bundled_call).map(|label| label.first);
            if let (Some(_), Some(number)) = (unlabelled, defined.describes) {
                self.label_last_line(number);
            }
            let is_unlabelled = defined.number.is_some() && label.is_none();
            self.unlabelled = is_unlabelled.then_some(self.text.len());
            self.record(record, item.tail, defined.id);
            self.finish(item, label.or(defined.describes));
        } else {
            self.structure(item);
        }
        self.text.push(b'\n');
        if self.block == Some(BlockKind::BlockInfo) {
            self.given.note(&item.entry);
        }
    }

    #[inline(never)]
    fn structure(&mut self, item: &Item<'_>) {
        match &item.entry {
            Entry::Enter(block) => self.enter(block, item),
            Entry::End(block) => {
                self.depth -= 1;
                self.counter.leave(self.block, item.context);
                self.block = item.context.block();
                self.start(None);
                self.text.push(b'}');
                let (words, stated) = (block.words_so_far(), block.stated_words);
                if words != u64::from(stated) {
                    self.format(format_args!(" length {words} stated {stated}"));
                }
                self.finish(item, None);
            }
            Entry::Define(definition) => {
                self.start(None);
                self.format(format_args!("abbrev {:?}", definition.abbrev.ops()));
                self.finish(item, None);
                self.value(" ; @", &definition.id);
            }
            Entry::Record(_) => {}
        }
    }

    fn enter(&mut self, block: &Block<'_>, item: &Item<'_>) {
        let (cx, start) = (item.context, item.entry.cursor().stream_start());
        if self.stream_start != Some(start) {
            self.start_stream(start);
        }
        self.start(None);
        (self.depth, self.block) = (self.depth + 1, cx.block());
        self.text.extend_from_slice(b"block ");
        match self.block {
            Some(BlockKind::Other(_)) | None => {
                given::print(Some(&self.given.blocks), block.id.into(), &mut self.text);
            }
            Some(kind) => self.text.extend_from_slice(kind.name().as_bytes()),
        }
        self.number(b" width ", block.abbrev_width);
        if self.block == Some(BlockKind::Module) {
            self.globals.clear();
            self.names.table = self.tables.next().unwrap_or_default();
            self.value(" dialect ", &cx.dialect().name());
        }
        let arguments = self.counter.enter(cx);
        let function = cx.function().filter(|_| self.block == Some(BlockKind::Function));
        if self.block == Some(BlockKind::Function) {
            (self.function_bit, self.next_attached) = (item.entry.bits().start, 0);
            self.location.clear();
        }
        if let Some(function) = function {
            self.value(" of ", &function);
        }
        if let Some(Run { first, count, .. }) = arguments {
            self.text.extend_from_slice(b" arguments");
            self.number(b" %", first);
            self.number(b" to %", first + (count - 1));
        }
        self.text.extend_from_slice(b" {");
        self.finish(item, None);
        let name = function.and_then(|function| *self.globals.get(function.0 as usize)?);
        if let Some(name) = name.and_then(|name| self.names.look_up(name)) {
            self.value(" ; ", &name);
        }
    }

    #[inline(always)]
    fn record(&mut self, record: &Record<'_>, tail: &[u64], id: Option<Run>) {
        match record {
            Record::Metadata(record @ MetadataRecord::Strings { .. })
                if let Some(strings) = strings::split(record) =>
            {
                return self.strings(&strings, id.map_or(0, |id| id.first));
            }
            Record::Module(record) if id.is_some() => self.note_global(record),
            _ => {}
        }
        self.start(id);
        let start = self.text.len();
        match record {
            &Record::Raw(RawRecord { code, operands, blob }) => {
                self.text.extend_from_slice(b"raw ");
                let names = self.block.and_then(|block| self.given.records(block.id()));
                given::print(names, code, &mut self.text);
                self.value(" ", &List::<_>::new(operands));
                blob.into_iter().for_each(|blob| self.value(" blob ", &blob));
            }
            Record::Function(FunctionRecord::DebugLocationAgain) if tail.is_empty() => {
                let parts: &[&[u8]] = match &self.location[..] {
                    [] => &[b"DebugLocationAgain"],
                    location => &[AGAIN.as_bytes(), b" ", location],
                };
                parts.iter().for_each(|part| self.text.extend_from_slice(part));
            }
            // Only these have names from the string table.
            Record::Module(record) => self.value("", record),
            Record::Summary(record) => self.value("", record),
            _ => record.print(&mut self.printer, &mut self.text),
        }
        if !tail.is_empty() {
            print_tail(record, tail, &mut self.text);
        }
        if let Record::Function(FunctionRecord::DebugLocation { .. }) = record {
            self.text[start..].clone_into(&mut self.location);
        }
    }

    fn note_global(&mut self, record: &ModuleRecord<'_>) {
        self.globals.resize(self.counter.next(Space::Value) as usize - 1, None);
        self.globals.push(record.name());
    }

    #[inline(never)]
    fn strings(&mut self, strings: &[&[u8]], first: u32) {
        self.start(None);
        self.text.extend_from_slice(b"strings {\n");
        self.depth += 1;
        for (index, string) in (0..).zip(strings) {
            self.start(Some(Run {
                space: Space::Metadata,
                first: first.saturating_add(index),
                count: 1,
            }));
            self.value("", &Str::new(string));
            self.text.push(b'\n');
        }
        self.depth -= 1;
        self.start(None);
        self.text.push(b'}');
    }
}

fn footer(outline: &Outline<'_>) -> Vec<u8> {
    let mut text = String::new();
    if !outline.trailing.is_empty() {
        text.push_str("trailing ");
        Printer::default().print(&outline.trailing, &mut (), &mut text);
        text.push('\n');
    }
    let summarized = outline.modules.iter().filter_map(|it| it.summarized).map(patch::digest);
    text.extend(summarized.map(|digest| format!("summarized {digest:#018x}\n")));
    let unedited = patch::digests(&outline.modules).into_iter();
    text.extend(unedited.map(|digest| format!("unedited {digest:#018x}\n")));
    text.into_bytes()
}
