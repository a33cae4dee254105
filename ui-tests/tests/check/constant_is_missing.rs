use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(code = LOAD)]
    Load,
    Store,
}

fn main() {}
