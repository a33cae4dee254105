use opcodec::{Bytes, Instruction, Operand, Version};

#[derive(Operand)]
#[op(context = Version)]
struct Reg(u8);

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Push(Reg),
}

fn main() {}
