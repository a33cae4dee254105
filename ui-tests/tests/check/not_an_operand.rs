use opcodec::{Bytes, Instruction};

struct Reg(u8);

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Push(Reg),
    Move { to: Reg, from: Reg },
    Call(u8, #[op(count = u8)] Vec<Reg>),
}

fn main() {}
