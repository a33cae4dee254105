use opcodec::{Fixed, Operand};

#[derive(Operand)]
#[op(tag = Fixed<2>)]
enum Mode {
    Last = 3,
    Next,
}

fn main() {}
