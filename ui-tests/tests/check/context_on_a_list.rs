use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Call(#[op(count = u8, context = 1)] Vec<u8>),
}

fn main() {}
