use opcodec::{Instruction, Uleb};

#[derive(Instruction)]
#[op(format = Uleb)]
enum Op {
    Nop,
}

fn main() {}
