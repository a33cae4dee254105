//! The assembler. All code is assembled as one array and then split. The addresses stay valid
//! because only the matcher has jumps, and it comes first.

use std::cell::RefCell;
use std::hash::Hash;
use std::ops::Range;

use foldhash::HashMap;
use opcodec::Slot;
use opcodec::text::{self, Assembled, Cursor, Diagnostics, Dialect, Mistake, Parser, excerpt};

use super::listing::{LISTING_VERSION, REWRITERS, is_rewriter_address};
use super::{Constant, Constants, Memory, Parts, Pattern, Program};
use crate::bytecode::{Layout, Op, Section, Version, instructions};
use crate::error::Error;
use crate::syntax::{Terms, quoted};

const DIRECTIVES: &str = "`.constant`, `.constraint`, `.rewrite`, `.pattern` or `.units`";

impl Program {
    /// Reads a [listing](Self::listing), which has an example. A constant or native function that
    /// the directives do not declare is added to its table.
    ///
    /// # Errors
    ///
    /// The mistakes in the text, or else the first that the [verifier](Self::new) finds.
    pub fn assemble(text: &[u8]) -> Result<Self, Diagnostics> {
        let report = |mistake| {
            let mut diagnostics = Diagnostics::default();
            diagnostics.add(text, mistake);
            diagnostics
        };
        let (head, head_end) = head(&mut Cursor::new(text)).map_err(report)?;
        let parts = RefCell::new(head);
        let mut tables = Tables { parts: &parts, head_end, seen: Seen::default() };
        // This cannot fail, since each constant was checked as it was parsed.
        let layout = || Constants::new(&parts.borrow()).map(|it| it.layout).unwrap_or_default();
        let assembled = text::assemble::<Op>(text, layout, &mut tables)?;
        let (layout, seen) = (layout(), tables.seen);
        seen.finish(parts.into_inner(), &layout, &assembled, text).map_err(report)
    }
}

/// The three lines that a listing starts with, and where they end.
fn head(cursor: &mut Cursor<'_>) -> Result<(Parts, usize), Mistake> {
    let mut number = |directive, what, known: &[i128]| {
        cursor.expect(directive)?;
        let before = *cursor;
        let number = cursor.integer().ok().filter(|number| known.contains(number));
        let number = number.ok_or_else(|| before.expected(what))?;
        cursor.expect_line_end()?;
        cursor.next_line();
        Ok(number)
    };
    number(".pdl", "1, the only known version of listings", &[LISTING_VERSION])?;
    let is_old = number(".llvm", "15 or 22", &[15, 22])? == 15;
    let version = if is_old { Version::Llvm15 } else { Version::Llvm22 };
    cursor.expect(".memory")?;
    let memory = Parser::new().parse::<Memory>(cursor, &mut ())?;
    cursor.expect_line_end()?;
    Ok((Parts { version, memory, ..Parts::default() }, cursor.offset()))
}

struct Tables<'p> {
    parts: &'p RefCell<Parts>,
    head_end: usize,
    seen: Seen,
}

#[derive(Default)]
struct Seen {
    parser: Parser,
    terms: Terms,
    /// The index of the first entry with each value.
    constants: HashMap<Constant, usize>,
    constraints: HashMap<String, usize>,
    rewrites: HashMap<String, usize>,
    /// For each pattern, where the label of its rewriter stands, if it has one.
    start_labels: Vec<StartLabel>,
    /// Where each instruction starts in the text.
    lines: Vec<usize>,
}

impl Dialect for Tables<'_> {
    fn parse(&mut self, slot: Slot, cursor: &mut Cursor<'_>) -> Result<Option<i128>, Mistake> {
        let (parts, seen) = (&mut *self.parts.borrow_mut(), &mut self.seen);
        let is_quoted = cursor.rest().starts_with(b"\"");
        let is_constant = is_quoted || ["attr", "type", "op"].iter().any(|it| { *cursor }.eat(it));
        let index = match slot.type_name() {
            Some("Mem") if is_constant => seen.constant(cursor, parts, false)?,
            Some("ConstraintId") if is_quoted => {
                enter(seen.name(cursor)?, &mut parts.constraints, &mut seen.constraints, false)
            }
            Some("RewriteId") if is_quoted => {
                enter(seen.name(cursor)?, &mut parts.rewrites, &mut seen.rewrites, false)
            }
            _ => return Ok(None),
        };
        Ok(Some(index as i128))
    }

    fn directive(&mut self, cursor: &mut Cursor<'_>) -> Result<bool, Mistake> {
        let (parts, seen) = (&mut *self.parts.borrow_mut(), &mut self.seen);
        let start = cursor.token_start();
        if start < self.head_end {
            while !cursor.is_at_line_end() {
                cursor.take(1);
            }
        } else if cursor.eat(".constant") {
            seen.constant(cursor, parts, true)?;
        } else if cursor.eat(".constraint") {
            enter(seen.name(cursor)?, &mut parts.constraints, &mut seen.constraints, true);
        } else if cursor.eat(".rewrite") {
            enter(seen.name(cursor)?, &mut parts.rewrites, &mut seen.rewrites, true);
        } else if cursor.eat(".pattern") {
            let mut label = StartLabel(None);
            parts.patterns.push(seen.parser.parse::<Pattern>(cursor, &mut label)?);
            seen.start_labels.push(label);
        } else if cursor.rest().starts_with(b".") && !{ *cursor }.eat(".units") {
            return Err(cursor.expected(DIRECTIVES));
        } else {
            seen.lines.push(start);
            return Ok(false);
        }
        Ok(true)
    }
}

impl Seen {
    fn name(&mut self, cursor: &mut Cursor<'_>) -> Result<String, Mistake> {
        self.parser.parse::<String>(cursor, &mut ())
    }

    /// Reads a constant, and gives its memory index.
    fn constant(
        &mut self,
        cursor: &mut Cursor<'_>,
        parts: &mut Parts,
        is_declared: bool,
    ) -> Result<usize, Mistake> {
        let start = cursor.token_start();
        let constant = match cursor.rest() {
            [b'"', ..] => Constant::Attribute(quoted(&cursor.string()?).to_string()),
            _ => self.parser.parse::<Constant>(cursor, &mut ())?,
        };
        let refuse = |error| Mistake::new(start..cursor.offset(), error);
        constant.parse(&mut self.terms).map_err(refuse)?;
        let slots = parts.memory.values.into();
        let index = enter(constant, &mut parts.constants, &mut self.constants, is_declared);
        Constants::check_room(slots, parts.constants.len()).map_err(refuse)?;
        Ok(slots + index)
    }

    /// Adds the code to the tables, and verifies the whole.
    fn finish(
        &self,
        mut parts: Parts,
        layout: &Layout,
        Assembled { bytes, labels, .. }: &Assembled,
        text: &[u8],
    ) -> Result<Program, Mistake> {
        let matcher_words = labels.get(REWRITERS).map_or(bytes.len() as u64 / 2, |&words| words);
        let (matcher, rewriters) = bytes.split_at(matcher_words as usize * 2);
        (parts.matcher, parts.rewriters) = (matcher.into(), rewriters.into());
        for (pattern, StartLabel(span)) in parts.patterns.iter_mut().zip(&self.start_labels) {
            let Some(span) = span else { continue };
            let name = &text[span.clone()];
            let address = labels.get(&*String::from_utf8_lossy(name));
            let address = address.and_then(|at| at.checked_sub(matcher_words)?.try_into().ok());
            pattern.rewriter_address = address.ok_or_else(|| {
                let name = excerpt(name);
                Mistake::new(span.clone(), format_args!("no label `{name}` follows `{REWRITERS}:`"))
            })?;
        }
        Program::new(parts).map_err(|error: Error| {
            let line = error.instruction().and_then(|(section, address)| {
                let before = if section == Section::Matcher { 0 } else { matcher_words as u32 };
                let mut code = instructions(bytes, layout.clone()).flatten();
                self.lines.get(code.position(|(at, _)| at == before + address)?)
            });
            let start = line.copied().unwrap_or(text.trim_ascii_end().len());
            Mistake::new(start..start, error)
        })
    }
}

/// Returns the index of the first `entry` in `table`, adding it if needed. A directive
/// (`is_declared`) always adds an entry, so that tables with duplicates assemble back exactly.
fn enter<T: Clone + Eq + Hash>(
    entry: T,
    table: &mut Vec<T>,
    indices: &mut HashMap<T, usize>,
    is_declared: bool,
) -> usize {
    let index = *indices.entry(entry.clone()).or_insert(table.len());
    if is_declared || index == table.len() {
        table.push(entry);
    }
    index
}

/// Notes where a pattern names its rewriter, whose address is not known yet.
struct StartLabel(Option<Range<usize>>);

impl Dialect for StartLabel {
    fn parse(&mut self, slot: Slot, cursor: &mut Cursor<'_>) -> Result<Option<i128>, Mistake> {
        let is_name = { *cursor }.word().first().is_some_and(|first| !first.is_ascii_digit());
        if !is_rewriter_address(slot) || !is_name {
            return Ok(None);
        }
        let start = cursor.token_start();
        self.0 = Some(start..start + cursor.word().len());
        Ok(Some(0))
    }
}
