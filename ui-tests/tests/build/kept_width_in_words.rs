use opcodec::{Instruction, KeptWidth, Operand, Uleb};

#[derive(Operand)]
struct Index(#[op(with = Uleb)] KeptWidth<u32>);

#[derive(Instruction)]
#[op(format = opcodec::Words16)]
enum Op {
    Get(Index),
}

fn main() {
    let _ = Op::decode(&[]);
}
