use opcodec::Operand;

#[derive(Operand)]
#[op(no_builder, handler = Run)]
struct Reg(u8);

fn main() {}
