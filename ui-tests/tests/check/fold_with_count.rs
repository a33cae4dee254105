use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Get(#[op(fold = 0..4, escape, count = u8)] u8),
}

fn main() {}
