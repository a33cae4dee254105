use opcodec::{Bytes, Instruction, Version};

#[derive(Instruction)]
#[op(format = Bytes, context = Version)]
enum Inner {
    #[op(then = cx.0 = _0)]
    Since(u32),
}

#[derive(Instruction)]
#[op(format = Bytes, context = Version)]
enum Op {
    Block(#[op(nested, count = u8, each = *cx)] Vec<Inner>),
}

fn main() {}
