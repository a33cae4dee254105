use opcodec::Operand;

#[derive(Operand)]
struct Header {
    #[op(file_version = 1)]
    version: String,
}

fn main() {}
