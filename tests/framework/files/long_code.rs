//! What the code of real files needs: prefixed opcodes, and listings whose instructions repeat.

use opcodec::text::{Dialect, Listing};
use opcodec::{
    Body, Bytes, Codec, Error, ErrorKind, File, Instruction, Leb, Operand, Prefixed, Reader, Slot,
    Table, Writer,
};

#[derive(Debug, PartialEq, Instruction)]
#[op(format = Prefixed<Bytes, 0xfc, 0xfd, Leb<32>>)]
enum Op {
    Nop,
    Push(#[op(with = Leb<64>)] u64),
    #[op(code = 0xfc_00)]
    First,
    #[op(code = 0xfd_ff)]
    Last,
    #[op(code = 0xfd_0100)]
    Beyond(u8),
    #[op(unknown)]
    Other(u64),
}

#[test]
fn an_opcode_goes_on_after_a_prefix() {
    assert_bytes! {
        Op::Nop => [0],
        Op::Other(0xfe) => [0xfe],
        Op::First => [0xfc, 0],
        Op::Last => [0xfd, 0xff, 1],
        Op::Beyond(7) => [0xfd, 0x80, 2, 7],
        Op::Other(0xfc_ffff_ffff) => [0xfc, 0xff, 0xff, 0xff, 0xff, 0x0f],
    }
    assert_eq!(Op::decode(&[0xfc, 0x80, 0]), Ok(Op::First));
    assert!(Op::decode(&[0xfd, 0x80]).unwrap_err().is_incomplete());
}

#[test]
fn a_number_that_no_bytes_decode_as_is_no_opcode() {
    for opcode in [0xfc, 0x100, 0xfb_01, 0xfd_0001, 0xfd01_0000_0000] {
        let error = Op::encode_all([Op::Other(opcode)]).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::InvalidValue { value, .. } if value == opcode));
    }
}

#[test]
fn each_line_of_a_long_listing_is_that_of_its_instruction_alone() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut code, mut expected) = (Vec::new(), String::new());
    for _ in 0..60_000 {
        let bytes = match random.u8(..8) {
            0 => vec![1, 0x80 | random.u8(..2), 0],
            1 => vec![0],
            _ => Op::encode_all([Op::Push(random.u64(..) >> random.u8(..64))]).unwrap(),
        };
        expected += &match bytes[..] {
            [1, 0x80..=0xff, 0] => Op::disassemble(&bytes).unwrap(),
            _ => format!("    {}\n", Op::decode(&bytes).unwrap()),
        };
        code.extend(bytes);
    }
    assert!(Op::disassemble(&code).unwrap() == expected);
    let with_offsets = Listing::new().offsets(true).list::<Op>(&[0, 0]).unwrap();
    assert!(with_offsets.ends_with("; 0x0001\n"), "{with_offsets}");
}

#[test]
fn the_same_bytes_can_mean_something_else_at_another_position() {
    struct FromHere;

    impl Codec<'_, u64, Bytes> for FromHere {
        fn decode(reader: &mut Reader<Bytes>, _: &()) -> Result<u64, Error> {
            Ok(reader.position() + reader.read(8)?)
        }

        fn encode(value: &u64, writer: &mut Writer<Bytes>, _: &()) -> Result<(), Error> {
            writer.write(value - writer.position(), 8)
        }
    }

    #[derive(Instruction)]
    #[op(format = Bytes)]
    struct Address(#[op(with = FromHere)] u64);

    assert_eq!(Address::disassemble(&[0, 9, 0, 9]).unwrap(), "    Address 10\n    Address 12\n");
}

#[test]
fn a_dialect_can_spell_the_same_bytes_in_two_ways() {
    struct EveryOther(bool);

    impl Dialect for EveryOther {
        fn print(&mut self, _: Slot, _: i128, text: &mut String) -> bool {
            self.0 = !self.0;
            text.push_str(if self.0 { "seven" } else { "" });
            self.0
        }
    }

    let (code, mut text) = (Reader::new(&[1, 7, 1, 7]), String::new());
    Listing::new().write::<Op>(code, || (), &mut EveryOther(false), &mut text).unwrap();
    assert_eq!(text, "    Push seven\n    Push 7\n");
}

#[test]
fn the_same_bytes_can_mean_something_else_in_another_body() {
    #[derive(Clone, Copy, Operand)]
    #[op(prefix = "c")]
    struct Constant(u8);

    #[derive(Instruction)]
    #[op(format = Bytes)]
    struct Load(Constant);

    #[derive(Instruction)]
    #[op(format = Bytes)]
    struct Wait(u8);

    #[derive(Operand)]
    struct Function<'a> {
        #[op(count = u8)]
        constants: Table<Constant, u8>,
        #[op(size = u8)]
        code: Body<'a, Load>,
    }

    #[derive(Operand)]
    #[op(magic = b"F")]
    struct Program<'a> {
        #[op(size = u8)]
        start: Body<'a, Load>,
        #[op(size = u8)]
        idle: Body<'a, Wait>,
        functions: Vec<Function<'a>>,
    }

    let text = Program::disassemble(b"F\x02\0\0\x02\0\0\x01\x07\x02\0\0\x01\x08\x02\0\0").unwrap();
    let lines = text.lines().filter_map(|line| line.strip_prefix("    "));
    assert_eq!(Vec::from_iter(lines), ["Load c0", "Wait 0", "Load 7", "Load 8"], "{text}");
}
