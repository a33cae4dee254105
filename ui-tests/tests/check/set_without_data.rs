use opcodec::{Bytes, Instruction, VariantData};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Nop,
}

fn cost() {
    VariantData::data(&Op::Nop);
}

fn main() {}
