use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, reserved = 4..4)]
enum Op {
    Nop,
}

fn main() {}
