use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, bits = "0000 code:4")]
enum Op {
    #[op(code = 16)]
    Nop,
}

fn main() {}
