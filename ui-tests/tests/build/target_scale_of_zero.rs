use opcodec::{Abs, Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
struct Jump(Abs<u8, 0>);

fn main() {}
