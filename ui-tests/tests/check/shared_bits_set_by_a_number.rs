use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, layout(Alu = "0 rd[3]=rn[3] rd:3 rn:3"))]
enum Op {
    #[op(bits = Alu(rd = 15))]
    Test { rn: u8 },
}

fn main() {}
