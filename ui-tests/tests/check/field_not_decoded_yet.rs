use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Vector {
        #[op(len = lanes)]
        values: Vec<u8>,
        lanes: u8,
    },
}

fn main() {}
