use opcodec::{Bytes, Instruction, Operand};

#[derive(Operand)]
struct Reg(u8);

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Prefix(#[op(nested)] Reg),
}

fn main() {}
