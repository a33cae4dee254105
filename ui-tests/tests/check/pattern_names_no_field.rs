use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = "0000 rs:4")]
    Clear { rd: u8 },
}

fn main() {}
