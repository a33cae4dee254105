use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(require = lanes)]
    Splat { lanes: u8 },
}

fn main() {}
