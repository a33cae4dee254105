use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Nop,
}

fn run() {
    Op::decode_all(&[]).dispatch(&mut 7u8);
}

fn main() {}
