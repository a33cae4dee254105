use opcodec::Operand;

#[derive(Operand)]
struct Header {
    #[op(file_version = 1, key)]
    major: u8,
    #[op(file_version = 1)]
    minor: u8,
    #[op(key)]
    name: u8,
}

fn main() {}
