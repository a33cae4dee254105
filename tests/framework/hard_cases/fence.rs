//! RISC-V's `fence`, whose register fields a reader ignores.

use opcodec::{Bytes, Instruction, Operand};

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[rustfmt::skip]
pub(crate) enum Access {
    #[op(name = "w", code = 1)] Write, #[op(name = "r")] Read, #[op(name = "rw")] Both,
}

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes, name = "fence", bits = "0000 _0:4 _1:4 _:5 000 _:5 0001111")]
pub(crate) struct Fence(Access, Access);

#[test]
fn any_bits_match_and_a_listing_gives_them_back() {
    let (plain, odd) = ([0x0f, 0, 0x10, 0x02], [0x8f, 0x80, 0x10, 0x02]);
    assert_eq!(Fence::decode(&odd), Ok(Fence(Access::Read, Access::Write)));
    assert_eq!(Fence::assemble("fence r, w").unwrap(), plain);
    assert_eq!(Fence::assemble(Fence::disassemble(&odd).unwrap()).unwrap(), odd);
}
