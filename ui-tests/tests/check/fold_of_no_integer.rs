use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Get(#[op(fold = 0..4)] f32),
}

fn main() {}
