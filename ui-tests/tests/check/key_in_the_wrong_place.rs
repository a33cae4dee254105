use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, terminator)]
enum Op {
    #[op(with = u64)]
    Push(u32),
    Pop(#[op(format = Bytes)] u8),
}

fn main() {}
