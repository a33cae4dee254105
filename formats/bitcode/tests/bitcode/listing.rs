//! The listing and its assembler.

use opcodec_bitcode::Reader;
use opcodec_bitcode::bitstream::{Cursor, Entry};
use opcodec_bitcode::records::{ModuleRecord, Record, Text};
use opcodec_bitcode::text::{assemble, disassemble, is_listing};

use crate::editing::ALL_RIGHT;
use crate::edits::edited;
use crate::positions::check;
use crate::streams::{TALLY, assembled, assert_comes_back};

/// Each version of the syntax. Every later release must still assemble them.
pub(crate) const VERSION_1: &str = include_str!("tally.txt");
pub(crate) const STORED: &str = include_str!("tally-2.txt");

#[test]
fn the_stored_listing_assembles_and_is_what_is_printed() {
    assert!(assembled(VERSION_1) == TALLY && assembled(STORED) == TALLY);
    assert_eq!(disassemble(TALLY).unwrap(), STORED);
}

#[test]
fn a_wrong_block_length_hides_no_name_or_label() {
    let (mut cursor, mut file) = (Cursor::new(TALLY).unwrap(), TALLY.to_vec());
    while let Some(entry) = cursor.next().unwrap() {
        if let Entry::Enter(_) = entry {
            file[entry.bits().end as usize / 8 - 4..][..4].fill(0);
        }
    }
    let (listing, mut wrong) = (disassemble(&file).unwrap(), 0);
    assert_eq!(listing.lines().count(), STORED.lines().count());
    for (line, stored) in listing.lines().zip(STORED.lines()) {
        if line.ends_with(" stated 0") {
            wrong += 1;
        } else if !line.starts_with("unedited") && !line.starts_with("summarized") {
            assert_eq!(line, stored);
        }
    }
    assert_eq!(wrong, STORED.lines().filter(|line| line.trim().starts_with("block ")).count());
}

#[test]
fn text_as_people_save_it_gives_the_same_file() {
    for text in [
        STORED.replace('\n', "\r\n"),
        format!("\u{feff}{STORED}"),
        STORED.replace("  ", "\t").replace(", ", ",\t"),
        STORED.trim_end().to_owned(),
        format!("\n; a \"comment\n{}", STORED.replace('\n', " ; it's @4 {\n\n")),
    ] {
        assert!(is_listing(text.as_bytes()) && assembled(&text) == TALLY);
    }
}

#[test]
fn every_byte_survives_in_each_sort_of_string() {
    let (all, mut name) = (Vec::from_iter(0..=u8::MAX), None);
    let strings = Reader::new(TALLY).unwrap().string_table().unwrap();
    let writer = edited(TALLY, |item, writer| {
        let Some(Record::Module(mut record)) = item.record else { return Ok(false) };
        if let ModuleRecord::SourceFilename { text } = &mut record {
            *text = Text::new(&all);
        } else if let Some(old) = record.name_mut().filter(|_| name.is_none()) {
            *old = *name.insert(writer.add_string(strings, &all)?);
        }
        writer.replace(item, record).map(|()| true)
    });
    let file = writer.unwrap().finish().unwrap();
    assert_comes_back(&file);
    assert!(!disassemble(&file).unwrap().contains(|it: char| it.is_control() && it != '\n'));
    let awkward = r#"!19 = "a \"b\" ; @4 \\ \r\n größe \xff""#;
    let file = assembled(&STORED.replace("!19 = \"unused\"", awkward));
    assert!(file.windows(8).any(|bytes| bytes == b"\r\n gr\xc3\xb6\xc3"));
    assert!(disassemble(&file).unwrap().contains(r#"!19 = "a \"b\" ; @4 \\ \r\n gr"#));
    assert_comes_back(&file);
}

#[test]
fn an_edit_is_patched_and_falls_back_from_its_abbreviation() {
    for (old, new, listed) in [
        ("\"tally.c\" @5", "\"a b.c\" @5", "SourceFilename \"a b.c\"\n"),
        ("\"margin\" at 6", "\"lead\" at 6", "name: \"lead\" at 49,"),
        ("!17 = \"yes\"", "!17 = \"in favour\"", "!17 = \"in favour\""),
        ("line: 5, ty: !41", "line: 5000000, ty: !41", "line: 5000000,"),
        (
            "%3 = Integer value: 3",
            "Integer value: -9223372036854775808",
            "%3 = Integer value: -9223372036854775808",
        ),
    ] {
        let file = assembled(&STORED.replace(old, new));
        assert_eq!(check(&file), Ok(ALL_RIGHT), "{new}");
        assert!(disassemble(&file).unwrap().contains(listed), "{new}");
    }
}

#[track_caller]
pub(crate) fn assert_mistakes(text: &str, expected: &[&str]) {
    let report = assemble(text.as_bytes()).map(drop).expect_err(expected[0]).to_string();
    assert!(expected.iter().all(|part| report.contains(part)), "{expected:?}: {report}");
}

#[test]
fn mistakes_come_several_at_a_time_with_their_lines() {
    let text = STORED.replace("  Triple", "  Tripel").replace("opcode: Sub", "opcode: Sbu");
    let line = 1 + STORED.lines().position(|line| line.contains("Triple")).unwrap();
    assert_mistakes(
        &text,
        &[&format!("line {line}, column 3"), "Tripel \"x86_64", "`Triple`", "opcode: Sbu"],
    );
    assert_mistakes(
        &STORED.replace("bitcode 2", "bitcode 3"),
        &["version 3, and the newest known is 2"],
    );
    assert_mistakes(&STORED.replace("%4 = Integer value: 7 @5", ""), &["no line defines %4"]);
    assert_mistakes(&STORED.replace("width: 64", "width: 4294967296"), &["4294967296"]);
    assert_mistakes(&STORED[..STORED.find("  Hash").unwrap()], &["the block has no `}`"]);
}
