use opcodec::{Bytes, Instruction, Version};

#[derive(Instruction)]
#[op(format = Bytes, context = Version)]
enum Op {
    #[op(versions = 2..)]
    Yield,
    #[op(code = 0)]
    Halt,
}

fn main() {}
