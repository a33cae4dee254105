use opcodec::{Instruction, LengthAndOpcode, ToEnd, Words32};

#[derive(Instruction)]
#[op(format = ToEnd<LengthAndOpcode<Words32, 16>>)]
enum Op {
    Nop,
}

fn main() {}
