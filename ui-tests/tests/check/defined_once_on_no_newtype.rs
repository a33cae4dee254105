use opcodec::Operand;

#[derive(Operand)]
#[op(defined_once)]
struct Pair(u8, u8);

fn main() {}
