use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(unknown, code = 3)]
    Other(u8),
}

fn main() {}
