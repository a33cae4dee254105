use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Push(#[op(count = u8)] u32),
}

fn main() {}
