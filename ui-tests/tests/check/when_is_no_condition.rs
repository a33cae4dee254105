use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Load {
        far: u8,
        #[op(when = far)]
        page: Option<u8>,
    },
}

fn main() {}
