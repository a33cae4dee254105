//! Kinds of fault that derives for binary formats are prone to. `allocations.rs` has one more, slow
//! dispatch, and `hygiene::strict_lints` has noisy output.

use opcodec::{
    BigEndian, Bits, Bytes, ErrorKind, Fixed, Instruction, List, Operand, Tagged, Uleb, Words16,
    Words64,
};

use crate::expect::{fault, program, refusal};

#[derive(Debug, PartialEq, Instruction)]
#[op(format = Words16<BigEndian>)]
enum Word {
    Push(u16),
    #[op(unknown)]
    Other(u16),
}

#[derive(Debug, PartialEq, Instruction)]
#[op(format = Tagged<Bits, Fixed<1>>)]
struct Packed(#[op(with = Fixed<3>)] u8, #[op(with = Fixed<5>)] i8);

#[test]
fn a_catch_all_has_one_byte_order_both_ways() {
    assert_bytes!(Word::Other(0x0102) => [1, 2]);
}

#[test]
fn a_wide_value_is_not_truncated() {
    assert_eq!(refusal(Packed(8, 0)), ErrorKind::TooWide { value: 8, bits: 3 });
    assert_eq!(refusal(Packed(0, 16)), ErrorKind::TooWide { value: 16, bits: 5 });
    assert_eq!(refusal(Packed(0, -17)), ErrorKind::TooNegative { value: -17, bits: 5 });
}

#[test]
fn a_signed_field_extends_its_sign() {
    assert_bytes!(Packed(0, -1) => [0xf0, 1]);
}

#[test]
fn the_size_of_bit_fields_is_exact() {
    assert_eq!(Packed(0, 0).encoded_size(&()), Ok(9));
    assert_eq!(Packed::encode_all((0..8).map(|_| Packed(0, 0))).unwrap().len(), 9);
}

#[test]
fn a_count_is_not_trusted() {
    #[derive(Debug, Instruction)]
    #[op(format = Bytes)]
    enum Op<'a> {
        Owned(#[op(count = Uleb)] Vec<u64>),
        Borrowed(#[op(count = Uleb)] List<'a, u64>),
        Text(#[op(count = Uleb)] String),
    }

    let huge = |opcode| [&[opcode][..], &[0xff; 9], &[1]].concat();
    assert_eq!(fault::<Op>(&huge(0)), ErrorKind::CountTooLarge { count: u64::MAX });
    assert_eq!(fault::<Op>(&huge(1)), ErrorKind::CountTooLarge { count: u64::MAX });
    assert_eq!(fault::<Op>(&huge(2)), ErrorKind::UnexpectedEnd);
}

#[test]
fn the_opcode_alone_picks_the_variant() {
    assert_eq!(fault::<Word>(&[0, 0]), ErrorKind::UnexpectedEnd);
}

#[test]
fn short_input_is_not_an_unknown_opcode() {
    let message = |bytes| Packed::decode(bytes).unwrap_err().to_string();
    assert_eq!(message(&[]), "at bit 0: the input ends too early");
    assert_eq!(message(&[0]), "at bit 0: Packed, operand `1`: the input ends too early");
    assert_eq!(message(&[1]), "at bit 0: unknown opcode 1 (0x1)");
}

#[test]
fn a_catch_all_needs_no_rewinding() {
    program(&[Word::Other(7), Word::Push(7), Word::Other(8)], &[0, 7, 0, 0, 0, 7, 0, 8]);
}

#[test]
fn discriminants_are_the_opcodes() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Bytes)]
    #[repr(u8)]
    enum Op {
        Push(u8) = 0x10,
        Pop,
    }

    assert_bytes!(Op::Push(1) => [0x10, 1], Op::Pop => [0x11]);
}

#[test]
fn fields_named_rest_and_tag_are_not_captured() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Bytes)]
    enum Op {
        Split {
            tag: u8,
            #[op(len = tag)]
            rest: Vec<u8>,
        },
    }

    assert_bytes!(Op::Split { tag: 1, rest: vec![9] } => [0, 1, 9]);
}

#[test]
fn all_64_bits_are_usable() {
    #[derive(Debug, PartialEq, Operand)]
    #[op(mask = u64)]
    struct Top(#[op(bit = 63)] bool);

    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Words64, code = 0xffff_ffff_ffff_ffff)]
    struct Last(Top);

    assert_bytes!(Last(Top(true)) => [[0xff; 8], [0, 0, 0, 0, 0, 0, 0, 0x80]].concat());
    assert_eq!(LastCode::Last.number(), u64::MAX);
}
