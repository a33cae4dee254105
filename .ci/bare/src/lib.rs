//! Derived sets on a target with no operating system and no allocator.

#![no_std]

use opcodec::{Bytes, Error, Instruction, List, Rel, Sleb};
use opcodec_examples::riscv;

#[derive(Instruction)]
#[op(format = Bytes)]
pub enum Op<'a> {
    Push(#[op(with = Sleb)] i64),
    Table(#[op(count = u8)] List<'a, Rel<i16>>),
}

/// Encodes the first instruction of `code` again.
pub fn copy<'r>(code: &[u8], room: &'r mut [u8]) -> Result<&'r [u8], Error> {
    Op::decode(code)?.encode_into(room, &())
}

/// The same, for machine code.
pub fn copy_riscv<'r>(code: &[u8], room: &'r mut [u8]) -> Result<&'r [u8], Error> {
    riscv::isa::Op::decode(code)?.encode_into(room, &())
}
