use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Push(#[op(order = Bytes)] u16),
}

fn main() {}
