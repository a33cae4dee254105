//! Each limit holds up to its value, and refuses just past it.

use opcodec_bitcode::bitstream::AbbrevOp::{self, Array, Literal};
use opcodec_bitcode::bitstream::{Abbrev, Choice, MAX_DEPTH, Totals, Writer};
use opcodec_bitcode::text::disassemble;

use crate::streams::Field::{Fixed, Pad, Vbr};
use crate::streams::{DEMO, END, ENTER, assembled, assert_comes_back, block, complaint, laid_out};

#[test]
fn blocks_nest_256_deep() {
    let inner: &[_] = &[Fixed(1, 3), Vbr(8, 8), Vbr(3, 4), Pad(false), Fixed(0, 32)];
    let nested = |depth: usize| laid_out(&[ENTER, &inner.repeat(depth - 1), &END.repeat(depth)]);
    assert_comes_back(&nested(256));
    assert!(complaint(&nested(257)).ends_with("256 blocks are open, which is the limit"));
    let mut writer = Writer::new(DEMO);
    assert_eq!((0..1000).take_while(|_| writer.enter(8, 2).is_ok()).count(), MAX_DEPTH);
}

#[test]
fn fields_and_abbreviation_ids_have_up_to_32_bits() {
    let field =
        |width| laid_out(&[ENTER, &[Fixed(2, 3), Vbr(1, 5), Fixed(1 << 1, 4), Vbr(width, 5)], END]);
    assert_comes_back(&field(32));
    assert!(complaint(&field(33)).ends_with("33 bits is wider than an abbreviation's limit of 32"));
    let ids = |width| {
        laid_out(&[&[
            Fixed(1, 2),
            Vbr(8, 8),
            Vbr(width, 4),
            Pad(false),
            Fixed(1, 32),
            Fixed(0, 32),
        ]])
    };
    assert_comes_back(&ids(32));
    assert!(complaint(&ids(33)).ends_with("use 1 to 32 bits"));
}

#[test]
fn a_number_has_up_to_64_bits() {
    let with_top = |top| {
        let chunks = [Fixed(0b111111, 6); 12];
        laid_out(&[ENTER, &[Fixed(3, 3), Vbr(1, 6), Vbr(1, 6)], &chunks, &[Fixed(top, 6)], END])
    };
    assert!(disassemble(&with_top(0b1111)).unwrap().contains(&format!("[{}]", u64::MAX)));
    assert!(complaint(&with_top(0b1_0000)).starts_with("at bit 96, in block 8, record 1: "));
}

#[test]
fn a_count_is_checked_against_the_input_before_anything_is_allocated() {
    let huge = Vbr(1 << 40, 6);
    let define = |entries| [Fixed(2, 3), Vbr(entries, 5), Fixed(1, 1), Vbr(1, 8)];
    let array = |width| [Fixed(3 << 1, 4), Fixed(1 << 1, 4), Vbr(width, 5), Fixed(4, 3), huge];
    for body in [
        vec![Fixed(3, 3), Vbr(1, 6), huge],
        vec![Fixed(2, 3), Vbr(1 << 40, 5)],
        [&define(3)[..], &array(8)].concat(),
        [&define(3)[..], &array(0)].concat(),
        [&define(2)[..], &[Fixed(5 << 1, 4), Fixed(4, 3), huge]].concat(),
    ] {
        let (file, mut message) = (laid_out(&[ENTER, &body, END]), String::new());
        let memory = allocation_counter::measure(|| message = complaint(&file));
        assert!(
            message.ends_with("a count of 1099511627776 is more than the input can hold"),
            "{message}"
        );
        assert!(memory.bytes_total < 8192, "{memory:?}");
    }
}

#[test]
fn operands_that_take_no_bits_are_up_to_16_for_each_bit() {
    let zeros = [0; 1000];
    for ops in [vec![Literal(0); 1001], vec![Literal(0), Array, AbbrevOp::Fixed(0)]] {
        let with = |records| {
            let stream = block(|writer| {
                let id = writer.define(&Abbrev::new(ops.clone())).unwrap();
                for _ in 0..records {
                    writer.write(0, &zeros, None, Choice::Exactly(id)).unwrap();
                }
            });
            [&stream[..], &vec![0; 2000 - stream.len()]].concat()
        };
        let most = 2000 * 8 * 16 / 1001;
        assert_eq!(Totals::of(&with(most)).unwrap().records, most);
        assert!(complaint(&with(most + 1)).ends_with("past the limit of 16 for each bit of input"));
    }
}

/// A module whose `count` comdats share one name of 10,000 bytes.
fn overlapping_names(count: usize, last_record: &str) -> String {
    let (comdats, name) = ("raw 12 [0, 10000, 1]\n".repeat(count), "n".repeat(10_000));
    format!(
        r#"bitcode 1 magic b"BC\xc0\xde"
        block Module width 3 dialect "5-22" {{
          Version version: 2
          {comdats}{last_record}
        }}
        block StringTable width 3 {{
          abbrev [Literal(1), Blob]
          Blob "{name}" @4
        }}"#
    )
}

#[test]
fn names_are_hashed_and_spelled_up_to_64_times_the_files_size() {
    let hashed = |count| {
        opcodec_bitcode::text::assemble(
            overlapping_names(count, "raw 17 [0, 0, 0, 0, 0]").as_bytes(),
        )
    };
    assert!(hashed(66).is_ok());
    assert!(hashed(67).unwrap_err().to_string().contains("more than 64 times the file's size"));
    let file = assembled(&overlapping_names(100, ""));
    let spelled = disassemble(&file).unwrap().matches("n\" at 0").count();
    assert_eq!(spelled, file.len() * 64 / 10_000);
    assert_comes_back(&file);
}
