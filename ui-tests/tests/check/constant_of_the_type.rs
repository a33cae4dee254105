use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op<const FIRST: u8> {
    #[op(code = Self::LOAD)]
    Load,
    #[op(code = FIRST + 1)]
    Store,
}

fn main() {}
