//! From a listing to its file.

use std::ops::Range;

use opcodec::text::{Cursor, Diagnostics, Mistake, Parser};
use opcodec::{Context as _, Str};

use super::ids::{Id, Ids};
use super::names::NameParser;
use super::strings::Joined;
use super::tokens::{self, after, number};
use super::{KEYWORD, VERSION};
use crate::bitstream::{Wrapper, Writer};
use crate::records::{RawRecord, Record, StringTableRecord};
use crate::{BlockKind, Context, Error, patch};

type Outcome = Result<(), Mistake>;

/// Whether `text` starts as a listing of bitcode does.
pub fn is_listing(text: &[u8]) -> bool {
    Cursor::new(text).eat(KEYWORD)
}

/// The file that a listing describes. The [module](super) has an example.
///
/// A module that is not as it was listed is patched as by [`Writer::finish`](crate::Writer::finish).
///
/// # Errors
///
/// The mistakes in the text. After the first, only those of syntax are found.
pub fn assemble(text: &[u8]) -> Result<Vec<u8>, Diagnostics> {
    let (mut cursor, mut diagnostics) = (Cursor::new(text), Diagnostics::default());
    let file = header(&mut cursor).and_then(|magic| {
        let (mut assembler, mut parser) = (Assembler::new(magic, cursor), Parser::new());
        while cursor.next_line() && !diagnostics.is_full() {
            if let Err(mistake) = assembler.line(&mut cursor, &mut parser) {
                diagnostics.add(text, mistake);
                assembler.has_failed = true;
            }
        }
        assembler.finish(cursor.offset())
    });
    let file = file.unwrap_or_else(|mistake| {
        diagnostics.add(text, mistake);
        Vec::new()
    });
    diagnostics.into_result(file)
}

/// Reads the first line, and gives the magic.
fn header(cursor: &mut Cursor<'_>) -> Result<[u8; 4], Mistake> {
    cursor.expect(KEYWORD)?;
    let (start, version) = (cursor.token_start(), cursor.integer()?);
    if version != i128::from(VERSION) {
        let message =
            format_args!("the listing has version {version}, and only {VERSION} is known");
        return Err(Mistake::new(start..cursor.offset(), message));
    }
    cursor.expect("magic")?;
    let (start, magic) = (cursor.token_start(), cursor.string()?);
    let magic = magic
        .try_into()
        .map_err(|_| Mistake::new(start..cursor.offset(), "a magic has four bytes"));
    cursor.expect_line_end().and(magic)
}

/// The next string table after the line of `cursor`, which `is_inside` a block for them or not.
fn next_string_table(mut cursor: Cursor<'_>, mut is_inside: bool) -> Vec<u8> {
    while cursor.next_line() {
        if cursor.eat("block") {
            is_inside = tokens::block_id(&mut cursor) == Ok(BlockKind::StringTable.id());
        } else if is_inside && cursor.eat("Blob") {
            return cursor.string().unwrap_or_default();
        }
    }
    Vec::new()
}

struct Assembler {
    writer: Writer,
    context: Context,
    ids: Ids,
    names: NameParser,
    /// The first word of each open block's line.
    open: Vec<Range<usize>>,
    wrapper: Option<Wrapper>,
    trailing: Vec<u8>,
    unedited: Vec<u64>,
    /// With a line missing, what the later ones define and refer to cannot be checked.
    has_failed: bool,
}

impl Assembler {
    fn new(magic: [u8; 4], cursor: Cursor<'_>) -> Self {
        Self {
            writer: Writer::new(magic),
            context: Context::new(magic),
            ids: Ids::default(),
            names: NameParser::new(next_string_table(cursor, false)),
            open: Vec::new(),
            wrapper: None,
            trailing: Vec::new(),
            unedited: Vec::new(),
            has_failed: false,
        }
    }

    fn line(&mut self, cursor: &mut Cursor<'_>, parser: &mut Parser) -> Outcome {
        let (start, mut ahead) = (cursor.token_start(), *cursor);
        let keyword = if ahead.eat("}") { b"}" } else { ahead.word() };
        let (span, before) = (start..ahead.offset(), std::mem::replace(cursor, ahead));
        match keyword {
            b"block" => return self.enter(cursor, span),
            b"}" => return self.end(cursor, span),
            b"strings" => return self.strings(cursor, span),
            b"abbrev" => {
                let abbrev = tokens::abbrev(cursor)?;
                let written = self.writer.define_stored(&abbrev, tokens::stored(cursor)?);
                self.blame(written, span)?;
            }
            b"wrapper" => {
                let wrapper = Wrapper::from_parts(cursor.string()?, cursor.string()?);
                let message =
                    "a wrapper's header has its magic, a version, its own length and a size";
                self.wrapper = Some(wrapper.ok_or_else(|| Mistake::new(span, message))?);
            }
            b"trailing" => self.trailing.extend(cursor.string()?),
            b"unedited" => self.unedited.push(number(cursor)?),
            _ => {
                *cursor = before;
                return self.record(cursor, parser);
            }
        }
        cursor.expect_line_end()
    }

    fn blame(&self, written: Result<(), Error>, span: Range<usize>) -> Outcome {
        written.or_else(|error| {
            if self.has_failed { Ok(()) } else { Err(Mistake::new(span, error.kind())) }
        })
    }

    /// The block is opened even if its line is wrong, so that the later lines are read in it.
    fn enter(&mut self, cursor: &mut Cursor<'_>, span: Range<usize>) -> Outcome {
        let id = tokens::block_id(cursor);
        let kind = self.context.enter(*id.as_ref().unwrap_or(&u32::MAX));
        self.open.push(span.clone());
        self.ids.enter(&self.context);
        let (id, width) = (id?, cursor.expect("width").and_then(|()| number(cursor))?);
        if kind == BlockKind::Module {
            cursor.expect("dialect")?;
            self.context.set_dialect(tokens::dialect(cursor)?);
        }
        cursor.expect("{")?;
        let written = self.writer.enter_stored(id, width, tokens::stored(cursor)?);
        self.blame(written, span)
    }

    fn end(&mut self, cursor: &mut Cursor<'_>, span: Range<usize>) -> Outcome {
        self.open.pop().ok_or_else(|| Mistake::new(span.clone(), "no block is open"))?;
        let block = self.context.block();
        self.context.leave();
        self.ids.leave(block, &self.context);
        let lengths = after("length", cursor, |cursor| {
            Ok((number(cursor)?, cursor.expect("stated").and_then(|()| number(cursor))?))
        })?;
        let written = self.writer.end_stored(lengths, tokens::stored(cursor)?);
        self.blame(written, span)
    }

    fn strings(&mut self, cursor: &mut Cursor<'_>, span: Range<usize>) -> Outcome {
        let (mut strings, mut outcome) =
            (Vec::new(), cursor.expect("{").and(cursor.expect_line_end()));
        while !(cursor.next_line() && cursor.eat("}")) {
            if cursor.is_at_end() {
                return Err(Mistake::new(span, "the strings have no `}`"));
            }
            let id = ("!", self.ids.next_metadata().saturating_add(strings.len() as u32));
            outcome = outcome.and_then(|()| {
                let (start, stated) = (cursor.token_start(), tokens::defined_id(cursor)?);
                self.check_id(stated, Some(id), start..cursor.offset())?;
                strings.push(cursor.string()?);
                cursor.expect_line_end()
            });
        }
        outcome?;
        let joined = Joined::new(&strings).map_err(|error| Mistake::new(span.clone(), error))?;
        let written = self.write(&joined.record().into(), cursor)?;
        self.blame(written.map(drop), span)
    }

    fn record(&mut self, cursor: &mut Cursor<'_>, parser: &mut Parser) -> Outcome {
        let (start, stated) = (cursor.token_start(), tokens::defined_id(cursor)?);
        let (label, start) = (start..cursor.offset(), cursor.token_start());
        let defined = if cursor.eat("raw") {
            let (code, operands) = (number(cursor)?, tokens::list(cursor, number)?);
            let blob = after("blob", cursor, Cursor::string)?;
            let record = RawRecord { code, operands: &operands, blob: blob.as_deref() };
            let written = self.write(&record.into(), cursor)?;
            written.map_err(|error| Mistake::new(start..cursor.offset(), error.kind()))?
        } else {
            parser.set_version(self.context.version());
            let mut text = tokens::record(cursor);
            let record = Record::parse(self.context.block(), parser, &mut text, &mut self.names)?;
            text.expect_line_end()?;
            let written = match record {
                Record::StringTable(StringTableRecord::Blob { .. }) => {
                    let names = NameParser::new(next_string_table(*cursor, true));
                    let table = std::mem::replace(&mut self.names, names).table;
                    self.write(&StringTableRecord::Blob { text: Str::new(&table) }.into(), cursor)?
                }
                record => self.write(&record, cursor)?,
            };
            written.map_err(|error| parser.locate(error.cause()))?
        };
        self.check_id(stated, defined, label)
    }

    /// Reads the rest of a record's line, writes the record, and gives the id that it defines.
    fn write(
        &mut self,
        record: &Record<'_>,
        cursor: &mut Cursor<'_>,
    ) -> Result<Result<Option<Id>, Error>, Mistake> {
        let (id, stored) = (tokens::abbrev_id(cursor)?, tokens::stored(cursor)?);
        if self.has_failed {
            return Ok(Ok(None));
        }
        let written = record.encode(&mut self.writer, &mut self.context, |writer, values| {
            writer.write_stored(values, id, stored)
        });
        Ok(written.map(|()| self.ids.define(record, &self.context)))
    }

    /// Ids are positions, so a line that is added or dropped would change the meaning of others.
    fn check_id(&self, stated: Option<Id>, defined: Option<Id>, span: Range<usize>) -> Outcome {
        if stated.is_none() || stated == defined || self.has_failed {
            return Ok(());
        }
        let defined = defined.map_or("nothing".to_owned(), |(prefix, id)| format!("{prefix}{id}"));
        let advice =
            "ids count the lines that define one, so renumber the later ids and their uses";
        Err(Mistake::new(span, format_args!("this line defines {defined}; {advice}")))
    }

    /// The file, or nothing if a mistake has been reported. `end` is the length of the text.
    fn finish(mut self, end: usize) -> Result<Vec<u8>, Mistake> {
        if self.has_failed {
            return Ok(Vec::new());
        }
        if let Some(span) = self.open.pop() {
            return Err(Mistake::new(span, "the block has no `}`"));
        }
        if self.names.has_added() {
            return Err(Mistake::new(
                end..end,
                "there are names, but no StringTable block follows them",
            ));
        }
        let file = self.writer.finish().and_then(|mut stream| {
            stream.extend(self.trailing);
            let stream = patch::after_listing(&self.unedited, stream)?;
            match self.wrapper {
                Some(wrapper) => wrapper.wrap(&stream),
                None => Ok(stream),
            }
        });
        file.map_err(|error| {
            Mistake::new(end..end, format_args!("the file cannot be patched: {error}"))
        })
    }
}
