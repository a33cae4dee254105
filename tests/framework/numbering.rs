//! Where opcodes come from, and the enum that names them.

use opcodec::{Bytes, ErrorKind, Instruction, Tagged, Uleb, Version, Words16};

use crate::expect::{bytes_in, fault, invalid, refusal};

#[derive(Debug, PartialEq, Instruction)]
#[op(format = Bytes, reserved = 1..3, reserved = 0x41, opcodes = Kind)]
enum Op {
    Nop,
    #[op(name = "i32.add", alias = "plus", alias = 9)]
    Add,
    Sub,
    #[op(code = 1 << 6)]
    Call,
    Return,
    #[op(code = b' ')]
    Space,
}

#[test]
fn the_count_skips_reserved_numbers_and_goes_on_from_a_pin() {
    assert_bytes!(Op::Nop => [0], Op::Add => [3], Op::Sub => [4]);
    assert_bytes!(Op::Call => [0x40], Op::Return => [0x42], Op::Space => [0x20]);
    assert_eq!(fault::<Op>(&[2]), ErrorKind::UnknownOpcode { opcode: 2 });
}

#[test]
fn an_alias_is_read_but_never_written() {
    assert_eq!(Op::decode(&[9]), Ok(Op::Add));
    assert_eq!(Kind::from_number(9).map(Kind::number), Some(3));
    assert_eq!(Kind::from_name("plus").map(Kind::name), Some("i32.add"));
}

#[test]
fn opcodes_convert_to_and_from_numbers_and_names() {
    let all: Vec<_> = Kind::ALL.iter().map(|&kind| kind as u8).collect();
    assert_eq!(all, [0, 3, 4, 0x40, 0x42, 0x20]);
    for &kind in Kind::ALL {
        assert_eq!(Kind::from_number(kind.number()), Some(kind));
        assert_eq!(Kind::from_name(kind.name()), Some(kind));
    }
    assert_eq!((Kind::from_number(1), Kind::from_name("Add")), (None, None));
    assert_eq!(format!("{:>8}", Op::Add.opcode()), " i32.add");
    assert_eq!(size_of::<Kind>(), 1);
}

#[test]
fn a_struct_is_one_instruction() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Words16, code = 0x102, name = "jmp", terminator)]
    struct Jump(i8);

    assert_bytes!(Jump(-2) => [2, 1, 0xfe, 0xff]);
    assert_eq!(Jump(0).opcode(), JumpCode::Jump);
    assert_eq!((Jump(0).to_string().as_str(), Jump(0).variant().terminator), ("jmp 0", true));
    assert_eq!(fault::<Jump>(&[0; 4]), ErrorKind::UnknownOpcode { opcode: 0 });
}

#[test]
fn a_range_of_opcodes_holds_an_operand() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Bytes)]
    enum Op {
        Const(#[op(fold = -1..=2)] i32),
        #[op(alias = 0x80)]
        Load(u8, #[op(fold = 1..3, escape, with = Uleb)] u32),
        Nop,
    }

    assert_bytes!(Op::Const(-1) => [0], Op::Const(2) => [3], Op::Nop => [7]);
    assert_bytes!(Op::Load(9, 2) => [5, 9], Op::Load(9, 0) => [6, 9, 0]);
    assert_bytes!(Op::Load(9, 300) => [6, 9, 0xac, 2]);
    assert_eq!(Op::decode(&[6, 9, 1]), Ok(Op::Load(9, 1)));
    assert_eq!(Op::decode(&[0x81, 9]), Ok(Op::Load(9, 2)));
    assert_eq!(refusal(Op::Const(3)), invalid("it is outside the range that the opcodes hold"));
    assert_eq!(OpCode::from_number(6).map(OpCode::number), Some(4));
}

#[test]
fn a_prefix_opens_another_opcode_space() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Tagged<Bytes, Uleb>)]
    enum Simd {
        #[op(code = 174)]
        Add { lane: u8 },
    }

    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Bytes)]
    enum Op {
        Nop,
        #[op(code = 0xfd)]
        Simd(#[op(nested)] Simd),
    }

    assert_bytes!(Op::Simd(Simd::Add { lane: 3 }) => [0xfd, 0xae, 1, 3]);
    let error = Op::decode_all(&[0, 0xfd, 0xae, 1]).find_map(Result::err).unwrap();
    assert_eq!(
        error.to_string(),
        "at byte 0x1: Simd Add, operand `lane`: the input ends too early"
    );
    assert_eq!(fault::<Op>(&[0xfd, 5]), ErrorKind::UnknownOpcode { opcode: 5 });
}

#[derive(Debug, PartialEq, Instruction)]
#[op(format = Bytes, context = Version)]
enum Dated {
    #[op(versions = 2..4)]
    Yield,
    Halt,
    #[op(encoding(code = 10, versions = ..2), encoding(code = 20, versions = 3..))]
    Get(#[op(fold = 0..2)] u8),
    #[op(versions = 1, code = 30, name = "Push")]
    ShortPush(u8),
    #[op(versions = 2.., code = 30)]
    Push(u16),
}

#[test]
fn each_version_is_counted_apart() {
    for (version, code) in [(0, 0), (1, 0), (2, 1), (3, 1), (4, 0), (u32::MAX, 0)] {
        bytes_in(Version(version), Dated::Halt, &[code]);
        assert_eq!(DatedCode::Halt.number_in(version), Some(code.into()));
        assert_eq!(DatedCode::from_number_in(code.into(), version), Some(DatedCode::Halt));
    }
    bytes_in(Version(2), Dated::Yield, &[0]);
    assert_eq!(refusal(Dated::Yield), ErrorKind::NotInVersion { version: u32::MAX });
}

#[test]
fn a_variant_can_move_and_a_number_can_change_hands() {
    bytes_in(Version(1), Dated::Get(1), &[11]);
    bytes_in(Version(3), Dated::Get(1), &[21]);
    assert_eq!(DatedCode::Get.number_in(2), None);
    bytes_in(Version(1), Dated::ShortPush(7), &[30, 7]);
    bytes_in(Version(2), Dated::Push(7), &[30, 7, 0]);
}

#[test]
fn a_conditional_variant_that_moves_no_stored_number_is_allowed() {
    #[derive(Instruction)]
    #[op(format = Bytes)]
    enum Numbered {
        #[cfg(test)]
        Break,
        #[op(code = 1)]
        Add,
        Sub,
        #[cfg(test)]
        Trace,
    }

    #[derive(Instruction)]
    #[op(format = Bytes)]
    enum Patterned {
        #[cfg(test)]
        #[op(bits = "7:8")]
        Mul,
        #[op(bits = "9:8")]
        Add,
    }

    assert_eq!(Numbered::encode_all([Numbered::Sub, Numbered::Trace]).unwrap(), [2, 3]);
    assert_eq!(Patterned::encode_all([Patterned::Add]).unwrap(), [9]);
}
