use opcodec::Operand;

#[derive(Operand)]
#[op(tag = u8, reserved = 3)]
struct Reg(u8);

fn main() {}
