//! MSP430, whose addressing modes keep words after the instruction's first. The words are from
//! `llvm-mc-22 -triple=msp430`.

use opcodec::{FromEnd, Instruction, Operand, Rel, Words16};

#[derive(Clone, Copy, Debug, PartialEq, Operand)]
#[op(prefix = "r")]
struct Reg(u8);

#[derive(Clone, Copy, Debug, PartialEq, Operand)]
enum Source {
    #[op(bits = "00 _0:4", text = "{0}")]
    Direct(Reg),
    #[op(bits = "01 base:4", text = "{offset}({base})")]
    Indexed { base: Reg, offset: i16 },
    #[op(bits = "10 _0:4", text = "@{_0}")]
    Indirect(Reg),
    #[op(bits = "11 _0:4", text = "@{_0}+")]
    Next(Reg),
    #[op(bits = "01 0010", rank = 1, text = "&{0}")]
    Absolute(u16),
    #[op(bits = "01 0011", rank = 1, text = "#1")]
    One,
    #[op(bits = "11 0011", rank = 1, text = "#-1")]
    MinusOne,
    #[op(bits = "11 0000", rank = 1, text = "#{0}")]
    Immediate(#[op(hex)] u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Operand)]
enum Destination {
    #[op(bits = "0 _0:4", text = "{0}")]
    Direct(Reg),
    #[op(bits = "1 base:4", text = "{offset}({base})")]
    Indexed { base: Reg, offset: i16 },
    #[op(bits = "1 0010", rank = 1, text = "&{0}")]
    Absolute(u16),
}

#[derive(Debug, PartialEq, Instruction)]
#[op(format = Words16)]
#[op(layout(Two = "op:4 _0[3:0] _1[4] byte:1 _0[5:4] _1[3:0]", One = "000100 op:3 0 _0:6"))]
enum Op {
    #[op(name = "mov", bits = Two(4, 0))]
    Mov(Source, Destination),
    #[op(name = "add", bits = Two(5, 0))]
    Add(Source, Destination),
    #[op(name = "add.b", bits = Two(5, 1))]
    AddByte(Source, Destination),
    #[op(name = "cmp", bits = Two(9, 0))]
    Cmp(Source, Destination),
    #[op(name = "rra", bits = One(2))]
    Rra(Source),
    #[op(name = "push", bits = One(4))]
    Push(Source),
    #[op(name = "call", bits = One(5))]
    Call(Source),
    #[op(name = "reti", bits = "0x1300:16", terminator)]
    Reti,
    #[op(name = "jne", bits = "001 000 _0:10")]
    Jne(Rel<i16, FromEnd>),
}

const TEXT: &str = "\
L0:
    mov #0x12c, r9
    mov 4(r5), 6(r10)
    add.b @r8+, &514
    cmp &512, -2(r4)
    add #1, r5
    push #-1
    rra @r7
    jne L0
    call #0x1234
    reti
";

const WORDS: &[u16] = &[
    0x4039, 0x012c, 0x459a, 0x0004, 0x0006, 0x58f2, 0x0202, 0x9294, 0x0200, 0xfffe, 0x5315, 0x1233,
    0x1127, 0x23f2, 0x12b0, 0x1234, 0x1300,
];

#[test]
fn extension_words_follow_in_the_order_of_the_operands() {
    let code: Vec<_> = WORDS.iter().flat_map(|word| word.to_le_bytes()).collect();
    assert_eq!(Op::assemble(TEXT).unwrap(), code);
    assert_eq!(Op::disassemble(&code).unwrap(), TEXT);

    let error = Op::decode(&code[4..8]).unwrap_err();
    assert!(error.is_incomplete());
    assert_eq!(
        error.to_string(),
        "at word 0 (byte 0x0): mov, operand `1`: the input ends too early"
    );
}

#[test]
fn an_extension_word_is_never_left_out() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Words16, bits = "0:10 _0:6")]
    struct Maybe(Option<Source>);

    let error = Maybe::encode_all([Maybe(Some(Source::Absolute(7)))]).unwrap_err();
    assert!(error.to_string().ends_with("can have words after the pattern"), "{error}");
    assert!(Maybe::decode(&[0b01_0010, 0, 7, 0]).is_err());
    assert_eq!(Maybe::decode(&[0b01_0011, 0]), Ok(Maybe(Some(Source::One))));
}

#[test]
fn it_has_the_properties_of_any_set() {
    assert!(opcodec::testing::check::<Op>().missed.is_empty());
}
