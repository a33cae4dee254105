use opcodec::{Bytes, Instruction};

const BASE: u64 = 4;

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(code = BASE)]
    Nop,
    Yield,
    #[op(code = 0)]
    Halt,
}

fn main() {}
