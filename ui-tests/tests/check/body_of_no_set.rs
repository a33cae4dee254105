use opcodec::{Body, Operand};

#[derive(Operand)]
struct Reg(u8);

#[derive(Operand)]
struct Function<'a>(Body<'a, Reg>);

fn main() {}
