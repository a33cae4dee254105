use opcodec::{Bytes, Instruction, Operand, Version};

#[derive(Operand)]
#[op(mask = u8, context = Version)]
struct Flags {
    #[op(versions = 2..)]
    wide: Option<u8>,
}

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Get(#[op(fold = 0..4, escape, size = u8)] u8),
}

fn main() {}
