use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, pseudo("twice"))]
enum Op {
    Nop,
}

fn main() {}
