use opcodec::{Bytes, Instruction, Version};

#[derive(Instruction)]
#[op(format = Bytes, context = Version)]
enum Op {
    #[op(code = 1, encoding(versions = 2..))]
    Nop,
}

fn main() {}
