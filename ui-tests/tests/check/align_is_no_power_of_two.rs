use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Table(#[op(align = 3)] u8),
    #[op(align = 1 << 17)]
    Data,
}

fn main() {}
