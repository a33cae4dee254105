use opcodec::{Bytes, Instruction};

const HALF: f32 = 1.5;

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(code = HALF)]
    Load,
}

fn main() {}
