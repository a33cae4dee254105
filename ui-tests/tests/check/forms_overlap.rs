use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = ["0:8, _0:8", "0:8, _0:16"])]
    Push(u16),
}

fn main() {}
