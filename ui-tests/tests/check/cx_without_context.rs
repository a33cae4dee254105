use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Vector(#[op(len = cx.lanes)] Vec<u8>),
}

fn main() {}
