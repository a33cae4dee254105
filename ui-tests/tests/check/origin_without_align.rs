use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Table(#[op(origin = 1)] u8),
}

fn main() {}
