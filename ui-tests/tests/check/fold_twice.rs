use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Move(#[op(fold = 0..2)] u8, #[op(fold = 0..2)] u8),
}

fn main() {}
