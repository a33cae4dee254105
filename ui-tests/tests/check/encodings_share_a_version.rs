use opcodec::{Bytes, Instruction, Version};

#[derive(Instruction)]
#[op(format = Bytes, context = Version)]
enum Op {
    #[op(encoding(code = 1, versions = ..3), encoding(code = 2, versions = 2..))]
    Nop,
}

fn main() {}
