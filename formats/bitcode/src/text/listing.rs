//! From a file to its listing.

use std::fmt::Write;

use opcodec::text::Printer;
use opcodec::{List, Str, Value};

use super::ids::{Id, Ids};
use super::names::NamePrinter;
use super::{KEYWORD, VERSION, strings};
use crate::bitstream::{Block, Entry, UNABBREVIATED};
use crate::records::{MetadataRecord, ModuleRecord, RawRecord, Record, StrtabRef};
use crate::{BlockKind, Context, Error, Item, Reader, patch};

const PART_BYTES: usize = 1 << 16;
/// Blocks that are nested deeper than this allows are indented no further.
const INDENT: &str = "                ";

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
/// let file = assemble(b"bitcode 1 magic \"DEMO\"\n block 8 width 3 {\n raw 1 [2, 3]\n }")?;
/// let mut listing = Listing::new(&file)?.offsets(true);
/// assert!(listing.next_part()?.unwrap().contains("\n  raw 1 [2, 3] ; bit 96\n"));
/// assert_eq!(listing.next_part()?, None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Listing<'a> {
    reader: Reader<'a>,
    lines: Lines<'a>,
    digests: Vec<u64>,
    is_started: bool,
    /// How the listing has ended, once it has.
    outcome: Option<Result<(), Error>>,
}

#[derive(Debug)]
struct Lines<'a> {
    text: String,
    /// If positions are shown, the bits before the magic.
    origin: Option<u64>,
    depth: usize,
    block: Option<BlockKind>,
    ids: Ids,
    names: NamePrinter<'a>,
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
        // Damage is reported when the listing gets there.
        let (tables, digests) =
            patch::tables_and_digests(reader.cursor().stream()).unwrap_or_default();
        let lines = Lines {
            text: String::new(),
            origin: None,
            depth: 0,
            block: None,
            ids: Ids::default(),
            names: NamePrinter::new(file.len()),
            globals: Vec::new(),
            tables: tables.into_iter(),
        };
        Ok(Self { reader, lines, digests, is_started: false, outcome: None })
    }

    /// Whether each line has a comment with its position in the file.
    #[must_use]
    pub fn offsets(mut self, shown: bool) -> Self {
        let header = self.reader.cursor().wrapper().map_or(0, |wrapper| wrapper.header().len());
        self.lines.origin = shown.then_some(header as u64 * 8);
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
        self.lines.text.clear();
        if !std::mem::replace(&mut self.is_started, true) {
            self.header();
        }
        self.outcome = self.fill().transpose();
        Ok(Some(&self.lines.text))
    }

    /// Adds lines, and gives `Some` if they are the last.
    fn fill(&mut self) -> Result<Option<()>, Error> {
        while self.lines.text.len() < PART_BYTES {
            if self.reader.with_next(|item| self.lines.item(item))?.is_none() {
                self.footer();
                return Ok(Some(()));
            }
        }
        Ok(None)
    }

    fn header(&mut self) {
        let (cursor, lines) = (self.reader.cursor(), &mut self.lines);
        lines.value(&format!("{KEYWORD} {VERSION} magic "), &&cursor.magic()[..]);
        if let Some(wrapper) = cursor.wrapper() {
            lines.value("\nwrapper ", &wrapper.header());
            lines.value(" ", &wrapper.trailer());
        }
        lines.text.push('\n');
    }

    fn footer(&mut self) {
        let (cursor, lines) = (self.reader.cursor(), &mut self.lines);
        if !cursor.rest().is_empty() {
            lines.value("trailing ", &cursor.rest());
            lines.text.push('\n');
        }
        for digest in &self.digests {
            lines.format(format_args!("unedited {digest:#018x}\n"));
        }
    }
}

impl Lines<'_> {
    fn format(&mut self, text: std::fmt::Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = self.text.write_fmt(text);
    }

    #[inline]
    fn value(&mut self, before: &str, value: &impl Value) {
        self.text.push_str(before);
        Printer::default().print(value, &mut (), &mut self.text);
    }

    #[inline(always)]
    fn number(&mut self, before: &str, number: u32) {
        self.text.push_str(before);
        self.text.push_str(itoa::Buffer::new().format(number));
    }

    #[inline]
    fn start(&mut self, id: Option<Id>) {
        self.text.push_str(&INDENT[..INDENT.len().min(2 * self.depth)]);
        if let Some((prefix, id)) = id {
            self.number(prefix, id);
            self.text.push_str(" = ");
        }
    }

    /// Ends the line of an entry, but for its comment.
    #[inline]
    fn finish(&mut self, entry: &Entry<'_>) {
        let stored = entry.unusual_bits();
        if let Entry::Record(record) = entry
            && (record.abbrev_id() != UNABBREVIATED || stored.is_some())
        {
            self.number(" @", record.abbrev_id());
        }
        if let Some(stored) = stored {
            self.value(" stored ", &stored.count);
            self.value(" ", &&stored.bytes[..]);
        }
        if let Some(origin) = self.origin {
            self.value(" ; bit ", &(origin + entry.bits().start));
        }
    }

    fn item(&mut self, item: &Item<'_>) {
        match (&item.entry, &item.record) {
            (_, Some(record)) => {
                self.record(record, item.context);
                self.finish(&item.entry);
            }
            (Entry::Enter(block), _) => self.enter(block, item),
            (Entry::End(block), _) => {
                self.depth -= 1;
                self.ids.leave(self.block, item.context);
                self.block = item.context.block();
                self.start(None);
                self.text.push('}');
                let (words, stated) = (block.words_so_far(), block.stated_words);
                if words != u64::from(stated) {
                    self.format(format_args!(" length {words} stated {stated}"));
                }
                self.finish(&item.entry);
            }
            (Entry::Define(definition), _) => {
                self.start(None);
                self.format(format_args!("abbrev {:?}", definition.abbrev.ops()));
                self.finish(&item.entry);
                self.value(" ; @", &definition.id);
            }
            (Entry::Record(_), None) => {}
        }
        self.text.push('\n');
    }

    fn enter(&mut self, block: &Block<'_>, item: &Item<'_>) {
        let cx = item.context;
        self.start(None);
        (self.depth, self.block) = (self.depth + 1, cx.block());
        match self.block {
            Some(BlockKind::Other(_)) | None => self.value("block ", &block.id),
            Some(kind) => self.text.extend(["block ", kind.name()]),
        }
        self.number(" width ", block.abbrev_width);
        if self.block == Some(BlockKind::Module) {
            self.globals.clear();
            self.names.table = self.tables.next().unwrap_or_default();
            self.value(" dialect ", &cx.dialect().name());
        }
        self.text.push_str(" {");
        self.finish(&item.entry);
        if let (Some(BlockKind::Function), Some(function)) = (self.block, cx.function()) {
            self.value(" ; ", &function);
            let name = self.globals.get(function.0 as usize).copied().flatten();
            if let Some(name) = name.and_then(|name| self.names.look_up(name)) {
                self.value(" ", &name);
            }
            if cx.next_value().0 > self.ids.next_value() {
                self.value(", arguments from %", &self.ids.next_value());
            }
        }
        self.ids.enter(cx);
    }

    #[inline]
    fn record(&mut self, record: &Record<'_>, cx: &Context) {
        let id = self.ids.define(record, cx);
        match record {
            Record::Metadata(record @ MetadataRecord::Strings { .. })
                if let Some(strings) = strings::split(record) =>
            {
                return self.strings(&strings, id.map_or(0, |id| id.1));
            }
            Record::Module(record) if id.is_some() => self.note_global(record),
            _ => {}
        }
        self.start(id);
        match record {
            &Record::Raw(RawRecord { code, operands, blob }) => {
                self.value("raw ", &code);
                self.value(" ", &List::new(operands));
                blob.into_iter().for_each(|blob| self.value(" blob ", &blob));
            }
            _ => record.print(&mut self.names, &mut self.text),
        }
    }

    fn note_global(&mut self, record: &ModuleRecord<'_>) {
        self.globals.resize(self.ids.next_value() as usize - 1, None);
        self.globals.push(record.name());
    }

    fn strings(&mut self, strings: &[&[u8]], first: u32) {
        self.start(None);
        self.text.push_str("strings {\n");
        self.depth += 1;
        for (index, string) in (0..).zip(strings) {
            self.start(Some(("!", first.saturating_add(index))));
            self.value("", &Str::new(string));
            self.text.push('\n');
        }
        self.depth -= 1;
        self.start(None);
        self.text.push('}');
    }
}
