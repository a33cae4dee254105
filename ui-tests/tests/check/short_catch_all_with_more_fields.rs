use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = "0x0f:8, 5:8")]
    Call,
    #[op(bits = "_0:8", unknown)]
    Other(u8, u8),
}

fn main() {}
