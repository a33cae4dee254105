use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = "0:8")]
    Nop,
    Halt,
}

fn main() {}
