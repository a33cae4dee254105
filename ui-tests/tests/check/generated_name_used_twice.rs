use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes, opcodes = Op)]
enum Op {
    Nop,
}

#[derive(Instruction)]
#[op(format = Bytes, visitor = SetCode)]
enum Set {
    Nop,
}

fn main() {}
