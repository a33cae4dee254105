use opcodec::{Body, Bytes, Instruction, Operand, Version};

#[derive(Instruction)]
#[op(format = Bytes, context = Version)]
enum Op {
    Nop,
}

#[derive(Operand)]
#[op(magic = b"VM")]
struct Program<'a> {
    #[op(versions = 2..)]
    flags: u8,
    #[op(when = cx.0 > 1)]
    entry: Option<u8>,
    #[op(size = u8)]
    code: Body<'a, Op, Version>,
    #[op(file_version = 1..=2)]
    version: u8,
}

fn main() {}
