use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, opcodes = "Kind")]
enum Op {
    Nop,
}

fn main() {}
