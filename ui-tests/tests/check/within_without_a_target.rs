use opcodec::{Body, Bytes, Instruction, Operand};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Nop,
}

#[derive(Operand)]
struct Program<'a> {
    #[op(size = u8)]
    code: Body<'a, Op>,
    #[op(within = code)]
    entry: u8,
}

fn main() {}
