use opcodec::{Body, Bytes, Instruction, List, Operand, View};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Nop,
}

#[derive(Operand)]
struct Functions<'a>(List<'a, Body<'a, Op>>);

#[derive(Operand)]
struct Main<'a>(#[op(view)] View<'a, Body<'a, Op>>);

fn main() {}
