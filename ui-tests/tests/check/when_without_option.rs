use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Load {
        far: bool,
        #[op(when = far)]
        page: u8,
    },
}

fn main() {}
