use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
struct Load(#[op(address)] u16);

fn main() {}
