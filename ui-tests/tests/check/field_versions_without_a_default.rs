use opcodec::{Bytes, Instruction, Operand, Version};

#[derive(Operand)]
struct Reg(u8);

#[derive(Instruction)]
#[op(format = Bytes, context = Version)]
enum Op {
    Push(#[op(versions = 2..)] Reg),
}

fn main() {}
