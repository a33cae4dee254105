use opcodec::{Body, Bytes, Instruction, Operand};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Nop,
}

#[derive(Operand)]
struct Function<'a> {
    #[op(count = u8, nested)]
    code: Body<'a, Op>,
}

fn main() {}
