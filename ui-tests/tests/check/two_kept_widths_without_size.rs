use opcodec::{KeptWidth, Operand};

#[derive(Operand)]
struct Numbers(#[op(count = opcodec::Uleb)] KeptWidth<KeptWidth<Vec<u8>>>);

fn main() {}
