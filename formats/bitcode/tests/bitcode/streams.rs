//! Streams to test with, and the ways to send one through the crate.

use opcodec::{Bits, Buffer};
use opcodec_bitcode::bitstream::{Choice, Entry, Totals, Writer};
use opcodec_bitcode::text::{assemble, disassemble};
use opcodec_bitcode::{Error, Reader};

use crate::edits::edited;

/// A module with debug information, a ThinLTO summary, a hash and a symtab blob.
pub(crate) const TALLY: &[u8] = include_bytes!("../../../../examples/data/tally.bc");

pub(crate) const DEMO: [u8; 4] = *b"DEMO";

/// One field of a stream that is laid out without the crate's writer.
#[derive(Clone, Copy)]
pub(crate) enum Field {
    /// A value and its width.
    Fixed(u64, u32),
    /// A value and the width of its chunks.
    Vbr(u64, u32),
    /// Padding to 32 bits, all zeros or all ones.
    Pad(bool),
}

/// The header of block 8 at the top level, with ids of three bits and a length of 1.
pub(crate) const ENTER: &[Field] = {
    use Field::*;
    &[Fixed(1, 2), Vbr(8, 8), Vbr(3, 4), Pad(false), Fixed(1, 32)]
};

pub(crate) const END: &[Field] = &[Field::Fixed(0, 3), Field::Pad(false)];

pub(crate) fn laid_out(parts: &[&[Field]]) -> Vec<u8> {
    let mut buffer = Buffer::<Bits>::new();
    for field in
        [&[Field::Fixed(u32::from_le_bytes(DEMO).into(), 32)][..], &parts.concat()].concat()
    {
        let padding = (buffer.position().wrapping_neg() % 32) as u32;
        let written = buffer.append(|writer| match field {
            Field::Fixed(value, width) => writer.write(value, width),
            Field::Vbr(value, width) => writer.write_vbr(value, width),
            Field::Pad(is_set) => {
                writer.write((u64::from(is_set) << padding).saturating_sub(1), padding)
            }
        });
        written.unwrap();
    }
    buffer.into_bytes()
}

/// A stream with one block, which `fill` writes.
pub(crate) fn block(fill: impl FnOnce(&mut Writer)) -> Vec<u8> {
    let mut writer = Writer::new(DEMO);
    writer.enter(8, 4).unwrap();
    fill(&mut writer);
    writer.end().unwrap();
    writer.finish().unwrap()
}

pub(crate) fn record(writer: &mut Writer, code: u64, operands: &[u64]) -> u32 {
    writer.write(code, operands, None, Choice::Shortest).unwrap()
}

/// The number of typed items. [`Reader::check`] must agree with them.
pub(crate) fn count(mut reader: Reader<'_>) -> Result<usize, Error> {
    let checked = reader.clone().check();
    let (mut items, mut totals) = (0, Totals::default());
    while let Some(item) =
        reader.next().inspect_err(|error| assert_eq!(checked.as_ref(), Err(error)))?
    {
        items += 1;
        if let Entry::Record(record) = item.entry {
            totals.add(&record);
        }
    }
    assert_eq!(checked, Ok(totals.records));
    Ok(items)
}

pub(crate) fn complaint(file: &[u8]) -> String {
    Reader::new(file).and_then(count).unwrap_err().to_string()
}

#[track_caller]
pub(crate) fn assembled(listing: &str) -> Vec<u8> {
    assemble(listing.as_bytes()).unwrap_or_else(|mistakes| panic!("{mistakes}"))
}

/// Through typed records, and through text.
#[track_caller]
pub(crate) fn assert_comes_back(file: &[u8]) {
    let (copy, listing) =
        (edited(file, |_, _| Ok(false)).unwrap().finish().unwrap(), disassemble(file).unwrap());
    assert!(copy == file, "the copy differs:\n{listing}");
    assert!(assembled(&listing) == file, "the assembled file differs:\n{listing}");
}
