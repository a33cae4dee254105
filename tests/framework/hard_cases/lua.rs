//! Lua 5.4. The words are from `luac`, for the source beside them.

use opcodec::{ErrorKind, FromEnd, Instruction, Operand, Rel, Words32};

use crate::expect::{fault, program, refusal};

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Words32, layout(ABC = "c:8 b:8 k:1 a:8 code:7", ABx = "bx:17 a:8 code:7"))]
enum Op {
    #[op(code = 1, bits = "value:17-65535 a:8 code:7")]
    LoadI { a: u8, value: i32 },
    #[op(code = 4, bits = "0:17 a:8 code:7, constant:25 82:7")]
    LoadKX { a: u8, constant: u32 },
    #[op(code = 19, bits = ABC)]
    NewTable { a: u8, b: u8, c: u8, k: bool, extra: ExtraArg },
    #[op(code = 21, bits = "value:8-127 b:8 0 a:8 code:7")]
    AddI { a: u8, b: u8, value: i16 },
    #[op(code = 56, bits = "_0:25-16777215 code:7")]
    Jmp(Rel<i32, FromEnd>),
    #[op(code = 73, bits = ABx(bx = back))]
    ForLoop { a: u8, back: Rel<u32, FromEnd, -1> },
    #[op(code = 78, bits = ABC)]
    SetList {
        a: u8,
        b: u8,
        c: u8,
        k: bool,
        #[op(when = k)]
        extra: Option<ExtraArg>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(bits = "_0:25 82:7")]
struct ExtraArg(u32);

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[test]
fn excess_k_fields() {
    // local a = -5; a = a + 128; ::top:: goto top
    let ops =
        [Op::LoadI { a: 0, value: -5 }, Op::AddI { a: 0, b: 0, value: 128 }, Op::Jmp(Rel::new(-1))];
    program(&ops, &bytes(&[0x7ffd_0001, 0xff00_0015, 0x7fff_ff38]));
    for value in [-128, 129] {
        let outside = ErrorKind::OutsideRange { value: value.into(), first: -127, last: 128 };
        assert_eq!(refusal(Op::AddI { a: 0, b: 0, value }), outside);
    }
}

#[test]
fn extra_arguments() {
    // local t = {1, 1, 1} with 300 elements
    let ops = [
        Op::NewTable { a: 0, b: 0, c: 44, k: true, extra: ExtraArg(1) },
        Op::SetList { a: 0, b: 50, c: 250, k: false, extra: None },
    ];
    program(&ops, &bytes(&[0x2c00_8013, 0xd2, 0xfa32_004e]));
    let long = Op::SetList { a: 0, b: 1, c: 44, k: true, extra: Some(ExtraArg(1)) };
    program(
        &[long, Op::LoadKX { a: 1, constant: 1 << 17 }],
        &bytes(&[0x2c01_804e, 0xd2, 0x84, 0x100_0052]),
    );
    assert!(fault::<Op>(&bytes(&[0x2c01_804e, 0x01])).is_unknown());
    assert!(fault::<Op>(&bytes(&[0x84, 0x01])).is_unknown());
    assert_eq!(fault::<Op>(&bytes(&[0x84])), ErrorKind::UnexpectedEnd);
}

#[test]
fn loops_count_backward() {
    // for i = 1, 2 do local a = 7 end
    let code = Op::assemble("body: LoadI 4, 7\n ForLoop 0, body").unwrap();
    assert_eq!(code, bytes(&[0x8003_0201, 0x0001_0049]));
    assert!(Op::assemble("ForLoop 0, ahead\n LoadI 0, 0\n ahead:").is_err());
}

#[test]
fn properties() {
    opcodec::testing::check::<Op>();
}
