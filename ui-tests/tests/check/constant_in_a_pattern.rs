use opcodec::{Bytes, Instruction};

const LOAD: u8 = 4;

#[derive(Instruction)]
#[op(format = Bytes, bits = "code:8")]
enum Op {
    #[op(code = LOAD)]
    Load(u8),
    Store,
}

fn main() {}
