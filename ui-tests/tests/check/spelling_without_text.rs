use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, spelling(_0 = 0))]
struct Push(u8);

fn main() {}
