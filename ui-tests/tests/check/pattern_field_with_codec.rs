use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = "0000 rd:4")]
    Clear { #[op(with = u8)] rd: u8 },
}

fn main() {}
