//! A module written as hex digits, as in a C array or a debugger's dump.

use alloc::format;
use alloc::vec::Vec;

use opcodec::text::{Diagnostics, Mistake, Scanner, excerpt};

use crate::Header;

/// Whether `text` starts with SPIR-V's magic number in a layout that [`from_hex`] reads.
pub fn is_hex(text: &[u8]) -> bool {
    let mut bytes = Vec::new();
    // What follows the magic number can be wrong, or cut off.
    let _ = read(text, 4, &mut bytes);
    Header::has_magic(&bytes)
}

/// The bytes of a module in one of the hex layouts that `spirv-dis` takes.
///
/// The first number sets the layout: words (`0x07230203`), bytes (`0x03`), or pairs of digits with no
/// prefix (`0302 2307`). Bytes come in either order, and the prefix can be a bare `x`. Commas, white
/// space and `//` comments part the numbers.
///
/// ```
/// use opcodec_spirv::text::{from_hex, is_hex};
///
/// for text in ["0x07230203, 0x10000", "x3 x2 x23 x7 x0 x0 x1 x0", "0302 2307 0000 0100"] {
///     assert!(is_hex(text.as_bytes()));
///     assert_eq!(from_hex(text.as_bytes())?, [3, 2, 0x23, 7, 0, 0, 1, 0]);
/// }
/// # Ok::<(), opcodec::text::Diagnostics>(())
/// ```
///
/// # Errors
///
/// The first number that is not in the layout.
pub fn from_hex(text: &[u8]) -> Result<Vec<u8>, Diagnostics> {
    let mut bytes = Vec::new();
    let mut diagnostics = Diagnostics::default();
    if let Err(mistake) = read(text, usize::MAX, &mut bytes) {
        diagnostics.add(text, mistake);
    }
    diagnostics.into_result(bytes)
}

#[derive(Clone, Copy)]
enum Layout {
    Words,
    Bytes,
    Pairs,
}

impl Layout {
    fn of(first: &[u8]) -> Self {
        match without_prefix(first) {
            Some([_] | [_, _]) => Self::Bytes,
            Some(_) => Self::Words,
            None => Self::Pairs,
        }
    }

    fn push(self, token: &[u8], bytes: &mut Vec<u8>) -> Option<()> {
        match self {
            Self::Words => bytes.extend(number(without_prefix(token)?, 8)?.to_le_bytes()),
            Self::Bytes => bytes.push(number(without_prefix(token)?, 2)? as u8),
            Self::Pairs => {
                for pair in token.chunks(2) {
                    bytes.push(number(pair, 2).filter(|_| pair.len() == 2)? as u8);
                }
            }
        }
        Some(())
    }

    fn description(self) -> &'static str {
        match self {
            Self::Words => "a word such as 0x07230203",
            Self::Bytes => "a byte such as 0x07",
            Self::Pairs => "pairs of hex digits",
        }
    }
}

/// Reads until there are `enough` bytes.
fn read(text: &[u8], enough: usize, bytes: &mut Vec<u8>) -> Result<(), Mistake> {
    let mut layout = None;
    let mut scanner = Scanner::new(text);
    while bytes.len() < enough {
        scanner.take_while(is_separator);
        if scanner.eat(b"//") {
            scanner.skip_line();
            continue;
        }
        let token = scanner.take_while(|byte| !is_separator(byte));
        if token.is_empty() {
            break;
        }
        let layout = *layout.get_or_insert_with(|| Layout::of(token));
        if layout.push(token, bytes).is_none() {
            let message = format!("expected {}, found `{}`", layout.description(), excerpt(token));
            return Err(Mistake::new(scanner.span_of(token), message));
        }
    }
    Ok(())
}

fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r' | b',' | 0)
}

fn without_prefix(token: &[u8]) -> Option<&[u8]> {
    match token {
        [b'0', b'x' | b'X', digits @ ..] | [b'x' | b'X', digits @ ..] => Some(digits),
        _ => None,
    }
}

fn number(digits: &[u8], most_digits: usize) -> Option<u32> {
    if digits.is_empty() || digits.len() > most_digits {
        return None;
    }
    digits.iter().try_fold(0, |value, digit| Some(value << 4 | char::from(*digit).to_digit(16)?))
}
