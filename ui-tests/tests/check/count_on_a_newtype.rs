use opcodec::{Bytes, Instruction, Operand};

#[derive(Operand)]
struct Reg(u8);

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Push(#[op(count = u8)] Reg),
}

fn main() {}
