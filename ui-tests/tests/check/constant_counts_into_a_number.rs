use opcodec::{Bytes, Instruction};

const LOAD: u8 = 4;

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(code = LOAD)]
    Load(#[op(fold = 0..16)] u8),
    Store,
    #[op(code = 20)]
    Halt,
}

fn main() {}
