//! Reading tokens.

use std::borrow::Cow;
use std::fmt;

use foldhash::HashMap;
use opcodec::text::Scanner;

use super::terms::{Attribute, Name, Terms, is_identifier_byte};
use crate::error::{Budget, Error, Result, bail};

/// How deep regions, attributes and types can nest, all counted together.
pub(crate) const MAX_NESTING: usize = 200;

/// A string cannot hold a line feed, a vertical tab or this.
const FORM_FEED: u8 = 0x0c;

/// A position in MLIR text.
pub(crate) struct Parser<'t, 'a> {
    text: &'t str,
    scanner: Scanner<'t>,
    depth: usize,
    pub(crate) terms: &'a mut Terms,
    /// By their names, `#` or `!` included.
    pub(super) aliases: HashMap<&'t str, Attribute>,
    /// Bounds the text that aliases expand to, which can otherwise grow exponentially.
    pub(super) expansion: Budget,
    /// Whether to take what MLIR refuses. See [`Terms::parse_stored`].
    pub(super) is_lenient: bool,
}

impl<'t, 'a> Parser<'t, 'a> {
    pub(crate) fn new(text: &'t str, terms: &'a mut Terms) -> Self {
        let scanner = Scanner::new(text.as_bytes());
        let complaint = "attributes and types expand to more than 64 MiB plus 32 times the text";
        let expansion = Budget::new((64 << 20) + 32 * text.len() as u64, complaint);
        let aliases = HashMap::default();
        Self { text, scanner, depth: 0, terms, aliases, expansion, is_lenient: false }
    }

    /// Parses one item that must span the whole text. The text is not a file, so an error quotes it
    /// instead of giving a line.
    pub(super) fn whole<T>(mut self, parse: fn(&mut Self) -> Result<T>) -> Result<T> {
        let parsed = parse(&mut self).and_then(|parsed| match self.peek() {
            Some(_) => Err(self.expected("the end")),
            None => Ok(parsed),
        });
        parsed.map_err(|error| {
            Error::new(format_args!("{error} in {:.80}", format!("{:?}", self.text)))
        })
    }

    /// Skips white space and comments, and gives the next byte.
    #[inline(always)]
    pub(crate) fn peek(&mut self) -> Option<u8> {
        self.scanner.skip_space("//")
    }

    /// Where the next token starts.
    #[inline]
    pub(crate) fn offset(&mut self) -> usize {
        self.peek();
        self.scanner.offset()
    }

    /// Moves to another [`offset`](Self::offset).
    pub(crate) fn rewind(&mut self, offset: usize) {
        self.scanner = Scanner::starting_at(self.text.as_bytes(), offset);
    }

    /// Steps over ASCII bytes that have been looked at.
    #[inline]
    pub(super) fn skip(&mut self, bytes: usize) {
        self.scanner.take(bytes);
    }

    #[inline]
    pub(crate) fn byte_at(&self, ahead: usize) -> Option<u8> {
        self.scanner.rest().get(ahead).copied()
    }

    pub(crate) fn rest(&self) -> &'t str {
        &self.text[self.scanner.offset()..]
    }

    pub(super) fn since(&self, start: usize) -> &'t str {
        &self.text[start..self.scanner.offset()]
    }

    #[inline(always)]
    pub(crate) fn eat(&mut self, token: &str) -> bool {
        self.peek();
        self.scanner.eat(token.as_bytes())
    }

    #[inline(always)]
    pub(crate) fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(format_args!("`{token}`"))) }
    }

    /// Like [`eat`](Self::eat), but not for the start of a longer word.
    pub(crate) fn eat_word(&mut self, word: &str) -> bool {
        let start = self.offset();
        let found = self.word() == word;
        if !found {
            self.rewind(start);
        }
        found
    }

    /// Enforces a rule of MLIR that the syntax alone does not.
    #[inline]
    pub(super) fn check(&self, holds: bool, complaint: impl fmt::Display) -> Result<()> {
        if holds || self.is_lenient { Ok(()) } else { Err(Error::new(complaint)) }
    }

    #[cold]
    pub(crate) fn expected(&mut self, what: impl fmt::Display) -> Error {
        self.peek();
        let end = match self.rest().chars().next() {
            None => ", but the text ends".into(),
            Some(found) if found.is_ascii_graphic() => String::new(),
            // The quotation would not show a no-break space or an escape.
            Some(found) => format!(", not the character U+{:04X}", u32::from(found)),
        };
        Error::new(format_args!("expected {what}{end}")).at(self.scanner.offset())
    }

    /// The ASCII bytes from here on that `belongs` accepts.
    #[inline]
    pub(crate) fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> &'t str {
        let start = self.scanner.offset();
        self.scanner.take_while(belongs);
        self.since(start)
    }

    /// A bare identifier, or nothing.
    #[inline]
    pub(crate) fn word(&mut self) -> &'t str {
        match self.peek() {
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'_') => self.take_while(is_identifier_byte),
            _ => "",
        }
    }

    /// A name such as `%x`, `^bb1` or `#map`, with its sigil.
    #[inline]
    pub(crate) fn sigil_name(&mut self, sigil: u8) -> Result<&'t str> {
        let start = self.offset();
        let is_in_name = |byte| is_identifier_byte(byte) || byte == b'-';
        if self.scanner.eat(&[sigil]) && !self.scanner.take_while(is_in_name).is_empty() {
            return Ok(self.since(start));
        }
        Err(self.expected(format_args!("a name that starts with `{}`", char::from(sigil))))
    }

    pub(crate) fn decimal<T: std::str::FromStr>(&mut self) -> Result<T> {
        let start = self.offset();
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        digits.parse().map_err(|_| Error::new("expected a number in range").at(start))
    }

    /// The bytes of a string literal.
    pub(super) fn string(&mut self) -> Result<Cow<'t, [u8]>> {
        let start = self.offset();
        self.expect("\"")?;
        let mut bytes = Cow::Borrowed(&[][..]);
        loop {
            let rest = self.scanner.rest();
            let stop =
                rest.iter().position(|byte| matches!(byte, b'"' | b'\\' | b'\n'..=FORM_FEED));
            let Some(stop) = stop.filter(|&stop| rest[stop] > FORM_FEED) else {
                bail!(at start, "this string does not end on its line");
            };
            match &mut bytes {
                Cow::Borrowed(bytes) => *bytes = &rest[..stop],
                Cow::Owned(bytes) => bytes.extend(&rest[..stop]),
            }
            self.skip(stop + 1);
            if rest[stop] == b'"' {
                return Ok(bytes);
            }
            bytes.to_mut().push(self.escape()?);
        }
    }

    fn escape(&mut self) -> Result<u8> {
        let digit = |ahead| char::from(self.byte_at(ahead)?).to_digit(16);
        let (byte, length) = match (self.byte_at(0), digit(0), digit(1)) {
            (_, Some(high), Some(low)) => ((high * 16 + low) as u8, 2),
            (Some(byte @ (b'"' | b'\\')), ..) => (byte, 1),
            (Some(b'n'), ..) => (b'\n', 1),
            (Some(b't'), ..) => (b'\t', 1),
            _ => bail!(at self.scanner.offset() - 1, "unknown escape in a string"),
        };
        self.skip(length);
        Ok(byte)
    }

    /// A string literal that names an op or a key.
    pub(crate) fn quoted_name(&mut self) -> Result<Name> {
        let start = self.offset();
        match str::from_utf8(&self.string()?) {
            Ok(name) if !name.is_empty() => Ok(self.terms.name(name)),
            _ => Err(Error::new("a name must be UTF-8, and not empty").at(start)),
        }
    }

    /// Steps over a bracket and all that it holds. `alias` is told of each `#name` and `!name`.
    pub(crate) fn balanced(&mut self, mut alias: impl FnMut(usize, &'t str)) -> Result<()> {
        let (start, mut open) = (self.offset(), Vec::new());
        loop {
            let here = self.scanner.offset();
            match (self.byte_at(0), self.byte_at(1)) {
                (None, _) => bail!(at start, "this bracket is never closed"),
                (Some(b'"'), _) => drop(self.string()?),
                (Some(b'-'), Some(b'>')) => self.skip(2),
                (Some(b'>' | b'<'), Some(b'=')) if open.last() == Some(&b')') => self.skip(2),
                (Some(sigil @ (b'#' | b'!')), Some(b'a'..=b'z' | b'A'..=b'Z' | b'_')) => {
                    alias(here, self.sigil_name(sigil)?);
                }
                (Some(byte), _) => {
                    match byte {
                        b'(' => open.push(b')'),
                        b'<' | b'[' | b'{' => open.push(byte + 2),
                        b')' | b'>' | b']' | b'}' if open.pop() != Some(byte) => {
                            bail!(at here, "this bracket closes nothing");
                        }
                        _ => {}
                    }
                    self.rewind(self.text.ceil_char_boundary(here + 1));
                }
            }
            if open.is_empty() {
                return Ok(());
            }
        }
    }

    /// Appends a bracket and all that it holds to `text`, with aliases written out.
    pub(super) fn copy_balanced(&mut self, text: &mut String) -> Result<()> {
        let (mut copied, mut names) = (self.offset(), Vec::new());
        self.balanced(|at, name| names.push((at, name)))?;
        for (at, name) in names {
            let Some(&meaning) = self.aliases.get(name) else { continue };
            let meaning = self.terms.text(meaning);
            self.expansion.spend(meaning.len()).map_err(|error| error.at(at))?;
            text.extend([&self.text[copied..at].replace("\r\n", "\n"), meaning]);
            copied = at + name.len();
        }
        text.push_str(&self.since(copied).replace("\r\n", "\n"));
        Ok(())
    }

    /// Calls `item` for each of the things between commas, up to and including `close`.
    #[inline]
    pub(crate) fn separated(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(",") {
                return self.expect(close);
            }
        }
    }

    /// Parses an attribute or type one level deeper, and charges for the text that it stands for.
    #[inline]
    pub(super) fn nested(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<Attribute>,
    ) -> Result<Attribute> {
        self.enter()?;
        let start = self.offset();
        let parsed = parse(self).map_err(|error| error.at(start))?;
        self.expansion.spend(self.terms.text(parsed).len()).map_err(|error| error.at(start))?;
        self.leave();
        Ok(parsed)
    }

    /// Counts one more level of nesting, until [`leave`](Self::leave).
    pub(crate) fn enter(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            bail!(at self.offset(), "nesting is deeper than the limit of {MAX_NESTING}");
        }
        Ok(())
    }

    pub(crate) fn leave(&mut self) {
        self.depth -= 1;
    }
}
