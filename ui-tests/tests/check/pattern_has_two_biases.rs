use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = "0000 rd[3:2]+1 rd[1:0]+2")]
    Clear { rd: u8 },
}

fn main() {}
