use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Move {
        from: u8,
        #[op(name = "from")]
        to: u8,
    },
}

fn main() {}
