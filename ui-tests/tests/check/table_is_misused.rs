use opcodec::{Operand, Table};

#[derive(Operand)]
struct Id(u8);

#[derive(Operand)]
struct Module {
    #[op(count = u8)]
    boxed: Box<Table<Id, u8>>,
    #[op(count = u8)]
    listed: Vec<Table<Id, u8>>,
    #[op(count = u8, key)]
    keyed: Table<Id, u8>,
    #[op(count = u8)]
    plain: Table<u32, u8>,
}

fn main() {}
