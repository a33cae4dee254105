use opcodec::Operand;

#[derive(Operand)]
#[op(code = 1)]
struct Reg(u8);

fn main() {}
