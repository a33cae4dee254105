use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, select = 0)]
enum Op {
    #[op(versions = 2..)]
    Yield,
    #[op(then = ())]
    Halt,
}

fn main() {}
