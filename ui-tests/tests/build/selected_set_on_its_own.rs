use opcodec::{Bytes, Instruction, Version};

#[derive(Instruction)]
#[op(format = Bytes, context = Version, select = cx.0)]
enum Op {
    Nop,
}

fn main() {
    Op::decode_all(&[]);
}
