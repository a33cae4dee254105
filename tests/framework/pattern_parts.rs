//! Ignored and shared bits, extension words, short catch-alls, aligned origins and pairs of widths.

use std::io::Read;

use opcodec::schema::Anchor;
use opcodec::testing::check;
use opcodec::{
    BigEndian, Bytes, ErrorKind, Instruction, KeptWidth, Operand, Origin, Place, ReadDecoder,
    Reader, Rel, Uleb,
};

use crate::expect::{fault, program, refusal};

#[test]
fn ignored_bits_match_anything_and_are_written_as_zeros() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Bytes, layout(Two = "1 kind:1 x:3 y:3"))]
    enum Op {
        #[op(bits = "0 _:4 _0:3")]
        Wait(u8),
        #[op(bits = Two(1, y = _))]
        Not { x: u8 },
    }
    assert_bytes!(Op::Wait(5) => [0x05], Op::Not { x: 1 } => [0xc8]);
    assert_eq!([0x7d, 0xcf].map(|it| Op::decode(&[it])), [Ok(Op::Wait(5)), Ok(Op::Not { x: 1 })]);
    let text = Op::disassemble(&[0x05, 0x7d]).unwrap();
    assert_eq!(Vec::from_iter(text.split_whitespace()).join(" "), "Wait 5 .units 0x7d ; Wait 5");
    assert_eq!(Op::assemble(&text).unwrap(), [0x05, 0x7d]);
    assert!(check::<Op>().missed.is_empty());
}

/// REX.X, REX.B, and the `mod` and `r/m` of a ModRM byte.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
enum Rm {
    #[op(bits = "0 _0[3] 11 _0[2:0]")]
    Register(u8),
    #[op(bits = ["0 base[3] 01 base[2:0], disp:8", "0 base[3] 10 base[2:0], disp:32"])]
    Based { base: u8, disp: i32 },
    #[op(bits = "index[3] base[3] 01 100, scale:2 index[2:0] base[2:0]", rank = 1)]
    Indexed { base: u8, index: u8, scale: u8, disp: i8 },
    #[op(bits = "00 00 100, 00 100 101")]
    Absolute(u32),
    #[op(bits = "00 00 101")]
    Relative(Rel<i32, opcodec::FromEnd>),
}

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes, layout(Immediate = [
    "0x83:8, dst[4:3] kind:3 dst[2:0], .., imm:8",
    "0100 00 dst[6:5], 0x83:8, dst[4:3] kind:3 dst[2:0], .., imm:8",
    "0x81:8, dst[4:3] kind:3 dst[2:0], .., imm:32",
    "0100 00 dst[6:5], 0x81:8, dst[4:3] kind:3 dst[2:0], .., imm:32",
]))]
enum X86 {
    #[op(bits = Immediate(0))]
    Add { dst: Rm, imm: i32 },
    #[op(bits = Immediate(5))]
    Sub { dst: Rm, imm: i32 },
    #[op(bits = "0x0f:8, 0x0f:8, src[4:3] dst:3 src[2:0], .., 0x9e:8")]
    PfAdd { dst: u8, src: Rm },
}

#[test]
fn extension_words_go_before_an_immediate() {
    let based = |base, disp| Rm::Based { base, disp };
    assert_bytes! {
        X86::Add { dst: Rm::Register(1), imm: -1 } => [0x83, 0xc1, 0xff],
        X86::Add { dst: based(3, 8), imm: 1 } => [0x83, 0x43, 8, 1],
        X86::Sub { dst: based(3, 8), imm: 300 } => [0x81, 0x6b, 8, 0x2c, 1, 0, 0],
        X86::Sub { dst: based(3, 256), imm: 1 } => [0x83, 0xab, 0, 1, 0, 0, 1],
    }
    let code = [0x83, 0x05, 3, 0, 0, 0, 7, 0x83, 0xc0, 1];
    assert_eq!(X86::assemble("Add Relative(end), 7\nAdd Register(0), 1\nend:").unwrap(), code);
    assert!(check::<X86>().missed.is_empty());
}

#[test]
fn fixed_bits_after_extension_words_are_checked() {
    let op = X86::PfAdd { dst: 1, src: Rm::Based { base: 3, disp: 8 } };
    assert_bytes!(op => [0x0f, 0x0f, 0x4b, 8, 0x9e]);
    let lacks = ErrorKind::InvalidValue { value: 8, reason: "lacks the fixed bits of its word" };
    assert_eq!(fault::<X86>(&[0x0f, 0x0f, 0x4b, 0x9e, 8]), lacks);
    assert_eq!(fault::<X86>(&[0x0f, 0x0f, 0x4b, 8]), ErrorKind::UnexpectedEnd);
    assert_eq!(fault::<X86>(&[0x0f, 0x0f, 0x4b]), ErrorKind::UnexpectedEnd);
}

#[test]
fn each_operand_extends_at_the_first_place_after_all_its_bits() {
    #[derive(Debug, PartialEq, Operand)]
    #[op(bits = "_0:4")]
    struct Far(u8, #[op(with = opcodec::Fixed<7>)] u8);

    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Bytes<BigEndian>, bits = [
        "0:2 b:4 c[3:2], .., a:4 0:4, .., 0xf:6 c[1:0] 0xee:8",
        "4:4 a:4, b:4 c:4, 0:32, ..",
    ])]
    struct Three {
        a: Far,
        b: Far,
        c: Far,
    }
    let three = |last| Three { a: Far(1, 0x0a), b: Far(2, last), c: Far(7, 0x0c) };
    assert_bytes!(three(0x0b) => [0x09, 0x0b, 0x10, 0x0a, 0x3f, 0xee, 0x0c]);
    assert_eq!(Three::decode(&[0x41, 0x27, 0, 0, 0, 0, 0x0a, 0x0b, 0x0c]), Ok(three(0x0b)));
    assert!(Three::encode_all([three(0x80)]).unwrap_err().to_string().contains("operand `b`"));
}

#[test]
fn a_field_of_an_operand_has_slices_in_several_words() {
    let add =
        |base, index| X86::Add { dst: Rm::Indexed { base, index, scale: 2, disp: 8 }, imm: 1 };
    assert_bytes! {
        add(3, 1) => [0x83, 0x44, 0x8b, 8, 1],
        add(3, 9) => [0x42, 0x83, 0x44, 0x8b, 8, 1],
        add(11, 1) => [0x41, 0x83, 0x44, 0x8b, 8, 1],
        X86::Add { dst: Rm::Absolute(9), imm: 1 } => [0x83, 0x04, 0x25, 9, 0, 0, 0, 1],
        // The short form of this base would read as an index.
        X86::Add { dst: Rm::Based { base: 4, disp: 1 }, imm: 2 } => [0x83, 0x84, 1, 0, 0, 0, 2],
    }
    let wrong = fault::<X86>(&[0x83, 0x04, 0x24, 9, 0, 0, 0, 1]);
    assert!(matches!(wrong, ErrorKind::InvalidValue { value: 0x24, .. }));
    let high = refusal(X86::PfAdd { dst: 0, src: Rm::Register(8) });
    assert_eq!(high, ErrorKind::TooWide { value: 0x38, bits: 5 });
}

#[test]
fn an_operand_of_several_words_stands_in_the_stream() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Bytes)]
    struct Push(Rm);

    let indexed = Rm::Indexed { base: 11, index: 1, scale: 2, disp: -1 };
    assert_bytes!(Push(indexed) => [0, 0x2c, 0x8b, 0xff], Push(Rm::Register(1)) => [0, 0x19]);
    assert!(opcodec::BitField::to_bits(&Rm::Based { base: 0, disp: 0 }, 7).is_err());
    assert!(<Rm as opcodec::BitField>::from_bits(0x08, 7).is_err());
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
enum Reg {
    #[op(bits = "0 _0:5")]
    W(u8),
    #[op(bits = "1 _0:5")]
    X(u8),
}

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes, layout(Alu = "rd[5]=rn[5]=rm[5] kind:2 01011 000 rm:5 0:6 rn:5 rd:5"))]
enum A64 {
    #[op(bits = Alu(0))]
    Add { rd: Reg, rn: Reg, rm: Reg },
    #[op(bits = Alu(2, rd = to, rn = left, rm = right))]
    Sub { to: Reg, left: Reg, right: Reg },
    #[op(bits = Alu(3, rd = 31))]
    Cmp { rn: Reg, rm: Reg },
}

#[test]
fn shared_bits_are_stored_once() {
    use Reg::{W, X};
    assert_bytes! {
        A64::Add { rd: W(0), rn: W(1), rm: W(2) } => 0x0b02_0020_u32.to_le_bytes(),
        A64::Add { rd: X(0), rn: X(1), rm: X(2) } => 0x8b02_0020_u32.to_le_bytes(),
        A64::Sub { to: X(0), left: X(1), right: X(2) } => 0xcb02_0020_u32.to_le_bytes(),
        A64::Cmp { rn: X(1), rm: X(2) } => 0xeb02_003f_u32.to_le_bytes(),
    }
    for (usual, odd) in [(X(1), W(2)), (W(1), X(2))] {
        let error = A64::encode_all([A64::Sub { to: usual, left: usual, right: odd }]).unwrap_err();
        let reason =
            "it disagrees with an operand that shares its bits, in `to[5]=left[5]=right[5]`";
        assert!(error.to_string().ends_with(&format!("`right`: {reason}")), "{error}");
    }
    check::<A64>();
}

#[test]
fn a_shared_slice_can_lie_elsewhere_in_each_field() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Bytes, bits = ["0 a[3:2]=b:2 a:2 b[4:2]", "1:1 0:7, a:8, b:8"])]
    struct Pair {
        a: u8,
        b: u8,
    }
    assert_bytes!(Pair { a: 0b1001, b: 0b11110 } => [0b0100_1111], Pair { a: 4, b: 0 } => [0x80, 4, 0]);
}

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes, bits = "code:8")]
enum Escaped {
    #[op(bits = "0x0f:8, 0x38:8, 0:8")]
    Shuffle,
    Push(u8),
    #[op(code = 0)]
    Halt,
    #[op(bits = "0x0f:8, 5:8")]
    Trap,
    Pop,
    #[op(bits = "0x0e:8, 0:8")]
    Store,
    #[op(bits = "_0:8", unknown)]
    Byte(u8),
}

#[test]
fn a_catch_all_can_be_shorter_than_fixed_bits() {
    use Escaped::{Byte, Pop, Shuffle, Store, Trap};
    program(&[Trap, Byte(0x0f), Pop, Shuffle, Store], &[0x0f, 5, 0x0f, 2, 0x0f, 0x38, 0, 0x0e, 0]);
    // The end of the input is not a zero.
    program(&[Byte(0x0e)], &[0x0e]);
    program(&[Byte(0x0f), Byte(0x38)], &[0x0f, 0x38]);
    assert_eq!(fault::<Escaped>(&[1]), ErrorKind::UnexpectedEnd);
    assert_eq!(refusal(Byte(1)), ErrorKind::ReadsAs { other: "Push" });
    assert_eq!(Escaped::decode(&Escaped::encode_all([Byte(0x0f), Byte(5)]).unwrap()), Ok(Trap));
    assert!(Escaped::decode_from(&mut Reader::new(&[0x0e]).strict(), &mut ()).is_err());
    assert!(check::<Escaped>().missed.is_empty());
}

#[test]
fn a_short_catch_all_waits_for_the_rest_of_a_stream() {
    use Escaped::{Byte, Pop, Shuffle, Trap};
    let code = [2, 2, 0x0f, 5, 0x0f, 0x38, 0, 0x0f, 0x38];
    let expected = [Pop, Pop, Trap, Shuffle, Byte(0x0f), Byte(0x38)];
    for (first, second) in (0..code.len()).map(|cut| code.split_at(cut)) {
        let decoder = || ReadDecoder::<Escaped, _>::new(first.chain(second), ());
        let (mut one_by_one, mut lent) = (decoder(), Vec::new());
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| one_by_one.read().unwrap())), expected);
        let keep = |op: &Escaped| {
            lent.push(*op);
            Ok::<_, std::io::Error>(())
        };
        decoder().try_each(keep).unwrap();
        assert_eq!(lent, expected);
    }
}

#[test]
fn a_number_that_is_not_stored_is_counted_and_collides_with_none() {
    use EscapedCode::{Halt, Pop, Push, Shuffle, Store, Trap};
    assert_bytes!(Escaped::Push(7) => [1, 7], Escaped::Halt => [0], Escaped::Pop => [2]);
    assert_eq!(
        [Shuffle, Push, Halt, Trap, Pop, Store].map(EscapedCode::number),
        [0, 1, 0, 1, 2, 3]
    );
    assert_eq!([0, 1, 3].map(EscapedCode::from_number), [Some(Halt), Some(Push), Some(Store)]);
    assert_eq!((Escaped::Trap.opcode(), Trap.name()), (Some(Trap), "Trap"));
}

#[test]
fn a_schema_has_the_granule_of_patterns_that_hold_every_field() {
    #[derive(Instruction)]
    #[op(format = Bytes, bits = ["_0:15 0", "_0:23 1, 0:16"])]
    struct Odd(u32);

    for (schema, bits) in [(A64::SCHEMA, 32), (Odd::SCHEMA, 8), (Escaped::SCHEMA, 0)] {
        let ending = format!("{schema:?}").rsplit("granule_bits: ").next().unwrap().to_owned();
        assert!(ending.starts_with(&format!("{bits},")), "{ending}");
    }
}

enum AlignedPc {}

impl Origin for AlignedPc {
    const ANCHOR: Anchor = Anchor::Start;
    const OFFSET: i32 = 4;
    const ALIGN: u32 = 4;
}

enum Page {}

impl Origin for Page {
    const ANCHOR: Anchor = Anchor::Start;
    const ALIGN: u32 = 8;
    const ROUNDS_TARGET: bool = true;
}

#[derive(Debug, PartialEq, Instruction)]
#[op(format = Bytes)]
enum Literal {
    #[op(bits = "0xbf00:16")]
    Nop,
    #[op(bits = "0x48:8 _0:8")]
    Load(Rel<u8, AlignedPc, 4>),
    #[op(bits = "0x90:8 _0:8")]
    PageOf(Rel<i8, Page, 8>),
}

#[test]
fn an_origin_is_rounded_down() {
    let code = Literal::assemble("Load data\nLoad data\nLoad data\nNop\ndata: Nop").unwrap();
    assert_eq!(code, [1, 0x48, 1, 0x48, 0, 0x48, 0, 0xbf, 0, 0xbf]);
    assert_eq!(Literal::disassemble(&code).unwrap().matches("Load L0").count(), 3);
    assert_eq!(Rel::<u8, AlignedPc, 4>::new(1).resolve(Place::new(2, 4)), Some(8));
    let mut code = Literal::builder();
    let odd = code.new_label();
    code.load(odd).nop().nop().bind_label(odd);
    let misaligned = ErrorKind::MisalignedLabel { distance: 2, step: 4 };
    assert_eq!(code.finish().unwrap_err().kind(), misaligned);
}

#[test]
fn a_label_is_rounded_down_to_its_page() {
    let code = Literal::assemble("Nop\na: PageOf a\nNop\nPageOf b\nNop\nb: PageOf a").unwrap();
    assert_eq!(code, [0, 0xbf, 0, 0x90, 0, 0xbf, 1, 0x90, 0, 0xbf, 0xff, 0x90]);
    assert_eq!(Rel::<i8, Page, 8>::new(1).resolve(Place::new(6, 8)), Some(8));
    assert!(check::<Literal>().missed.is_empty());
}

#[test]
fn a_size_and_a_count_both_keep_their_widths() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Bytes)]
    struct Row(#[op(size = Uleb, count = Uleb)] KeptWidth<KeptWidth<Vec<u8>>>);

    let row = |size, count| {
        Row(KeptWidth { value: KeptWidth { value: vec![7], width: count }, width: size })
    };
    assert_bytes! {
        row(None, None) => [0, 2, 1, 7],
        row(Some(2), None) => [0, 0x82, 0, 1, 7],
        row(None, Some(2)) => [0, 3, 0x81, 0, 7],
        row(Some(3), Some(2)) => [0, 0x83, 0x80, 0, 0x81, 0, 7],
    }
    assert_eq!(Row::assemble("Row [7]~2~3").unwrap(), [0, 0x83, 0x80, 0, 0x81, 0, 7]);
}
