use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Beep(#[op(versions = 2..)] u8),
}

fn main() {}
