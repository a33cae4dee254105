use opcodec::{Bits, Instruction};

#[derive(Instruction)]
#[op(format = Bits)]
enum Op {
    Nop,
}

fn main() {}
