//! Edits that move what is numbered by position: the listing follows, and the writer refuses.

use opcodec_bitcode::records::{
    AttachmentRecord, ConstantRecord, FunctionRecord, MetadataRecord, ModuleRecord, Record,
    TypeRecord,
};
use opcodec_bitcode::text::{Listing, assemble_with_notes, disassemble};
use opcodec_bitcode::{Note, Patched};

use crate::edits::edited;
use crate::listing::{STORED, VERSION_1, assert_mistakes};
use crate::streams::{TALLY, assembled};

/// A module that refers to something of each sort, and to the second where that is possible.
const LISTING: &str = include_str!("numbered.txt");

#[track_caller]
fn replaced(listing: &str, old: &str, new: &str) -> String {
    assert_eq!(listing.matches(old).count(), 1, "{old}");
    listing.replace(old, new)
}

/// The listing without the only line that has `part`.
#[track_caller]
fn without(listing: &str, part: &str) -> String {
    assert_eq!(listing.matches(part).count(), 1, "{part}");
    String::from_iter(listing.split_inclusive('\n').filter(|line| !line.contains(part)))
}

#[track_caller]
fn assert_gives(listing: &str, parts: &[&str]) {
    let again = disassemble(&assembled(listing)).unwrap();
    for part in parts {
        assert!(again.contains(part), "{part}\n{again}");
    }
}

#[test]
fn references_follow_their_lines() {
    let after = |old: &str, new: &str| replaced(LISTING, old, &format!("{old}\n{new}"));
    assert_gives(
        &without(LISTING, "Fence"),
        &["volatile: false, ordering: Acquire, scope: 2 #0", "instruction: 0,"],
    );
    assert_gives(
        &without(LISTING, "%3 = "),
        &[
            "%3 = BlockAddress",
            "Phi ty: t0, incoming: [%5 from bb0, %7 from bb1]",
            "value: %6, name: \"sum\"",
            "order: [1, 0], value: %6",
        ],
    );
    assert_gives(&without(LISTING, "!0 = "), &["!0 = Node [!1]", "node: !0)"]);
    assert_gives(&without(LISTING, "\"unused\""), &["section: 0,"]);
    assert_gives(&without(LISTING, "\"idle\""), &["gc: 0,"]);
    assert_gives(&without(LISTING, "\"spare\""), &["comdat: 0"]);
    assert_gives(&without(LISTING, "Groups []"), &["attributes: 0,"]);
    assert_gives(&without(LISTING, "\"deopt\""), &["tag: 0,"]);
    assert_gives(&without(LISTING, "\"singlethread\""), &["Acquire, scope: 1"]);
    assert_gives(
        &replaced(LISTING, "Count count: 5", "Count count: 6\nHalf"),
        &["t3 = Function variadic: false, returns: t1, parameters: [t2]", "Phi ty: t1"],
    );
    assert_gives(
        &replaced(&after("Branch target: bb1\n", "Unreachable\n"), "count: 3", "count: 4"),
        &[
            "target: bb2\n",
            "%8 from bb2]",
            "block: bb3, name: \"done\"",
            "block: bb3\n",
            "instruction: 1,",
        ],
    );
    assert_gives(
        &after("bb0:", "%100 = Freeze value: %5\nFreeze value: %100"),
        &[
            "%7 = Freeze value: %6",
            "[%8 from bb0, %10 from bb1]",
            "lhs: %10 as t0",
            "instruction: 3,",
        ],
    );
}

#[test]
fn a_node_before_3_6_holds_ids_of_two_sorts() {
    let listing = replaced(LISTING, "!2 = Node []", "!2 = OldNode [%1 as t4, %4 as t1, %0 as t3]");
    assert_gives(&without(&listing, "!0 = "), &["OldNode [%0 as t4, %4 as t1, %0 as t3]"]);
    assert_gives(&without(&listing, "%3 = "), &["OldNode [%1 as t4, %3 as t1, %0 as t3]"]);
}

#[test]
fn what_cannot_follow_is_a_mistake() {
    for (listing, message) in [
        (without(LISTING, "%6 = "), "no line defines %6"),
        (without(LISTING, "%8 = "), "no line defines %8"),
        (replaced(LISTING, "Return value: %8", "Return value: %40"), "no earlier line defines %40"),
        (replaced(LISTING, "scope: 2 #1", "scope: 2"), "no line defines instruction #1"),
        (without(LISTING, "!2 = "), "no line defines !2"),
        (without(LISTING, "\"hot\""), "no line defines section #1"),
        (replaced(LISTING, "Branch target: bb1\n", ""), "no block starts here"),
        (replaced(LISTING, "bb2:", "Unreachable\nbb2:"), "4 blocks end in this function"),
        (replaced(LISTING, "t4 = Metadata", "t4 = Metadata\nHalf"), "6 types are in this table"),
        (replaced(LISTING, "%3 = Null", "%3 = Null\n%5 = Undef"), "an earlier line has %5 too"),
        (without(LISTING, " Call "), "has no call"),
        (replaced(LISTING, "[%5] #6", "[%5]"), "this bundle's call, #6, does not follow it"),
        (
            replaced(LISTING, "is_declaration: true", "is_declaration: false"),
            "that of %2 is not the next",
        ),
        (replaced(LISTING, "%3 = Null", "raw 99 []\nNull"), "not known which of them"),
        (replaced(LISTING, "%3 = Null", "Null [4]\nNull"), "not known which of them"),
        (
            replaced(
                STORED,
                "Return value: %20 @13 #4\n",
                "Return value: %20 #4\nDebugLocationAgain\n",
            ),
            "source location is gone",
        ),
    ] {
        assert_mistakes(&listing, &[message]);
    }
}

#[test]
fn version_1_is_edited_in_place_only() {
    let patched = assemble_with_notes(replaced(VERSION_1, "Sub,", "Add,").as_bytes()).unwrap();
    assert!(patched.bytes == assembled(&replaced(STORED, "Sub,", "Add,")));
    assert!(patched.notes.contains(&Note::OldListing));
    assert_mistakes(&without(VERSION_1, "%4 = "), &["this line defines %4", "version 1"]);
    assert_mistakes(
        &without(VERSION_1, "!103 = ").replace("!102 = ", ";").replace("[!73]", "[!102]"),
        &["no line defines !102"],
    );
}

/// `LISTING` with four more fences, of which the last three are at the lines 5, 5 and 6.
fn located() -> String {
    let fences = "bb0:
        Fence ordering: AcqRel, scope: 1
        Fence ordering: Acquire, scope: 1
        DebugLocation line: 5, column: 0, scope: !1, inlined_at: null
        Fence ordering: Release, scope: 1
        DebugLocationAgain
        Fence ordering: Release, scope: 2
        DebugLocation line: 6, column: 0, scope: !1, inlined_at: null";
    disassemble(&assembled(&replaced(LISTING, "bb0:", fences))).unwrap()
}

/// The lines that the file gives to its instructions, where a repeated one is `None`.
fn source_lines(listing: &str) -> Vec<Option<u32>> {
    let (file, mut lines) = (assembled(listing), Vec::new());
    let writer = edited(&file, |item, _| {
        match item.record {
            Some(Record::Function(FunctionRecord::DebugLocation { line, .. })) => {
                lines.push(Some(line));
            }
            Some(Record::Function(FunctionRecord::DebugLocationAgain { .. })) => lines.push(None),
            _ => {}
        }
        Ok(false)
    });
    writer.unwrap();
    lines
}

#[test]
fn an_instruction_keeps_its_location() {
    let listing = located();
    assert_eq!(source_lines(&listing), [Some(5), None, Some(6)]);
    let lines = Vec::from_iter(listing.split_inclusive('\n'));
    let at = lines.iter().position(|it| it.contains("Fence ordering: Acquire")).unwrap();
    let [first, second, third] = [0, 2, 4].map(|it| lines[at + it..][..2].concat());
    assert_eq!(source_lines(&replaced(&listing, &first, "")), [Some(5), Some(6)]);
    let moved = replaced(&listing, &format!("{second}{third}"), &format!("{third}{second}"));
    assert_eq!(source_lines(&moved), [Some(5), Some(6), Some(5)]);
    let changed = replaced(&listing, &first, &first.replace("line: 5", "line: 4"));
    assert_eq!(source_lines(&changed), [Some(4), Some(5), Some(6)]);
}

#[test]
fn a_location_or_debug_record_does_not_pass_to_another_instruction() {
    let (listing, message) = (located(), "instruction, #1, is not the one above it");
    let fence = "Fence ordering: Acquire, scope: 1 #1\n";
    assert_mistakes(&without(&listing, fence), &[message]);
    let parted = format!("{fence}Fence ordering: SeqCst, scope: 1\n");
    assert_mistakes(&replaced(&listing, fence, &parted), &[message]);
    let record = "    DebugDeclare variable: (location: !68";
    let parted = format!("Fence ordering: SeqCst, scope: 1\n{record}");
    assert_mistakes(&replaced(STORED, record, &parted), &["#0, is not the one above it"]);
}

#[test]
fn a_long_listing_labels_each_instruction_that_has_a_location() {
    let pair = "\nFence ordering: AcqRel, scope: 1\nDebugLocationAgain".repeat(9000);
    let file = assembled(&replaced(&located(), "  bb1:", &format!("bb1:{pair}")));
    for shows_offsets in [false, true] {
        let mut listing = Listing::new(&file).unwrap().offsets(shows_offsets);
        let mut text = String::new();
        while let Some(part) = listing.next_part().unwrap() {
            assert!(part.ends_with('\n'));
            text.push_str(part);
        }
        assert_eq!(text.matches("AcqRel, scope: 1 #").count(), 9000);
        assert!(assembled(&text) == file);
    }
}

#[test]
fn a_record_that_another_needs_cannot_go() {
    let later_type = "t3 = Array length: 2, element: t4";
    for (listing, message) in [
        (without(LISTING, "Group id"), "1 is the id of no earlier `Group`"),
        (without(LISTING, "Kind id"), "4 is the id of no `Kind`"),
        (without(STORED, "name: \"tbaa\""), "1 is the id of no `Kind`"),
        (without(LISTING, "Count count"), "make that its `Count`"),
        (without(LISTING, "DeclareBlocks"), "make that its `DeclareBlocks`"),
        (without(STORED, "SymbolTableOffset"), "needs a `SymbolTableOffset`"),
        (without(STORED, "Name \"llvm.ident\""), "needs a `Name`"),
        (replaced(LISTING, "    Kind id", "Name \"lost\"\nKind id"), "does not follow it"),
        (replaced(LISTING, "t3 = Void", "Name \"lost\"\nt3 = Void"), "does not follow it"),
        (replaced(LISTING, "t3 = Void", later_type), "a type that comes later"),
    ] {
        assert_mistakes(&listing, &[message]);
    }
    let listing = replaced(LISTING, "t3 = Void", later_type);
    let listing = replaced(&listing, "t4 = Metadata", "t4 = NamedStruct packed: false, fields: []");
    assert_gives(&listing, &[later_type]);
}

#[test]
fn the_writer_refuses_to_drop_what_another_record_needs() {
    let (file, located) = (assembled(LISTING), assembled(&located()));
    let faults: [(&[u8], Filter, &str); 6] = [
        (&file, |it| it.starts_with("Group "), "1 is the id of no earlier `Group`"),
        (&file, |it| it.starts_with("Kind"), "4 is the id of no `Kind`"),
        (&file, |it| it.starts_with("Count"), "make that its `Count`"),
        (TALLY, |it| it.starts_with("SymbolTableOffset"), "needs a `SymbolTableOffset`"),
        (TALLY, |it| it.starts_with("NamedNode"), "does not follow it"),
        (&located, |it| it.starts_with("DebugLocation 5"), "the location that it repeats"),
    ];
    for (file, is_dropped, message) in faults {
        let error = dropping(file, is_dropped).expect_err(message);
        assert!(error.contains(message), "{message}: {error}");
    }
    dropping(&located, |it| it.starts_with("DebugLocation 6")).unwrap();
    dropping(TALLY, |it| it.starts_with("Kind") && it.contains("fpmath")).unwrap();
}

/// Tells records by their text.
type Filter = fn(&str) -> bool;

/// What the writer makes of `file` without the records that `is_dropped`.
fn dropping(file: &[u8], is_dropped: Filter) -> Result<Vec<u8>, String> {
    let writer =
        edited(file, |item, _| Ok(item.record.is_some_and(|it| is_dropped(&it.to_string()))));
    writer.and_then(|writer| writer.finish()).map_err(|error| error.to_string())
}

#[test]
fn the_writer_refuses_a_reference_to_what_has_moved() {
    let file = assembled(LISTING);
    let faults: [(Filter, &str); 9] = [
        (
            |it| it.starts_with("Fence"),
            "(Attachments), record 11: 1 was the number of an instruction",
        ),
        (|it| it.starts_with("Null"), "has moved"),
        (|it| it.contains("nothing"), "was the number of metadata"),
        (|it| it.contains("unused"), "1 was the number of a section"),
        (|it| it.contains("idle"), "1 was the number of a collector"),
        (|it| it.contains("spare"), "1 was the number of a comdat"),
        (|it| it.contains("deopt"), "1 was the number of a bundle tag"),
        (|it| it == "Branch bb1", "was the number of a block"),
        (|it| it.starts_with("Call"), "has parted this from"),
    ];
    for (is_dropped, message) in faults {
        let error = dropping(&file, is_dropped).expect_err(message);
        assert!(error.contains(message), "{message}: {error}");
    }
}

#[test]
fn the_writer_takes_an_edit_that_mends_its_references() {
    let file = assembled(LISTING);
    let writer = edited(&file, |item, writer| match item.record {
        Some(Record::Function(FunctionRecord::Fence { .. })) => Ok(true),
        Some(Record::Attachment(AttachmentRecord::Attach { attachments, .. })) => {
            let record = AttachmentRecord::Attach { instruction: Some(0), attachments };
            writer.replace(item, record).map(|()| true)
        }
        _ => Ok(false),
    });
    assert!(writer.unwrap().finish().unwrap() == assembled(&without(LISTING, "Fence")));
}

#[test]
fn the_writer_takes_substitutes_and_additions_at_the_end() {
    let file = assembled(LISTING);
    let with_count = |count| {
        let writer = edited(&file, |item, writer| {
            match item.record {
                Some(Record::Constant(record @ ConstantRecord::BlockAddress { .. })) => {
                    writer.push(record)?;
                }
                Some(Record::Type(TypeRecord::Count { .. })) => {
                    writer.replace(item, TypeRecord::Count { count })?;
                }
                Some(Record::Type(TypeRecord::Metadata)) => {
                    writer.copy(item)?;
                    writer.push(TypeRecord::Half)?;
                }
                Some(Record::Metadata(node @ MetadataRecord::Node { operands }))
                    if operands.is_empty() =>
                {
                    writer.copy(item)?;
                    writer.push(node)?;
                }
                _ => return Ok(false),
            }
            Ok(true)
        });
        writer.unwrap().finish()
    };
    assert!(disassemble(&with_count(6).unwrap()).unwrap().contains("t5 = Half"));
    assert!(with_count(5).unwrap_err().to_string().contains("6 types are in this table"));
}

#[test]
fn a_summary_goes_when_what_it_describes_changes() {
    let has_summary = |it: &Patched| disassemble(&it.bytes).unwrap().contains("block Summary");
    let by_listing = |old, new| assemble_with_notes(replaced(STORED, old, new).as_bytes()).unwrap();
    let writer = edited(TALLY, |item, _| {
        Ok(matches!(item.record, Some(Record::Module(ModuleRecord::Triple { .. }))))
    });
    for patched in [by_listing("Sub,", "Add,"), writer.unwrap().finish_with_notes().unwrap()] {
        let expected = [Note::DroppedSummary, Note::RenewedHash, Note::DroppedSymbolTable];
        assert!(patched.notes == expected.into() && !has_summary(&patched));
    }
    let patched = by_listing("Flags flags: 0", "Flags flags: 8");
    assert!(has_summary(&patched) && !patched.notes.contains(&Note::DroppedSummary));
}
