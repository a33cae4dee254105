//! The words of a text. White space parts them, and lines mean nothing.

use core::ops::Range;

use opcodec::text::Scanner;

use crate::Version;

/// Whether a byte ends a word.
static ENDS_WORD: [bool; 256] = {
    let (mut table, mut rest) = ([false; 256], b" \t\r\n;(),".as_slice());
    while let [byte, others @ ..] = rest {
        (table[*byte as usize], rest) = (true, others);
    }
    table
};

/// A place in a text, with the two words that come next. Past the end they are empty.
#[derive(Clone)]
pub(super) struct Tokens<'t> {
    text: &'t [u8],
    pub(super) current: &'t [u8],
    following: &'t [u8],
    /// It is at the end of `following`.
    scanner: Scanner<'t>,
    /// The word that was taken last.
    pub(super) last: &'t [u8],
}

impl<'t> Tokens<'t> {
    pub(super) fn new(text: &'t [u8]) -> Self {
        let (scanner, none) = (Scanner::new(text), &text[..0]);
        let mut tokens = Self { text, current: none, following: none, scanner, last: none };
        tokens.take();
        tokens.take();
        tokens
    }

    #[inline(never)]
    pub(super) fn take(&mut self) -> &'t [u8] {
        self.last = self.current;
        self.current = self.following;
        self.following = word(&mut self.scanner);
        self.last
    }

    /// Where a word of this text is.
    pub(super) fn span(&self, token: &[u8]) -> Range<usize> {
        self.scanner.span_of(token)
    }

    /// Whether a line ends between the last word and the next.
    pub(super) fn is_at_line_start(&self) -> bool {
        let between = &self.text[self.span(self.last).end..self.span(self.current).start];
        between.iter().any(|byte| matches!(byte, b'\n' | b'\r'))
    }

    #[inline]
    pub(super) fn is_at_result(&self) -> bool {
        self.following == b"=" && self.current.starts_with(b"%")
    }

    /// Whether the next word is neither the start of an instruction nor the end.
    #[inline]
    pub(super) fn is_at_operand(&self) -> bool {
        !(self.is_at_result() || self.current.is_empty() || is_opcode(self.current))
    }

    /// The version that a comment before the first word states, as `spirv-dis` writes it.
    pub(super) fn stated_version(&self) -> Option<Version> {
        let comments = &self.text[..self.span(self.current).start];
        Scanner::new(comments).rest().split(|byte| b"\r\n".contains(byte)).find_map(|line| {
            let [b';', b' ' | b'\t', rest @ ..] = line.trim_ascii_start() else { return None };
            match rest.strip_prefix(b"Version:")? {
                [_, _, _, _, b'0'..=b'9', ..] => None,
                [b' ' | b'\t', b'1', b'.', minor @ b'0'..=b'6', ..] => {
                    Some(Version::new(1, minor - b'0'))
                }
                _ => None,
            }
        })
    }
}

#[inline]
pub(super) fn is_opcode(token: &[u8]) -> bool {
    matches!(token, [b'O', b'p', b'A'..=b'Z', ..])
}

/// Moves past the next word, and gives it. Most are found eight bytes at a time.
#[inline(always)]
fn word<'t>(scanner: &mut Scanner<'t>) -> &'t [u8] {
    let mut ahead = *scanner;
    if !ahead.eat(b" ") && ahead.eat(b"\n") {
        ahead.take(ahead.rest().first_chunk().map_or(0, leading_spaces));
    }
    match ahead.take(ahead.rest().first_chunk().map_or(0, plain_bytes)) {
        word @ [_, ..] if matches!(ahead.rest(), [b' ' | b'\n', ..]) => {
            *scanner = ahead;
            word
        }
        _ => any_word(scanner),
    }
}

const ONES: u64 = u64::from_le_bytes([1; 8]);

#[inline(always)]
fn leading_spaces(bytes: &[u8; 16]) -> usize {
    (u128::from_le_bytes(*bytes) ^ u128::from_le_bytes([b' '; 16])).trailing_zeros() as usize / 8
}

/// How many bytes come before the first that could end a word or start a string.
#[inline(always)]
fn plain_bytes(bytes: &[u8; 32]) -> usize {
    // The lowest byte that it marks is the first one under the limit.
    let under = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & ONES << 7;
    for (index, word) in bytes.as_chunks().0.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        // With two bits set, `(`, `)` and `,` all become `-`.
        let brackets = (word | (ONES * 5)) ^ (ONES * u64::from(b'-'));
        let marks = under(word, u64::from(b'"') + 1)
            | under(brackets, 1)
            | under(word ^ (ONES * u64::from(b';')), 1);
        if marks != 0 {
            return 8 * index + marks.trailing_zeros() as usize / 8;
        }
    }
    bytes.len()
}

#[inline(never)]
fn any_word<'t>(scanner: &mut Scanner<'t>) -> &'t [u8] {
    let least = match scanner.skip_space(";") {
        Some(b'"') => string_length(scanner.rest()).unwrap_or(scanner.rest().len()),
        Some(b'(' | b')' | b',') => return scanner.take(1),
        _ => 0,
    };
    let more = scanner.rest()[least..].iter().take_while(|&&byte| !ENDS_WORD[usize::from(byte)]);
    scanner.take(least + more.count())
}

/// The length of the string that starts `text`, with its quotes, if it has an end.
pub(super) fn string_length(text: &[u8]) -> Option<usize> {
    let mut length = 1;
    loop {
        length += memchr::memchr2(b'"', b'\\', text.get(length..)?)? + 1;
        if text[length - 1] == b'"' {
            return Some(length);
        }
        length += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_split_agrees_with_the_plain_one_for_any_byte_at_any_place() {
        for line in
            [&b" %1234567_abcdefghijklmnopqrstuvwxyz"[..], b"\n               OpTypePointer x"]
        {
            for (place, byte) in (0..line.len()).flat_map(|at| (0..=255).map(move |it| (at, it))) {
                let mut text = [line, &[b' '; 40]].concat();
                text[place] = byte;
                let [mut quick, mut plain] = [Scanner::new(&text); 2];
                assert_eq!(word(&mut quick), any_word(&mut plain), "{}", text.escape_ascii());
                assert_eq!(quick.rest(), plain.rest());
            }
        }
    }
}
