use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, layout = "0:8")]
enum Op {
    Nop,
}

fn main() {}
