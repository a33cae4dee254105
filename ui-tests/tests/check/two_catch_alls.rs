use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(unknown)]
    Other(u8),
    #[op(unknown)]
    Rest(u8),
}

fn main() {}
