use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = Alu(1))]
    Add,
}

fn main() {}
