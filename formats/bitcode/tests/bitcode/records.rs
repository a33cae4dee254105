//! What records mean, in each dialect.

use opcodec_bitcode::bitstream::Entry;
use opcodec_bitcode::records::{FunctionRecord, TypeId, TypeRecord, TypedValue, ValueId};
use opcodec_bitcode::text::disassemble;
use opcodec_bitcode::{BlockKind, Dialect, MAGIC, Reader, Writer, bitstream};

use crate::streams::{assembled, assert_comes_back, complaint, count, record};

/// Records, each as its code and then its operands.
type Raw<'r> = &'r [&'r [u64]];

const I32: &[u64] = &[7, 32];
const PLAIN_CALL: &str = "flags: (tail: false, convention: cc0, must_tail: false, \
    explicit_type: false, no_tail: false, has_fast_math: false)";
const FUNCTION_BODY: &[u64] = &[8, 2, 0, 0, 0];

/// A module with a body for `%0`, which is an `i32 (i32)`. The `i32` is `t0`, and the argument `%1`.
fn module(dialect: Dialect, body: Raw<'_>) -> Vec<u8> {
    let version: Raw<'_> = if dialect == Dialect::V3_2 { &[&[1, 1]] } else { &[] };
    let function: &[u64] = if dialect < Dialect::V3_1 { &[9, 0, 0, 0, 0] } else { &[21, 0, 0, 0] };
    let table = if dialect < Dialect::V3_0 { 10 } else { 17 };
    of_parts(&[
        (8, version),
        (table, &[I32, function, &[8, 1, 0]]),
        (8, &[FUNCTION_BODY]),
        (12, body),
    ])
}

/// A module from its own records, whose id is 8, and those of its blocks.
fn of_parts(parts: &[(u32, Raw<'_>)]) -> Vec<u8> {
    let mut writer = bitstream::Writer::new(MAGIC);
    writer.enter(8, 3).unwrap();
    for &(id, records) in parts {
        if id != 8 {
            writer.enter(id, 3).unwrap();
        }
        for words in records {
            record(&mut writer, words[0], &words[1..]);
        }
        if id != 8 {
            writer.end().unwrap();
        }
    }
    writer.end().unwrap();
    writer.finish().unwrap()
}

#[track_caller]
fn assert_lists(file: &[u8], lines: &[&str]) {
    let listing = disassemble(file).unwrap();
    for line in lines {
        assert!(listing.lines().any(|it| it.trim() == *line), "{line}\n{listing}");
    }
    assert_comes_back(file);
}

#[test]
fn the_dialect_is_found_from_the_records_and_gives_a_call_its_code() {
    for (dialect, call) in [
        (Dialect::V2_7, [22, 0, 0, 0, 1]),
        (Dialect::V2_9, [34, 0, 0, 0, 1]),
        (Dialect::V3_0, [34, 0, 0, 0, 1]),
        (Dialect::V3_1, [34, 0, 0, 0, 1]),
        (Dialect::V3_2, [34, 0, 0, 2, 1]),
    ] {
        let file = module(dialect, &[&call]);
        let mut reader = Reader::new(&file).unwrap().strict();
        assert_eq!(reader.next().unwrap().unwrap().context.dialect(), dialect);
        let listing = disassemble(&file).unwrap();
        assert!(
            listing.contains("%2 = Call ") && listing.contains("callee: %0, arguments: [%1]\n"),
            "{listing}"
        );
        assert_comes_back(&file);
    }
}

#[test]
fn ids_are_absolute_and_only_a_forward_reference_has_a_type() {
    let lines = [
        "%2 = Binary lhs: %3 as t0, rhs: %1, opcode: Mul",
        "%3 = Phi ty: t0, incoming: [%2 from bb0, %5 from bb1]",
        "Return value: %3",
    ];
    assert_lists(
        &module(Dialect::V3_0, &[&[2, 3, 0, 1, 2], &[16, 0, 2, 0, 5, 1], &[10, 3]]),
        &lines,
    );
    let relative: Raw<'_> = &[&[2, u32::MAX.into(), 0, 1, 2], &[16, 0, 2, 0, 5, 1], &[10, 1]];
    assert_lists(&module(Dialect::V3_2, relative), &lines);
}

#[test]
fn obsolete_records_are_typed() {
    let body: Raw<'_> = &[
        &[22, 0, 0, 0, 1],
        &[9, 1, 2, 32],
        &[5, 1, 2, 3],
        &[17, 2, 1, 3],
        &[21, 1, 5, 3, 1],
        &[18, 5],
        &[25, 4, 1],
        &[14],
    ];
    assert_lists(
        &module(Dialect::V2_7, body),
        &[
            "%3 = OldCompare lhs: %1, rhs: %2, predicate: Eq",
            "%4 = OldSelect if_true: %1, if_false: %2, condition: %3",
            "%5 = Malloc ty: t2, count: %1, alignment: 3",
            "OldestStore value: %1, pointer: %5, alignment: 3, volatile: true",
            "Free pointer: %5",
            "%6 = GetResult aggregate: %4, index: 1",
            "Unwind",
        ],
    );
    let file = of_parts(&[
        (10, &[I32, &[17, 0, 0]]),
        (8, &[&[6, 109]]),
        (11, &[&[18, 1, 1, 97, 1, 114], &[28, 0, 1, 98, 0]]),
        (8, &[&[10, 1]]),
        (14, &[&[4, 900, 102]]),
    ]);
    assert_lists(
        &file,
        &[
            "t1 = Union [t0, t0]",
            "DependentLibrary \"m\"",
            "PurgeValues count: 1",
            "SummaryOffset offset: 900, name: \"f\"",
        ],
    );
    let listing = disassemble(&file).unwrap();
    for part in [
        "%0 = InlineAsm1 ",
        "text: \"a\", constraints: \"r\"",
        "%1 = InlineAsm3 ",
        "text: \"b\", constraints: \"\"",
    ] {
        assert!(listing.contains(part), "{part}\n{listing}");
    }
}

#[test]
fn what_is_unknown_is_kept_and_strict_reading_refuses_it() {
    for (file, line) in [
        (of_parts(&[(17, &[&[7, 32, 5, 6]])]), "t0 = Integer width: 32, tail: [5, 6]"),
        (of_parts(&[(17, &[&[2, 5, 6]])]), "t0 = Void [5, 6]"),
        (
            module(Dialect::V3_2, &[&[3, 1, 0, 60, 0, 9]]),
            "%2 = Cast value: %1, ty: t0, opcode: Other(60), flags: Other(0), tail: [9]",
        ),
        (
            module(Dialect::V3_2, &[&[34, 0, 0, 2, 1, 9]]),
            &format!(
                "%2 = Call attributes: null, {PLAIN_CALL}, callee: %0, arguments: [%1] tail [9]"
            ),
        ),
        (of_parts(&[(8, &[&[99, 1, 2]])]), "Unknown code: 99, operands: [1, 2]"),
        (of_parts(&[(77, &[&[1, 2]])]), "raw 1 [2]"),
        (
            module(Dialect::V3_2, &[&[3, 1, 0, 60]]),
            "%2 = Cast value: %1, ty: t0, opcode: Other(60)",
        ),
        (module(Dialect::V3_2, &[&[99], &[10, 1]]), "Unknown code: 10, operands: [1] #1"),
        (of_parts(&[(17, &[&[7, 1 << 32]])]), "t0 = raw 7 [4294967296]"),
    ] {
        assert_lists(&file, &[line]);
        assert!(count(Reader::new(&file).unwrap().strict()).is_err(), "{line}");
    }
}

#[test]
fn a_replaced_record_keeps_its_tail_if_it_is_the_same_variant() {
    let file = of_parts(&[(17, &[&[12, 4, 0, 0, 9]])]);
    let replaced = |record: TypeRecord<'_>| {
        let mut reader = Reader::new(&file)?;
        let mut writer = Writer::editing(&reader);
        while let Some(item) = reader.next()? {
            if item.record.is_some() {
                assert_eq!(item.tail, [9]);
                writer.replace(&item, record)?;
            } else {
                writer.copy(&item)?;
            }
        }
        writer.finish_verbatim()
    };
    let vector = |scalable| TypeRecord::Vector { length: 8, element: TypeId(0), scalable };
    assert_eq!(replaced(vector(Some(true))), Ok(of_parts(&[(17, &[&[12, 8, 0, 1, 9]])])));
    assert_eq!(replaced(TypeRecord::Void), Ok(of_parts(&[(17, &[&[2]])])));
    let refusal = replaced(vector(None)).unwrap_err().to_string();
    assert!(refusal.ends_with("its tail would be read as one of its fields"), "{refusal}");
}

#[test]
fn a_wide_operand_is_typed_as_llvm_reads_it_and_keeps_its_bits() {
    // The type's id and the flags are 2 as well, and must stay so.
    let variable: &[u64] = &[7, 2, 2, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 2];
    let file = of_parts(&[
        (8, &[&[1, 1]]),
        (17, &[&[1, 3], I32, &[21, 0, 0, 0], &[8, 1, 0]]),
        (8, &[FUNCTION_BODY, variable]),
        (12, &[&[1, 1], &[10, 1]]),
    ]);
    count(Reader::new(&file).unwrap().strict()).unwrap();
    assert_lists(&file, &["Return value: %2"]);
    let listing = disassemble(&file).unwrap();
    for part in
        ["%1 = Variable ty: t2,", "externally_initialized: true", "dso_local: false @3 wide ["]
    {
        assert!(listing.contains(part), "{part}\n{listing}");
    }
    let edited = assembled(&listing.replace("dso_local: false", "dso_local: true"));
    assert!(disassemble(&edited).unwrap().contains("dso_local: true\n"));
}

#[test]
fn an_error_has_the_bit_the_blocks_the_record_and_the_operand() {
    let file = module(Dialect::V3_2, &[&[2, 1]]);
    let expected =
        "at bit 384, in block 8 (Module) > 12 (Function), record 2 (Binary), operand `rhs`: ";
    assert!(complaint(&file).starts_with(expected), "{}", complaint(&file));
}

#[test]
fn a_record_that_would_read_back_as_another_is_not_written() {
    let file = module(Dialect::V3_2, &[]);
    let mut reader = Reader::new(&file).unwrap();
    let mut writer = Writer::editing(&reader);
    let give = |id, ty| FunctionRecord::Return {
        value: Some(TypedValue { id: ValueId(id), ty }),
        more: None,
    };
    while let Some(item) = reader.next().unwrap() {
        writer.copy(&item).unwrap();
        if matches!(item.entry, Entry::Enter(_))
            && item.context.block() == Some(BlockKind::Function)
        {
            assert!(
                writer.push(give(2, None)).is_err()
                    && writer.push(give(1, Some(TypeId(0)))).is_err()
            );
        } else {
            assert!(writer.push(give(0, None)).is_err());
        }
    }
    assert_eq!(writer.finish().unwrap(), file);
}

/// A function with a call of the type `t4`. `t1` is `metadata`, `t2` is `i8` and `t3` is `label`.
fn calling(variadic: bool, parameters: &[u64], call: &[u64]) -> Vec<u8> {
    let ty = [&[21, variadic.into(), 0], parameters].concat();
    of_parts(&[
        (8, &[&[1, 1]]),
        (17, &[&[2], &[16], &[7, 8], &[5], &ty, &[21, 0, 0]]),
        (8, &[&[8, 5, 0, 0, 0]]),
        (12, &[call]),
    ])
}

#[test]
fn a_call_is_typed_wherever_its_metadata_and_label_parameters_are() {
    let call: &[u64] = &[34, 0, 1 << 15, 4, 1];
    let invoke: &[u64] = &[13, 0, 1 << 13, 0, 0, 4, 1];
    let callbr: &[u64] = &[57, 0, 1 << 15, 0, 2, 0, 0, 4, 1];
    for (head, later) in
        [call, invoke, callbr].into_iter().flat_map(|it| [6, 7, 300].map(|n| (it, n)))
    {
        let parameters = [vec![1, 3], vec![2; later]].concat();
        let words = [head, &[1, 5], &vec![1; later], &[1]].concat();
        let fixed = format!("arguments: [!0, bb5{}]", ", %0".repeat(later));
        for (variadic, ending) in [(true, " ... [%0]"), (false, " tail [1]")] {
            let file = calling(variadic, &parameters, &words);
            let listing = disassemble(&file).unwrap();
            assert!(listing.contains(&format!("{fixed}{ending}")), "{listing}");
            assert_eq!(count(Reader::new(&file).unwrap().strict()).is_ok(), variadic);
            assert_comes_back(&file);
        }
    }
}

#[test]
fn a_variadic_function_can_have_any_number_of_parameters() {
    for parameters in [254, 255, 256] {
        let words = [&[34, 0, 1 << 15, 4, 1], &vec![1; parameters + 1][..]].concat();
        let file = calling(true, &vec![2; parameters], &words);
        assert!(disassemble(&file).unwrap().contains("%0] ... [%0]"));
        assert_comes_back(&file);
    }
}

#[test]
fn a_long_call_with_too_few_or_too_wide_arguments_is_not_typed() {
    let parameters = [vec![1], vec![2; 20]].concat();
    let with = |arguments: &[u64]| {
        calling(true, &parameters, &[&[34, 0, 1 << 15, 4, 1], &[1; 20][..], arguments].concat())
    };
    assert!(complaint(&with(&[])).contains("record 34 (Call), operand `arguments`"));
    for arguments in [&[1 << 32], &[1 << 63]] {
        assert!(disassemble(&with(arguments)).unwrap().contains("Unknown code: 34"));
        assert_comes_back(&with(arguments));
    }
}
