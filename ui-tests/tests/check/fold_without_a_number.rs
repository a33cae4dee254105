use opcodec::Operand;

#[derive(Operand)]
struct Reg(#[op(fold = 0..4)] u8);

fn main() {}
