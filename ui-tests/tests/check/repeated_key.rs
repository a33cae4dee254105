use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(code = 1, code = 2)]
    Nop,
}

fn main() {}
