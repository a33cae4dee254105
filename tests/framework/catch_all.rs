//! Carrying unknown opcodes, values and bits through, or refusing them.

use opcodec::{Bytes, ErrorKind, Instruction, LengthAndOpcode, List, Operand, Value};

use crate::expect::{fault, refusal};

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
enum Mode {
    Fast,
    #[op(unknown)]
    Other(u8),
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(mask = u8)]
struct Flags {
    hot: bool,
    #[op(unknown)]
    other: u8,
}

#[derive(Debug, PartialEq, Instruction)]
#[op(format = LengthAndOpcode<Bytes, 4>)]
enum Op<'a> {
    Mode(Mode),
    #[op(unknown)]
    Other(u8, List<'a, u8>),
    Flags(Flags),
}

#[derive(Debug, PartialEq, Instruction)]
#[op(format = LengthAndOpcode<Bytes, 4>)]
enum Lenient<'a> {
    Mode(Mode),
    #[op(unknown, fallback)]
    Other(u8, &'a [u8]),
}

fn known(value: u64) -> ErrorKind {
    ErrorKind::InvalidValue { value, reason: "is known, so it cannot be written as unknown" }
}

#[test]
fn unknown_parts_are_carried_unless_reading_is_strict() {
    let cases: [(_, &[u8], _); 3] = [
        (Op::Other(9, List::new(&[1, 2])), &[0x39, 1, 2], ErrorKind::UnknownOpcode { opcode: 9 }),
        (Op::Mode(Mode::Other(7)), &[0x20, 7], ErrorKind::UnknownValue { of: "Mode", value: 7 }),
        (
            Op::Flags(Flags { hot: true, other: 0x80 }),
            &[0x21, 0x81],
            ErrorKind::UnknownBits { of: "Flags", bits: 0x80 },
        ),
    ];
    for (op, bytes, kind) in cases {
        assert!(op.has_unknown());
        assert_bytes!(op => *bytes);
        assert_eq!(Op::decode_all(bytes).strict().next().unwrap().unwrap_err().kind(), kind);
    }
    assert!(!Op::Flags(Flags { hot: true, other: 0 }).has_unknown());
}

#[test]
fn the_catch_all_has_no_opcode() {
    assert_eq!(Op::Other(9, List::default()).opcode(), None);
    assert_eq!(Op::decode(&[0x21, 0]).unwrap().opcode(), Some(OpCode::Flags));
    assert_eq!(OpCode::ALL, [OpCode::Mode, OpCode::Flags]);
    assert_eq!((OpCode::from_name("Other"), OpCode::Flags.name()), (None, "Flags"));
}

#[test]
fn a_known_number_cannot_be_written_as_unknown() {
    assert_eq!(refusal(Op::Other(1, List::default())), known(1));
    assert_eq!(refusal(Op::Mode(Mode::Other(0))), known(0));
    assert_eq!(refusal(Op::Flags(Flags { hot: false, other: 3 })), known(1));
}

#[test]
fn a_fallback_takes_an_unknown_value_with_parameters() {
    assert_eq!(fault::<Op>(&[0x30, 7, 8]), ErrorKind::LeftOver { units: 1 });
    assert_bytes!(Lenient::Other(0, &[7, 8]) => [0x30, 7, 8]);
    assert_bytes!(Lenient::Mode(Mode::Other(7)) => [0x20, 7]);
    assert!(Lenient::decode_all(&[0x30, 7, 8]).strict().next().unwrap().is_err());
}

#[test]
fn a_fallback_hides_no_damage() {
    assert_eq!(fault::<Lenient>(&[0x30, 0, 8]), ErrorKind::LeftOver { units: 1 });
    assert_eq!(fault::<Lenient>(&[0x10]), ErrorKind::TooShort);
    assert_eq!(refusal(Lenient::Other(0, &[0])), known(0));
}

#[test]
fn dispatch_reaches_the_catch_all() {
    struct Raw;

    impl<'a> LenientVisitor<'a> for Raw {
        type Output = Result<&'a [u8], Option<LenientCode>>;

        fn visit_other(&mut self, _: u8, operands: &'a [u8]) -> Self::Output {
            Ok(operands)
        }

        fn otherwise(&mut self, opcode: Option<LenientCode>) -> Self::Output {
            Err(opcode)
        }
    }

    let mut decoder = Lenient::decode_all(&[0x29, 1, 0x20, 0, 0x30, 7, 8]);
    let seen: Vec<_> = std::iter::from_fn(|| decoder.dispatch(&mut Raw)).flatten().collect();
    assert_eq!(seen, [Ok(&[1][..]), Err(Some(LenientCode::Mode)), Ok(&[7, 8])]);
}
