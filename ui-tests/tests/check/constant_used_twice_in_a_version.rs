use opcodec::{Operand, Version};

const LOAD: u8 = 4;

#[derive(Operand)]
#[op(context = Version)]
enum Mode {
    #[op(code = 4, versions = 2..)]
    Fast,
    #[op(code = 9, alias = LOAD)]
    Slow,
}

fn main() {}
