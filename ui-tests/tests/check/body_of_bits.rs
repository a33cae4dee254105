use opcodec::{Bits, Body, Fixed, Instruction, Operand, Tagged};

#[derive(Instruction)]
#[op(format = Tagged<Bits, Fixed<4>>)]
enum Op {
    Nop,
}

#[derive(Operand)]
struct Function<'a>(Body<'a, Op>);

fn main() {}
