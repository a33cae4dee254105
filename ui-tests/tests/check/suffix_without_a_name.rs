use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, name = "{0}")]
struct Shift(u8);

fn main() {}
