//! Mistakes in a text, and how they are shown.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::scanner::without_bom;

/// The mistakes that are reported before a text is given up.
pub(super) const MOST_MISTAKES: usize = 20;
/// The bytes of a long line, or of a long token, that are shown on either side of a place.
const SHOWN_BYTES: usize = 80;

/// What is wrong with some bytes of a text. [`Diagnostics`] has an example.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mistake {
    /// The bytes at fault.
    pub span: Range<usize>,
    /// What is wrong with them.
    pub message: String,
}

impl Mistake {
    /// A mistake in the bytes of `span`.
    #[cold]
    pub fn new(span: Range<usize>, message: impl fmt::Display) -> Self {
        Self { span, message: message.to_string() }
    }
}

/// One mistake, with its place. [`Diagnostics`] has an example.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The included file that it is in.
    pub file: Option<String>,
    /// The line, from 1.
    pub line: usize,
    /// The character in that line, from 1.
    pub column: usize,
    /// What is wrong.
    pub message: String,
    /// The calls of macros and the includes that lead to it, from the inside out.
    pub trail: Vec<Diagnostic>,
    /// The part of the line that is shown, and the bytes of it that are marked.
    source: String,
    marked: Range<usize>,
}

/// The first 20 mistakes in a text. Its `Display` shows each with its source line.
///
/// ```
/// use opcodec::text::{Diagnostics, Mistake};
///
/// let mut diagnostics = Diagnostics::default();
/// diagnostics.add(b"one\ntwo three", Mistake::new(8..13, "this is too much"));
/// let first = diagnostics.iter().next().unwrap();
/// assert_eq!((first.line, first.column), (2, 5));
/// assert_eq!(diagnostics.to_string(), "line 2, column 5: this is too much
///  2 | two three
///    |     ^^^^^");
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Diagnostics {
    found: Vec<Diagnostic>,
    is_full: bool,
}

impl Diagnostics {
    /// Adds a mistake that is in `text`, unless this [is full](Self::is_full).
    #[cold]
    pub fn add(&mut self, text: &[u8], mistake: Mistake) {
        if self.is_full {
            return;
        }
        if let Some(message) = wrong_encoding(text) {
            self.found.push(Diagnostic::new(b"", Mistake::new(0..0, message)));
            self.is_full = true;
            return;
        }
        self.insert(Diagnostic::new(text, mistake));
    }

    pub(super) fn insert(&mut self, diagnostic: Diagnostic) {
        let place = |each: &Diagnostic| {
            let outermost = each.trail.last().unwrap_or(each);
            (outermost.line, outermost.column)
        };
        let index = self.found.partition_point(|each| place(each) <= place(&diagnostic));
        self.found.insert(index, diagnostic);
        self.is_full = self.found.len() == MOST_MISTAKES;
    }

    /// Whether it takes no more mistakes, so that there is no use in reading on.
    pub fn is_full(&self) -> bool {
        self.is_full
    }

    /// `value`, if there was no mistake.
    ///
    /// # Errors
    ///
    /// The mistakes.
    pub fn into_result<T>(self, value: T) -> Result<T, Self> {
        if self.found.is_empty() { Ok(value) } else { Err(self) }
    }

    /// The mistakes, in the order of the text.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Diagnostic> {
        self.found.iter()
    }
}

impl Diagnostic {
    /// Finds the place of a mistake in `text`, for a parser that stops at its first.
    ///
    /// ```
    /// use opcodec::text::{Diagnostic, Mistake};
    ///
    /// let shown = Diagnostic::new(b"a b", Mistake::new(2..3, "why?")).to_string();
    /// assert_eq!(shown, "line 1, column 3: why?\n 1 | a b\n   |   ^");
    /// ```
    pub fn new(text: &[u8], Mistake { span, message }: Mistake) -> Self {
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let (before, after) = text.split_at(span.start.min(text.len()));
        let before = without_bom(before);
        let pairs = before.windows(2).filter(|pair| pair == b"\r\n").count();
        let line = 1 + before.iter().filter(|byte| is_break(byte)).count() - pairs;
        let before = before.rsplit(is_break).next().unwrap_or_default();
        let after = after.split(is_break).next().unwrap_or_default();
        let column = 1 + String::from_utf8_lossy(before).chars().count();

        let (hidden, before) = split_near(before, before.len().saturating_sub(SHOWN_BYTES));
        let (marked, after) = after.split_at(span.len().min(after.len()));
        let before = format!("{}{}", if hidden.is_empty() { "" } else { "..." }, printable(before));
        let through_mark = [before.as_str(), &excerpt(marked)].concat();
        let marked = before.len()..through_mark.len();
        let source = through_mark + &excerpt(after);
        let message = printable(message.as_bytes());
        Self { file: None, line, column, message, trail: Vec::new(), source, marked }
    }
}

/// The message for a text that starts with the byte order mark of UTF-16.
pub(crate) fn wrong_encoding(text: &[u8]) -> Option<&'static str> {
    let is_utf16 = text.starts_with(b"\xff\xfe") || text.starts_with(b"\xfe\xff");
    is_utf16.then_some("the text is UTF-16; save it as UTF-8")
}

/// Splits at `index`, or after the character that this would cut.
fn split_near(bytes: &[u8], index: usize) -> (&[u8], &[u8]) {
    let continuation = bytes.iter().skip(index).take(3).take_while(|&&byte| byte & 0xc0 == 0x80);
    bytes.split_at(if index == 0 { 0 } else { index + continuation.count() })
}

/// The bytes as text that a terminal does not act on.
pub(super) fn printable(bytes: &[u8]) -> String {
    let mut text = String::new();
    for character in String::from_utf8_lossy(bytes).chars() {
        match character {
            '\t' => text.push_str("    "),
            _ if character.is_control() => text.extend(character.escape_default()),
            _ => text.push(character),
        }
    }
    text
}

/// A part of a text as a message can quote it: short, and with no control character.
///
/// ```
/// assert_eq!(opcodec::text::excerpt(b"a\x1b"), "a\\u{1b}");
/// assert!(opcodec::text::excerpt("€".repeat(50).as_bytes()).ends_with("€..."));
/// ```
pub fn excerpt(bytes: &[u8]) -> String {
    let (shown, hidden) = split_near(bytes, bytes.len().min(SHOWN_BYTES));
    printable(shown) + if hidden.is_empty() { "" } else { "..." }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, column, message, trail, source, marked } = self;
        if let Some(file) = file {
            write!(f, "in {file}, ")?;
        }
        // The line is shown as it is, so the library only draws the mark, and must cut nothing.
        let mark = AnnotationKind::Primary.span(marked.clone());
        let snippet = Snippet::source(source.replace(' ', "_")).line_start(*line).annotation(mark);
        let renderer = Renderer::plain().term_width(u16::MAX.into());
        let shown = renderer.render(&[Group::with_level(Level::ERROR).element(snippet)]);
        let mark = shown.lines().rfind(|row| row.ends_with('^')).unwrap_or_default();
        write!(f, "line {line}, column {column}: {message}\n {line} | {source}\n {mark}")?;
        trail.iter().try_for_each(|step| write!(f, "\n{step}"))
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, diagnostic) in self.found.iter().enumerate() {
            write!(f, "{}{diagnostic}", if index == 0 { "" } else { "\n" })?;
        }
        if self.found.len() == MOST_MISTAKES {
            write!(f, "\nstopped after {MOST_MISTAKES} mistakes")?;
        }
        Ok(())
    }
}

/// The same text as `Display`, so that `unwrap` and `main` show it well.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for Diagnostics {}
