use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, reserved = 4..8)]
enum Op {
    #[op(code = 5)]
    Nop,
}

fn main() {}
