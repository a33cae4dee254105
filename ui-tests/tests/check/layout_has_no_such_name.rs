use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, layout(Alu = "kind:4 rd:4"))]
enum Op {
    #[op(bits = Alu(1, 2))]
    Add { rd: u8 },
    #[op(bits = Alu(funct = 2))]
    Sub { rd: u8 },
}

fn main() {}
