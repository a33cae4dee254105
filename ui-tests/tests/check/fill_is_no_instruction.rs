use opcodec::{Bytes, Instruction, Operand};

#[derive(Instruction)]
#[op(format = Bytes, fill = 0x90)]
enum Op {
    Nop,
}

#[derive(Operand)]
#[op(fill = Self::Fast)]
enum Mode {
    Fast,
}

fn main() {}
