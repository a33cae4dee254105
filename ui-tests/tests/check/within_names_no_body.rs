use opcodec::{Abs, Operand};

#[derive(Operand)]
struct Program {
    code: u8,
    #[op(within = code)]
    entry: Abs<u8>,
    #[op(within = main)]
    exit: Abs<u8>,
}

fn main() {}
