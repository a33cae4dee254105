//! Above 64 variants, a table finds the variant and variants of one shape share their code.

use opcodec::{ErrorKind, Instruction, LengthAndOpcode, Owned, Version, Words32};

use crate::expect::{bytes_in, program};

macro_rules! large_set {
    ($($unit:ident)*; $($unary:ident)*) => {
        #[derive(Debug, PartialEq, Instruction)]
        #[op(format = LengthAndOpcode<Words32, 24>, context = Version)]
        enum Op<'a> {
            $($unit,)*
            $($unary(u8),)*
            Renamed { value: u8 },
            #[op(unknown)]
            Other(u32, &'a [u8]),
            #[op(code = 100)]
            Get(#[op(fold = 0..2, escape)] u8),
            #[op(versions = 2.., then = cx.0 = 1)]
            Downgrade,
            Shifted,
            #[op(code = 0x1_0000, alias = 200)]
            Far,
        }

        fn counted() -> Vec<Op<'static>> {
            vec![$(Op::$unit,)* $(Op::$unary(7),)* Op::Renamed { value: 7 }]
        }
    };
}

large_set! {
    A0 A1 A2 A3 A4 A5 A6 A7 B0 B1 B2 B3 B4 B5 B6 B7 C0 C1 C2 C3 C4 C5 C6 C7 D0 D1 D2 D3 D4 D5 D6 D7;
    E0 E1 E2 E3 E4 E5 E6 E7 F0 F1 F2 F3 F4 F5 F6 F7 G0 G1 G2 G3 G4 G5 G6 G7 H0 H1 H2 H3 H4 H5 H6 H7
}

struct Opcodes;

impl OpVisitor<'_> for Opcodes {
    type Output = Option<OpCode>;

    fn otherwise(&mut self, opcode: Option<OpCode>) -> Option<OpCode> {
        opcode
    }
}

#[test]
fn variants_of_one_shape_stay_apart() {
    for (code, op) in (0..).zip(counted()) {
        let bytes = if code < 32 { vec![code, 0, 0, 1] } else { vec![code, 0, 0, 2, 7, 0, 0, 0] };
        assert_eq!(op.opcode(), Some(OpCode::ALL[usize::from(code)]));
        assert_eq!(Op::decode_all(&bytes).dispatch(&mut Opcodes), Some(Ok(op.opcode())));
        assert_eq!(Owned::new(&op).get(), op);
        assert_bytes!(op => bytes);
    }
}

#[test]
fn numbers_outside_the_table_still_work() {
    assert_bytes! {
        Op::Get(1) => [101, 0, 0, 1],
        Op::Get(2) => [102, 0, 0, 2, 2, 0, 0, 0],
        Op::Far => [0, 0, 1, 1],
        Op::Other(99, &[]) => [99, 0, 0, 1],
        Op::Other(0x2_0000, b"abcd") => *b"\0\0\x02\x02abcd",
    }
    assert_eq!(Op::decode(&[200, 0, 0, 1]), Ok(Op::Far));
    bytes_in(Version(2), Op::Shifted, &[104, 0, 0, 1]);
    program(&[Op::Downgrade, Op::Shifted], &[103, 0, 0, 1, 103, 0, 0, 1]);
    assert_eq!(OpCode::from_name("Far").and_then(|far| far.number_in(0)), Some(0x1_0000));
}

#[test]
fn an_error_names_the_variant_and_not_its_shape() {
    let error = Op::decode(&[64, 0, 0, 1]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TooShort);
    assert_eq!(error.instruction().map(|variant| variant.name), Some("Renamed"));
    assert_eq!(error.operand().map(|field| field.name), Some("value"));
}
