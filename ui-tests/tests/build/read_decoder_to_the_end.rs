use opcodec::{Bytes, Instruction, ReadDecoder, ToEnd};

#[derive(Instruction)]
#[op(format = ToEnd<Bytes>)]
enum Op {
    Nop,
}

fn main() {
    ReadDecoder::<Op, _>::new(std::io::empty(), ());
}
