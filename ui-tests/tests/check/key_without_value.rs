use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(code)]
    Nop,
    #[op(name =)]
    Halt,
}

fn main() {}
