use opcodec::{Body, Bytes, Instruction, Operand, Version};

#[derive(Instruction)]
#[op(format = Bytes, context = Version)]
enum Op {
    Nop,
}

#[derive(Operand)]
#[op(context = Version)]
struct Function<'a>(Body<'a, Op>);

fn main() {}
