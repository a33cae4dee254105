use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Get(#[op(fold = 0..4)] u8),
    #[op(code = 9, alias = 2)]
    Nop,
}

fn main() {}
