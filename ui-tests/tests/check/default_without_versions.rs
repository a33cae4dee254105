use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Beep(#[op(default = 9)] u8),
}

fn main() {}
