use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, bits = "code:8")]
enum Op {
    Get(#[op(fold = 0..4)] u8),
}

fn main() {}
