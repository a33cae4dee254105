use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = "0000 index:12")]
    Load { index: u8 },
}

fn main() {}
