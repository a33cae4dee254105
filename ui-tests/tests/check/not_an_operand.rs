use opcodec::{Bytes, Instruction};

struct Reg(u8);

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Push(Reg),
}

fn main() {}
