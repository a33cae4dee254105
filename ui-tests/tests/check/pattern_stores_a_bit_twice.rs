use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = "00 rd:4 rd[3:2]")]
    Clear { rd: u8 },
}

fn main() {}
