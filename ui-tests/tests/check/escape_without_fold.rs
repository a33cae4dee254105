use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Get(#[op(escape)] u8),
}

fn main() {}
