use opcodec::{Operand};

#[derive(Operand)]
#[op(conventions = opcodec::Conventions::new())]
struct Reg(u8);

fn main() {}
