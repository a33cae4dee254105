use opcodec::{Bytes, Instruction};

const LAST: u8 = 255;

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(code = LAST)]
    Load,
    Store,
}

fn main() {}
