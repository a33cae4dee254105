use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Wait(#[op(whole)] Option<u8>),
}

fn main() {}
