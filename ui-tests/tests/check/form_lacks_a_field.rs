use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = ["0:8", "1:8, index:8"])]
    Load { index: u8 },
}

fn main() {}
