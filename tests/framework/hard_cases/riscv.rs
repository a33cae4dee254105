//! RISC-V. The bytes are from `llvm-mc`. The example has the whole of RV64IMAC.

use opcodec::{Bytes, ErrorKind, Instruction, Rel, Version};

use crate::expect::{bytes_in, fault, invalid, refusal};

/// The version is the width of a register.
#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes, context = Version)]
enum Op {
    #[op(bits = [
        "110 to[8|4:3] rs1:3+8 to[7:6|2:1|5] 01 rs2=0",
        "to[12|10:5] rs2:5 rs1:5 000 to[4:1|11] 1100011",
    ])]
    Beq { rs1: u8, rs2: u8, to: Rel<i16> },
    #[op(bits = ["000 imm[5] rd:5 imm[4:0] 01 rs1=rd", "imm:12 rs1:5 000 rd:5 0010011"])]
    Addi { rd: u8, rs1: u8, imm: i16 },
    #[op(bits = "1001 rd:5 rs2:5 10")]
    CAdd { rd: u8, rs2: u8 },
    #[op(bits = "1001 rs1:5 00000 10", rank = 1)]
    CJalr { rs1: u8 },
    #[op(bits = "1001 00000 00000 10", rank = 2)]
    CEbreak,
    #[op(bits = "000 imm[5:4|9:6|2|3] rd:3+8 00 imm!=0")]
    CAddi4spn { rd: u8, imm: u16 },
    #[op(bits = "001 to[11|4|9:8|10|6|7|3:1|5] 01", versions = 32..64)]
    CJal { to: Rel<i16> },
    #[op(bits = "001 imm[5] rd:5 imm[4:0] 01 rd!=0", versions = 64..)]
    CAddiw { rd: u8, imm: i8 },
}

#[test]
fn scattered_immediates() {
    assert_bytes!(Op::Beq { rs1: 2, rs2: 0, to: Rel::new(768) } => [0x63, 0x00, 0x01, 0x30]);
    assert_eq!(Op::assemble("top: CEbreak\n Beq 15, 0, top").unwrap(), [0x02, 0x90, 0xfd, 0xdf]);
    assert_eq!(
        refusal(Op::Beq { rs1: 8, rs2: 0, to: Rel::new(3) }),
        ErrorKind::NotMultiple { of: 2 }
    );
    let too_far = ErrorKind::TooWide { value: 4096, bits: 13 };
    assert_eq!(refusal(Op::Beq { rs1: 8, rs2: 0, to: Rel::new(4096) }), too_far);
}

#[test]
fn length() {
    assert_bytes! {
        Op::Addi { rd: 31, rs1: 31, imm: -1 } => [0xfd, 0x1f],
        Op::Addi { rd: 17, rs1: 8, imm: 504 } => [0x93, 0x08, 0x84, 0x1f],
    }
    for cut in 0..4 {
        assert!(Op::decode(&[0x93, 0x08, 0x84, 0x1f][..cut]).unwrap_err().is_incomplete());
    }
    assert!(!Op::decode(&[0x7f]).unwrap_err().is_incomplete());
}

#[test]
fn overlaps() {
    assert_bytes! {
        Op::CAdd { rd: 0, rs2: 1 } => [0x06, 0x90],
        Op::CJalr { rs1: 1 } => [0x82, 0x90],
        Op::CEbreak => [0x02, 0x90],
    }
    assert_eq!(refusal(Op::CAdd { rd: 1, rs2: 0 }), ErrorKind::ReadsAs { other: "CJalr" });
    assert_eq!(refusal(Op::CJalr { rs1: 0 }), ErrorKind::ReadsAs { other: "CEbreak" });
}

#[test]
fn reserved_values_and_modes() {
    assert_bytes!(Op::CAddi4spn { rd: 15, imm: 1020 } => [0xfc, 0x1f]);
    assert_eq!(fault::<Op>(&[0x04, 0x00]), invalid("this value is reserved"));
    assert_eq!(refusal(Op::CAddi4spn { rd: 8, imm: 0 }), invalid("this value is reserved"));
    let outside = ErrorKind::OutsideRange { value: 7, first: 8, last: 15 };
    assert_eq!(refusal(Op::CAddi4spn { rd: 7, imm: 4 }), outside);
    bytes_in(Version(32), Op::CJal { to: Rel::new(-2) }, &[0xfd, 0x3f]);
    bytes_in(Version(64), Op::CAddiw { rd: 31, imm: -1 }, &[0xfd, 0x3f]);
    let error = Op::CJal { to: Rel::new(0) }.encoded_size(&Version(64)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotInVersion { version: 64 });
}
