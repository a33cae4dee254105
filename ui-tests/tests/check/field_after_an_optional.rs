use opcodec::{Bytes, Instruction, ToEnd};

#[derive(Instruction)]
#[op(format = ToEnd<Bytes>)]
enum Op {
    Wait(Option<u8>, u8),
}

fn main() {}
