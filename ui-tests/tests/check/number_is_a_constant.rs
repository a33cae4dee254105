use opcodec::{Bytes, Instruction};

const FREE: u64 = 4;

#[derive(Instruction)]
#[op(format = Bytes, reserved = FREE)]
enum Op {
    Nop,
}

fn main() {}
