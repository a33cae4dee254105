use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Wide(#[op(end = 256)] String),
    Number(#[op(end = 0)] u8),
    Twice(#[op(count = u8, end = 0)] String),
}

fn main() {}
