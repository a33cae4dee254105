use opcodec::Operand;

#[derive(Operand)]
#[op(magic = b"VM")]
struct Program<T> {
    entry: T,
}

fn main() {}
