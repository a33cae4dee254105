use opcodec::{Bytes, Instruction};

struct State;

#[derive(Instruction)]
#[op(format = Bytes, context = State)]
enum Op {
    Nop,
}

fn main() {}
