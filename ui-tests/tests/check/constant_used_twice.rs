use opcodec::{Bytes, Instruction};

const LOAD: u8 = 4;

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(code = 4)]
    Nop,
    #[op(code = LOAD)]
    Load,
}

fn main() {}
