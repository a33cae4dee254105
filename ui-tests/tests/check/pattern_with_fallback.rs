use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = "0:8")]
    Nop,
    #[op(bits = "_0:8", unknown, fallback)]
    Other(u8),
}

fn main() {}
