use opcodec::{Bytes, Instruction, Version};

#[derive(Instruction)]
#[op(format = Bytes, context = Version)]
enum Op {
    #[op(versions = 1 << 32..)]
    Nop,
}

fn main() {}
