use opcodec::{File, Operand};

#[derive(Operand)]
struct Program {
    entry: u8,
}

fn open<F: File>() {}

fn main() {
    open::<Program>();
}
