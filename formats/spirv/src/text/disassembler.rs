//! A module as the lines that `spirv-dis` prints.

use alloc::format;
use alloc::vec::Vec;
use std::io;

use opcodec::text::push_decimal;
use opcodec::{Error, Instruction, Str};

use super::nesting::PlacedBlock;
use super::outline::{Line, Outline, each_line};
use super::printer::{LinePrinter, OFFSET, RESULT};
use super::reorder::each_line_reordered;
use super::{HashMap, NON_SEMANTIC};
use crate::definitions::set_named;
use crate::generated::spellings::GENERATORS;
use crate::{Header, Id, Module, Op};

/// The columns before an instruction's name.
const INDENT: usize = 15;
const COMMENT_COLUMN: usize = 50;
/// The furthest that one long line pushes the comments of the lines after it.
const LAST_SHARED_COLUMN: usize = 256;
const CHUNK_BYTES: usize = 1 << 16;

/// Lists modules as `spirv-dis` does. The [module's page](super) has an example.
///
/// What the grammar lacks is listed as `OpUnknown(opcode, count)` and its words.
#[derive(Debug, Clone, Copy)]
pub struct Disassembler {
    pub(super) raw_ids: bool,
    header: bool,
    indent: bool,
    pub(super) nested_indent: bool,
    pub(super) reorder_blocks: bool,
    offsets: bool,
    pub(super) comments: bool,
    color: bool,
    escapes_controls: bool,
}

macro_rules! switches {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub const fn $name(self, $name: bool) -> Self {
            Self { $name, ..self }
        }
    )*};
}

impl Disassembler {
    /// The default of `spirv-dis`: the header, indentation and friendly names.
    pub const fn new() -> Self {
        Self {
            raw_ids: false,
            header: true,
            indent: true,
            nested_indent: false,
            reorder_blocks: false,
            offsets: false,
            comments: false,
            color: false,
            escapes_controls: false,
        }
    }

    switches! {
        /// Whether ids are numbers, in place of names such as `%main` and `%v4float`.
        raw_ids,
        /// Whether the header comes first, as comments.
        header,
        /// Whether the names of instructions line up.
        indent,
        /// Whether blocks are indented by their depth in structured control flow.
        nested_indent,
        /// Whether blocks come in the order of structured control flow, in place of the module's.
        reorder_blocks,
        /// Whether each line ends with its offset in bytes.
        offsets,
        /// Whether sections have headings, and results show their decorations.
        comments,
        /// Whether ids, numbers and strings have ANSI colours.
        color,
        /// Whether strings show control characters as pictures, so that a terminal does not act on
        /// them. Such a string does not assemble to the same bytes.
        escapes_controls,
    }

    /// The listing. It is UTF-8 if the module's strings are.
    ///
    /// # Errors
    ///
    /// If an instruction cannot be decoded.
    pub fn list(&self, module: &Module<'_>) -> Result<Vec<u8>, Error> {
        let room = Vec::with_capacity(3 * size_of_val(module.words()));
        let (text, outcome) = self.print(module, room, |_| Ok(()));
        outcome.map(|()| text)
    }

    /// Writes the listing as it goes, up to the first error.
    ///
    /// # Errors
    ///
    /// Those of `out`, or one that holds the [`Error`] of an instruction that cannot be decoded.
    pub fn write(&self, module: &Module<'_>, out: &mut dyn io::Write) -> io::Result<()> {
        let mut flush = |text: &mut Vec<u8>| out.write_all(text.drain(..).as_slice());
        let (mut rest, outcome) = self.print(module, Vec::new(), |text| {
            if text.len() < CHUNK_BYTES { Ok(()) } else { flush(text) }
        });
        outcome.and(flush(&mut rest))
    }

    /// Appends the listing to `text` up to the first error. `after_line` may drain it.
    fn print<E: From<Error>>(
        &self,
        module: &Module<'_>,
        text: Vec<u8>,
        mut after_line: impl FnMut(&mut Vec<u8>) -> Result<(), E>,
    ) -> (Vec<u8>, Result<(), E>) {
        let outline = Outline::new(module, self);
        let mut page = Page::new(self, &outline, module.header(), text);
        let mut take = |line: &Line<'_, '_>| {
            page.line(line);
            after_line(&mut page.printer.text)
        };
        let outcome = if self.reorder_blocks {
            each_line_reordered(module, &outline.blocks, &mut take)
        } else {
            each_line(module, take)
        };
        (page.printer.text, outcome)
    }
}

impl Default for Disassembler {
    fn default() -> Self {
        Self::new()
    }
}

struct Page<'o> {
    options: Disassembler,
    printer: LinePrinter<'o>,
    indent: usize,
    /// Of the blocks and sections to come.
    blocks: &'o [PlacedBlock],
    headings: &'o [(usize, &'static str)],
    /// The indentation of the current block's label.
    depth: Option<usize>,
    comment_column: usize,
    /// The text of each id's decorations so far.
    decorations: HashMap<Id, Vec<u8>>,
    is_non_semantic: HashMap<Id, bool>,
}

impl<'o> Page<'o> {
    fn new(options: &Disassembler, outline: &'o Outline, header: Header, text: Vec<u8>) -> Self {
        let Disassembler { color, escapes_controls, .. } = *options;
        let names = &outline.names;
        let mut printer = LinePrinter { text, names, color, escapes_controls, unseen: 0 };
        if options.header {
            printer.push(&header_comments(header));
        }
        Self {
            options: *options,
            printer,
            indent: if options.indent { INDENT } else { 0 },
            blocks: &outline.blocks,
            headings: &outline.headings,
            depth: None,
            comment_column: 0,
            decorations: HashMap::default(),
            is_non_semantic: HashMap::default(),
        }
    }

    fn line(&mut self, line: &Line<'_, '_>) {
        if self.options.comments {
            self.headings(line);
        }
        let depth = if self.options.nested_indent { self.depth(line.op) } else { 0 };
        let (start, result) = (self.printer.text.len(), line.result());
        self.margin(result, depth);
        let name = self.printer.text.len();
        let is_named = self.knows_import(line.op) && self.printer.instruction(line).is_ok();
        if !is_named {
            self.by_number(line, start, depth);
        } else if self.options.comments {
            self.remember_decoration(line.op, name);
        }
        if self.indent + depth == 0 && self.printer.text[start] == b' ' {
            self.printer.text.remove(start);
        }
        if self.options.offsets || self.options.comments {
            self.comment(line, start);
        }
        self.printer.push("\n");
    }

    /// Writes all that stands before the name, except the name's own space.
    #[inline]
    fn margin(&mut self, result: Option<Id>, depth: usize) {
        let printer = &mut self.printer;
        printer.unseen = 0;
        let Some(result) = result else {
            return printer.spaces((self.indent + depth).saturating_sub(1));
        };
        let padding = self.indent.saturating_sub("% = ".len() + printer.names.length(result));
        printer.painted(
            RESULT,
            #[inline(always)]
            |printer| {
                printer.spaces(padding);
                printer.names.write_after(b"%", result, &mut printer.text);
            },
        );
        printer.push(" =");
        if depth > 0 {
            printer.spaces(depth);
        }
    }

    #[inline]
    fn knows_import(&mut self, op: &Op<'_>) -> bool {
        let Op::ExtInstImport { result, name } = *op else { return true };
        self.import(result, name)
    }

    #[cold]
    fn import(&mut self, result: Id, name: Str<'_>) -> bool {
        let is_non_semantic = name.as_bytes().starts_with(NON_SEMANTIC);
        self.is_non_semantic.insert(result, is_non_semantic);
        is_non_semantic || set_named(name).is_some()
    }

    /// Writes the line again, in a form that `spirv-as` takes though it lacks a name in it.
    #[cold]
    fn by_number(&mut self, line: &Line<'_, '_>, start: usize, depth: usize) {
        self.printer.text.truncate(start);
        // A line that started with `!N` would be taken for more operands of the line before it.
        let unknown = format!(" OpUnknown({}, {})", line.word(0) as u16, line.words.len());
        let words = |first| (first..line.words.len()).map(|index| line.word(index));
        match *line.op {
            Op::ExtInst { result_type, result, set, .. }
            | Op::ExtInstWithForwardRefsKHR { result_type, result, set, .. }
                if self.is_non_semantic.get(&set) == Some(&true) =>
            {
                self.margin(Some(result), depth);
                self.printer.push(&format!(" {}", line.op.variant().name));
                self.printer.id(result_type);
                self.printer.id(set);
                self.printer.instruction_number(line.word(4));
                words(5).for_each(|id| self.printer.id(Id(id)));
            }
            Op::ExtInstImport { result, .. } => {
                self.margin(None, depth);
                self.printer.push(&unknown);
                self.printer.id(result);
                words(2).for_each(|word| self.printer.number(word));
            }
            _ => {
                self.margin(None, depth);
                self.printer.push(&unknown);
                words(1).for_each(|word| push_decimal(&mut self.printer.text, b" ", word.into()));
                self.printer.push("  ; note: ID bound may be incorrect after reassembly");
            }
        }
    }

    /// How far the line is indented for its block. An empty line goes before each block.
    #[inline(never)]
    fn depth(&mut self, op: &Op<'_>) -> usize {
        match op {
            Op::Label { .. } => {
                self.printer.push("\n");
                self.depth = self.blocks.split_off_first().map(|it| 2 * usize::from(it.level));
                return self.depth.unwrap_or(0);
            }
            Op::FunctionEnd => self.depth = None,
            _ => {}
        }
        self.depth.map_or(0, |depth| depth + 2)
    }

    #[inline(never)]
    fn headings(&mut self, line: &Line<'_, '_>) {
        while let [(position, title), rest @ ..] = self.headings
            && *position == line.position
        {
            self.headings = rest;
            self.heading(title, None);
        }
        if let Op::Function { result, .. } = *line.op {
            self.printer.push(if self.options.nested_indent { "\n" } else { "" });
            self.heading("Function ", Some(result));
        }
    }

    fn heading(&mut self, title: &str, of: Option<Id>) {
        self.printer.push("\n");
        self.printer.spaces(self.indent);
        self.printer.push("; ");
        self.printer.push(title);
        of.inspect(|id| self.printer.names.write_after(b"", *id, &mut self.printer.text));
        self.printer.push("\n");
    }

    /// Keeps what follows the target in the text that was just written from `name` on.
    #[inline(never)]
    fn remember_decoration(&mut self, op: &Op<'_>, name: usize) {
        let Op::Decorate { target, .. } = *op else { return };
        let decoration = self.printer.text[name..].splitn(4, |byte| *byte == b' ').last();
        let known = self.decorations.entry(target).or_default();
        known.extend(b", ");
        // After a line break, the rest of a string would be read as instructions.
        let in_one_line = |&byte| if matches!(byte, b'\n' | b'\r') { b' ' } else { byte };
        known.extend(decoration.unwrap_or_default().iter().map(in_one_line));
    }

    #[inline(never)]
    fn comment(&mut self, line: &Line<'_, '_>, start: usize) {
        let length = self.printer.text.len() - start - self.printer.unseen;
        // Each remark has a comma and a space before it.
        let mut remarks = Vec::new();
        if self.options.offsets {
            let offset = 4 * line.position;
            remarks = Vec::from(if self.options.color {
                format!(", {OFFSET}{offset:#010x}{}", anstyle::Reset)
            } else {
                format!(", {offset:#010x}")
            });
        }
        if let (true, Op::Name { target, .. }) = (self.options.comments, line.op) {
            remarks.extend(format!(", id {target}").bytes());
        }
        remarks
            .extend(line.result().and_then(|id| self.decorations.remove(&id)).unwrap_or_default());
        let shared_column = core::mem::take(&mut self.comment_column);
        let Some(remarks) = remarks.strip_prefix(b",") else { return };
        let column = (length + 2).max(shared_column).max(COMMENT_COLUMN).next_multiple_of(4);
        self.comment_column = column.min(LAST_SHARED_COLUMN);
        self.printer.spaces(column - length);
        self.printer.push(";");
        self.printer.text.extend_from_slice(remarks);
    }
}

fn header_comments(header: Header) -> alloc::string::String {
    let Header { version, generator, bound, schema, .. } = header;
    let (tool, tool_version) = (generator >> 16, generator & 0xffff);
    let tool =
        GENERATORS.get(tool as usize).map_or(format!("Unknown({tool})"), |&name| name.into());
    format!(
        "; SPIR-V\n; Version: {version}\n; Generator: {tool}; {tool_version}\n\
         ; Bound: {bound}\n; Schema: {schema}\n"
    )
}
