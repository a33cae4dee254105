use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
struct Scale(#[op(default = 1.0)] f32);

fn main() {}
