//! The scanner that every text syntax is read with.

use core::ops::Range;

/// A place in a text, which can be any bytes. It knows no tokens: a syntax builds its own on it, as
/// [`Cursor`](super::Cursor) does. A copy looks ahead.
///
/// ```
/// let mut scanner = opcodec::text::Scanner::new(b"-- a comment\n  size=12");
/// assert_eq!(scanner.skip_space("--"), Some(b's'));
/// let name = scanner.take_while(|byte| byte.is_ascii_alphabetic());
/// assert_eq!(scanner.span_of(name), 15..19);
/// assert!(scanner.eat(b"=") && scanner.rest() == b"12");
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Scanner<'t> {
    rest: &'t [u8],
    /// The offset where `rest` ends.
    end: usize,
}

impl<'t> Scanner<'t> {
    /// At the start of `text`, after any byte order mark.
    pub fn new(text: &'t [u8]) -> Self {
        Self { rest: without_bom(text), end: text.len() }
    }

    /// The same, for a text whose first byte has this `offset`.
    pub(super) fn placed(text: &'t [u8], offset: usize) -> Self {
        Self { rest: without_bom(text), end: offset + text.len() }
    }

    /// At an [`offset`](Self::offset) in `text`.
    #[inline]
    pub fn starting_at(text: &'t [u8], offset: usize) -> Self {
        Self { rest: text.get(offset..).unwrap_or_default(), end: text.len() }
    }

    /// The bytes from the start of the text to here.
    #[inline]
    pub fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    /// The text from here on.
    #[inline]
    pub fn rest(&self) -> &'t [u8] {
        self.rest
    }

    /// Where some bytes that were taken from this text stand in it.
    pub fn span_of(&self, taken: &[u8]) -> Range<usize> {
        let text = self.rest.as_ptr().addr().wrapping_sub(self.offset());
        let start = taken.as_ptr().addr().wrapping_sub(text);
        start..start.saturating_add(taken.len())
    }

    /// Moves past `count` bytes, or as many as there are, and gives them.
    #[inline]
    pub fn take(&mut self, count: usize) -> &'t [u8] {
        let (taken, rest) = self.rest.split_at(count.min(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Moves past the bytes that `belongs` accepts, and gives them.
    #[inline]
    pub fn take_while(&mut self, mut belongs: impl FnMut(u8) -> bool) -> &'t [u8] {
        self.take(self.rest.iter().position(|&byte| !belongs(byte)).unwrap_or(self.rest.len()))
    }

    /// As [`take`](Self::take), but gives a scanner that ends where those bytes do.
    pub fn split_off(&mut self, count: usize) -> Self {
        let rest = self.take(count);
        Self { rest, end: self.offset() }
    }

    /// Moves past `bytes` if they come next, and says whether it did.
    #[inline]
    pub fn eat(&mut self, bytes: &[u8]) -> bool {
        self.rest.strip_prefix(bytes).inspect(|rest| self.rest = rest).is_some()
    }

    /// Moves past spaces and tabs.
    #[inline]
    pub fn skip_blanks(&mut self) {
        while let [b' ' | b'\t', rest @ ..] = self.rest {
            self.rest = rest;
        }
    }

    /// Moves to the end of the line, of any kind.
    pub fn skip_line(&mut self) {
        if !matches!(self.rest, [b'\n', ..]) {
            self.take(memchr::memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len()));
        }
    }

    /// Moves past blanks, line ends, and what follows `comment` on a line. Gives the next byte.
    #[inline(always)]
    pub fn skip_space(&mut self, comment: &str) -> Option<u8> {
        loop {
            match self.rest {
                [b' ' | b'\t' | b'\n' | b'\r', rest @ ..] => self.rest = rest,
                rest @ [first, ..]
                    if comment.as_bytes().first() == Some(first)
                        && rest.starts_with(comment.as_bytes()) =>
                {
                    self.skip_line()
                }
                rest => return rest.first().copied(),
            }
        }
    }
}

/// A text without the byte order mark that some editors put before it.
///
/// ```
/// assert_eq!(opcodec::text::without_bom("\u{feff}a".as_bytes()), b"a");
/// ```
pub fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}
