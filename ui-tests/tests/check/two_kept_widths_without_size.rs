use opcodec::{KeptWidth, Operand, Uleb};

#[derive(Operand)]
struct Numbers(#[op(count = Uleb)] KeptWidth<KeptWidth<Vec<u8>>>);

fn main() {}
