use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, syntax = Intel)]
enum Op {
    Nop,
}

fn main() {}
