use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = "0000 rd")]
    A { rd: u8 },
    #[op(bits = "0001 rd:0")]
    B { rd: u8 },
    #[op(bits = "0010 rd[0:3]")]
    C { rd: u8 },
    #[op(bits = "0x1f:4 rd:4")]
    D { rd: u8 },
    #[op(bits = "0100 rd:4 rd!=rs")]
    E { rd: u8 },
    #[op(bits = "0101 rd:4+99999999999999999999")]
    F { rd: u8 },
    #[op(bits = "00000000000000000000000000000000000000000000000000000000000000000")]
    G,
}

fn main() {}
