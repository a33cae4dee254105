//! Lines that have been read before. A program repeats a few very often, or all of one but its label.

use alloc::boxed::Box;
use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::holes::Hole;
use super::source::{Choice, Content, Reading, Source, indices};
use super::values::{NodeId, Term};
use crate::schema::{Class, Piece, Schema, reachable};
use crate::stream::{Reader, Stream};
use crate::text::cursor::{is_name_byte, is_word_byte};
use crate::text::forms::Found;
use crate::text::{Cursor, Parser};

/// With more lines or encodings than this, all are forgotten.
const MOST_KEPT: usize = 1 << 16;
const LONGEST_LINE: usize = 64;

/// What is known of the lines of a source that is all of its text.
pub(super) struct Repeats {
    /// What else a line's reading depends on: the version, optional spellings and the number of macros.
    mode: (u32, bool, usize),
    /// Whether a word that starts with this byte can be more than a label or a constant.
    is_reserved: [bool; 256],
    lines: HashMap<Box<[u8]>, (Choice, bool), RandomState>,
    count: u32,
    encodings: HashMap<Operands, Encoded, RandomState>,
}

/// A line, less the `label` that ends it.
pub(super) struct Key<'t> {
    text: &'t [u8],
    label: &'t [u8],
}

/// All that the bytes of a repeated line depend on, in a rigid set.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Operands {
    /// The line's number, the least size, whether the longest is wanted, and the readings that do not fit.
    choice: u64,
    numbers: [u64; 3],
}

#[derive(Clone, Copy)]
pub(super) struct Encoded {
    pub(super) bytes: [u8; 8],
    pub(super) length: u8,
    pub(super) units: u8,
    pub(super) can_run: bool,
}

impl Encoded {
    pub(super) fn of<S: Stream>(code: Reader<'_, S>, can_run: bool) -> Option<Self> {
        let (mut bytes, length) = ([0; 8], code.peek_bytes().len());
        bytes.get_mut(..length)?.copy_from_slice(code.peek_bytes());
        Some(Self { bytes, length: length as u8, units: code.remaining() as u8, can_run })
    }
}

impl Repeats {
    fn new(set: &'static Schema) -> Box<Self> {
        let mut is_reserved = [false; 256];
        let mut reserve = |text: &str| {
            let words = text.as_bytes().split(|&byte| !is_word_byte(byte));
            for &first in words.chain([text.trim().as_bytes()]).filter_map(<[u8]>::first) {
                for byte in [first.to_ascii_lowercase(), first.to_ascii_uppercase()] {
                    is_reserved.get_mut(usize::from(byte)).into_iter().for_each(|it| *it = true);
                }
            }
        };
        ["0 1 2 3 4 5 6 7 8 9 inf NaN None true false _", "$"].into_iter().for_each(&mut reserve);
        for variant in [set].into_iter().chain(set.spellings).flat_map(|it| it.variants) {
            variant.template.into_iter().flatten().filter_map(text_of).for_each(&mut reserve);
        }
        let fields = [set].into_iter().chain(set.spellings).flat_map(|it| it.variants);
        let mut types = alloc::vec::Vec::from_iter(
            fields.flat_map(|it| it.fields).filter_map(|field| field.kind.schema_within()),
        );
        types.sort_by_key(|&it| core::ptr::from_ref(it));
        types.dedup_by_key(|it| core::ptr::from_ref(*it));
        types.into_iter().flat_map(reachable).flat_map(words_of).for_each(reserve);
        let (mode, lines, encodings) = Default::default();
        Box::new(Self { mode, is_reserved, lines, count: 0, encodings })
    }

    #[inline]
    fn key<'t>(&self, rest: &'t [u8], here: &str) -> Option<Key<'t>> {
        let end = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let line = rest.get(..end).filter(|line| (1..=LONGEST_LINE).contains(&line.len()))?;
        let last_word = line.iter().rposition(|&it| !is_name_byte(it)).map_or(0, |it| it + 1);
        let (text, label) = line.split_at(last_word);
        let is_label = matches!(text, [.., b' ' | b'\t' | b','])
            && label
                .first()
                .is_some_and(|&it| self.is_reserved.get(usize::from(it)) == Some(&false))
            && label != here.as_bytes();
        Some(if is_label { Key { text, label } } else { Key { text: line, label: &[] } })
    }

    #[inline]
    pub(super) fn encoded(&self, operands: &Operands) -> Option<Encoded> {
        self.encodings.get(operands).copied()
    }

    pub(super) fn keep_encoded(&mut self, operands: Operands, encoded: Encoded) {
        if self.encodings.len() >= 2 * MOST_KEPT {
            self.encodings.clear();
        }
        self.encodings.insert(operands, encoded);
    }
}

fn text_of(piece: &Piece) -> Option<&'static str> {
    match *piece {
        Piece::Text(text) | Piece::Optional(text, _) | Piece::Mark(text) => Some(text),
        Piece::Field(_) | Piece::NameEnd => None,
    }
}

/// All the fixed text that an operand of this type can have.
fn words_of(schema: &'static Schema) -> impl Iterator<Item = &'static str> {
    let variants = schema.variants.iter();
    let prefix = if let Class::Group { prefix } = schema.class { Some(prefix) } else { None };
    let names = variants
        .clone()
        .filter(move |_| prefix.is_none())
        .flat_map(|it| [it.name, it.key].into_iter().chain(it.aliases.iter().copied()));
    let flags = variants.clone().flat_map(|it| it.fields).filter(|it| it.bit.is_some());
    let flags = flags.flat_map(|it| [it.name].into_iter().chain(it.aliases.iter().copied()));
    let texts = variants.flat_map(|it| it.template.unwrap_or_default()).filter_map(text_of);
    names.chain(flags).chain(texts).chain(prefix)
}

impl Parser {
    /// Keeps the lines of the open source, which is of `set`, from here on.
    pub(super) fn keep_lines(&mut self, set: &'static Schema) {
        self.program
            .sources
            .last_mut()
            .into_iter()
            .for_each(|it| it.repeats = Some(Repeats::new(set)));
    }

    /// Adds the line at the cursor if its like has been read. Otherwise it gives what to keep it under.
    #[inline]
    pub(super) fn repeat<'t>(&mut self, cursor: &mut Cursor<'t>) -> Result<(), Option<Key<'t>>> {
        let mode = (self.version, self.choices.takes_optional, self.program.macros.len());
        let index = self.program.source.ok_or(None)?;
        let repeats = self.program.sources.get_mut(index).and_then(|it| it.repeats.as_mut());
        let repeats = repeats.ok_or(None)?;
        if core::mem::replace(&mut repeats.mode, mode) != mode && !repeats.lines.is_empty() {
            repeats.lines = HashMap::default();
        }
        let start = cursor.token_start();
        let key = repeats.key(cursor.rest(), cursor.conventions.here).ok_or(None)?;
        let known = repeats.lines.get(key.text).filter(|it| it.1 != key.label.is_empty());
        let Some((mut choice, has_label)) = known.cloned() else { return Err(Some(key)) };
        let length = key.text.len() + key.label.len();
        let (mut label, mut looks_ahead) = (None, false);
        if has_label {
            let span = start + key.text.len()..start + length;
            let Some((Term::Node(node), is_settled)) = self.program.mention(key.label, span) else {
                return Err(None);
            };
            (label, looks_ahead) = (Some(node), !is_settled);
            choice.prefers_long = !is_settled && cursor.conventions.is_forward_wide;
        }
        let source = self.program.sources.get_mut(index).ok_or(None)?;
        let first_hole = source.holes.len();
        label.inspect(|&node| source.copy_readings(&mut choice, node));
        source.add_instruction(start, choice, first_hole, looks_ahead);
        cursor.take(length);
        Ok(())
    }
}

impl Source {
    /// Keeps the last line, which took `length` bytes of text, unless it has more in it than its `key`.
    pub(super) fn keep_line(&mut self, key: &Key<'_>, length: usize, found: Found) {
        let (Some(Content::Instruction(choice)), Some(repeats)) =
            (self.items.last_mut().map(|it| &mut it.content), &mut self.repeats)
        else {
            return;
        };
        let has_label = !key.label.is_empty();
        let readings = self.readings.get(indices(&choice.readings)).unwrap_or_default();
        let is_label = |reading: &Reading| match self.holes.get(indices(&reading.holes)) {
            Some([hole]) => self.labels.get(key.label) == Some(&hole.node),
            _ => false,
        };
        let is_alike = length == key.text.len() + key.label.len()
            && found.looseness == u32::from(has_label)
            && !found.has_body
            && !found.has_symbol
            && readings.iter().all(|it| if has_label { is_label(it) } else { it.holes.is_empty() });
        if is_alike {
            if repeats.lines.len() >= MOST_KEPT {
                repeats.lines.clear();
            }
            repeats.count += 1;
            choice.repeated = repeats.count;
            repeats.lines.insert(key.text.into(), (choice.clone(), has_label));
        }
    }

    /// Gives `choice` readings of its own, whose one hole each waits for `node`.
    fn copy_readings(&mut self, choice: &mut Choice, node: NodeId) {
        let first = self.readings.len() as u32;
        for index in indices(&choice.readings) {
            let Some(Reading { bytes, holes, .. }) = self.readings.get(index) else { break };
            let (start, hole) = (self.bytes.len(), self.holes.len() as u32);
            self.bytes.extend_from_within(bytes.clone());
            self.holes.extend(self.holes.get(holes.start as usize).map(|&it| Hole { node, ..it }));
            let (bytes, holes) = (start..self.bytes.len(), hole..hole + 1);
            self.readings.push(Reading { bytes, holes, misfit: None });
        }
        choice.readings = first..self.readings.len() as u32;
    }

    /// Those of a line that is kept, as its holes are filled now.
    #[inline]
    pub(super) fn operands(&self, choice: &Choice, least: u64) -> Option<Operands> {
        let least = u8::try_from(least.max(choice.least.into())).ok()?;
        let mut operands = Operands {
            choice: u64::from(choice.repeated) << 32
                | u64::from(least) << 8
                | u64::from(choice.prefers_long),
            numbers: [0; 3],
        };
        let readings =
            self.readings.get(indices(&choice.readings)).filter(|_| choice.repeated > 0)?;
        for (place, reading) in readings.iter().take_while(|it| !it.holes.is_empty()).enumerate() {
            let number = operands.numbers.get_mut(place)?;
            match reading.misfit {
                Some(_) => operands.choice |= 2 << place,
                None => *number = self.holes.get(reading.holes.start as usize)?.filled,
            }
        }
        Some(operands)
    }
}
