use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, builder = Emit, no_builder, handler = Run, no_handler)]
enum Op {
    Nop,
}

fn main() {}
