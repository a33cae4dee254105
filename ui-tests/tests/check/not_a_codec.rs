use opcodec::{Bytes, Instruction};

struct Packed;

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Push(#[op(with = Packed)] u8),
}

fn main() {}
