use opcodec::{Bytes, Instruction, Operand, ToEnd};

#[derive(Operand)]
struct Tail(Option<u8>);

#[derive(Instruction)]
#[op(format = ToEnd<Bytes>)]
enum Op {
    Wait(Tail, u8),
}

fn main() {}
