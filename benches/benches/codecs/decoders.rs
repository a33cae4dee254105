//! The RISC-V example beside the decoder crates, on clang's output.

use std::hint::black_box;

use opcodec::{Error, Instruction};
use opcodec_benches::{riscv, shuffled, take_turns};
use opcodec_examples::riscv::isa::Op;

/// The bytes of each instruction.
pub(crate) fn compiled() -> Vec<Vec<u8>> {
    let code = riscv::code();
    let alone = |op: Result<Op, Error>| Op::encode_all([op?]);
    Op::decode_all(&code).map(|op| alone(op).expect("it decodes")).collect()
}

#[inline(never)]
fn through_try_each(code: &[u8]) {
    Op::decode_all(code).try_each(|op| Ok::<_, Error>(_ = black_box(op))).expect("it decodes");
}

#[inline(never)]
fn with_riscv_isa(mut code: &[u8]) {
    let target = "RV64IMAC".parse().expect("it is a target");
    while let Some((op, length)) = riscv_isa::decode_le_bytes(code, &target) {
        black_box(&op);
        code = &code[length..];
    }
}

/// Gives each instruction's bits to `decode`.
#[inline(always)]
fn by_length<T>(mut code: &[u8], decode: impl Fn(u32) -> T) {
    while let Some((half, rest)) = code.split_first_chunk() {
        let bits;
        (bits, code) = match code.split_first_chunk() {
            Some((word, rest)) if half[0] & 3 == 3 => (u32::from_le_bytes(*word), rest),
            _ => (u16::from_le_bytes(*half).into(), rest),
        };
        black_box(&decode(bits));
    }
}

fn with_raki(bits: u32) -> raki::Instruction {
    use raki::{Decode, Isa};
    let decoded =
        if bits & 3 == 3 { bits.decode(Isa::Rv64) } else { (bits as u16).decode(Isa::Rv64) };
    decoded.expect("it decodes")
}

pub(crate) fn race() {
    let target = "RV64IMAC".parse().expect("it is a target");
    let mut all = compiled();
    all.retain(|bytes| {
        let decoded = riscv_isa::decode_le_bytes(bytes, &target);
        decoded.is_some_and(|(op, _)| op != riscv_isa::Instruction::UNIMP)
    });
    // rvdc has only RV32, and riscv-decode has no compressed instructions.
    let is_common = |bytes: &&Vec<u8>| {
        let word = <[u8; 4]>::try_from(&bytes[..]).map(u32::from_le_bytes);
        word.is_ok_and(|word| {
            rvdc::Inst::decode(word).is_ok() && riscv_decode::decode(word).is_ok()
        })
    };
    let common: Vec<_> = all.iter().filter(is_common).cloned().collect();
    let orders = |ops: &[Vec<u8>]| {
        let repeating = ops.concat().repeat(super::INSTRUCTIONS / ops.len());
        [("shuffled", shuffled(ops, super::INSTRUCTIONS).concat()), ("repeating", repeating)]
    };
    for (order, code) in &orders(&all) {
        take_turns(
            &format!("RV64IMAC, {order}"),
            &[
                ("opcodec", &|| riscv::decode(code)),
                ("opcodec, through try_each", &|| through_try_each(code)),
                ("riscv-isa", &|| with_riscv_isa(code)),
                ("raki", &|| by_length(code, with_raki)),
            ],
        );
    }
    for (order, code) in &orders(&common) {
        take_turns(
            &format!("RV32IMA, {order}"),
            &[
                ("opcodec", &|| riscv::decode(code)),
                ("opcodec, through try_each", &|| through_try_each(code)),
                ("riscv-isa", &|| with_riscv_isa(code)),
                ("rvdc", &|| by_length(code, |bits| rvdc::Inst::decode(bits).expect("it decodes"))),
                ("riscv-decode, which leaves the fields packed", &|| {
                    by_length(code, |bits| riscv_decode::decode(bits).expect("it decodes"))
                }),
            ],
        );
    }
}
