use opcodec::{Operand, Version};

#[derive(Operand)]
#[op(magic = b"VM", context = Version)]
struct Program {
    entry: u8,
}

#[derive(Operand)]
#[op(magic = b"VM", context = Version)]
struct Versioned {
    #[op(file_version = 1)]
    version: u8,
}

fn main() {}
