//! eBPF. The bytes are from `llvm-mc -mcpu=v4`, for the triples `bpfel` and `bpfeb`.

use opcodec::verify::Verifier;
use opcodec::{BigEndian, Bytes, ErrorKind, FromEnd, Instruction, LittleEndian, Rel};

use crate::expect::fault;

macro_rules! set {
    ($name:ident, $order:ident, $slot:literal, $wide:literal) => {
        #[derive(Debug, Clone, Copy, PartialEq, Instruction)]
        #[op(format = Bytes<$order>, layout(Slot = $slot))]
        enum $name {
            #[op(bits = $wide)]
            Lddw { dst: u8, imm: u64 },
            #[op(bits = Slot(0x3f, offset = 0, imm = 0))]
            Div { dst: u8, src: u8 },
            #[op(bits = Slot(0x3f, offset = 1, imm = 0))]
            Sdiv { dst: u8, src: u8 },
            #[op(bits = Slot(0xdb, imm = 0))]
            AtomicAdd { dst: u8, offset: i16, src: u8 },
            #[op(bits = Slot(0xdb, imm = 0xe1))]
            Xchg { dst: u8, offset: i16, src: u8 },
            #[op(bits = Slot(0x15, src = 0))]
            Jeq { dst: u8, imm: i32, offset: Rel<i16, FromEnd, 8> },
            #[op(bits = Slot(0x06, src = 0, dst = 0, offset = 0), terminator)]
            Ja32 { imm: Rel<i32, FromEnd, 8> },
            #[op(bits = Slot(0x95, src = 0, dst = 0, offset = 0, imm = 0), terminator)]
            Exit,
        }
    };
}

set!(
    Little,
    LittleEndian,
    "op:8, src:4 dst:4, offset:16, imm:32",
    "0x18:8, 0000 dst:4, 0:16, imm[31:0], 0:32, imm[63:32]"
);
set!(
    Big,
    BigEndian,
    "op:8, dst:4 src:4, offset:16, imm:32",
    "0x18:8, dst:4 0000, 0:16, imm[31:0], 0:32, imm[63:32]"
);

const SOURCE: &str = "
    Lddw 1, 0x1122334455667788
    Div 1, 2
    Sdiv 1, 2
    AtomicAdd 3, 8, 4
    Xchg 3, 8, 4
top:
    Jeq 1, 5, done
    Lddw 2, 1
    Ja32 top
done:
    Exit";

#[rustfmt::skip]
const LITTLE: [u64; 11] = [
    0x1801_0000_8877_6655, 0x0000_0000_4433_2211, 0x3f21_0000_0000_0000, 0x3f21_0100_0000_0000,
    0xdb43_0800_0000_0000, 0xdb43_0800_e100_0000, 0x1501_0300_0500_0000, 0x1802_0000_0100_0000,
    0x0000_0000_0000_0000, 0x0600_0000_fcff_ffff, 0x9500_0000_0000_0000,
];

#[rustfmt::skip]
const BIG: [u64; 11] = [
    0x1810_0000_5566_7788, 0x0000_0000_1122_3344, 0x3f12_0000_0000_0000, 0x3f12_0001_0000_0000,
    0xdb34_0008_0000_0000, 0xdb34_0008_0000_00e1, 0x1510_0003_0000_0005, 0x1820_0000_0000_0001,
    0x0000_0000_0000_0000, 0x0600_0000_ffff_fffc, 0x9500_0000_0000_0000,
];

#[test]
fn lddw_offsets_and_selectors_in_either_byte_order() {
    let [little, big] = [LITTLE, BIG].map(|slots| slots.map(u64::to_be_bytes).concat());
    assert_eq!(Little::assemble(SOURCE).unwrap(), little);
    assert_eq!(Big::assemble(SOURCE).unwrap(), big);
    let listing = Little::disassemble(&little).unwrap();
    assert!(listing.contains("Sdiv 1, 2\n") && listing.contains("Jeq 1, 5, L1\n"));
    assert_eq!(Big::disassemble(&big).unwrap(), listing);
}

#[test]
fn the_rest_of_the_second_slot_must_be_zero() {
    let mut code = Little::assemble("Lddw 1, 2").unwrap();
    code[9] = 1;
    let reason = "lacks the fixed bits of its word";
    assert_eq!(fault::<Little>(&code), ErrorKind::InvalidValue { value: 0x100, reason });
}

#[test]
fn a_jump_into_the_middle_of_lddw_is_reported() {
    let verify = |slots: u8| {
        let code = Little::assemble(format!("Jeq 1, 5, +{slots}\n Lddw 2, 1\n Exit")).unwrap();
        Verifier::new(Little::decode_all(&code)).run().map_err(|problems| problems.to_string())
    };
    assert_eq!([verify(0), verify(2)], [Ok(()), Ok(())]);
    assert_eq!(
        verify(1).unwrap_err(),
        "at byte 0x0: Jeq, operand `offset`: the target 0x10 is inside the instruction at 0x8"
    );
}

#[test]
fn properties() {
    assert!(opcodec::testing::check::<Big>().missed.is_empty());
}
