use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(code = 0x12)]
    Load,
    #[op(code = 0x12)]
    Store,
}

fn main() {}
