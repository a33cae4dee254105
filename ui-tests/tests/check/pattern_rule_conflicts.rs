use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = "0000 rd:4 rd=0")]
    Clear { rd: u8 },
    #[op(bits = "00010000 rd!=0")]
    Set { rd: u8 },
}

fn main() {}
