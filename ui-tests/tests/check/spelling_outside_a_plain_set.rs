use opcodec::{Bytes, Instruction, Operand};

#[derive(Operand)]
enum Mode {
    #[op(spelling("zero", _0 = 0))]
    Number(u8),
}

#[derive(Instruction)]
#[op(format = Bytes, pseudo("twice", expand = [Op::Nop, Op::Nop]))]
enum Op<const N: usize> {
    Nop,
}

fn main() {}
