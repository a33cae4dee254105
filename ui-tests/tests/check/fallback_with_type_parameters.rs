use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op<T> {
    Push(T),
    #[op(unknown, fallback)]
    Other(u8),
}

fn main() {}
