//! DirectX's container of shaders: a header, the offsets of its parts, and the parts.
//!
//! Its numbers are little-endian words. A part has a name of four bytes, a size and its content.

use super::{Error, Parts, sections};

/// The parts with a whole program: as it runs, and with debug information.
const PROGRAMS: [&str; 2] = ["DXIL", "ILDB"];

/// After the magic, a digest, a version and the file's size.
const PART_COUNT_AT: usize = 28;
const PART_OFFSETS_AT: usize = 32;
const PART_HEADER_BYTES: usize = 8;
/// A program has its version and size, and then the header of its bitcode.
const BITCODE_HEADER_AT: usize = 8;

pub(super) fn programs(file: &[u8]) -> Result<Parts<'_>, Error> {
    let cut_header = || Error("it ends inside its header".into());
    let mut found = Vec::new();
    for index in 0..word(file, PART_COUNT_AT).ok_or_else(cut_header)? {
        let start = word(file, PART_OFFSETS_AT + 4 * index).ok_or_else(cut_header)?;
        let fault = |what: &str| Error(format!("at byte {start:#x}: {what}"));
        let (name, content) = part(file, start).ok_or_else(|| fault("a part goes past the end"))?;
        if let Some(name) = PROGRAMS.into_iter().find(|wanted| wanted.as_bytes() == name) {
            let bitcode = bitcode(content).ok_or_else(|| fault("a program's header is wrong"))?;
            found.push((name, bitcode));
        }
    }
    sections::parts(found, file)
}

fn part(file: &[u8], start: usize) -> Option<(&[u8], &[u8])> {
    let (header, rest) = file.get(start..)?.split_at_checked(PART_HEADER_BYTES)?;
    Some((&header[..4], rest.get(..word(header, 4)?)?))
}

/// The header has a magic, a version, the bitcode's offset from that magic, and its size.
fn bitcode(program: &[u8]) -> Option<&[u8]> {
    let header = program.get(BITCODE_HEADER_AT..).filter(|header| header.starts_with(b"DXIL"))?;
    header.get(word(header, 8)?..)?.get(..word(header, 12)?)
}

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}
