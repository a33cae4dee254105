use opcodec::{Bytes, Instruction};

struct Reg(u8);

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = "0000 reg:4")]
    Push { reg: Reg },
}

fn main() {}
