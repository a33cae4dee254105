use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = "0 rd[3]=1 rd:3 rn:3")]
    Number { rd: u8, rn: u8 },
    #[op(bits = "1 rd[3]=rn[4:3] rd:3 rn:3")]
    Widths { rd: u8, rn: u8 },
}

fn main() {}
