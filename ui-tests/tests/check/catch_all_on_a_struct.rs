use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, unknown)]
struct Other(u8);

fn main() {}
