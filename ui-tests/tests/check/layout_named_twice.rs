use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, layout(Plain = "code:8", Plain = "code:16"))]
enum Op {
    #[op(bits = Plain)]
    Nop,
}

fn main() {}
