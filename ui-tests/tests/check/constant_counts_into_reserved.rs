use opcodec::{Bytes, Instruction};

const LOAD: u8 = 4;

#[derive(Instruction)]
#[op(format = Bytes, reserved = 5..)]
enum Op {
    #[op(code = LOAD)]
    Load,
    Store,
}

fn main() {}
