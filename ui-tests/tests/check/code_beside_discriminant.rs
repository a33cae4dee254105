use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(code = 1)]
    Nop = 1,
}

fn main() {}
