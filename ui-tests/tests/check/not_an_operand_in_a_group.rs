use opcodec::{Bytes, Instruction, Operand};

struct Reg(u8);

#[derive(Operand)]
struct Pair(Reg, u8);

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Load(#[op(count = u8)] Vec<Pair>),
}

fn main() {}
