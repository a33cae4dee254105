use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(terminater)]
    Halt,
    #[op(colour = 3)]
    Nop,
}

fn main() {}
