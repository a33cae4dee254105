use opcodec::{Bits, Fixed, Instruction, Operand, Tagged};

#[derive(Operand)]
struct Framed(#[op(size = u8)] u16);

#[derive(Instruction)]
#[op(format = Tagged<Bits, Fixed<4>>)]
enum Op {
    Push(Framed),
}

fn main() {
    let _ = Op::decode(&[]);
}
