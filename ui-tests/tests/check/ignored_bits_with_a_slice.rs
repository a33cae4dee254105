use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = "0000 _[3:0]")]
    Sliced,
    #[op(bits = "0001 _:4+1")]
    Biased,
}

fn main() {}
