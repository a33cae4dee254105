use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Add,
    #[op(alias = "Add")]
    Plus,
}

fn main() {}
