//! The RISC-V work that is both timed and counted.

use std::hint::black_box;

use opcodec::Instruction;
use opcodec_examples::riscv::isa::Op;
use opcodec_tests::riscv;

/// What clang makes of a sample program, at three levels of optimisation.
pub fn code() -> Vec<u8> {
    ["-O0", "-O2", "-Os"].map(riscv::compiled).concat()
}

/// Decodes every instruction in a plain `for` loop.
///
/// # Panics
///
/// If one does not decode.
#[inline(never)]
pub fn decode(code: &[u8]) {
    for op in Op::decode_all(code) {
        black_box(&op.expect("it decodes"));
    }
}
