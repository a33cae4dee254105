use opcodec::{Abs, Bytes, Instruction, Operand};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Jump(Abs<u8>),
}

#[derive(Operand)]
#[op(stream = Bytes)]
struct Function(#[op(count = u8, nested)] Vec<Op>);

fn main() {}
