use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
struct Add {
    to: u8,
    #[op(default = to)]
    from: u8,
}

fn main() {}
