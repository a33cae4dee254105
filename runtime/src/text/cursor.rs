//! The tokens of a listing.

use alloc::format;
use alloc::vec::Vec;
use core::fmt;

use super::diagnostics::{Mistake, excerpt};
use super::scanner::Scanner;
use crate::reflect::Scalar;
use crate::schema::{Conventions, NumberStyle};

/// A place in a text of lines, in which `;` starts a comment.
///
/// Each method skips blanks first, and only [`next_line`](Self::next_line) leaves the line. The text
/// can have a BOM and any line ends, and its strings can hold any bytes.
///
/// ```
/// let mut cursor = opcodec::text::Cursor::new(b"block 0x11 { ; types\r\n\r\n  \"a\\n\"");
/// assert_eq!((cursor.word(), cursor.integer()), (&b"block"[..], Ok(17)));
/// assert!(cursor.eat("{") && cursor.is_at_line_end() && cursor.next_line());
/// assert_eq!(cursor.string(), Ok(b"a\n".to_vec()));
/// assert!(!cursor.next_line());
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Cursor<'t> {
    scanner: Scanner<'t>,
    pub(super) conventions: &'static Conventions,
    /// Whether a form is only being tried, so that a mistake needs no message.
    pub(super) is_quiet: bool,
}

/// Bit 0 is for the bytes of a word, and bit 1 for those of a name, which has `.` and `$` too.
static CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0u8);
    let mut rest = classes.as_mut_slice();
    while let [class, later @ ..] = rest {
        let is_in_word = byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
        *class = if is_in_word { 3 } else { 2 * matches!(byte, b'.' | b'$') as u8 };
        (rest, byte) = (later, byte.wrapping_add(1));
    }
    classes
};

#[inline]
pub(super) fn is_word_byte(byte: u8) -> bool {
    CLASSES.get(usize::from(byte)).is_some_and(|class| class & 1 != 0)
}

#[inline]
pub(super) fn is_name_byte(byte: u8) -> bool {
    CLASSES.get(usize::from(byte)).is_some_and(|&class| class != 0)
}

impl<'t> Cursor<'t> {
    /// A cursor on the first line that has a token, or else at the end.
    pub fn new(text: &'t [u8]) -> Self {
        Self::following(Conventions::USUAL, text, 0)
    }

    /// The same in these `conventions`, for a text whose first byte has this `offset`.
    pub(super) fn following(
        conventions: &'static Conventions,
        text: &'t [u8],
        offset: usize,
    ) -> Self {
        let mut cursor =
            Self { scanner: Scanner::placed(text, offset), conventions, is_quiet: false };
        cursor.skip_space();
        cursor
    }

    /// Moves past blanks, comments and line ends, and says whether a token follows.
    #[inline]
    fn skip_space(&mut self) -> bool {
        while self.scanner.skip_space("").is_some() {
            if !self.is_at_comment() {
                return true;
            }
            self.scanner.skip_line();
        }
        false
    }

    #[inline]
    fn is_at_comment(&self) -> bool {
        self.conventions.starts_comment(self.scanner.rest())
    }

    /// The text from here on, blanks included.
    #[inline]
    pub(super) fn adjacent(&self) -> &'t [u8] {
        self.scanner.rest()
    }

    /// Moves past `count` bytes of [`adjacent`](Self::adjacent), and gives a cursor on them.
    #[inline]
    pub(super) fn split_adjacent(&mut self, count: usize) -> Self {
        Self { scanner: self.scanner.split_off(count), ..*self }
    }

    /// Moves to the end of the line, past any comment.
    pub(super) fn skip_line(&mut self) {
        self.scanner.skip_line();
    }

    /// A mistake in the text from `start` to here.
    #[cold]
    pub(super) fn mistake(&self, start: usize, message: impl fmt::Display) -> Mistake {
        let span = start..self.offset();
        if self.is_quiet {
            Mistake { span, message: Default::default() }
        } else {
            Mistake::new(span, message)
        }
    }

    /// Where the last token ended, in bytes from the start of the text.
    #[inline]
    pub fn offset(&self) -> usize {
        self.scanner.offset()
    }

    /// Where the next token starts.
    #[inline]
    pub fn token_start(&mut self) -> usize {
        self.rest();
        self.offset()
    }

    /// The text from the next token on.
    #[inline]
    pub fn rest(&mut self) -> &'t [u8] {
        self.scanner.skip_blanks();
        self.scanner.rest()
    }

    /// Moves past the first `count` bytes of [`rest`](Self::rest), and gives them.
    #[inline]
    pub fn take(&mut self, count: usize) -> &'t [u8] {
        self.scanner.skip_blanks();
        self.scanner.take(count)
    }

    /// As [`take`](Self::take), but gives a cursor on those bytes, whose line ends where they do.
    pub fn split_off(&mut self, count: usize) -> Self {
        self.scanner.skip_blanks();
        self.split_adjacent(count)
    }

    #[inline]
    fn take_while(&mut self, is_taken: impl Fn(u8) -> bool) -> &'t [u8] {
        self.scanner.skip_blanks();
        self.scanner.take_while(is_taken)
    }

    /// Whether the text has no more tokens, after [`new`](Self::new) or [`next_line`](Self::next_line).
    pub fn is_at_end(&self) -> bool {
        self.scanner.rest().is_empty()
    }

    /// Whether the line has no more tokens.
    #[inline]
    pub fn is_at_line_end(&mut self) -> bool {
        matches!(self.rest(), [] | [b'\n' | b'\r', ..]) || self.is_at_comment()
    }

    /// Drops what remains of this line, and moves to the next token. Says whether there is one.
    pub fn next_line(&mut self) -> bool {
        self.scanner.skip_line();
        self.skip_space()
    }

    /// Moves to the end of this line. If it ends in `{` or `[`, it goes on to the end of the line that
    /// closes that.
    pub(super) fn skip_statement(&mut self) {
        let mut open = 0usize;
        loop {
            let (mut last, before) = (0, open);
            while !self.is_at_line_end() {
                let mut ahead = *self;
                last = if self.rest().starts_with(b"\"") && ahead.string().is_ok() {
                    *self = ahead;
                    b'"'
                } else {
                    self.take(1).first().copied().unwrap_or(0)
                };
                match last {
                    b'{' | b'[' => open += 1,
                    b'}' | b']' => open = open.saturating_sub(1),
                    _ => {}
                }
            }
            let goes_on = open > 0 && (before > 0 || matches!(last, b'{' | b'['));
            if !goes_on || !self.next_line() {
                return;
            }
        }
    }

    /// Whether a byte that `is_wanted` comes next, with no blank before it.
    pub(super) fn touches(&self, is_wanted: impl FnOnce(u8) -> bool) -> bool {
        self.scanner.rest().first().copied().is_some_and(is_wanted)
    }

    /// Requires that the line has no more tokens.
    ///
    /// # Errors
    ///
    /// If it has one.
    pub fn expect_line_end(&mut self) -> Result<(), Mistake> {
        if self.is_at_line_end() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    /// Moves past `token` if it comes next, and says whether it did. It does not split a word.
    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let token = token.as_bytes();
        let is_in_word = |byte: Option<&u8>| byte.is_some_and(|&byte| is_word_byte(byte));
        let after = self.rest().get(token.len());
        !(is_in_word(token.last()) && is_in_word(after)) && self.scanner.eat(token)
    }

    /// Moves past `byte` if it comes next with no blank before it.
    pub(super) fn eat_adjacent(&mut self, byte: u8) -> bool {
        self.scanner.eat(&[byte])
    }

    /// Moves past `token`.
    ///
    /// # Errors
    ///
    /// If something else comes next.
    pub fn expect(&mut self, token: &str) -> Result<(), Mistake> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(format_args!("`{token}`"))) }
    }

    /// Moves past letters, digits, `_`, `.` and `$`, and gives them. There can be none.
    #[inline]
    pub fn word(&mut self) -> &'t [u8] {
        self.take_while(is_name_byte)
    }

    /// Moves past `name:` if that comes next, and gives the name.
    pub(super) fn label(&mut self) -> Option<&'t [u8]> {
        let mut ahead = *self;
        let name = ahead.word();
        let is_label = !name.first()?.is_ascii_digit() && ahead.eat_adjacent(b':');
        is_label.then(|| *self = ahead).and(Some(name))
    }

    /// The mistake of finding the next token in place of `what`.
    #[cold]
    pub fn expected(&self, what: impl fmt::Display) -> Mistake {
        let mut ahead = *self;
        let start = ahead.token_start();
        if self.is_quiet {
            return ahead.mistake(start, "");
        }
        if ahead.is_at_line_end() {
            return Mistake::new(start..start, format_args!("expected {what}, but the line ends"));
        }
        let token = Some(ahead.word()).filter(|word| !word.is_empty());
        let token = excerpt(token.unwrap_or_else(|| ahead.take(1)));
        Mistake::new(start..ahead.offset(), format_args!("expected {what}, found `{token}`"))
    }

    /// An integer: decimal, or after `0x`, `0o` or `0b`. It can have a sign, and `_` between digits.
    ///
    /// # Errors
    ///
    /// If none comes next, or it needs more than 64 bits.
    pub fn integer(&mut self) -> Result<i128, Mistake> {
        let before = *self;
        let start = self.token_start();
        let (is_negative, radix, digits) = self.digits();
        let mut magnitude = 0u64;
        for (index, &byte) in digits.iter().enumerate().filter(|&(i, &b)| i == 0 || b != b'_') {
            let Some(digit) = char::from(byte).to_digit(radix) else {
                return Err(before.expected(if index == 0 { "an integer" } else { "only digits" }));
            };
            let next =
                magnitude.checked_mul(radix.into()).and_then(|n| n.checked_add(digit.into()));
            let too_wide =
                || Mistake::new(start..self.offset(), "the number does not fit in 64 bits");
            magnitude = next.ok_or_else(too_wide)?;
        }
        if digits.is_empty() {
            return Err(before.expected("an integer"));
        }
        Ok(if is_negative { -i128::from(magnitude) } else { magnitude.into() })
    }

    /// The sign, radix and digits of an integer.
    #[inline]
    fn digits(&mut self) -> (bool, u32, &'t [u8]) {
        let is_negative = !self.eat("+") && self.eat("-");
        let style = self.conventions.numbers;
        if let (NumberStyle::Dollar, &[sign @ (b'$' | b'%'), ..]) = (style, self.rest()) {
            self.take(1);
            return (
                is_negative,
                if sign == b'$' { 16 } else { 2 },
                self.scanner.take_while(is_word_byte),
            );
        }
        let (radix, digits) = radix_of(style, self.take_while(is_word_byte));
        (is_negative, radix, digits)
    }

    /// As [`integer`](Self::integer), for a `u128` or an `i128`.
    pub(super) fn wide_integer(&mut self) -> Result<Scalar<'static>, Mistake> {
        let (before, (is_negative, radix, digits)) = (*self, self.digits());
        let digits = alloc::string::String::from_utf8_lossy(digits).replace('_', "");
        let number = match is_negative {
            true => i128::from_str_radix(&format!("-{digits}"), radix).map(Scalar::Signed128),
            false => u128::from_str_radix(&digits, radix).map(Scalar::Unsigned128),
        };
        number.map_err(|_| before.expected("an integer of up to 128 bits"))
    }

    /// The bytes of a string in quotes, which has Rust's escapes. A `b` before it changes nothing.
    ///
    /// # Errors
    ///
    /// If none comes next, it does not end on its line, or an escape is wrong.
    pub fn string(&mut self) -> Result<Vec<u8>, Mistake> {
        let mut bytes = Vec::new();
        self.characters(|number| {
            bytes.push(u8::try_from(number).map_err(|_| format!("{number} is no byte"))?);
            Ok(())
        })?;
        Ok(bytes)
    }

    /// Gives `take` each byte of a string, and each number that `\{300}` stands for.
    pub(super) fn characters(
        &mut self,
        mut take: impl FnMut(i128) -> Result<(), alloc::string::String>,
    ) -> Result<(), Mistake> {
        let start = self.token_start();
        if !self.eat("\"") && !self.eat("b\"") {
            return Err(self.expected("a string in quotes"));
        }
        loop {
            let here = self.offset();
            let taken = match self.scanner.take(1).first() {
                None | Some(b'\n') => {
                    return Err(Mistake::new(start..here, "the string does not end on its line"));
                }
                Some(b'"') => return Ok(()),
                Some(b'\\') if self.conventions.has_escapes => {
                    self.escape(&mut take).unwrap_or_else(|| {
                        Err(r#"unknown escape; use \n, \r, \t, \0, \\, \", \x7f or \u{20ac}"#
                            .into())
                    })
                }
                Some(&byte) => take(byte.into()),
            };
            taken.map_err(|message| Mistake::new(here..self.offset(), message))?;
        }
    }

    /// The number of a character in single quotes.
    pub(super) fn character(&mut self) -> Result<i128, Mistake> {
        let (start, mut bytes) = (self.token_start(), Vec::new());
        self.take(1);
        let first = self.scanner.take(1).first().copied().filter(|it| !b"\r\n".contains(it));
        if first == Some(b'\\') && self.conventions.has_escapes {
            self.escape(&mut |number| u8::try_from(number).map(|byte| bytes.push(byte)));
        } else {
            bytes.extend(first.iter().chain(self.scanner.take_while(|byte| byte & 0xc0 == 0x80)));
        }
        let number = match bytes[..] {
            [byte] => Some(u32::from(byte)),
            _ => str::from_utf8(&bytes).ok().and_then(|text| text.chars().next()).map(u32::from),
        };
        let number = number.filter(|_| self.eat_adjacent(b'\''));
        number
            .map(i128::from)
            .ok_or_else(|| self.mistake(start, "expected one character in quotes, such as 'a'"))
    }

    fn escape<E>(&mut self, take: &mut impl FnMut(i128) -> Result<(), E>) -> Option<Result<(), E>> {
        let hex = |digits: &[u8]| {
            let digits = str::from_utf8(digits).ok().filter(|digits| !digits.starts_with('+'))?;
            u32::from_str_radix(digits, 16).ok()
        };
        let digits = self.scanner.rest().iter().take(3).take_while(|it| matches!(it, b'0'..=b'7'));
        if let (NumberStyle::C, count @ 1..) = (self.conventions.numbers, digits.count()) {
            let digits = self.scanner.take(count).iter();
            return Some(take(digits.fold(0, |all, digit| all * 8 + i128::from(digit - b'0'))));
        }
        let number = match *self.scanner.take(1).first()? {
            b'n' => 10,
            b'r' => 13,
            b't' => 9,
            b'0' => 0,
            byte @ (b'\\' | b'"' | b'\'') => byte.into(),
            b'x' => {
                hex(self.scanner.rest().get(..2)?).inspect(|_| _ = self.scanner.take(2))?.into()
            }
            b'{' => self.integer().ok().filter(|_| self.eat_adjacent(b'}'))?,
            b'u' if self.eat_adjacent(b'{') => {
                let code =
                    hex(self.take_while(is_word_byte)).filter(|_| self.eat_adjacent(b'}'))?;
                let mut room = [0; 4];
                let mut bytes = char::from_u32(code)?.encode_utf8(&mut room).bytes();
                return Some(bytes.try_for_each(|byte| take(byte.into())));
            }
            _ => return None,
        };
        Some(take(number))
    }
}

/// The radix and the digits of a `word` that is a number.
#[inline]
fn radix_of(style: NumberStyle, word: &[u8]) -> (u32, &[u8]) {
    match (style, word) {
        (NumberStyle::Suffix, [digits @ .., last])
            if let [b'0'..=b'9', ..] = digits
                && !word.starts_with(b"0x") =>
        {
            match last.to_ascii_lowercase() {
                b'h' => (16, digits),
                b'o' | b'q' => (8, digits),
                b'b' => (2, digits),
                _ => (10, word),
            }
        }
        (_, [b'0', b'x' | b'X', digits @ ..]) => (16, digits),
        (_, [b'0', b'o', digits @ ..]) => (8, digits),
        (_, [b'0', b'b', digits @ ..]) => (2, digits),
        (NumberStyle::C, [b'0', _, ..]) => (8, word),
        _ => (10, word),
    }
}

/// The integer that is all of `text`, or else what is wrong with it.
#[cfg(feature = "command")]
pub(crate) fn whole_integer(
    conventions: &'static Conventions,
    text: &str,
) -> Result<i128, alloc::string::String> {
    let mut cursor = Cursor::following(conventions, text.as_bytes(), 0);
    cursor
        .integer()
        .and_then(|number| cursor.expect_line_end().and(Ok(number)))
        .map_err(|it| it.message)
}
