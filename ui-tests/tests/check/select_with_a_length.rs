use opcodec::{Instruction, LengthAndOpcode, Version, Words32};

#[derive(Instruction)]
#[op(format = LengthAndOpcode<Words32, 16>, context = Version, select = cx.0)]
enum Op {
    Nop,
}

fn main() {}
