use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Skip(#[op(size = String)] u8),
}

fn main() {}
