//! The listing and its assembler.

use opcodec_bitcode::Reader;
use opcodec_bitcode::records::{ModuleRecord, Record, Text};
use opcodec_bitcode::text::{assemble, disassemble, is_listing};

use crate::editing::ALL_RIGHT;
use crate::edits::edited;
use crate::positions::check;
use crate::streams::{TALLY, assembled, assert_comes_back};

/// Version 1 of the syntax. Every later release must still assemble it.
const STORED: &str = include_str!("tally.txt");

#[test]
fn the_stored_listing_assembles_and_is_what_is_printed() {
    assert!(assembled(STORED) == TALLY);
    assert_eq!(disassemble(TALLY).unwrap(), STORED);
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
fn assert_mistakes(text: &str, expected: &[&str]) {
    let report = assemble(text.as_bytes()).unwrap_err().to_string();
    assert!(expected.iter().all(|part| report.contains(part)), "{report}");
}

#[test]
fn mistakes_come_several_at_a_time_with_their_lines() {
    let text = STORED.replace("  Triple", "  Tripel").replace("opcode: Sub", "opcode: Sbu");
    let line = 1 + STORED.lines().position(|line| line.contains("Triple")).unwrap();
    assert_mistakes(
        &text,
        &[&format!("line {line}, column 3"), "Tripel \"x86_64", "`Triple`", "opcode: Sbu"],
    );
    assert_mistakes(&STORED.replace("bitcode 1", "bitcode 2"), &["version 2, and only 1 is known"]);
    assert_mistakes(&STORED.replace("%4 = Integer value: 7 @5", ""), &["this line defines %4"]);
    assert_mistakes(&STORED.replace("width: 64", "width: 4294967296"), &["4294967296"]);
    assert_mistakes(&STORED[..STORED.find("  Hash").unwrap()], &["the block has no `}`"]);
}
