use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Get(#[op(fold = 0..4, with = u64)] u8),
}

fn main() {}
