use opcodec::{Bytes, Instruction, Operand};

#[derive(Operand)]
#[op(mask = u8, prefix = "f")]
struct Flags {
    a: bool,
}

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Move(#[op(def, use)] u8),
    Call(#[op(count = u8, len = 2)] Vec<u8>),
}

fn main() {}
