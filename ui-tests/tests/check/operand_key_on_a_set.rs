use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, tag = u16)]
enum Op {
    Nop,
}

fn main() {}
