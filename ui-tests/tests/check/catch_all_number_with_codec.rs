use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(unknown)]
    Other(#[op(with = u64)] u8),
}

fn main() {}
