use opcodec::{Bytes, Instruction, Version};

#[derive(Instruction)]
#[op(format = Bytes, context = Version)]
enum Op {
    Beep(#[op(versions = 2.., default = "loud")] u8),
}

fn main() {}
