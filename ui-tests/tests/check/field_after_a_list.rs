use opcodec::{Bytes, Instruction, ToEnd};

#[derive(Instruction)]
#[op(format = ToEnd<Bytes>)]
enum Op {
    Call(Vec<u8>, u8),
}

fn main() {}
