//! What is made of the code: an image, Intel HEX, or the text with each line's units.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;
use core::mem::take;
use core::ops::Range;

use super::placing::MOST_BYTES;
use super::source::Source;
use super::texts::Texts;
use crate::builder::pass::Pass;
use crate::stream::{Geometry, Reader, Stream};
use crate::text::{Mistake, without_bom};

const BYTES_IN_A_RECORD: u64 = 16;
/// The digits of one row of an annotated text, with their blanks, and the rows of one line.
const ROW_WIDTH: usize = 24;
const MOST_ROWS: usize = 4;

/// A section that has bytes.
pub(super) struct Segment {
    pub(super) address: u64,
    /// The same in bytes.
    first: u64,
    bytes: Range<usize>,
    /// Where the text sets its address.
    offset: usize,
}

/// The segments in the order of the text.
pub(super) fn segments<S: Stream>(pass: &Pass, source: &Source) -> Vec<Segment> {
    let mut start = 0;
    let all = pass.sections.iter().map(|section| {
        let origin = section.first_item.checked_sub(1).and_then(|index| source.items.get(index));
        let (address, bytes) =
            (section.address, core::mem::replace(&mut start, section.bytes_end)..section.bytes_end);
        Segment {
            address,
            first: address * S::UNIT_BYTES as u64,
            bytes,
            offset: origin.map_or(0, |it| it.offset),
        }
    });
    all.filter(|segment| !segment.bytes.is_empty()).collect()
}

impl Segment {
    fn end(&self) -> u64 {
        self.first + self.bytes.len() as u64
    }

    fn mistake(&self, message: impl core::fmt::Display) -> Mistake {
        Mistake::new(self.offset..self.offset + 1, message)
    }
}

/// Orders the segments by address, and requires that none lies over another.
pub(super) fn sort(segments: &mut [Segment]) -> Result<(), Mistake> {
    segments.sort_by_key(|segment| segment.first);
    let Some([low, high]) = segments.array_windows().find(|[low, high]| low.end() > high.first)
    else {
        return Ok(());
    };
    let later = if low.bytes.start > high.bytes.start { low } else { high };
    Err(later.mistake(format_args!(
        "the code at {:#x} and the code at {:#x} overlap",
        low.address, high.address
    )))
}

/// The memory from the first of the sorted segments to the last, with zeros between them.
pub(super) fn image(bytes: &mut Vec<u8>, segments: &[Segment]) -> Result<Vec<u8>, Mistake> {
    let [first, .., last] = segments else { return Ok(take(bytes)) };
    if last.end() - first.first > MOST_BYTES.max(bytes.len() as u64) {
        let message = "with zeros up to this address the output would be over the limit of 256 MiB; write Intel HEX";
        return Err(last.mistake(message));
    }
    let mut image = Vec::with_capacity((last.end() - first.first) as usize);
    for segment in segments {
        image.resize((segment.first - first.first) as usize, 0);
        image.extend_from_slice(bytes.get(segment.bytes.clone()).unwrap_or_default());
    }
    Ok(image)
}

pub(super) fn intel_hex(bytes: &[u8], segments: &[Segment]) -> Result<Vec<u8>, Mistake> {
    let (mut text, mut page) = (String::new(), 0);
    for segment in segments {
        if segment.end() > 1 << 32 {
            return Err(
                segment.mistake("Intel HEX has addresses of 32 bits, and this code goes past them")
            );
        }
        let (mut address, mut rest) =
            (segment.first, bytes.get(segment.bytes.clone()).unwrap_or_default());
        while !rest.is_empty() {
            if address >> 16 != page {
                page = address >> 16;
                record(&mut text, 0, 4, &(page as u16).to_be_bytes());
            }
            let length = BYTES_IN_A_RECORD.min(0x1_0000 - (address & 0xffff));
            let data;
            (data, rest) = rest.split_at(rest.len().min(length as usize));
            record(&mut text, address as u16, 0, data);
            address += length;
        }
    }
    record(&mut text, 0, 1, &[]);
    Ok(text.into_bytes())
}

fn record(text: &mut String, address: u16, sort: u8, data: &[u8]) {
    let [high, low] = address.to_be_bytes();
    let bytes = || [data.len() as u8, high, low, sort].into_iter().chain(data.iter().copied());
    text.push(':');
    for byte in bytes().chain([bytes().fold(0, u8::wrapping_sub)]) {
        let _ = write!(text, "{byte:02X}");
    }
    text.push('\n');
}

/// Writes each line of a text after its address and its units, and then the lines that it inserts.
pub(super) struct Annotation<'a> {
    pub(super) pass: &'a Pass,
    pub(super) source: &'a Source,
    pub(super) texts: &'a Texts,
    pub(super) next_item: usize,
    pub(super) next_text: usize,
    pub(super) out: String,
}

impl Annotation<'_> {
    /// `start` is the offset of the text, and `mark` goes before each of its lines.
    pub(super) fn text<S: Stream>(&mut self, text: &[u8], start: usize, mark: &str) {
        let mut rest = without_bom(text);
        while !rest.is_empty() {
            let (line, after) =
                rest.split_at(memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
            let first = start + text.len() - rest.len();
            let span = first..first + line.len();
            let item =
                self.source.items.get(self.next_item).filter(|item| span.contains(&item.offset));
            let rows = item.map_or_else(Vec::new, |_| self.rows::<S>());
            let row = format!("{:1$} {mark}", rows.first().map_or("", |it| it), ROW_WIDTH + 9);
            self.out.extend([[&row, &*String::from_utf8_lossy(line)].concat().trim_end(), "\n"]);
            rows.iter().skip(1).for_each(|row| self.out.extend([row, "\n"]));
            while let Some(inner) =
                self.texts.inserted.get(self.next_text).filter(|it| span.contains(&it.call.start))
            {
                self.next_text += 1;
                self.text::<S>(&inner.bytes, inner.start, "> ");
            }
            rest = after.strip_prefix(b"\r\n").or(after.get(1..)).unwrap_or_default();
        }
    }

    /// The addresses and units of the next item, which it moves past.
    fn rows<S: Stream>(&mut self) -> Vec<String> {
        let (index, sections) = (self.next_item, &self.pass.sections);
        self.next_item += 1;
        let number = sections.partition_point(|section| section.first_item <= index) - 1;
        let first =
            number.checked_sub(1).and_then(|it| sections.get(it)).map_or(0, |it| it.bytes_end);
        let (Some(section), Some(place)) = (sections.get(number), self.pass.places.get(index))
        else {
            return Vec::new();
        };
        let reader = Reader::<S>::new(self.pass.bytes.get(first..).unwrap_or_default());
        let mut units =
            reader.at(place.start() - section.address).into_iter().flat_map(Reader::units);
        let digits = S::UNIT_BITS.div_ceil(4) as usize;
        let per_row = ROW_WIDTH / (digits + 1);
        let starts = (place.start()..place.end()).step_by(per_row).take(MOST_ROWS + 1);
        let row = |(number, address): (usize, u64)| {
            let mut row = format!("{address:08x} ");
            for unit in units.by_ref().take(per_row.min((place.end() - address) as usize)) {
                let _ = write!(row, " {unit:0digits$x}");
            }
            if number < MOST_ROWS { row } else { format!("{address:08x}  ...") }
        };
        starts.enumerate().map(row).collect()
    }
}
