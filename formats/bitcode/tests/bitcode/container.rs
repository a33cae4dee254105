//! Blocks, abbreviations and wrappers.

use opcodec_bitcode::bitstream::AbbrevOp::{self, Array, Blob, Char6, Literal};
use opcodec_bitcode::bitstream::{
    Abbrev, BLOCKINFO, Choice, Cursor, Entry, UNABBREVIATED, Wrapper, Writer,
};

use crate::streams::Field::{Fixed, Pad, Vbr};
use crate::streams::{
    DEMO, END, ENTER, TALLY, assert_comes_back, block, complaint, laid_out, record,
};

/// A code, its operands and its blob.
type Plain = (u64, Vec<u64>, Option<Vec<u8>>);

fn records(file: &[u8]) -> Vec<Plain> {
    let (mut cursor, mut found) = (Cursor::new(file).unwrap(), Vec::new());
    while let Some(entry) = cursor.next().unwrap() {
        if let Entry::Record(it) = entry {
            found.push((it.code(), it.operands().to_vec(), it.blob().map(<[u8]>::to_vec)));
        }
    }
    found
}

#[test]
fn each_encoding_has_the_bits_that_the_format_gives_it() {
    let ops = [Literal(7), AbbrevOp::Fixed(0), AbbrevOp::Fixed(3), AbbrevOp::Vbr(4), Array, Char6];
    let mut writer = Writer::new(DEMO);
    writer.enter(8, 3).unwrap();
    let id = writer.define(&Abbrev::new(ops)).unwrap();
    let operands = [0, 5, 9, b'a'.into(), b'Z'.into(), b'9'.into(), b'_'.into()];
    writer.write(7, &operands, None, Choice::Exactly(id)).unwrap();
    writer.end().unwrap();
    let expected = laid_out(&[
        &[Fixed(1, 2), Vbr(8, 8), Vbr(3, 4), Pad(false), Fixed(4, 32)],
        &[Fixed(2, 3), Vbr(6, 5), Fixed(1, 1), Vbr(7, 8)],
        &[Fixed(1 << 1, 4), Vbr(0, 5), Fixed(1 << 1, 4), Vbr(3, 5), Fixed(2 << 1, 4), Vbr(4, 5)],
        &[Fixed(3 << 1, 4), Fixed(4 << 1, 4)],
        &[Fixed(4, 3), Fixed(5, 3), Fixed(0b0001_1001, 8)],
        &[Vbr(4, 6), Fixed(0, 6), Fixed(51, 6), Fixed(61, 6), Fixed(63, 6)],
        END,
    ]);
    assert_eq!(writer.finish().unwrap(), expected);
    assert_eq!(records(&expected), [(7, operands.to_vec(), None)]);
}

#[test]
fn the_shortest_abbreviation_is_picked_and_no_value_is_cut() {
    let file = block(|writer| {
        let elements = [AbbrevOp::Fixed(8), AbbrevOp::Fixed(7), Char6];
        let ids = elements.map(|it| writer.define(&Abbrev::new([Literal(1), Array, it])).unwrap());
        let taken = ["größe", "a b c", "a_b.c"]
            .map(|text| record(writer, 1, &Vec::from_iter(text.bytes().map(u64::from))));
        assert_eq!(taken, ids);
        assert_eq!(record(writer, 2, &[97]), UNABBREVIATED);
        let before = writer.bit_position();
        for id in ids {
            assert!(writer.write(1, &[97, 256 + 97], None, Choice::Exactly(id)).is_err());
        }
        assert!(writer.write(1, &[], Some(b"blob"), Choice::Shortest).is_err());
        assert_eq!(writer.bit_position(), before);
        assert_eq!(writer.write(1, &[256], None, Choice::Prefer(ids[0])), Ok(UNABBREVIATED));
    });
    assert_eq!(records(&file)[4..], [(1, vec![256], None)]);
}

fn any_scalar(random: &mut fastrand::Rng) -> AbbrevOp {
    match random.u8(..4) {
        0 => Literal(random.u64(..) >> random.u32(..64)),
        1 => AbbrevOp::Fixed(random.u8(1..=32)),
        2 => AbbrevOp::Vbr(random.u8(2..=32)),
        _ => Char6,
    }
}

fn any_value(op: AbbrevOp, random: &mut fastrand::Rng) -> u64 {
    match op {
        Literal(value) => value,
        AbbrevOp::Fixed(width) => random.u64(..1 << width),
        AbbrevOp::Vbr(_) => random.u64(..) >> random.u32(..64),
        _ => random.alphanumeric().into(),
    }
}

#[test]
fn random_records_come_back_under_random_abbreviations() {
    let random = &mut fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let mut ops: Vec<_> = (0..random.u8(1..8)).map(|_| any_scalar(random)).collect();
        let mut values: Vec<_> = ops.iter().map(|&op| any_value(op, random)).collect();
        let (mut blob, element, length) = (None, any_scalar(random), random.usize(..40));
        match random.u8(..3) {
            0 if !matches!(element, Literal(_)) => {
                ops.extend([Array, element]);
                values.extend((0..length).map(|_| any_value(element, random)));
            }
            1 => {
                ops.push(Blob);
                blob = Some((0..length).map(|_| random.u8(..)).collect());
            }
            _ => {}
        }
        let expected: Plain = (values[0], values[1..].to_vec(), blob);
        let file = block(|writer| {
            let id = writer.define(&Abbrev::new(ops)).unwrap();
            let last = if expected.2.is_some() { id } else { UNABBREVIATED };
            for choice in [Choice::Exactly(id), Choice::Shortest, Choice::Exactly(last)] {
                writer.write(expected.0, &expected.1, expected.2.as_deref(), choice).unwrap();
            }
        });
        assert_eq!(records(&file), vec![expected; 3]);
        assert_comes_back(&file);
    }
}

#[test]
fn blockinfo_comes_before_a_blocks_own_abbreviations_until_the_next_blockinfo() {
    let (mut writer, abbrev) = (Writer::new(DEMO), Abbrev::new([Literal(5), AbbrevOp::Fixed(2)]));
    for (described, first_own) in [(9, 5), (10, 4)] {
        writer.enter(BLOCKINFO, 2).unwrap();
        record(&mut writer, 1, &[described]);
        writer.define(&abbrev).unwrap();
        writer.end().unwrap();
        writer.enter(9, 3).unwrap();
        assert_eq!(writer.define(&abbrev), Ok(first_own));
        assert_eq!(record(&mut writer, 5, &[3]), 4);
        writer.end().unwrap();
    }
    let file = writer.finish().unwrap();
    assert_eq!(records(&file)[1], (5, vec![3], None));
    assert_comes_back(&file);
}

#[test]
fn a_skipped_block_is_not_read() {
    let file = laid_out(&[ENTER, &[Fixed(u32::MAX.into(), 32)], ENTER, END]);
    assert_eq!(complaint(&file), "at bit 96, in block 8: 7 is not the id of an abbreviation here");
    let mut cursor = Cursor::new(&file).unwrap();
    cursor.next().unwrap();
    cursor.skip_block().unwrap();
    assert_eq!(cursor.next().unwrap().unwrap().bits(), 128..192);
}

#[test]
fn padded_numbers_set_padding_and_wrong_lengths_are_kept() {
    let padded_three = Fixed(0b100011, 12);
    let file = laid_out(&[
        &[Fixed(1, 2), Fixed(0x88, 16), Vbr(3, 4), Pad(true), Fixed(77, 32)],
        &[Fixed(3, 3), padded_three, Vbr(2, 6), padded_three, Vbr(4, 6)],
        &[Fixed(2, 3), Fixed(0b10010, 10), Fixed(1, 1), Vbr(6, 8), Fixed(5 << 1, 4)],
        &[Fixed(4, 3), Vbr(1, 6), Pad(true), Fixed(b'x'.into(), 8), Pad(true)],
        &[Fixed(0, 3), Pad(true)],
    ]);
    assert_eq!(records(&file), [(3, vec![3, 4], None), (6, vec![], Some(b"x".to_vec()))]);
    assert_comes_back(&file);
}

#[test]
fn wrappers_and_trailing_bytes_are_kept() {
    let darwin = Wrapper::darwin(7).wrap(TALLY).unwrap();
    let size = (TALLY.len() as u32).to_le_bytes();
    assert_eq!(
        darwin[..20],
        [[0xde, 0xc0, 0x17, 0x0b], [0; 4], [20, 0, 0, 0], size, [7, 0, 0, 0]].concat()
    );
    assert_eq!(darwin.len() % 16, 0);
    let android = Wrapper::android(14, 1800, 3).wrap(TALLY).unwrap();
    assert_eq!(android[28..44], *b"\x01\x40\x04\0\x08\x07\0\0\x02\x40\x04\0\x03\0\0\0");
    for file in [darwin, [&android[..], b"signed"].concat(), [TALLY, b"\0junk"].concat()] {
        assert_eq!(records(&file), records(TALLY));
        assert_comes_back(&file);
    }
    assert!(complaint(&android[..android.len() - 1]).contains("the input ends earlier"));
}
