//! Text for a terminal, which must show what a file holds and never act on it.

use std::io::{self, Write};
use std::prelude::rust_2024::*;

use anyhow::Result;

/// What becomes of the control characters in a text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Escape {
    /// For a file or a pipe.
    Nothing,
    Everything,
    AllButColors,
}

impl Escape {
    pub(super) fn when(is_terminal: bool) -> Self {
        if is_terminal { Self::Everything } else { Self::Nothing }
    }

    /// Passes what `fill` writes on to `out`, also if it then fails.
    pub(super) fn write(
        self,
        out: &mut dyn Write,
        fill: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        if self == Self::Nothing {
            return fill(out);
        }
        let keeps_colors = self == Self::AllButColors;
        let mut out = Escaper { out, keeps_colors, unfinished: Vec::new() };
        let written = fill(&mut out);
        written.and(out.flush().map_err(Into::into))
    }
}

/// Escapes whole lines, since a write can end inside a character or a colour's code.
struct Escaper<'o> {
    out: &'o mut dyn Write,
    keeps_colors: bool,
    unfinished: Vec<u8>,
}

impl Escaper<'_> {
    fn pass_on(&mut self) -> io::Result<()> {
        let shown = escaped(&self.unfinished, self.keeps_colors);
        self.unfinished.clear();
        self.out.write_all(shown.as_bytes())
    }
}

impl Write for Escaper<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(last_break) = bytes.iter().rposition(|byte| *byte == b'\n') else {
            return self.unfinished.write(bytes);
        };
        let (lines, _) = bytes.split_at(last_break + 1);
        self.unfinished.extend(lines);
        self.pass_on()?;
        Ok(lines.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pass_on()?;
        self.out.flush()
    }
}

fn escaped(bytes: &[u8], keeps_colors: bool) -> String {
    let mut shown = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for (index, character) in chunk.valid().char_indices() {
            let is_color = keeps_colors && starts_with_color(&chunk.valid()[index..]);
            if is_unseen(character) && !is_color {
                shown.extend(character.escape_default());
            } else {
                shown.push(character);
            }
        }
        shown.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    shown
}

fn starts_with_color(text: &str) -> bool {
    let Some(code) = text.strip_prefix("\x1b[") else { return false };
    code.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').starts_with('m')
}

/// Whether a terminal acts on a character, or hides it.
fn is_unseen(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        // These set the direction of text, or break its lines.
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' => true,
        '\u{2066}'..='\u{206f}' => true,
        // These have no width. The joiners are left, since some scripts need them.
        '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}' => true,
        _ => character.is_control(),
    }
}

/// Whether some bytes are UTF-8 text. They can end inside a character.
pub(super) fn is_text(bytes: &[u8]) -> bool {
    let is_utf8 = str::from_utf8(bytes).err().is_none_or(|error| error.error_len().is_none());
    is_utf8 && bytes.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_escapes_do_not_depend_on_where_writes_end() {
        let text = ["é\t\x1b[1;30ma\x1b[2J\n\u{202e}\u{9b}\r".as_bytes(), b"\xff\xc3"].concat();
        let rest = "a\\u{1b}[2J\n\\u{202e}\\u{9b}\\r\\xff\\xc3";
        for (escape, start) in
            [(Escape::Everything, "é\t\\u{1b}[1;30m"), (Escape::AllButColors, "é\t\x1b[1;30m")]
        {
            for size in 1..=text.len() {
                let mut shown = Vec::new();
                let in_pieces = |out: &mut dyn Write| {
                    Ok(text.chunks(size).try_for_each(|piece| out.write_all(piece))?)
                };
                assert!(escape.write(&mut shown, in_pieces).is_ok());
                assert_eq!(String::from_utf8_lossy(&shown), [start, rest].concat());
            }
        }
    }
}
