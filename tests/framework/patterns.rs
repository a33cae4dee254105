//! Bit patterns, apart from what the hard cases show.

use opcodec::{
    Bits, Bytes, ErrorKind, Flow, Instruction, Interpret, Operand, Place, Reader, Words64,
};

use crate::expect::{fault, invalid, refusal};

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = "0000 _0:4")]
    Add(i8),
    #[op(bits = "0001 mode:2 wait:2")]
    Stop { mode: Mode, wait: Option<u8> },
    #[op(bits = "_0:8", unknown)]
    Other(u8),
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
enum Mode {
    Idle = 1,
    Off = 3,
}

#[test]
fn enums_and_options_are_fields() {
    assert_bytes! {
        Op::Add(-1) => [0x0f],
        Op::Stop { mode: Mode::Off, wait: None } => [0x1c],
        Op::Stop { mode: Mode::Idle, wait: Some(2) } => [0x16],
    }
    assert_eq!(fault::<Op>(&[0x18]), ErrorKind::UnknownValue { of: "Mode", value: 2 });
    let absent = invalid("its bits are zero, so it would be read as absent");
    assert_eq!(refusal(Op::Stop { mode: Mode::Off, wait: Some(0) }), absent);
    assert!(opcodec::testing::check::<Op>().missed.is_empty());
}

#[test]
fn the_catch_all_has_the_lowest_rank() {
    assert_bytes!(Op::Other(0x20) => [0x20]);
    assert_eq!(refusal(Op::Other(0x02)), ErrorKind::ReadsAs { other: "Add" });
    let strictly = Op::decode_from(&mut Reader::new(&[0x20]).strict(), &mut ());
    assert_eq!(strictly.unwrap_err().kind(), ErrorKind::UnknownOpcode { opcode: 0x20 });
}

#[test]
fn the_schema_spells_the_pattern() {
    assert_eq!(Op::SCHEMA.variants[1].encodings[0].pattern, Some("0001 mode:2 wait:2"));
}

#[test]
fn handlers_and_visitors_work_on_patterns() {
    struct Sum(i32);

    impl OpHandler for Sum {
        type Output = i32;
        type Error = u8;

        fn add(&mut self, _: Place, amount: i8) -> Result<Flow<i32>, u8> {
            self.0 += i32::from(amount);
            Ok(Flow::Continue)
        }

        fn stop(&mut self, _: Place, _: Mode, _: Option<u8>) -> Result<Flow<i32>, u8> {
            Ok(Flow::Stop(self.0))
        }

        fn other(&mut self, _: Place, byte: u8) -> Result<Flow<i32>, u8> {
            Err(byte)
        }
    }

    impl OpVisitor for Sum {
        type Output = bool;

        fn otherwise(&mut self, opcode: Option<OpCode>) -> bool {
            opcode == Some(OpCode::Stop)
        }
    }

    assert_eq!(Op::run(&mut Sum(0), &[0x07, 0x0e, 0x1c]), Ok(5));
    let error = Op::run(&mut Sum(0), &[0x07, 0x99]).unwrap_err();
    assert_eq!(error.into_kind(), opcodec::RunErrorKind::Handler(0x99));
    assert_eq!(Op::decode_all(&[0x1c]).dispatch(&mut Sum(0)), Some(Ok(true)));
}

#[test]
fn a_pattern_can_have_all_64_bits() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Words64)]
    enum Wide {
        #[op(bits = "0xffffffffffffffff:64", rank = 1)]
        Ones,
        #[op(bits = "_0:64")]
        Any(i64),
    }

    assert_bytes!(Wide::Ones => [0xff; 8], Wide::Any(i64::MIN) => i64::MIN.to_le_bytes());
    assert_eq!(refusal(Wide::Any(-1)), ErrorKind::ReadsAs { other: "Ones" });
}

#[test]
fn a_stream_of_bits_has_prefix_codes() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Bits)]
    enum Code {
        #[op(bits = "0")]
        Zero,
        #[op(bits = "_0:3 01")]
        Small(u8),
    }

    assert_eq!(Code::encode_all([Code::Zero, Code::Small(5)]).unwrap(), [0b10_1010]);
    assert_bytes!(Code::Small(7) => [0b1_1101]);
}

/// Random patterns would need a compile each, so this tries every input of one tangled set.
#[test]
fn the_tree_agrees_with_trying_each_pattern_in_order_of_rank() {
    #[derive(Debug, Instruction)]
    #[op(format = Bytes)]
    enum Tangle {
        #[op(bits = "_0:6 11", rank = 4)]
        A(u8),
        #[op(bits = "11 _0:6", rank = 3)]
        B(u8),
        #[op(bits = "10 _0[3:2] 01 _0[1:0]", rank = 2)]
        C(u8),
        #[op(bits = "_0[4:2] 1 10 _0[1:0]", rank = 2)]
        D(u8),
        #[op(bits = "01 _0[3:2] 01 _0[1:0]", rank = 2)]
        E(u8),
        #[op(bits = "0 _0:6 0", rank = 1)]
        F(u8),
        #[op(bits = "000 _0:5")]
        G(u8),
    }

    let table =
        [(3, 3), (0xc0, 0xc0), (0xcc, 0x84), (0x1c, 0x18), (0xcc, 0x44), (0x81, 0), (0xe0, 0)];
    for byte in 0..=u8::MAX {
        let expected = table.iter().position(|(mask, value)| byte & mask == *value);
        let decoded = Tangle::decode(&[byte]).ok();
        assert_eq!(decoded.as_ref().map(|op| op.opcode() as usize), expected, "{byte:#010b}");
        assert!(decoded.is_none_or(|op| Tangle::encode_all([op]).unwrap() == [byte]));
    }
}
