use opcodec::{Bytes, Instruction, Version};

#[derive(Instruction)]
#[op(format = Bytes, context = Version, select = cx.0)]
enum Op {
    #[op(unknown, fallback)]
    Other,
}

fn main() {}
