use opcodec::Operand;

#[derive(Operand)]
struct Name(#[op(quoted)] u8, #[op(quoted, hex)] [u8; 4]);

fn main() {}
