use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = "0000 rd:4")]
    Clear { rd: u8 },
    #[op(bits = "0:8, 1:8", rank = 1)]
    Halt,
}

fn main() {}
