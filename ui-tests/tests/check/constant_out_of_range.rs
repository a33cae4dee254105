use opcodec::{Bytes, Instruction, Operand};

const BELOW: i8 = -1;
const LAST: u64 = u64::MAX;

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(code = BELOW)]
    Load,
}

#[derive(Operand)]
#[op(tag = u64)]
enum Mode {
    #[op(code = LAST)]
    Fast,
    Slow,
}

fn main() {}
