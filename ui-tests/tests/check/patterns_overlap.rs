use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = "01 to:3 from:3")]
    Move { to: u8, from: u8 },
    #[op(bits = "01 110 110")]
    Halt,
}

fn main() {}
