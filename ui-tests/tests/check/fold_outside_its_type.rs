use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Const(#[op(fold = -1..4)] u8),
}

fn main() {}
