use opcodec::{Bytes, Instruction, LengthAndOpcode};

#[derive(Instruction)]
#[op(format = LengthAndOpcode<Bytes, 8>)]
enum Op {
    Nop,
}

fn main() {}
