use opcodec::{Bytes, Instruction, Operand};

struct Reg(u8);

#[derive(Operand)]
struct Pair<T>(T, T);

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Swap(Pair<Reg>),
}

fn main() {}
