use opcodec::{Body, Bytes, Instruction, List, Operand};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Nop,
}

#[derive(Clone, Operand)]
struct Function<'a>(#[op(size = u8)] Body<'a, Op>);

#[derive(Operand)]
struct Functions<'a>(#[op(count = u8)] List<'a, Function<'a>>);

fn main() {}
