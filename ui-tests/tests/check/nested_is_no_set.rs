use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Prefix(#[op(nested)] u8),
}

fn main() {}
