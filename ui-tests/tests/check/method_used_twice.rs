use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    LoadIo,
    LoadIO,
}

fn main() {}
