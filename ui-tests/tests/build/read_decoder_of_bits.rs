use opcodec::{Bits, Instruction, ReadDecoder};

#[derive(Instruction)]
#[op(format = Bits)]
enum Op {
    Nop,
}

fn main() {
    ReadDecoder::<Op, _>::new(std::io::empty(), ());
}
