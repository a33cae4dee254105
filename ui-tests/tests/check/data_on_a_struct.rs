use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, data = u8)]
struct Nop;

fn main() {}
