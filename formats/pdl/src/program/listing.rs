//! A program as text. The file's declarations give all of it but the syntax of constants.

use std::fmt;

use foldhash::HashSet;
use opcodec::Slot;
use opcodec::schema::Field;
use opcodec::text::{self, Cursor, Diagnostics, Dialect, Listing, Mistake, Parser, Printer};

use super::file::Pdl;
use super::{Constant, Constants, Parts, Program};
use crate::error::{Result, bail};
use crate::syntax::{Terms, quoted};

const A_CONSTANT: &str = "a slot such as `m0`, or a constant such as `op \"a.b\"`";

impl Program {
    /// The program as text, which [`assemble`](Self::assemble) turns back into the same program.
    ///
    /// ```
    /// use opcodec::text::Listing;
    /// use opcodec_pdl::Program;
    ///
    /// # let patterns = include_str!("../../tests/data/double_negation.mlir");
    /// let program = Program::compile(patterns)?;
    /// let listing = program.listing(&Listing::new().offsets(true));
    /// assert!(listing.contains(r#"CheckOperationName m0, op "toy.neg", L"#));
    /// assert_eq!(Program::assemble(listing.as_bytes())?.parts(), program.parts());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn listing(&self, style: &Listing) -> String {
        let (mut syntax, mut text) = (Syntax::of(&self.parts), String::new());
        let listed = self
            .to_bytes()
            .and_then(|bytes| Ok(style.write_file::<Pdl>(&bytes, &mut syntax, &mut text)?));
        // The code is verified, so only a name that is too long for a file can fail.
        listed.map_or_else(|error| format!("; {error}\n"), |()| text)
    }

    /// Reads a [listing](Self::listing), which has an example. A constant or native function that
    /// the directives do not declare is added to its table.
    ///
    /// # Errors
    ///
    /// The mistakes in the text, or else the first that the [verifier](Self::new) finds.
    pub fn assemble(text: &[u8]) -> Result<Self, Diagnostics> {
        let assembled = text::assemble_file::<Pdl>(text, &mut Syntax::default())?;
        Self::from_bytes(&assembled.bytes).map_err(|error| {
            let line = error
                .instruction()
                .and_then(|(section, at)| assembled.text_offset(section.name(), at.into()));
            let start = line.unwrap_or(text.trim_ascii_end().len());
            let mut diagnostics = Diagnostics::default();
            diagnostics.add(text, Mistake::new(start..start, error));
            diagnostics
        })
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.listing(&Listing::new()))
    }
}

/// Constants are numbered after the slots, and checked where they stand. A simple string, such as a
/// key, is `"key"` instead of `attr "\"key\""`.
#[derive(Default)]
pub(super) struct Syntax {
    slots: Option<u16>,
    parser: Parser,
    terms: Terms,
    checked: HashSet<Constant>,
}

impl Syntax {
    pub(super) fn of(parts: &Parts) -> Self {
        Self { slots: Some(parts.memory.values), ..Self::default() }
    }

    fn check(&mut self, constant: Constant) -> Result<()> {
        let Some(slots) = self.slots else {
            self.slots = Some(0);
            bail!("expected `.memory` before the first constant");
        };
        if !self.checked.contains(&constant) {
            constant.parse(&mut self.terms)?;
            self.checked.insert(constant);
        }
        Constants::check_room(slots.into(), self.checked.len())
    }
}

impl Dialect for Syntax {
    fn parse(&mut self, slot: Slot, cursor: &mut Cursor<'_>) -> Result<Option<i128>, Mistake> {
        let number = || { *cursor }.integer().ok();
        match (slot.field.name, slot.type_name()) {
            ("llvm", _) if !matches!(number(), Some(15 | 22)) => {
                return Err(cursor.expected("15 or 22"));
            }
            ("values", None) => self.slots = Some(number().unwrap_or(0) as u16),
            _ => {}
        }
        Ok(None)
    }

    fn first_index(&self, list: &Field) -> Option<u64> {
        match list.name {
            "constant" => self.slots.map(u64::from),
            "pattern" => Some(0),
            _ => None,
        }
    }

    fn print_entry(&mut self, _: &Field, text: &mut String) {
        let is_plain = |byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
        let key = text.strip_prefix(r#"attr "\""#).and_then(|it| it.strip_suffix(r#"\"""#));
        if let Some(key) = key.filter(|key| key.bytes().all(is_plain)) {
            *text = format!("\"{key}\"");
        }
    }

    fn parse_entry(
        &mut self,
        table: &Field,
        cursor: &mut Cursor<'_>,
    ) -> Result<Option<String>, Mistake> {
        if table.name != "constant" {
            return Ok(None);
        }
        let start = cursor.token_start();
        let constant = match cursor.rest() {
            [b'"', ..] => Constant::Attribute(quoted(&cursor.string()?).to_string()),
            _ => self.parser.parse::<Constant>(cursor, &mut ()).map_err(|mistake| {
                let is_other = mistake.span.start == start && cursor.token_start() == start;
                if is_other { cursor.expected(A_CONSTANT) } else { mistake }
            })?,
        };
        let mut text = String::new();
        Printer::default().print(&constant, &mut (), &mut text);
        self.check(constant).map_err(|error| Mistake::new(start..cursor.offset(), error))?;
        Ok(Some(text))
    }
}
