use opcodec::Operand;

#[derive(Operand)]
#[op(magic = b"VM")]
struct Program(u8);

fn main() {}
