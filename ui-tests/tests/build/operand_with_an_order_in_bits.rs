use opcodec::{BigEndian, Bits, Fixed, Instruction, Operand, Tagged};

#[derive(Operand)]
struct Port(#[op(order = BigEndian)] u16);

#[derive(Instruction)]
#[op(format = Tagged<Bits, Fixed<4>>)]
enum Op {
    Open(Port),
}

fn main() {
    let _ = Op::decode(&[]);
}
