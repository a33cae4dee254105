use opcodec::{Operand, Table};

#[derive(Operand)]
struct Name(String);

#[derive(Operand)]
struct Module {
    names: Table<Name, u8>,
}

fn main() {}
