use opcodec::{Bytes, Instruction, LengthAndOpcode};

#[derive(Instruction)]
#[op(format = LengthAndOpcode<Bytes, 4>)]
enum Op {
    #[op(bits = "0:8")]
    Nop,
}

fn main() {}
