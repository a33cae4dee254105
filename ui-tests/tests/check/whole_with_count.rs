use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Call(#[op(whole, with = u64, count = u8)] Vec<u8>),
}

fn main() {}
